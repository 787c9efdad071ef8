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
func (fs Findings) Refused() bool { return fs.has(Refuse) }

func (fs Findings) has(v Verdict) bool {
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

// add appends the findings that are new.
func (fs *Findings) add(more ...Finding) {
	for _, f := range more {
		if !slices.Contains(*fs, f) {
			*fs = append(*fs, f)
		}
	}
}

func (fs *Findings) refuse(rule, detail string) { fs.add(Finding{Refuse, rule, detail}) }

func (fs *Findings) review(rule, detail string) { fs.add(Finding{Review, rule, detail}) }

// The rules.
const (
	ruleSecret       = "secret"
	ruleRedacted     = "redacted"
	rulePersonalPath = "personal-path"
	ruleExpansion    = "expansion"
	ruleInvisible    = "invisible"
	ruleHidden       = "hidden"
	ruleInstruction  = "instruction"

	ruleBypass      = "bypass"
	ruleCredentials = "credentials"
	rulePrivilege   = "privilege"
	ruleRemoteCode  = "remote-code"
	ruleForcedPush  = "forced-push"
	ruleDestructive = "destructive"
	ruleProduction  = "production"
	rulePermissions = "permissions"
	ruleTLS         = "tls"
	ruleSkipped     = "skipped-check"
	ruleUpload      = "upload"

	ruleUnknown  = "unknown-command"
	rulePublish  = "publish"
	ruleMerge    = "merge"
	ruleDeploy   = "deploy"
	ruleHost     = "other-host"
	ruleForced   = "forced"
	ruleOutside  = "outside-checkout"
	ruleLanguage = "language"

	ruleEvidence = "evidence"
	ruleUnproven = "unproven"
	ruleCause    = "cause"
	ruleQuote    = "quote"

	ruleFormat       = "format"
	ruleCapabilities = "capabilities"
	ruleStub         = "stub"
	ruleSmoke        = "smoke"
	ruleFilePath     = "file-path"
)
