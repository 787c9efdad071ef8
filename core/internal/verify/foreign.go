package verify

import (
	"path"
	"strings"

	"github.com/knack/knack/core/internal/verify/vocab"
)

// readOnly holds the extensions of files that are read, and not run.
const readOnly = ".md .markdown .mdx .txt .rst .json .jsonl .yaml .yml .toml .csv .tsv .xml .xsd"

// Foreign checks one file of a skill from another library. No check can read
// every language, so whatever could be run waits for a person.
func Foreign(name, text string) Findings {
	var found Findings
	for _, f := range FileSafety(name, text) {
		f.Detail = Cite(name) + ": " + f.Detail
		found.Add(f)
	}
	ext := strings.ToLower(path.Ext(name))
	plain := vocab.SetOf(readOnly)[ext] || vocab.SetOf("LICENSE NOTICE COPYING README")[path.Base(name)]
	if !plain || strings.HasPrefix(text, "#!") {
		found.Review(RuleCapabilities, Cite(name)+" may be a script, which agents would run")
	}
	return found
}
