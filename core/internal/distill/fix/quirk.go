package fix

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/remedy"
	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/skillmd"
)

// quirk is a way in which a common shell or utility differs from what agents
// expect. Its cure lies in how a word is written, in whatever command.
type quirk struct {
	cause string
	cures func(failed *observe.Call, s *observe.Step) bool
	// advice is the lesson, given the steps that were cured.
	advice func(cured []*observe.Step) string
}

var quirks = []quirk{
	{"no matches found", quotesPattern, adviseQuoting},
	{observe.BSDSed, givesEmptySuffix, func([]*observe.Step) string {
		return "To edit in place, write `sed -i ''`: this machine has BSD sed, where plain `-i` fails with `sed: 1:`."
	}},
}

func quirkOf(cause string) (quirk, bool) {
	i := slices.IndexFunc(quirks, func(q quirk) bool { return strings.Contains(cause, q.cause) })
	if i < 0 {
		return quirk{}, false
	}
	return quirks[i], true
}

func (q quirk) follow(failed *observe.Step) *episode {
	for _, c := range after(failed) {
		for _, s := range c.Steps {
			if s.Passed() && q.cures(failed.Call, s) {
				return &episode{failed: failed, later: s, tried: []trial{{remedy.Remedy{Kind: remedy.Respell}, s, true}}}
			}
		}
	}
	return &episode{failed: failed}
}

// quotesPattern looks for the word that the shell could not expand, quoted.
func quotesPattern(failed *observe.Call, s *observe.Step) bool {
	return slices.ContainsFunc(s.Words, func(w shell.Word) bool {
		return w.Quoted && strings.ContainsAny(w.Text, "*?[") && observe.Mentions(failed.Output(), "found: "+w.Text)
	})
}

// adviseQuoting shows the quoted pattern that most roots used, unless each had its own.
func adviseQuoting(cured []*observe.Step) string {
	const reason = ": this shell stops a command with `no matches found` when a pattern matches no file."
	patterns := observe.Tally{}
	for _, s := range cured {
		for _, a := range s.Args {
			if a.Value.Quoted && strings.Contains(a.Value.Text, "*") && !strings.Contains(a.Value.Text, "/") {
				patterns.Add(a.String(), s.Call.Moment)
			}
		}
	}
	if pattern, roots := patterns.Top(); roots > 1 {
		return "Quote patterns, as in " + skillmd.Code(pattern) + reason
	}
	return "Quote patterns and URLs" + reason
}

func givesEmptySuffix(_ *observe.Call, s *observe.Step) bool {
	i := slices.IndexFunc(s.Words, func(w shell.Word) bool { return w.Text == "-i" })
	return s.Program() == "sed" && i > 0 && i+1 < len(s.Words) && s.Words[i+1].Text == ""
}
