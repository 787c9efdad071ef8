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
	"github.com/knack/knack/core/internal/skillmd"
)

// task returns the kind of work under which the way is shown.
func (w *way) task() observe.Task {
	if w.purpose == unnamed {
		return observe.TaskOf(w.head)
	}
	return taskOfPurpose[w.purpose]
}

// tools gives one line to each program or task whose purpose only agents' descriptions name.
func (b *book) tools() {
	for _, first := range b.pick(func(w *way) bool { return w.purpose == unnamed }) {
		ways := b.pick(func(w *way) bool { return w.purpose == unnamed && w.name[0] == first.name[0] })
		if !slices.Contains(ways, first) {
			continue
		}
		if first.support.Roots < threshold.RecipeToolSessions {
			b.drop(guard.TooFewSessions, func(w *way) bool { return slices.Contains(ways, w) })
			continue
		}
		b.drop(guard.NotTheUsual, func(w *way) bool { return slices.Index(ways, w) >= threshold.RecipeCommands })
		ways = ways[:min(len(ways), threshold.RecipeCommands)]
		slices.SortStableFunc(ways, byUsualOrder)
		texts := make([]string, len(ways))
		for i, w := range ways {
			texts[i] = w.label() + ": " + skillmd.Code(w.spelling.text)
		}
		b.add(strings.Join(texts, ". "), ways, first.head, "")
	}
}

// others gives a line to each way that is left and says more than its name does.
func (b *book) others() {
	claimed := map[string]bool{}
	for _, w := range b.pick(func(*way) bool { return true }) {
		if !slices.Contains(b.left, w) {
			continue
		}
		// The whole of a suite and some of its tests share a line.
		ways := b.pick(func(other *way) bool {
			return other == w || (w.purpose == testing && other.head == w.head && other.suite == w.suite && other.narrow != w.narrow &&
				other.spelling.example.part() == w.spelling.example.part())
		})
		if ways[0].narrow {
			slices.Reverse(ways)
		}
		w = ways[0]
		label := w.label()
		source := w.source(b.project)
		if source != "" {
			label = "After editing " + skillmd.Code(source)
		}
		if len(ways) == 1 && source == "" && b.isObvious(w) {
			b.drop(guard.Obvious, func(other *way) bool { return other == w })
			continue
		}
		text := label + ": " + skillmd.Code(w.spelling.text) + w.note()
		if len(ways) > 1 {
			text += ". " + ways[1].label() + ": " + skillmd.Code(ways[1].spelling.text)
		}
		mark := w.mark
		if w.narrow {
			mark = cmp.Or(mark, "narrowed")
		}
		if claimed[w.head+" "+mark] {
			mark += w.part
		}
		claimed[w.head+" "+mark] = true
		b.add(text, ways, w.head, mark).Remedy = mark
	}
}

// isObvious reports whether a line for the way would only repeat the name of a command that an agent finds at once.
func (b *book) isObvious(w *way) bool {
	switch {
	case w.isGuessable():
		return true
	case !w.purpose.isCheck() || w.narrow || w.spelling.unusual > 0 || strings.Contains(w.head, "/") || (w.purpose == testing && w.suite != "" && w.suite != "unit"):
		return false
	}
	// A plain task is news only if no other line names the project's runner, and every Node project has the same.
	return b.closing != nil || w.purpose == building || (w.ecosystem == "node" && w.purpose != checkingAll && w.note() == "")
}

var labels = map[purpose]string{
	formatting: "Format", linting: "Lint", typeChecking: "Check types", building: "Build", checkingAll: "Run the project's checks",
	generating: "Update the generated files", migrating: "Create a migration", installing: "Install the dependencies", settingUp: "Set up",
}

// label says what the way is for.
func (w *way) label() string {
	run, name := w.spelling.example, partsOf(w.name...)
	writes := run.Has("--write") || run.Has("-w") || run.Has("--fix") || slices.Contains(name, "fix")
	switch {
	case w.description != "":
		return skillmd.Prose(w.description)
	case w.purpose == testing:
		return w.testLabel()
	case w.purpose == formatting && !writes && (slices.Contains(name, "check") || run.Has("--check") || run.Has("-l")):
		return "Check the formatting"
	case w.narrow && w.purpose == linting && writes:
		return "Apply the linter's fixes to what you changed"
	case w.narrow && w.purpose == typeChecking:
		return "Check the types of what you changed"
	case w.narrow && (w.purpose == formatting || w.purpose == linting):
		return labels[w.purpose] + " what you changed"
	case w.part != "" && (w.purpose == typeChecking || w.purpose == checkingAll):
		return labels[w.purpose] + " in " + skillmd.Code(w.place())
	case w.part != "":
		return labels[w.purpose] + " " + skillmd.Code(w.place())
	}
	return labels[w.purpose]
}

func (w *way) testLabel() string {
	kind := ""
	if w.suite != "" {
		if kind = skillmd.Code(w.suite) + " "; suites[w.suite] != "" {
			kind = suites[w.suite] + " "
		}
	}
	label := "Run the " + kind + "tests"
	switch {
	case w.takesOneFile():
		label = "Run one " + kind + "test file"
	case w.narrow:
		label = "Run only some " + kind + "tests"
	case w.part != "":
		label += " of " + skillmd.Code(w.place())
	}
	if strings.HasSuffix(w.mark, "*") {
		label += " by setting their " + skillmd.Code(w.mark) + " variable, as in"
	}
	return label
}

func (w *way) takesOneFile() bool {
	return slices.Equal(w.spelling.placeholders, []string{"<test-file>"})
}

// source returns the kind of file that the way generates from, or "". That sessions edit a file
// and then run a command is not enough: its name or what it prints must also point at the file.
func (w *way) source(p *observe.Project) string {
	if w.purpose != generating && (w.purpose != building || w.qualifier == "") {
		return ""
	}
	before := observe.Tally{}
	for _, u := range w.passed {
		before.AddKinds(u.Call.Session.Edits[:u.Call.Edits])
	}
	edited, _ := p.Edited()
	note, name := w.note(), partsOf(w.name...)
	for kind, roots := range before {
		named := slices.Contains(name, strings.TrimPrefix(path.Ext(kind), "."))
		read := strings.Contains(note, "/"+path.Base(kind)+" ") && !strings.Contains(kind, "*")
		if (!named && !read) || len(roots) < threshold.Sessions ||
			!threshold.Reaches(len(roots), w.support.Roots, threshold.RecipeSource) || !threshold.Reaches(len(roots), len(edited[kind]), threshold.RecipeSource) {
			delete(before, kind)
		}
	}
	// Of the kinds that fit as well, one file says most.
	best, most := before.Top()
	for _, kind := range slices.Sorted(maps.Keys(before)) {
		if len(before[kind]) == most && !strings.Contains(kind, "*") {
			return kind
		}
	}
	return best
}
