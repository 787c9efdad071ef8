package rule

import (
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
)

// chore matches a request for something that goes with a change.
var chore = observe.MustCompile(`(?i)\b(?:update|add|write|regenerate|bump|refresh) (?:(?:the|an?|some|more) )?(?:[a-z]+ )?` +
	`(change ?log|changeset|release note|readme|doc|documentation|docstring|snapshot|translation|migration|schema)s?(?:\.md| entry)?\b`)

// reminders finds the chores that the person keeps having to ask for once the agent has made its change.
func (m miner) reminders(statements []*statement) []wish {
	byChore := map[string][]asking{}
	for _, s := range statements {
		if !s.namesChore || len(s.Session.Edits) == 0 || !s.Session.Edits[0].Time.Before(s.Time) {
			continue
		}
		for _, match := range chore.FindAll(s.text) {
			if thing := strings.TrimSuffix(strings.ToLower(match[1]), "umentation"); s.asks() {
				byChore[thing] = append(byChore[thing], asking{s, match[0]})
			}
		}
	}
	var wishes []wish
	for _, thing := range slices.Sorted(maps.Keys(byChore)) {
		askings, wordings := byChore[thing], observe.Tally{}
		for _, a := range askings {
			wordings.Add(a.phrase, a.Moment)
		}
		phrase, _ := wordings.Top()
		w := m.habit(askings, askings[slices.IndexFunc(askings, func(a asking) bool { return a.phrase == phrase })])
		w.Subject, w.key = thing, []string{"reminder", thing}
		if w.guard == "" && !threshold.Reaches(w.support.Roots, w.support.Among, threshold.ChoreShare) {
			w.guard = guard.NotLasting
		}
		if w.support.Roots >= threshold.Sessions {
			wishes = append(wishes, w)
		}
	}
	return wishes
}
