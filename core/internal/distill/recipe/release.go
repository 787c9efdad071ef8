package recipe

import (
	"cmp"
	"maps"
	"path"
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
	versionTag = lazy.MustCompile(`^([a-zA-Z][\w/@-]*?)?\d+\.\d+\.\d+\S*$`)
	// taggingFlags go with making a tag. With any other, git lists, checks or deletes tags.
	taggingFlags = observe.Set(`-a -s -u -f -m -F -am -sm -fa -af --annotate --sign --no-sign --local-user --force --message --file --cleanup`)
	// newVersion matches a line that sets a version, or that heads a changelog's entry with one.
	newVersion = lazy.MustCompile(`(?i)^(?:#+ \[?v?|\W*\w*version\w*\W+)\d+\.\d+\.\d+`)
)

// release is a finding: how a release is made.
type release struct {
	// tag is how its tag is named, if sessions make one, and tagged is when they did.
	tag    string
	tagged []observe.Moment
	// files are given the new version first, and commands are run after that.
	files    []string
	commands []*way
}

// usualTag returns how most releases are tagged, and the calls that did so.
func usualTag(p *observe.Project) (string, []*observe.Call) {
	tags, calls := observe.Tally{}, map[string][]*observe.Call{}
	for _, s := range p.Steps("git tag") {
		i := slices.IndexFunc(s.Args, func(a observe.Arg) bool { return !a.InHead && versionTag.MatchString(a.Value.Text) })
		if i < 0 || !s.Passed() || s.Outside || slices.ContainsFunc(s.Args, func(a observe.Arg) bool { return a.Flag != "" && !taggingFlags[a.Flag] }) {
			continue
		}
		tag := versionTag.FindStringSubmatch(s.Args[i].Value.Text)[1] + "<version>"
		if tags.Add(tag, s.Call.Moment); !s.Call.WasTold(tag) {
			calls[tag] = append(calls[tag], s.Call)
		}
	}
	tag, _ := tags.Top()
	return tag, calls[tag]
}

// findRelease returns the steps that most releasing sessions take, of the tag and the given commands.
func findRelease(p *observe.Project, commands []*way) release {
	tag, calls := usualTag(p)
	r := release{tag: tag}
	for _, c := range calls {
		r.tagged = append(r.tagged, c.Moment)
	}
	for _, w := range commands {
		for _, u := range w.passed {
			calls = append(calls, u.Call)
		}
	}
	releasing, edited := observe.Roots{}, observe.Tally{}
	for _, c := range calls {
		releasing[c.Session.Family()] = true
		versioned := versionEdits(c.Session)
		for i, e := range c.Session.Edits[:c.Edits] {
			if !path.IsAbs(e.Path) && !strings.Contains(e.Path, "worktrees/") && (changeRecord.MatchString(path.Base(e.Path)) || slices.Contains(versioned, i)) {
				edited.Add(e.Path, c.Moment)
			}
		}
	}
	usual := func(roots int) bool { return threshold.Reaches(roots, len(releasing), threshold.ReleaseStep) }
	if support := p.Support(r.tagged); !support.Stands || !usual(support.Roots) {
		r.tag, r.tagged = "", nil
	}
	r.files = slices.DeleteFunc(slices.Sorted(maps.Keys(edited)), func(file string) bool { return !usual(len(edited[file])) })
	if len(r.files) > threshold.ReleaseFiles {
		r.files = nil // to name some of them would mislead
	}
	r.commands = slices.DeleteFunc(slices.Clone(commands), func(w *way) bool { return !usual(w.support.Roots) })
	slices.SortStableFunc(r.commands, byUsualOrder)
	return r
}

// byUsualOrder compares two ways by which of them sessions run first.
func byUsualOrder(a, b *way) int { return cmp.Compare(b.timesBefore(a), a.timesBefore(b)) }

// timesBefore counts the runs of the way that another's follows in the same session.
func (w *way) timesBefore(other *way) int {
	others := map[*observe.Session][]use{}
	for _, u := range other.passed {
		others[u.Call.Session] = append(others[u.Call.Session], u)
	}
	return len(where(w.passed, func(u use) bool {
		return slices.ContainsFunc(others[u.Call.Session], func(later use) bool {
			return cmp.Or(cmp.Compare(later.Call.Index, u.Call.Index), cmp.Compare(slices.Index(u.Call.Steps, later.Step), slices.Index(u.Call.Steps, u.Step))) > 0
		})
	}))
}

// release gives the steps of a release in one line, which is never a standing order.
func (b *book) release() {
	r := findRelease(b.project, b.pick(func(w *way) bool { return w.purpose == releasing }))
	b.drop(guard.NotTheUsual, func(w *way) bool { return w.purpose == releasing && !slices.Contains(r.commands, w) })
	if r.tag == "" && len(r.files) == 0 && !slices.ContainsFunc(r.commands, func(w *way) bool { return w.own && w.ecosystem != "node" || w.spelling.unusual > 0 }) {
		b.drop(guard.Obvious, func(w *way) bool { return w.purpose == releasing })
		return
	}
	var steps []string
	switch {
	case len(r.files) > 0 && r.tag != "":
		steps = append(steps, "update "+list(codes(r.files))+", commit, and tag that "+skillmd.Code(r.tag))
	case len(r.files) > 0:
		steps = append(steps, "update "+list(codes(r.files)))
	case r.tag != "":
		steps = append(steps, "tag the commit "+skillmd.Code(r.tag))
	}
	if len(r.commands) > 0 {
		steps = append(steps, "run "+strings.Join(shown(r.commands), ", then "))
	}
	text := "When asked to release, " + strings.Join(steps, "; ") + "."
	if len(r.commands) == 0 && r.tag == "" {
		return // the files alone have no evidence, since too few sessions made the tag
	}
	if len(r.commands) == 0 {
		found := custom{subject: "git tag", way: r.tag, moments: r.tagged, support: b.project.Support(r.tagged)}.finding(text, "release tag")
		found[0].Lesson.Task = string(observe.Release)
		b.lines = append(b.lines, found...)
		return
	}
	l := b.add(text, r.commands, "release tag")
	for _, e := range observe.Cite(domain.Pass, r.tagged) {
		l.Evidence = observe.Led(e, l.Evidence)
	}
}
