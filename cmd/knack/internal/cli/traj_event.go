package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// indexOfEvent returns the place of an event in a session.
func indexOfEvent(t client.TrajectoryContent, id string) (int, error) {
	at := slices.IndexFunc(t.Events, func(e adapter.Event) bool { return e.ID == id })
	if at < 0 {
		return 0, fmt.Errorf("the session %s has no event %q\nhint: leave out --event to see the whole session", t.ID, id)
	}
	return at, nil
}

// sayFromEvent prints the task that an event belongs to, the whole event, and the next few in short.
func (a *app) sayFromEvent(t client.TrajectoryContent, at int) {
	const following = 40
	if i := slices.IndexFunc(t.Atoms, func(atom client.Atom) bool { return atom.From <= at && at < atom.To }); i >= 0 {
		a.say("\n== task %d of %d: %s", i+1, len(t.Atoms), brief(t.Atoms[i].Intent, 160))
	}
	e := judged(t, at)
	text := strings.Join(slices.DeleteFunc([]string{e.Text.String(), e.Command.String(), e.Path, e.Diff.String(), e.Name, e.Input.String()},
		func(part string) bool { return part == "" }), "\n")
	if e.Status != "" {
		text += fmt.Sprintf("  [%s]\n%s", e.Status, e.Output)
	}
	a.say("%-9s %s", e.Type, strings.ReplaceAll(strings.TrimSpace(inOrder(text)), "\n", "\n          "))
	shown := 0
	for i := at + 1; i < len(t.Events); i++ {
		if text := eventText(judged(t, i)); text != "" {
			if shown++; shown <= following {
				a.say("%-9s %s", t.Events[i].Type, text)
			}
		}
	}
	if shown > following {
		a.say("… and %s; leave out --event to see them all", count(shown-following, "later event"))
	}
}
