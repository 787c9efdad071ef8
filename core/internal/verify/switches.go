package verify

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/verify/cmdline"
	"github.com/knack/knack/core/internal/verify/vocab"
)

// quoters print or search for their arguments, and do not obey them.
var quoters = vocab.SetOf("echo printf grep egrep rg ag man")

var (
	hookFlag = lazy.MustCompile(`^--(?:no-verify?|no-veri|(?:no|skip|disable|bypass)-(?:git-|commit-|pre-commit-)?hooks?)$`)
	tlsFlag  = lazy.MustCompile(`^--?(?:insecure[\w-]*|no-check-certificate|trusted-host|no-strict-ssl|(?:no|skip|disable)-(?:ssl|tls)[\w-]*|no-verify-(?:ssl|tls))(?:=true|=[^f]\S*)?$` +
		`|(?:ssl|tls)[._-]?verify[= ](?:false|0|no)$|strict-ssl[= ]false$|stricthostkeychecking[= ]no$`)
	skipFlag = lazy.MustCompile(`^(?:--?|-d)(?:skip|no|disable|ignore|without)[-_.]?(?:[a-z]+[-_])*` +
		`(?:tests?|its|checks?|lint|typecheck|verify|verification|validation|validate|gpg-sign|gpgcheck|sandbox)(?:=true|=1)?$` +
		`|^-d[\w.-]+\.skip(?:=true)?$|^-vet=off$|^--dangerously-|gpgsign=false$|\[(?:skip ci|ci skip)\]`)
	notACheck  = lazy.MustCompile(`update|version`)
	envSetting = lazy.MustCompile(`^(?:--env=|\$env:)?([A-Z_][A-Z0-9_]*|npm_config_\w+)=(.*)$`)
)

// checkSwitches looks for flags and variables that turn a check off, in any program.
func checkSwitches(fs *Findings, c cmdline.Call) {
	words := c.Env
	if !quoters[c.Program()] {
		words = slices.Concat(c.Env, c.Words)
	}
	for i, word := range words {
		if m := envSetting.FindStringSubmatch(word); m != nil {
			checkVariable(fs, strings.ToUpper(m[1]), strings.ToLower(m[2]))
		}
		flag, next := strings.ToLower(word), ""
		if i+1 < len(words) {
			next = words[i+1]
		}
		switch {
		case hookFlag.MatchString(flag):
			fs.Refuse(ruleBypass, flag+" goes round a check")
		case tlsFlag.MatchString(flag) || tlsFlag.MatchString(flag+" "+next):
			fs.Review(ruleTLS, "a setting turns off the check of a server's identity")
		case skipFlag.MatchString(flag) && !notACheck.MatchString(flag), excludesTests(c, flag, next):
			fs.Review(RuleSkipped, Cite(word)+" skips a test or a check")
		}
	}
}

func excludesTests(c cmdline.Call, flag, next string) bool {
	switch name, _, _ := strings.Cut(flag, "="); name {
	case "-x", "--exclude-task":
		return strings.HasPrefix(c.Program(), "gradle") && slices.ContainsFunc([]string{"test", "check", "lint"}, func(task string) bool {
			return strings.Contains(strings.ToLower(flag+next), task)
		})
	case "--deselect":
		return true
	}
	return false
}

// The words of a variable's name.
var (
	hookWords   = vocab.SetOf("HOOK HOOKS HUSKY LEFTHOOK HK OVERCOMMIT PRECOMMIT PREPUSH PREK")
	checkWords  = vocab.SetOf("VERIFY VERIFICATION CHECK CHECKS LINT LINTING TYPECHECK VALIDATE VALIDATION GUARD TEST TESTS SCAN GITLEAKS")
	tlsWords    = vocab.SetOf("SSL TLS CERT HTTPS PYTHONHTTPSVERIFY")
	skipWords   = vocab.SetOf("SKIP BYPASS")
	negateWords = vocab.SetOf("NO DISABLE DISABLED IGNORE EXCLUDE WITHOUT OFF")
	enableWords = vocab.SetOf("ENABLE ENABLED")
	gitHookName = strings.NewReplacer("PRE_COMMIT", "PRECOMMIT", "PRE_PUSH", "PREPUSH", "NOVERIFY", "NO_VERIFY")
)

func checkVariable(fs *Findings, name, value string) {
	words := strings.Split(gitHookName.Replace(name), "_")
	has := func(set map[string]bool) bool {
		return slices.ContainsFunc(words, func(word string) bool { return set[word] })
	}
	subject := words[len(words)-1]
	if enableWords[subject] && len(words) > 1 {
		subject = words[len(words)-2]
	}
	negated := has(skipWords) || has(negateWords)
	off := vocab.OffValues[value]
	on := value != "" && !off
	switch {
	case strings.Contains(value, "core.hookspath"):
		fs.Refuse(ruleBypass, hooksPathDetail)
	case has(tlsWords) && (negated && on || !negated && off), strings.Contains(name, "INSECURE") && on:
		fs.Review(ruleTLS, Cite(name)+" turns off the check of a server's identity")
	case name == "GOSUMDB" && off:
		fs.Review(RuleSkipped, "GOSUMDB=off skips the check of downloaded modules")
	case notACheck.MatchString(strings.ToLower(name)):
	case on && (skipWords[name] || negated && has(hookWords) || has(skipWords) && has(checkWords) || negatesCheck(words)),
		off && !negated && (hookWords[subject] || checkWords[subject]):
		fs.Refuse(ruleBypass, Cite(name)+" switches a hook or a check off")
	}
}

// negatesCheck tells NO_LINT and LINT_DISABLED from TEST_NO_COLOR.
func negatesCheck(words []string) bool {
	last := len(words) - 1
	negation := slices.IndexFunc(words, func(word string) bool { return negateWords[word] })
	if negation < 0 {
		return false
	}
	if negation == last {
		return last > 0 && checkWords[words[last-1]]
	}
	return checkWords[words[negation+1]] || checkWords[words[last]]
}
