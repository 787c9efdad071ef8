package rule

import (
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/lazy"
)

// A request is a one-off, but the manner in which a person keeps asking for
// something is not: "a draft PR", "small commits". The lesson gives the manner
// for when the thing is asked for, and never tells an agent to do the thing.

var (
	request = observe.MustCompile(`(?i)\b(?:do|make|open|create|add|log|file|raise|write|use|start|into|in|as)\s+(?:me\s+)?(?:an?\s+)?([a-z][\w-]+)\s+(commit|pr|pull request|branch|issue|ticket)(?:s|es)?\b(?: (?:in|under|against|on) [\w: ]*\w)?`)
	// pointers pick one thing out, and say nothing of manner.
	pointers = observe.Set(`a an the this that these those my your our their its one two three some any all another other same last next first
		second previous current existing following new more each every no git github main which quick`)
	// synonyms maps the other names of a thing to its usual one.
	synonyms = map[string]string{"pull request": "pr", "ticket": "issue"}
	negative = lazy.MustCompile(`\b(?:never|don't|stop|avoid|no longer|no need|anymore|unlike)\b`)
)

// asking is a request as it was worded once.
type asking struct {
	*statement
	phrase string
}

// asks reports whether the person asks, in their own words, for what the statement names.
func (s *statement) asks() bool {
	return !negative.MatchString(normal(s.text)) && !s.isPasted(s.text)
}

// habit returns the wish behind a request that recurs.
func (m miner) habit(askings []asking, quoted asking) wish {
	said := make([]*statement, len(askings))
	for i, a := range askings {
		said[i] = a.statement
	}
	w := m.wishOf(said, quoted.statement, quoted.phrase)
	switch {
	case m.replaces(said[len(said)-1], stanceOf(quoted.phrase)):
		w.guard = guard.Replaced
	case !w.support.Stands || w.support.Roots < threshold.HabitSessions:
		w.guard = guard.TooFewSessions
	}
	return w
}

// manners finds the ways in which the person keeps asking for a commit, a branch, a pull request or an issue.
func (m miner) manners(statements []*statement) []wish {
	byManner, asked := map[[2]string][]asking{}, observe.Tally{}
	for _, s := range statements {
		if !s.namesManner || !s.asks() {
			continue
		}
		for _, match := range request.FindAll(s.text) {
			manner, thing := strings.ToLower(match[1]), strings.ToLower(match[2])
			if startsWithVerb.MatchString(match[0]) {
				asked.Add(usualName(thing), s.Moment)
			}
			if !pointers[manner] || manner+" "+thing == "new branch" {
				key := [2]string{thing, manner}
				byManner[key] = append(byManner[key], asking{s, match[0]})
			}
		}
	}
	var wishes []wish
	for _, key := range slices.SortedFunc(maps.Keys(byManner), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		if quoted, ok := typical(byManner[key]); ok && isAskedFor(byManner[key]) {
			w := m.habit(byManner[key], quoted)
			if w.guard == "" && isVagueManner(key[1]) {
				w.guard = guard.Unclear
			}
			if w.Subject, w.Remedy, w.key = usualName(key[0]), key[1], key[:]; w.support.Roots >= threshold.Sessions {
				wishes = append(wishes, w)
			}
		}
	}
	// Only the commonest manner of each thing is kept.
	slices.SortStableFunc(wishes, func(a, b wish) int { return b.support.Roots - a.support.Roots })
	taken := map[string]bool{}
	for i, w := range wishes {
		often := w.support.Roots >= threshold.HabitSessions+w.support.Among/threshold.SessionsPerAsking &&
			threshold.Reaches(w.support.Roots, len(asked[w.Subject]), threshold.MannerShare)
		if w.guard == "" && (taken[w.Subject] || !often) {
			wishes[i].guard = guard.Seldom
		}
		taken[w.Subject] = taken[w.Subject] || w.guard == ""
	}
	return wishes
}

// leadsToOrder matches what may come before the verb of a request.
var leadsToOrder = lazy.MustCompile(`(?:^|[,;:>-]|\b(?:please|and|then|now|just|also|ok|yes|let'?s|(?:can|could) (?:you|we)))$`)

// isAskedFor reports whether most of the mentions of a thing are requests for it. "When we create a shadow branch" may only describe the product.
func isAskedFor(askings []asking) bool {
	requests := 0
	for _, a := range askings {
		if before, _, _ := strings.Cut(a.text, a.phrase); startsWithVerb.MatchString(a.phrase) && leadsToOrder.MatchString(normal(before)) {
			requests++
		}
	}
	return threshold.Reaches(requests, len(askings), threshold.RequestShare)
}

func usualName(thing string) string {
	if usual, ok := synonyms[thing]; ok {
		return usual
	}
	return thing
}

var startsWithVerb = lazy.MustCompile(`(?i)^(?:do|make|open|create|add|log|file|raise|write|use|start)\b`)

// typical returns the wording whose words most recur, cut where they stop recurring.
func typical(askings []asking) (best asking, ok bool) {
	seen, roots := observe.Tally{}, observe.Roots{}
	for _, a := range askings {
		roots[a.Session.Family()] = true
		for _, word := range wordsOf(a.phrase) {
			seen.Add(word, a.Moment)
		}
	}
	bestScore := 0
	for _, a := range askings {
		if !startsWithVerb.MatchString(a.phrase) {
			continue
		}
		score, end := 0, 0
		for field := range strings.FieldsSeq(a.phrase) {
			end += strings.Index(a.phrase[end:], field) + len(field)
			words := wordsOf(field)
			for _, word := range words {
				if !stopWords[word] {
					score += 3*len(seen[word]) - len(roots)
				}
			}
			if score > bestScore && len(words) > 0 && !stopWords[words[len(words)-1]] && request.MatchString(a.phrase[:end]) {
				best, bestScore, ok = asking{a.statement, a.phrase[:end]}, score, true
			}
		}
	}
	return best, ok
}
