package rule

import (
	"slices"
	"strings"
	"unicode"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/sdk/adapter"
)

// sentence is one that a person typed.
type sentence struct {
	observe.Prompt
	text string
}

const (
	longestPrompt   = 1500 // a longer one is mostly pasted
	longestSentence = 220
	// templateWords is how many words two sessions' prompts must share, line for line, to be a script's.
	templateWords = 28
)

var (
	// machineMade matches prompts that give the model a role, or that open as a document does.
	machineMade = observe.MustCompile(`(?i)^\s*(?:you are (?:a|an|the|running)\b|[#<{\[]|---)|\bthis is an automated\b|\b(?:respond|reply|answer) (?:only )?(?:with|in) (?:only )?(?:valid )?json\b`)
	sentenceEnd = lazy.MustCompile(`[.!?](?:\s+|$)|[。！？]\s*`)
	listMark    = lazy.MustCompile(`^(?:[-*•]|\d+[.)]) +`)
	// reported matches a line that passes on someone else's words.
	reported = observe.MustCompile(`(?i)\b(?:says|\w{2,} (?:said|wrote)|reads|told me|according to|suggests|claims)\b`)
)

func withoutDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, text)
}

// Typed returns the prompts that a person typed and did not rewind, oldest session first.
func Typed(p *observe.Project) []observe.Prompt {
	var all []observe.Prompt
	seen := observe.Tally{}
	for _, s := range p.Sessions {
		for _, prompt := range s.Prompts {
			for _, text := range sentencesIn(prompt) {
				seen.Add(withoutDigits(text), prompt.Moment)
			}
		}
	}
	for _, s := range p.Sessions {
		for i, prompt := range s.Prompts {
			if prompt.Scripted || prompt.Rewound || prompt.Observed().Holds(func() bool { return machineMade.MatchString(prompt.Text) }, "machine-made", prompt.Text) {
				continue
			}
			texts, repeated, words := sentencesIn(prompt), 0, 0
			for _, text := range texts {
				if len(seen[withoutDigits(text)]) > 1 {
					repeated, words = repeated+1, words+len(strings.Fields(text))
				}
			}
			// People do not open two sessions with the same sentences, letter for letter.
			if words >= templateWords || (i == 0 && repeated > 1 && 3*words >= templateWords) {
				continue
			}
			all = append(all, prompt)
		}
	}
	return all
}

// sentencesOf returns the sentences that could be rules, oldest session first.
func sentencesOf(p *observe.Project) []sentence {
	var all []sentence
	for _, prompt := range Typed(p) {
		if len(prompt.Text) > longestPrompt {
			continue
		}
		for _, text := range sentencesIn(prompt) {
			if len(text) <= longestSentence {
				all = append(all, sentence{prompt, text})
			}
		}
	}
	return all
}

// Sentences returns the sentences that the person typed in a prompt, less what is fenced,
// quoted, reported, or pasted from the session's earlier output.
func Sentences(prompt observe.Prompt) []string {
	return slices.DeleteFunc(slices.Clone(sentencesIn(prompt)), func(text string) bool { return sentence{prompt, text}.isPasted() })
}

func sentencesIn(prompt observe.Prompt) []string {
	return prompt.Observed().Of(func() []string { return split(prompt.Text) }, "sentences", prompt.Text)
}

// split returns a prompt's sentences, less what it quotes or sets off as code.
func split(prompt string) []string {
	var texts []string
	fenced := false
	for line := range strings.Lines(prompt) {
		trimmed := strings.TrimSpace(line)
		if strings.HasPrefix(trimmed, "```") {
			fenced = !fenced
		}
		if strings.HasSuffix(trimmed, ":") && reported.MatchString(line) {
			break
		}
		if fenced || trimmed == "" || strings.ContainsAny(trimmed[:1], "`>\"") && !strings.Contains(trimmed, "` ") || strings.HasPrefix(line, "    ") || reported.MatchString(line) {
			continue
		}
		trimmed = listMark.ReplaceAllString(trimmed, "")
		start := 0
		for _, end := range sentenceEnd.FindAllStringIndex(trimmed, -1) {
			// A full stop inside a code span, as in `go test ./... -race`, ends nothing.
			if text := trimmed[start:end[1]]; strings.Count(text, "`")%2 == 0 && !strings.HasSuffix(strings.TrimSpace(text), "/...") {
				texts, start = append(texts, strings.TrimSpace(text)), end[1]
			}
		}
		if start < len(trimmed) {
			texts = append(texts, trimmed[start:])
		}
	}
	return texts
}

// isPasted reports whether the sentence had been shown to the person lately in its session, by a tool or by the model.
func (s sentence) isPasted() bool {
	const lately = 2000 // events
	const shortest = 16 // bytes; fewer turn up anywhere by chance
	text := strings.TrimRight(s.text, ".!")
	if len(text) < shortest {
		return false
	}
	for i := max(0, s.Index-lately); i < s.Index; i++ {
		e := &s.Session.Events[i]
		if strings.Contains(e.Output, text) || (e.Type == adapter.ReplyEvent && strings.Contains(e.Text, text)) {
			return true
		}
	}
	return false
}

func wordsOf(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(strings.ReplaceAll(text, "’", "'")), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '\''
	})
	return words
}

var stopWords = observe.Set(`a again all also always an and any are as at be before but by can could do does don't dont ever every for forward from
	future going i i'd if in instead is it just let's make me my never no not now of ok okay on only or our please remember should so sure
	that the then these this to us use want we when will with would yes you your stop longer anymore avoid`)

// Content returns the words that carry a text's meaning, less their endings.
func Content(text string) map[string]bool {
	content := map[string]bool{}
	for _, word := range slices.DeleteFunc(wordsOf(text), func(word string) bool { return stopWords[word] }) {
		content[stem(word)] = true
	}
	return content
}

func stem(word string) string {
	for _, ending := range []string{"ing", "ed", "s"} {
		if rest, ok := strings.CutSuffix(word, ending); ok && len(rest) > 1 {
			return rest
		}
	}
	return word
}

func shared(a, b map[string]bool) int {
	n := 0
	for word := range a {
		if b[word] {
			n++
		}
	}
	return n
}

// likeness is the Jaccard index of two sets of words.
func likeness(a, b map[string]bool) float64 {
	return float64(shared(a, b)) / float64(max(1, len(a)+len(b)-shared(a, b)))
}

// sayTheSame reports whether two sets of words are alike, or one is nearly all in the other, as a rule is in a request that repeats it.
func sayTheSame(a, b map[string]bool) bool {
	return likeness(a, b) >= 0.55 || (shared(a, b) >= 3 && 4*shared(a, b) >= 3*min(len(a), len(b)))
}
