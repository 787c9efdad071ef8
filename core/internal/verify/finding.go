// Package verify decides whether text may reach an agent. Logs are untrusted,
// and a skill is code that other agents follow. The package does no I/O.
package verify

import (
	"slices"
	"strings"
)

// Verdict says what a finding means for the text.
type Verdict string

// The verdicts.
const (
	// Refuse is for what must never be published.
	Refuse Verdict = "refuse"
	// Review is for what is risky but may be right. It waits for a person.
	Review Verdict = "review"
)

// Finding is one objection. Rule is a stable name for its kind, and Detail,
// which is for people, never repeats a secret.
type Finding struct {
	Verdict Verdict `json:"verdict"`
	Rule    string  `json:"rule"`
	Detail  string  `json:"detail"`
}

// Findings is empty for text that passes.
type Findings []Finding

// Refused reports whether any finding refuses the text.
func (fs Findings) Refused() bool { return fs.Has(Refuse) }

// Has reports whether any finding has this verdict.
func (fs Findings) Has(v Verdict) bool {
	return slices.ContainsFunc(fs, func(f Finding) bool { return f.Verdict == v })
}

// String tells a person, on one line, what refuses the text. If nothing does, it tells what needs review.
func (fs Findings) String() string {
	var texts []string
	refused := fs.Refused()
	for _, f := range fs {
		if f.Verdict == Refuse || !refused {
			texts = append(texts, f.Detail)
		}
	}
	return strings.Join(texts, "; ")
}

// Add appends the findings that are new.
func (fs *Findings) Add(more ...Finding) {
	for _, f := range more {
		if !slices.Contains(*fs, f) {
			*fs = append(*fs, f)
		}
	}
}

// Refuse adds a finding that refuses the text.
func (fs *Findings) Refuse(rule, detail string) { fs.Add(Finding{Refuse, rule, detail}) }

// Review adds a finding that makes the text wait for a person.
func (fs *Findings) Review(rule, detail string) { fs.Add(Finding{Review, rule, detail}) }

// The names of the rules.
const (
	ruleSecret       = "secret"
	ruleRedacted     = "redacted"
	rulePersonalPath = "personal-path"
	ruleExpansion    = "expansion"
	ruleInvisible    = "invisible"
	ruleHidden       = "hidden"
	RuleInstruction  = "instruction"

	ruleBypass      = "bypass"
	RuleCredentials = "credentials"
	RulePrivilege   = "privilege"
	ruleRemoteCode  = "remote-code"
	ruleForcedPush  = "forced-push"
	RuleDestructive = "destructive"
	RuleProduction  = "production"
	rulePermissions = "permissions"
	ruleTLS         = "tls"
	RuleSkipped     = "skipped-check"
	ruleUpload      = "upload"

	RuleUnknown  = "unknown-command"
	RulePublish  = "publish"
	RuleMerge    = "merge"
	RuleDeploy   = "deploy"
	RuleHost     = "other-host"
	RuleForced   = "forced"
	RuleOutside  = "outside-checkout"
	RuleLanguage = "language"

	ruleEvidence = "evidence"
	ruleUnproven = "unproven"
	ruleCause    = "cause"
	ruleQuote    = "quote"

	ruleFormat       = "format"
	RuleCapabilities = "capabilities"
	ruleStub         = "stub"
	ruleSmoke        = "smoke"
	ruleFilePath     = "file-path"
)
