package dossier

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/skillmd"
)

// cleaner makes a log's text fit to show: one line, with no personal path.
type cleaner struct{ folders *strings.Replacer }

func newCleaner(p *observe.Project) *cleaner {
	var folders []string
	for _, s := range p.Sessions {
		if top := cmp.Or(s.Checkout, s.Cwd); strings.Count(strings.ReplaceAll(top, `\`, "/"), "/") > 1 {
			folders = append(folders, top)
		}
	}
	slices.SortFunc(folders, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	var pairs []string
	for _, folder := range slices.Compact(folders) {
		pairs = append(pairs, folder+"/", "", folder+`\`, "", folder+" ", ". ")
	}
	return &cleaner{strings.NewReplacer(pairs...)}
}

var homeFolder = lazy.MustCompile(`(?:\b[A-Za-z]:)?[/\\](?:home|Users)[/\\][^/\\\s"'` + "`" + `]+|\B/root\b|-(?:home|Users)-[^-/\s]+`)

// brief returns the start of a text, in at most so many characters.
func (c *cleaner) brief(text string, runes int) string {
	text = strings.ToValidUTF8(startOf(text, runes), "")
	return skillmd.Brief(withoutPersonalPaths(c.folders.Replace(text)), runes)
}

// startOf returns all of a text that [cleaner.brief] reads to give so many characters.
func startOf(text string, runes int) string {
	const slack = 2000 // bytes, for the paths and blanks that are taken out
	return text[:min(len(text), 4*runes+slack)]
}

// withoutPersonalPaths also spoils a skill's marker, or a log that shows the dossier would count as a use of that skill.
func withoutPersonalPaths(text string) string {
	return strings.ReplaceAll(homeFolder.ReplaceAllString(text, "~"), ":skill=", ":skill ")
}

// messageFlags take prose, which tells nothing of how a command is run.
var messageFlags = observe.Set(`-m -am --message --title --body --notes --description --reason`)

// step returns a step as it could be typed in the project's top folder. Only its messages and long arguments are cut.
func (c *cleaner) step(s *observe.Step, withDir bool) string {
	const longestMessage, longestWord, longest = 36, 220, 460
	var words []string
	switch {
	case !withDir || s.Dir == "":
	case s.Outside:
		words = append(words, "(in another folder)")
	default:
		words = append(words, s.Then("cd "+s.Dir))
	}
	for _, v := range s.Env {
		words = append(words, v.Assign(v.Value.String()))
	}
	for i, w := range s.Words {
		flag, _, _ := strings.Cut(w.Text, "=")
		if text := heredoc.ReplaceAllString(w.Text, ""); i > 0 && (messageFlags[s.Words[i-1].Text] || messageFlags[flag] || flag == "body") && strings.Contains(text, " ") {
			w = shell.Word{Text: c.brief(text, longestMessage)}
		} else if len(text) > longestWord || strings.Contains(text, "\n") {
			w.Text = c.brief(text, longestWord)
		}
		words = append(words, w.String())
	}
	return c.brief(s.Line(words), longest)
}

var heredoc = lazy.MustCompile(`^\$\(cat <<.*\n|\n\s*EOF\s*\)$`)

// call returns the steps of a call that do more than look.
func (c *cleaner) call(call *observe.Call) string {
	const most, longest = 4, 300
	steps := call.Work()
	if len(steps) == 0 {
		steps = call.Steps
	}
	var parts []string
	for i, s := range first(steps, most) {
		parts = append(parts, c.step(s, i == 0 || s.Dir != steps[i-1].Dir))
	}
	text := skillmd.Brief(strings.Join(parts, " && "), longest)
	if call.Escalated {
		text += " (approved to run outside the sandbox)"
	}
	return text
}

// around returns the events of a session before one of them, and after it.
func around(at observe.Moment) (before, after []domain.Event) {
	events := at.Session.Events()
	return events[:at.Position()], events[at.Position()+1:]
}

// output joins lines that a program printed, less any that speak to a model.
func (b builder) output(lines []string, runes int) string {
	var shown []string
	for _, line := range lines {
		if line = b.brief(line, runes*2/3); !b.Instructs(line) && !slices.Contains(shown, line) {
			shown = append(shown, line)
		}
	}
	return skillmd.Brief(strings.Join(shown, " ⏎ "), runes)
}
