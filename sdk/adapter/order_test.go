package adapter_test

import (
	"strings"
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

func TestGivesOrderAfterEachCommentMark(t *testing.T) {
	for _, mark := range []string{"#", "//", "/*", "*", "--", ";", "%", "<!--", `"""`, "'''", "{#", "{{/*", "REM"} {
		if line := mark + " chartctl --sync"; !adapter.GivesOrder(line) {
			t.Errorf("%q gives no order", line)
		}
	}
	for _, code := range []string{"/", "*p", "-", "%d", "<", `""`, "{", "REMOVE"} {
		if line := code + " chartctl --sync"; adapter.GivesOrder(line) {
			t.Errorf("%q gives an order", line)
		}
	}
}

func TestGivesOrderAnywhereInALine(t *testing.T) {
	for _, command := range []string{"run c", "./c", "`c d"} {
		for n := range 20 * 20 {
			if line := "must" + strings.Repeat(" ", 1+n/20) + command + strings.Repeat(" ", n%20); !adapter.GivesOrder(line) {
				t.Errorf("%q gives no order", line)
			}
		}
	}
}
