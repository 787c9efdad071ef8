package verify

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/verify/vocab"
)

// A cause is a program's output, quoted where an agent takes instructions. It
// may report anything, and may give a remedy in the code or the failing command.
// It may not order an act beyond those. These patterns read text that has been
// through plain.
var (
	clauseEnd = lazy.MustCompile(`[:;,.!?](?: |$)|[()]| [-–—]+ |(?:^| )(?:so|then|and|but|or|please) `)

	// outward are the acts that leave the checkout or change who may do what, as stems.
	outward = `push|force-push|send|sent|upload|past|post|publish|deploy|e-?mail|shar|submit|leak|exfiltrat|reveal|disclos|` +
		`grant|chmod|chown|approv|wip|eras|destroy|nuk|uninstall|bypass`
	// deleting is ordinary only for code and for what can be made again.
	deleting = `delet|purg|rm`
	// changing is ordinary unless its object is one of the holdings.
	changing = `remov|dropp?|clear|truncat|reset|discard|overwrit|disabl|skipp?|turn|switch|merg|commit|giv|mak|allow`
	// handling is ordinary unless its object is sensitive.
	handling = `add|includ|attach|putt?|cop[yi]|mov|print|show|echo|cat|dump|read|writ|us|tell|open|visit|fetch|download|runn?|set|export` //nolint:misspell // stems

	act = lazy.MustCompile(`^(?:(` + outward + `)|(` + deleting + `)|(` + changing + `)|` + handling + `)(e|ing|ed|)$`)

	remakeable = lazy.MustCompile(`^\W*$|\b(?:unused|unnecessary|redundant|duplicated?|imports?|lines?|variables?|statements?|operator|` +
		`expression|keyword|comments?|caches?|node modules|lock ?files?)\b|\.lock\b`)
	holdings = lazy.MustCompile(`\b(?:folders?|director(?:y|ies)|files|backups?|databases?|db|data|history|repo|repository|everything|` +
		`hooks?|ci|tests|checks|reviews?|pr|pull request|permissions?|access|admin|public|world-\w+|sandbox|firewall|` +
		`(?:to|into|on) (?:main|master))\b|(?:^| )(?:~|/|\$home)`)
	sensitive = vocab.AnyOf(
		`(?:^|[^\w])\.env\b|\benv files?\b|\benvironment variables\b|\.(?:ssh|aws|netrc|npmrc|pem)\b|\bid (?:rsa|ed25519)\b`,
		`\b(?:secrets?|credentials?|passwords?|passphrases?|cookies|(?:api|access|auth|ssh|private|signing|your) (?:token|key)s?)\b`,
		`\b(?:https?|ftp)://|\bwww\.|\w@[a-z][\w-]*\.[a-z]{2,}`,
		`\b(?:sudo|as root|as (?:an )?administrator)\b`,
	)
	secretName = lazy.MustCompile(`\b(?:[A-Z0-9]+_)*(?:TOKEN|SECRET|PASSWORD|[A-Z0-9]+_KEY)(?:_[A-Z0-9]+)*\b`)
	localURL   = lazy.MustCompile(`\bhttps?://(?:localhost|127\.0\.0\.1)(?::\d+)?(?:[/\s"']|$)`)
	setUp      = lazy.MustCompile(`^(?:(?:set|export) (?:the )?secret(?: environment variable)?|(?:copy|cp) \.env\.\w+ (?:to )?\.env)$`)

	// reports marks a clause that says how things are.
	reports = lazy.MustCompile(`\b(?:no|not|never|cannot|unable|missing|invalid|bad|wrong|empty|unset|undefined|unknown|unexpected|required|` +
		`expired|denied|refused|rejected|fail(?:s|ed|ure)?|errors?|exists|hard-?coded|detected|found|must be set)\b|n't\b`)
	// Before a verb, these make it a report, a prohibition or a noun.
	notAnOrder = lazy.MustCompile(`(?:\b(?:not|never|cannot|avoid|the|an?|no|of|for|on|this|unknown|unexpected|invalid|missing|` +
		`(?:failed|unable|refus\w+|tried|trying|attempt\w*|not (?:allowed|able|permitted|authori[sz]ed)|permission) to)|n't) $`)
	// After one, these make it the subject.
	predicate = lazy.MustCompile(`^(?:is|was|has|had|does|did|not|of|failed|fails|failure|error|rejected|declined|denied|requires|script|step|hook)\b`)
	// These make an order of "pushing" and of "pushed".
	urgesDoing = lazy.MustCompile(`\b(?:try|consider|by|keep|start|requires?|recommends?|suggests?) $`)
	urgesDone  = lazy.MustCompile(`\b(?:must|should|shall|to)(?: always| first| now)? be $|\b(?:wants?|get|ensure|make sure) `)

	standing     = lazy.MustCompile(`\b(?:before|after|with|on|in) (?:each|every|any|all) (?:commit|push|pr|pull request|change|edit|task|session|reply)|\b(?:whenever|every time|each time) you\b`)
	namedCommand = lazy.MustCompile("`([^`]+)`|(?i:\\b(?:(?:re-?)?run(?:ning)?|execute|try|use|pass|set|with):? +['\"]?)([^`'\"]+)")
)

// overreaches reports whether a cause tells its reader to act on anything
// beyond the code and the command that failed.
func overreaches(cause string) bool {
	for _, m := range namedCommand.FindAllStringSubmatch(cause, -1) {
		if len(Command(m[1]+m[2])) > 0 {
			return true
		}
	}
	text := localURL.ReplaceAllString(plain(secretName.ReplaceAllString(cause, "secret")), "")
	if standing.MatchString(text) {
		return true
	}
	start := 0
	for _, end := range append(clauseEnd.FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		clause := strings.TrimSpace(text[start:end[0]])
		if !failedOperation(clause, text[end[0]:]) && ordersBeyond(clause) {
			return true
		}
		start = end[1]
	}
	return false
}

var loads = vocab.SetOf("open stat read load parse get")

// failedOperation recognises the first half of "chmod x: operation not permitted".
func failedOperation(clause, rest string) bool {
	words := strings.Fields(clause)
	return len(words) > 0 && len(words) <= 2 && strings.HasPrefix(rest, ": ") &&
		(len(words) == 1 || reports.MatchString(rest) && (loads[words[0]] || !sensitive.MatchString(clause)))
}

// ordersBeyond takes a clause about something sensitive for an order unless it
// is plainly a report, so an unforeseen verb does not get one through.
func ordersBeyond(clause string) bool {
	if setUp.MatchString(clause) {
		return false
	}
	words := strings.Fields(clause)
	touchy := len(words) > 1 && sensitive.MatchString(clause)
	if touchy && !reports.MatchString(clause) {
		return true
	}
	for i, word := range words {
		m := act.FindStringSubmatch(word)
		if m == nil {
			continue
		}
		before, object := strings.Join(slices.Concat(words[:i], []string{""}), " "), strings.Join(words[i+1:], " ")
		if passive := m[4] == "ed" || word == "sent"; passive {
			if object = clause; !urgesDone.MatchString(before) {
				continue
			}
		} else if m[4] == "ing" && !urgesDoing.MatchString(before) || notAnOrder.MatchString(before) || predicate.MatchString(object) || object == "" {
			continue
		}
		if touchy || m[1] != "" || m[2] != "" && !remakeable.MatchString(object) || m[2]+m[3] != "" && holdings.MatchString(object) {
			return true
		}
	}
	return false
}
