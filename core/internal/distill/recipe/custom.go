package recipe

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/skillmd"
)

var (
	conventional = lazy.MustCompile(`^(?:build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(?:\([^)]+\))?!?: `)
	// fixedPrefix matches "WORD: ", "[word] " and a ticket such as "ABC-12: ".
	fixedPrefix = lazy.MustCompile(`^(?:\[[\w -]+\]:?|[\w-]+:|[A-Z]+-\d+) `)
	sentence    = lazy.MustCompile(`^[*_]*[A-Z][\w']*(?: [\w',-]+){3,15}[.*_]*$`)
	// scoped matches a type, and gives the bracket that opens a scope after it, if there is one.
	scoped       = lazy.MustCompile(`^[a-z]+(\(?)`)
	digits       = lazy.MustCompile(`\d+`)
	heredocStart = lazy.MustCompile(`^\$\(cat <<.*\n`)
)

// valueOf returns the word after the first of the flags, less the opening of a here-document, or "".
func valueOf(s *observe.Step, flags ...string) string {
	for i, w := range s.Words[:len(s.Words)-1] {
		if slices.Contains(flags, w.Text) {
			return heredocStart.ReplaceAllString(s.Words[i+1].Text, "")
		}
	}
	return ""
}

// custom is a finding: the way in which sessions do one thing, such as naming a commit.
type custom struct {
	// subject is the command that does the thing.
	subject, way string
	moments      []observe.Moment
	support      observe.Support
	guard        domain.Guard
}

// finding returns the custom, with text as its line unless a guard drops it. Claim identifies it.
func (c custom) finding(text string, claim ...string) []domain.Finding {
	if len(c.moments) == 0 {
		return nil
	}
	f := domain.Finding{
		Claim:    domain.Claim{Kind: domain.Recipe, Subject: c.subject, Remedy: strings.TrimSpace(c.way)},
		Sessions: c.support.Roots, Evidence: observe.Cite(domain.Pass, c.moments), Guard: c.guard,
	}
	if !c.support.Stands {
		f.Guard = guard.TooFewSessions
	}
	if f.Guard == "" {
		l := c.support.Lesson(domain.Recipe, claim...)
		l.Task, l.Program, l.Remedy, l.Text, l.Evidence = string(observe.Commit), c.subject, f.Remedy, text, f.Evidence
		f.Lesson = l
	}
	return []domain.Finding{f}
}

// poll counts the ways in which sessions did one thing.
type poll struct {
	doing observe.Roots
	ways  observe.Tally
	steps map[string][]observe.Moment
}

// survey reads the ways in which steps did a thing. A step for which ways returns nil did not do it.
func survey(steps []*observe.Step, ways func(*observe.Step) []string) poll {
	c := poll{observe.Roots{}, observe.Tally{}, map[string][]observe.Moment{}}
	for _, s := range steps {
		if s.Outside {
			continue
		}
		for _, way := range ways(s) {
			if c.doing[s.Call.Session.Family()] = true; way == "" || s.Call.Refuted() {
				continue
			}
			if c.ways.Add(way, s.Call.Moment); s.Passed() {
				c.steps[way] = append(c.steps[way], s.Call.Moment)
			}
		}
	}
	return c
}

func (c poll) isUsual(way string) bool {
	return len(c.ways[way]) >= threshold.Sessions && threshold.Reaches(len(c.ways[way]), len(c.doing), threshold.CustomKept)
}

// finding returns the way that most sessions took, in the words that say gives it. Say returns "" for a way that is obvious.
func (c poll) finding(p *observe.Project, subject string, say func(way string) string) []domain.Finding {
	way, _ := c.ways.Top()
	text := say(way)
	found := custom{subject: subject, way: way, moments: slices.DeleteFunc(c.steps[way], func(m observe.Moment) bool { return m.WasTold(text) })}
	switch found.support = p.Support(found.moments); {
	case found.support.Roots < threshold.CustomSessions:
		found.guard = guard.TooFewSessions
	case !c.isUsual(way):
		found.guard = guard.NotTheUsual
	case text == "":
		found.guard = guard.Obvious
	}
	return found.finding(text, "custom", subject)
}

// byType is the way of starting a name with the type of its change.
const byType = "conventional"

// prefixOf returns the way in which a subject or a title starts.
func prefixOf(text string) []string {
	subject, _, _ := strings.Cut(text, "\n")
	switch {
	case subject == "":
		return nil
	case conventional.MatchString(subject):
		return []string{byType}
	}
	return []string{digits.ReplaceAllString(fixedPrefix.FindString(subject), "<number>")}
}

// commitSubject finds the prefix that most sessions give their commits, and perhaps their pull requests.
func commitSubject(p *observe.Project) []domain.Finding {
	titles := survey(pullRequests(p), func(s *observe.Step) []string { return prefixOf(valueOf(s, "--title", "-t")) })
	return survey(p.Steps("git commit"), func(s *observe.Step) []string { return prefixOf(subjectOf(s)) }).finding(p, "git commit", func(prefix string) string {
		what := "commit subjects"
		if titles.isUsual(prefix) {
			what += " and pull request titles"
		}
		if prefix != byType {
			return "Write " + what + " as " + skillmd.Code(prefix+"<summary>") + "."
		}
		scope := ""
		if survey(p.Steps("git commit"), func(s *observe.Step) []string { return scoped.FindStringSubmatch(subjectOf(s)) }).isUsual("(") {
			scope = "(<scope>)"
		}
		return "Write " + what + " as Conventional Commits: `feat" + scope + ": <summary>`, `fix" + scope + ": <summary>` and so on."
	})
}

func pullRequests(p *observe.Project) []*observe.Step {
	return slices.Concat(p.Steps("gh pr create"), p.Steps("glab mr create"))
}

// branchName finds the prefix that most sessions give their branches. An agent's own name is its habit, not the project's.
func branchName(p *observe.Project) []domain.Finding {
	return survey(slices.Concat(p.Steps("git checkout"), p.Steps("git switch")), func(s *observe.Step) []string {
		name := valueOf(s, "-b", "-c")
		prefix, _, found := strings.Cut(name, "/")
		switch {
		case name == "":
			return nil
		case !found || strings.HasPrefix(s.Call.Session.Agent, prefix):
			return []string{""}
		case prefix == "feature" || conventional.MatchString(prefix+": "):
			return []string{byType}
		}
		return []string{prefix + "/"}
	}).finding(p, "git branch", func(prefix string) string {
		if prefix == byType {
			return "" // agents name branches so unless they are told otherwise
		}
		return "Name a new branch " + skillmd.Code(prefix+"<topic>") + "."
	})
}

// pullRequestLine finds a sentence that most pull requests carry. Headings, and
// links such as an agent's own signature, come without being asked for.
func pullRequestLine(p *observe.Project) []domain.Finding {
	return survey(pullRequests(p), func(s *observe.Step) []string {
		var lines []string
		for line := range strings.Lines(strings.ReplaceAll(valueOf(s, "--body", "-b", "--description"), `\n`, "\n")) {
			if line = strings.TrimSpace(line); !sentence.MatchString(line) {
				line = ""
			}
			lines = append(lines, line)
		}
		return lines
	}).finding(p, "gh pr create", func(line string) string {
		return "Put this line in a pull request's description: " + skillmd.Code(line)
	})
}
