package recipe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/skillmd"
)

// Closing is the Task of a line that lists a project's checks.
const Closing = "closing"

// isMainCheck reports whether the way is the plain form of a check, short enough to be listed with others.
func (w *way) isMainCheck() bool {
	return w.purpose.isCheck() && !w.narrow && len(w.spelling.placeholders) == 0 && len(w.spelling.text) <= threshold.CheckLength &&
		(w.suite == "" || (w.purpose == testing && w.suite == "unit")) && (w.purpose != building || !isKnown(w.head))
}

// listed returns those of the checks that enough sessions run, in the order in which to run them.
// It returns none unless there are two, and one of them is the project's own.
func listed(checks []*way) []*way {
	most := 0
	for _, w := range checks {
		most = max(most, w.support.Roots)
	}
	all := slices.Clone(checks)
	checks = slices.DeleteFunc(checks, func(w *way) bool {
		share := threshold.CheckUsed
		if w.purpose == building && w.part == "" {
			share = threshold.BuildUsed
		}
		isInPlain := w.suite != "" && slices.ContainsFunc(all, func(plain *way) bool {
			return plain.purpose == testing && plain.suite == "" && plain.part == w.part && plain.own
		})
		return isInPlain || !threshold.Reaches(w.support.Roots, most, share)
	})
	checks = checks[:min(len(checks), threshold.RecipeCommands)]
	if len(checks) < 2 || !slices.ContainsFunc(checks, func(w *way) bool { return !w.isGuessable() }) {
		return nil
	}
	slices.SortStableFunc(checks, func(a, b *way) int {
		return cmp.Or(cmp.Compare(a.place(), b.place()), cmp.Compare(a.purpose, b.purpose), cmp.Compare(a.head, b.head))
	})
	return checks
}

// closingCheck gives the checks of the whole project in one line.
func (b *book) closingCheck() {
	if b.closing = listed(b.pick(func(w *way) bool { return w.isMainCheck() && w.part == "" })); b.closing == nil {
		return
	}
	text, ways := "Check a change with "+list(shown(b.closing))+".", slices.Clone(b.closing)
	// That the same command takes a file is too little for a line of its own.
	for _, w := range b.pick((*way).takesOneFile) {
		if slices.ContainsFunc(b.closing, func(whole *way) bool { return whole.head == w.head && whole.spelling.unusual >= w.spelling.unusual }) {
			text, ways = text+" "+w.label()+": "+skillmd.Code(w.spelling.text)+".", append(ways, w)
		}
	}
	l := b.add(text, ways, Closing)
	l.Task, l.Program = Closing, ""
}

// partChecks gives the checks of single packages and folders in one line.
func (b *book) partChecks() {
	b.drop(guard.Repeated, func(w *way) bool {
		return w.part != "" && w.spelling.example.scope.Flag == "" && slices.ContainsFunc(b.closing, func(whole *way) bool { return whole.head == w.head })
	})
	if checks := listed(b.pick(func(w *way) bool { return w.isMainCheck() && w.part != "" })); checks != nil {
		l := b.add("Check the part that you changed: "+strings.Join(shown(checks), ", ")+".", checks, Closing, "parts")
		l.Task, l.Program = Closing, ""
	}
	// One part's check is not worth a line beside the same check of the whole.
	whole := slices.Concat(b.closing, b.pick(func(w *way) bool { return w.part == "" && !w.narrow }))
	b.drop(guard.NotTheUsual, func(w *way) bool {
		return w.part != "" && w.suite == "" && slices.ContainsFunc(whole, func(other *way) bool { return other.head == w.head })
	})
}

// fileChecks gives the checks that sessions run only on the files that they changed in one line.
func (b *book) fileChecks() {
	if checks := listed(b.pick(func(w *way) bool { return w.narrow && w.purpose < building && w.suite == "" })); checks != nil {
		l := b.add("Check the files that you changed with "+list(shown(checks))+".", checks, Closing, "files")
		l.Task, l.Program = Closing, ""
	}
}

// shown returns each way as code, with what it runs in turn.
func shown(ways []*way) []string {
	texts := make([]string, len(ways))
	for i, w := range ways {
		texts[i] = skillmd.Code(w.spelling.text) + w.note()
	}
	return texts
}

// list joins words as prose does.
func list(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// Lists reports whether a lesson is a list of checks, and gives a head that is the project's own.
func Lists(l domain.Lesson, head string) bool {
	return l.Task == Closing && strings.TrimSpace(head) != "" && !isKnown(head) &&
		slices.ContainsFunc(l.Commands, func(command string) bool { return strings.Contains(" "+command+" ", " "+head+" ") })
}
