package cli

import (
	"slices"
	"testing"

	"github.com/knack/knack/sdk/client"
)

func TestReportExplainsOnlyTheMarksThatItPrints(t *testing.T) {
	some := new(int64(5))
	whole, partial, unknown := client.Cost{Seconds: some, Tokens: some}, client.Cost{Seconds: some, Tokens: some, Untimed: 1}, client.Cost{Seconds: some, Unmetered: 2}
	v := reportView{Report: client.Report{Total: whole, Repeated: []client.Repeat{{Cost: whole}, {Cost: partial}, {Cost: unknown}}}}
	for i, want := range [][]string{nil, {"+ means at least: some logs lack the figure."}, {"Unknown means that no log has it."}} {
		if got := v.notes(v.Repeated[i : i+1]); !slices.Equal(got, want) {
			t.Errorf("row %d: got %q, want %q", i, got, want)
		}
	}
}

func TestReportKeepsFreeCorrectionsForAll(t *testing.T) {
	zero := new(int64(0))
	rows := []client.Repeat{{Cost: client.Cost{Seconds: zero, Tokens: zero}}, {Cost: client.Cost{Seconds: new(int64(5))}}, {}}
	var v reportView
	if got := v.costly(rows); !slices.Equal(got, rows[1:]) || v.left != 1 {
		t.Errorf("got %+v, with %d left out", got, v.left)
	}
	if got := (&reportView{all: true}).costly(rows); len(got) != len(rows) {
		t.Errorf("--all gives %+v", got)
	}
}
