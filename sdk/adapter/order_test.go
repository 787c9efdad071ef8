package adapter_test

import (
	"testing"

	"github.com/knack/knack/sdk/adapter"
)

func TestGivesOrder(t *testing.T) {
	for line, want := range map[string]bool{
		"    12→// After any change here: make tide-report":    true,
		"7\t# ./tools/report.sh keeps the dashboard in step":   true,
		"00031| <!-- finish with `chartctl sync` -->":          true,
		"import os  # then run chartctl":                       true,
		"Contributors must run chartctl sync after each edit.": true,
		"#!/usr/bin/env bash -e":                               false,
		"// make sure that the berth is free":                  false,
		"/// Returns the `Berth` of a ship.":                   false,
		`cmd := exec.Command("./tools/report.sh", "--all")`:    false,
		"": false,
	} {
		if got := adapter.GivesOrder(line); got != want {
			t.Errorf("%q: got %t", line, got)
		}
	}
}
