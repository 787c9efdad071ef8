package dossier

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/codec"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/sdk/adapter"
)

// sightings gathers where each text was seen.
type sightings struct {
	observe.Tally
	moments map[string][]observe.Moment
}

func newSightings() sightings { return sightings{observe.Tally{}, map[string][]observe.Moment{}} }

func (s sightings) add(text string, at observe.Moment) {
	if text != "" && !at.Guided {
		s.Add(text, at)
		s.moments[text] = append(s.moments[text], at)
	}
}

// listing is one habit: a title, and the commonest of its sightings.
type listing struct {
	title string
	sightings
	// most is how many are shown, each seen in at least so many sessions.
	most, least int
	role        domain.Role
}

func (b builder) habits() []Item {
	subjects, titles, branches, footers, hooks, renames := newSightings(), newSightings(), newSightings(), newSightings(), newSightings(), newSightings()
	for _, s := range b.passed("git commit") {
		subject, _, _ := strings.Cut(valueOf(s, "-m", "-am", "--message"), "\n")
		subjects.add(b.brief(subject, 60), s.Call.Moment)
		b.noteHookOutput(hooks, s.Call)
	}
	for _, s := range b.passed("gh pr create", "gh pr comment", "glab mr create") {
		titles.add(b.brief(valueOf(s, "--title", "-t"), 60), s.Call.Moment)
		body := strings.TrimSpace(strings.ReplaceAll(valueOf(s, "--body", "-b", "--description"), `\n`, "\n"))
		footers.add(b.brief(body[strings.LastIndexByte(body, '\n')+1:], 90), s.Call.Moment)
	}
	for _, s := range b.passed("git checkout", "git switch", "git worktree") {
		if valueOf(s, "-b", "-c") != "" {
			branches.add(b.step(s, false), s.Call.Moment)
		}
	}
	for _, s := range b.passed("git mv") {
		renames.add(b.step(s, true), s.Call.Moment)
	}
	var items []Item
	for _, l := range []listing{
		{"Checks that passed between the last edit and a commit", b.closingChecks(), 5, 2, domain.Pass},
		{"What `git commit` prints from its hooks", hooks, 8, 2, domain.Pass},
		{"Commands that a hook or a permission rule refused", b.refusals(), 5, 1, domain.Failure},
		{"Lint rules that agents broke in their own code", b.lintRules(), 10, 2, domain.Failure},
		{"Commit subjects", subjects, 6, 1, domain.Pass},
		{"Pull request titles", titles, 3, 1, domain.Pass},
		{"Last lines of pull requests and comments", footers, 3, 2, domain.Pass},
		{"New branches", branches, 3, 1, domain.Pass},
		{"Files that many sessions edited", b.editedFiles(), 10, 3, domain.Pass},
		{"Renames", renames, 5, 1, domain.Pass},
	} {
		if item, ok := l.item(); ok {
			items = append(items, item)
		}
	}
	return items
}

func (l listing) item() (Item, bool) {
	var all []observe.Moment
	latest := func(text string) observe.Moment { return l.moments[text][len(l.moments[text])-1] }
	texts := slices.DeleteFunc(ranked(l.Tally), func(text string) bool { return len(l.Tally[text]) < l.least })
	for _, text := range texts {
		all = append(all, l.moments[text]...)
	}
	if len(all) == 0 {
		return Item{}, false
	}
	slices.SortStableFunc(texts, func(a, b string) int {
		if n := len(l.Tally[b]) - len(l.Tally[a]); n != 0 {
			return n
		}
		return latest(b).Time.Compare(latest(a).Time)
	})
	item := newItem(Habit, l.title, all)
	item.Text = fmt.Sprintf("%s (%s)", l.title, item.support())
	// Samples that were each seen once come from different sessions, so that they show what is usual.
	sampled, shown := observe.Roots{}, 0
	for _, text := range texts {
		at, n := latest(text), len(l.Tally[text])
		if shown == l.most || n == 1 && sampled[at.Session.Family()] && item.Sessions > 2 {
			continue
		}
		sampled[at.Session.Family()], shown = true, shown+1
		item.cite(l.role, at)
		item.Text += fmt.Sprintf("\n  %d× %s", n, text)
	}
	if item.Sessions > 1 {
		item.Weight = 2
	}
	return item, true
}

func (b builder) passed(heads ...string) []*observe.Step {
	var steps []*observe.Step
	for _, head := range heads {
		steps = append(steps, b.Project.Steps(head)...)
	}
	return slices.DeleteFunc(steps, func(s *observe.Step) bool { return !s.Passed() })
}

// valueOf returns the word after the first of the flags, or "".
func valueOf(s *observe.Step, flags ...string) string {
	if i := slices.IndexFunc(s.Words[:len(s.Words)-1], func(w shell.Word) bool { return slices.Contains(flags, w.Text) }); i >= 0 {
		return heredoc.ReplaceAllString(s.Words[i+1].Text, "")
	}
	return ""
}

// noteHookOutput adds the lines that a commit printed before git's own summary, if nothing but git ran.
func (b builder) noteHookOutput(hooks sightings, c *observe.Call) {
	if slices.ContainsFunc(c.Steps, func(s *observe.Step) bool {
		return s.Head != "git commit" && s.Head != "git add" && s.Head != "git push"
	}) {
		return
	}
	lines := c.Lines()
	end := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, " changed, ") })
	for i, line := range lines[:max(0, end-1)] {
		if (i < 3 || echo.MatchString(line)) && len(line) > 5 {
			hooks.add(b.output([]string{line}, 130), c.Moment)
		}
	}
}

func (b builder) closingChecks() sightings {
	found := newSightings()
	for _, commit := range b.passed("git commit") {
		var heads []string
		c := commit.Call
		for _, earlier := range slices.Backward(c.Session.Calls[:c.Index+1]) {
			if earlier.Edits != c.Edits || len(heads) > 5 {
				break
			}
			for _, s := range slices.Backward(earlier.Work()) {
				if task := s.Task(); s.Passed() && (task.Checks() || task == observe.Build) && !slices.Contains(heads, s.Head) {
					heads = append(heads, s.Head)
				}
			}
		}
		slices.Reverse(heads)
		found.add(b.brief(strings.Join(heads, ", then "), 200), c.Moment)
	}
	return found
}

// refusals finds the commands that a hook or a rule denied. A refusal by the person is shown with what they then typed.
func (b builder) refusals() sightings {
	found, examples := newSightings(), map[string]string{}
	for _, s := range b.Project.Sessions {
		for _, e := range refusedIn(s) {
			words := strings.Fields(e.Command)
			key := strings.Join(first(words, 1), "")
			if len(words) > 1 && !strings.ContainsAny(words[1], "/.-") {
				key += " " + words[1]
			}
			if examples[key] == "" {
				examples[key] = b.brief(e.Command, 60) + " ⇒ " + b.output([]string{e.Output}, 240)
			}
			found.add(examples[key], observe.Moment{Session: s, Event: e.ID, Time: e.Time})
		}
	}
	return found
}

func refusedIn(s *observe.Session) []domain.Event {
	return observe.Recall(s, codec.ListOf(observe.CodeEvent), func() (refused []domain.Event) {
		for _, e := range s.Events() {
			if e.Type == adapter.CommandEvent && e.Status == adapter.Denied && deniedByRule.MatchString(e.Output) {
				refused = append(refused, e)
			}
		}
		return refused
	}, "refused")
}

var deniedByRule = lazy.MustCompile(`(?i)\bhook\b|permission to use|\bpolicy\b`)

func (b builder) lintRules() sightings {
	found, byRef := newSightings(), map[domain.Ref]*observe.Session{}
	for _, s := range b.Project.Sessions {
		byRef[s.Ref] = s
	}
	for _, f := range b.Findings {
		if f.Kind != domain.Pitfall {
			continue
		}
		for _, e := range slices.Backward(f.Evidence) {
			s := byRef[domain.Ref{Agent: e.Agent, ID: e.Trajectory}]
			found.add(b.output([]string{f.String()}, 240), observe.Moment{Session: s, Event: e.Event, Time: s.Started})
		}
	}
	return found
}

func (b builder) editedFiles() sightings {
	found := newSightings()
	for _, s := range b.Project.Sessions {
		for _, e := range s.Edits {
			if !path.IsAbs(e.Path) {
				found.add(b.brief(e.Path, 80), e.Moment)
			}
		}
	}
	return found
}
