package verify

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/zricethezav/gitleaks/v8/detect"
	"github.com/zricethezav/gitleaks/v8/logging"

	"github.com/knack/knack/core/internal/redact"
)

// gitleaks is loaded on first use, since compiling its rules takes 50 ms.
var gitleaks = sync.OnceValues(func() (*detect.Detector, error) {
	const disabled = 7 // zerolog.Disabled
	logging.Logger = logging.Logger.Level(disabled)
	detector, err := detect.NewDetectorDefaultConfig()
	if err != nil {
		return nil, fmt.Errorf("load the gitleaks rules: %w", err)
	}
	detector.IgnoreGitleaksAllow = true
	return detector, nil
})

func secrets(text string) Findings {
	var fs Findings
	if masked := new(redact.Redactor).Text(text); masked != text {
		fs.Refuse(ruleSecret, onLine(text, firstDifference(text, masked), "a secret"))
		text = masked
	}
	detector, err := gitleaks()
	if err != nil {
		fs.Refuse(ruleSecret, err.Error())
		return fs
	}
	// The order of gitleaks' findings varies from run to run.
	first, kind := len(text), ""
	for _, leak := range detector.DetectString(text) {
		if at := max(0, strings.Index(text, leak.Secret)); at < first || at == first && leak.RuleID < kind {
			first, kind = at, leak.RuleID
		}
	}
	if kind != "" {
		fs.Refuse(ruleSecret, onLine(text, first, "a secret ("+kind+")"))
	}
	return fs
}

// opaqueValue refuses a value that looks generated, since it may be a secret under a name that does not say so.
func opaqueValue(text string) Findings {
	var fs Findings
	if masked := Scrub(text); masked != text {
		fs.Refuse(ruleSecret, onLine(text, firstDifference(text, masked), "a value that may be a secret"))
	}
	return fs
}

func firstDifference(a, b string) int {
	at := 0
	for at < min(len(a), len(b)) && a[at] == b[at] {
		at++
	}
	return at
}

// withheld stands in a Detail for text that has a secret in it.
const withheld = "(withheld: it holds a secret)"

// Cite returns untrusted text in a form that a Detail may hold.
func Cite(text string) string {
	const longest = 120
	if len(secrets(text)) > 0 || len(opaqueValue(text)) > 0 {
		return withheld
	}
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest]) + "…"
	}
	return strconv.Quote(text)
}

func onLine(text string, at int, what string) string {
	return fmt.Sprintf("%s on line %d", what, 1+strings.Count(text[:at], "\n"))
}
