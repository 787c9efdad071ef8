package rule

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/codec"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
)

var (
	// machineOpening matches prompts that give the model a role, or that open as a document does.
	machineOpening = lazy.MustCompile(`(?i)^\s*(?:you are (?:a|an|the|running)\b|[#<{\[]|---)`)
	// machineMade matches what only a program says to a model.
	machineMade = observe.MustCompile(`(?i)\bthis is an automated\b|\b(?:respond|reply|answer) (?:only )?(?:with|in) (?:only )?(?:valid )?json\b`)
	// attachments matches the placeholders that agents put before a prompt for its images.
	attachments = lazy.MustCompile(`^(?:\s*\[Image #?\d+\])+`)
	sentenceEnd = lazy.MustCompile(`[.!?]+(?:\s+|$)|[。！？]+\s*`)
	listMark    = lazy.MustCompile(`^(?:[-*•]|\d+[.)]) +`)
	// reported matches a sentence that passes on someone else's words.
	reported = observe.MustCompile(`(?i)\b(?:says|\w{2,} (?:said|wrote)|reads|told me|according to|suggests|claims)\b`)
	// introduces matches a line that announces a pasted text.
	introduces = observe.MustCompile(`(?i)\b(?:here(?: is|'s| are)|this is|found|got|from|following)\b.*\b(?:review|comment|readme|output|log|message|e-?mail|ticket|doc|page|post|feedback)s?\b[^.]*:$`)
)

// Typed returns the prompts that a person typed and did not rewind, oldest session first.
func Typed(p *observe.Project) []observe.Prompt {
	var typed []observe.Prompt
	for _, prompt := range promptsOf(p) {
		if prompt.disowned == "" {
			typed = append(typed, *prompt.Prompt)
		}
	}
	return typed
}

// Sentences returns the sentences that the person typed in a prompt, less what is fenced,
// quoted, reported, or pasted from the session's earlier output.
func Sentences(prompt observe.Prompt) []string {
	sentences := observe.Recall(prompt.Session, (*codec.Coder).Strings, func() []string { return sentencesIn(prompt) }, "sentences", prompt.Text)
	return slices.DeleteFunc(slices.Clone(sentences), func(text string) bool { return isPasted(prompt, text) })
}

// prompt is any of a project's prompts.
type prompt struct {
	*observe.Prompt
	reading
	// disowned says why its words are not a person's, if they are not.
	disowned domain.Guard
}

func promptsOf(p *observe.Project) []prompt {
	var all []prompt
	marks := 0
	for _, s := range p.Sessions {
		for i, r := range readingsOf(s) {
			all, marks = append(all, prompt{Prompt: &s.Prompts[i], reading: r}), marks+len(r.marks)
		}
	}
	seen := make(map[uint64]sighting, marks/4)
	for _, one := range all {
		for _, m := range one.marks {
			seen[m.hash] = seen[m.hash].with(one.Session.Family())
		}
	}
	for i, one := range all {
		switch {
		case one.Rewound:
			all[i].disowned = guard.Rewound
		case one.Scripted || one.machineMade || one.isTemplate(seen):
			all[i].disowned = guard.Scripted
		}
	}
	return all
}

// sighting holds the first few roots in which a sentence was typed. A template needs no more.
type sighting struct {
	n        int
	families [threshold.ShortTemplateSessions]int
}

func (s sighting) with(family int) sighting {
	if s.n < len(s.families) && !slices.Contains(s.families[:s.n], family) {
		s.families[s.n], s.n = family, s.n+1
	}
	return s
}

func isMachineMade(p observe.Prompt) bool {
	return p.Observed().Holds(func() bool {
		text := attachments.ReplaceAllString(p.Text, "")
		return machineOpening.MatchString(text) || machineMade.MatchString(text)
	}, "machine-made", p.Text)
}

// isTemplate reports whether more of a prompt recurs, letter for letter, than a person would type again.
// Seen holds the sessions that have each sentence.
func (p prompt) isTemplate(seen map[uint64]sighting) bool {
	recurring := func(sessions int) (sentences, words int) {
		for _, m := range p.marks {
			if seen[m.hash].n >= sessions {
				sentences, words = sentences+1, words+m.words
			}
		}
		return sentences, words
	}
	if _, words := recurring(threshold.Sessions); words >= threshold.TemplateWords {
		return true
	}
	if len(p.Session.Prompts) > 1 {
		return false
	}
	sentences, words := recurring(threshold.ShortTemplateSessions)
	return sentences > 1 && words >= threshold.ShortTemplateWords
}

func sentencesIn(p observe.Prompt) []string {
	return p.Observed().Of(func() []string { return split(p.Text) }, "typed sentences", p.Text)
}

// split returns a prompt's sentences, less what it quotes, reports or sets off as code.
func split(prompt string) []string {
	var texts []string
	fenced := false
	for line := range strings.Lines(attachments.ReplaceAllString(prompt, "")) {
		trimmed := strings.TrimSpace(line)
		if strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~") {
			fenced = !fenced
			continue
		}
		if fenced || trimmed == "" || isSetOff(line) {
			continue
		}
		own := splitLine(listMark.ReplaceAllString(trimmed, ""))
		if i := slices.IndexFunc(own, reported.MatchString); i >= 0 {
			own = own[:i]
		}
		texts = append(texts, own...)
		if strings.HasSuffix(trimmed, ":") && (reported.MatchString(trimmed) || introduces.MatchString(trimmed)) {
			break
		}
	}
	return texts
}

// isSetOff reports whether a line is a quotation or code.
func isSetOff(line string) bool {
	trimmed := strings.TrimSpace(line)
	startsWith := func(mark string) bool { return strings.HasPrefix(trimmed, mark) }
	return strings.HasPrefix(line, "    ") || slices.ContainsFunc([]string{">", `"`, "“", "「"}, startsWith) ||
		(startsWith("`") && !strings.Contains(trimmed, "` "))
}

func splitLine(line string) []string {
	var texts []string
	start := 0
	for _, end := range sentenceEnd.FindAllStringIndex(line, -1) {
		if text := strings.TrimSpace(line[start:end[1]]); isWhole(text, line[end[1]:]) {
			texts, start = append(texts, text), end[1]
		}
	}
	if start < len(line) {
		texts = append(texts, line[start:])
	}
	return texts
}

// isWhole reports whether the mark at the end of a text ends a sentence. One in a code span, a quotation or an abbreviation does not.
func isWhole(text, rest string) bool {
	quoting := (strings.Count(text, `"`)%2 == 1 && strings.Contains(rest, `"`)) || strings.Count(text, "“") > strings.Count(text, "”")
	endsWith := func(end string) bool { return strings.HasSuffix(text, end) }
	return !quoting && strings.Count(text, "`")%2 == 0 && !slices.ContainsFunc([]string{"/...", "e.g.", "i.e.", " vs."}, endsWith)
}

// isPasted reports whether a tool or the model had lately shown the person this sentence.
func isPasted(p observe.Prompt, text string) bool {
	text = strings.TrimRight(text, ".!")
	return len(text) >= threshold.PastedLength && p.WasShown(text)
}
