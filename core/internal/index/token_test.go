package index

import (
	"strings"
	"testing"
)

func TestTerms(t *testing.T) {
	for text, want := range map[string]string{
		"parseConfig":                       "pars config parseconfig",
		"PARSE_CONFIG":                      "pars config parseconfig",
		"parsing the configs":               "pars config",
		"HTTPServer URLs":                   "http server httpserver url",
		`cmd/knack\main.go:12 --dry-run`:    "cmd knack main go 12 dry run",
		"retries retried running passes":    "retry retry run pass",
		"修复bug":                             "修 修复 复 bug",
		"テストを":                              "テス スト トを",
		"ＧＯ ﾃｽﾄ":                            "go テス スト",
		"Größe":                             "größ",
		"\xff _ " + strings.Repeat("f", 64): strings.Repeat("f", 48),
	} {
		if got := strings.Join(Terms(text), " "); got != want {
			t.Errorf("Terms(%q) = %q, want %q", text, got, want)
		}
	}
}
