package rule

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/block"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/skillmd"
)

var (
	asksToRemember = lazy.MustCompile(courtesy + `remember\b(?: to\b| that\b| this\b)?[,:]? ?`)
	// padding is what a rule may gain or lose without saying anything else.
	padding = observe.Set(`a an the please always we you should must`)
)

// BearsOut returns the prompt in which the person typed a rule, as something that is to last, and has not taken it back since.
// The words must be the same, in the same order. A looser match could turn "use uv, not pip" round, or add to it.
func BearsOut(p *observe.Project, rule string) (domain.Evidence, bool) {
	statements := statementsOf(p)
	history, wanted := historyOf(statements), gistOf(split(rule)...)
	for i, s := range slices.Backward(statements) {
		lasts := s.form == lasting || s.form == absolute || s.form == general || asksToRemember.MatchString(normal(s.sentence))
		if len(wanted) == 0 || !lasts || s.flaw == guard.Passing || strings.HasSuffix(s.sentence, "?") {
			continue
		}
		// The rule may go on for several sentences of the same prompt.
		var typed []string
		rest := statements[i:]
		inPrompt := func() bool { return len(rest) > 0 && rest[0].Session == s.Session && rest[0].Index == s.Index }
		for ; len(typed) < len(wanted) && inPrompt() && rest[0].isOwn() && !s.isPasted(rest[0].sentence); rest = rest[1:] {
			typed = append(typed, gistOf(rest[0].sentence)...)
		}
		// What follows may limit the rule, as "But only on branches" does, unless it plainly turns to something else.
		if inPrompt() && !turnsToWork(rest[0].sentence) {
			continue
		}
		if slices.Equal(typed, wanted) && !history.replaces(s, stanceOf(s.text)) {
			return s.Evidence(domain.Statement), true
		}
	}
	return domain.Evidence{}, false
}

var movesOn = lazy.MustCompile(`^(?:now|next|thanks|thank you|can you|could you|let's|fix|finish|continue|carry on)\b`)

// turnsToWork reports whether a sentence starts on the task at hand.
func turnsToWork(sentence string) bool {
	text := strings.TrimPrefix(normal(sentence), "please ")
	first, _, _ := strings.Cut(text, " ")
	return movesOn.MatchString(text) || workVerbs[stem(first)] || first == "add"
}

// gistOf returns the words of some sentences, less those that only say that they are a rule.
func gistOf(sentences ...string) (words []string) {
	for _, sentence := range sentences {
		text := markers.ReplaceAllString(asksToRemember.ReplaceAllString(normal(skillmd.Prose(sentence)), ""), "")
		for _, token := range tokensOf(strings.NewReplacer("`", "", `\`, "").Replace(text)) {
			if token == "never" || token == "don't" {
				token = "not"
			}
			if !padding[token] {
				words = append(words, token)
			}
		}
	}
	return words
}

// Broken returns the commands that a rule forbids, and that agents have run in several sessions since it was stated.
func Broken(p *observe.Project, rule domain.Lesson) (broken []domain.BrokenRule) {
	since := sync.OnceValue(func() time.Time { return statedAt(p, rule) })
	for _, command := range forbiddenBy(rule.Text) {
		pattern, err := block.Parse(command)
		if err != nil {
			continue
		}
		sessions := observe.Roots{}
		for _, c := range p.Sift(func(c *observe.Call) bool {
			return strings.Contains(c.Script, pattern.Program()) && pattern.In(c.Script)
		}, "runs", command) {
			if c.Time.After(since()) {
				sessions[c.Session.Family()] = true
			}
		}
		if len(sessions) >= threshold.Sessions {
			broken = append(broken, domain.BrokenRule{Rule: rule.ID, Command: command, Sessions: len(sessions)})
		}
	}
	return broken
}

// statedAt returns when a rule was first typed, or else when it was remembered.
func statedAt(p *observe.Project, rule domain.Lesson) time.Time {
	for _, s := range p.Sessions {
		for _, prompt := range s.Prompts {
			if slices.Contains(rule.Evidence, prompt.Evidence(domain.Statement)) {
				return prompt.Time
			}
		}
	}
	return rule.Last
}

// endOfClause matches what ends a forbidden command. Words that limit the ban, such as "on Fridays", do not.
var endOfClause = lazy.MustCompile(`(?i)(?: (?:directly|here|again|anymore|yourself|` + inProject + `))*(?:[.,;:!]+(?: |$)| [-—] | (?:or|nor|because|since) |$)`)

// forbiddenBy returns the words from each ban in a rule to the end of its clause. Most are no command, and so were never run.
func forbiddenBy(rule string) (commands []string) {
	text := strings.NewReplacer("`", "", "“", "", "”", "", `\`, "").Replace(rule)
	for i := range text {
		if i == 0 || text[i-1] != ' ' {
			continue
		}
		end := i + endOfClause.FindStringSubmatchIndex(text[i:])[0]
		if skillmd.Forbids(text[:i], text[end:]) {
			commands = append(commands, text[i:end])
		}
	}
	return commands
}
