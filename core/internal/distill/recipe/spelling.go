package recipe

import (
	"slices"
	"strconv"
	"strings"

	"github.com/knack/knack/core/internal/distill/form"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/lazy"
)

// spelling is a command as most sessions ran it. It has all the flags of a run that passed, and no others.
type spelling struct {
	text string
	// example is the run that it was taken from.
	example use
	// placeholders are those in text.
	placeholders []string
	// unusual counts what it has beside its head that a model would not guess.
	unusual int
}

// slot is a variable or an argument of a use.
type slot struct {
	// key is the same for the slots of two uses that mean the same.
	key string
	// lead is what comes before the value.
	lead  string
	value shell.Word
	arg   observe.Arg
	// placeholder is set if the value is one task's, whatever the sessions agree on.
	placeholder string
	fixed       bool
}

func (s slot) isVariable() bool { return s.arg == observe.Arg{} && s.lead != "" }

// slotsOf returns the slots of a use in order. It leaves out the variables of one machine, and those that the person objected to.
func (w *way) slotsOf(u use, objections observe.Objections) []slot {
	var slots []slot
	for _, v := range u.Env {
		if !isMachineValue(v.Value.Text) && !observe.IsIncidental(v.Name) && !objections.Against(observe.EndOfTime, v.Name) {
			slots = append(slots, slot{key: familyOf(v.Name), lead: v.Name + "=", value: v.Value})
		}
	}
	operands := 0
	for _, a := range u.args {
		s := slot{key: a.Flag, lead: a.Flag + a.Separator, value: a.Value, arg: a}
		switch {
		case a.InHead && observe.IsEndpoint(a.Value.Text):
			s.lead, s.fixed = form.Endpoint(a.Value.Text), true
		case a.InHead || (a.Flag != "" && a.Separator == ""):
			s.lead, s.fixed = a.String(), true
		case w.filters(a):
			s.placeholder = filterName(a)
		case !a.IsOperand():
		case w.narrow:
			s.placeholder = targetName(a.Value.Text, w.purpose)
			s.key = s.placeholder
		case w.purpose.isCheck():
			s.key, s.lead, s.fixed = a.Key(), a.String(), true
		default:
			operands++
			s.key = strconv.Itoa(operands)
		}
		if s.placeholder == "" || !slices.ContainsFunc(slots, func(other slot) bool { return other.key == s.key }) {
			slots = append(slots, s)
		}
	}
	return slots
}

func filterName(a observe.Arg) string {
	switch {
	case a.Flag == "-only-testing":
		return "<test-target>/<test-class>"
	case strings.HasPrefix(a.Flag, "--testPath"):
		return "<file-pattern>"
	}
	return "<test-name>"
}

// targetName names what a check is run on.
func targetName(value string, p purpose) string {
	file, _, hasName := strings.Cut(value, "::")
	switch isPath, isFile := form.LooksLike(file); {
	case p != testing && isFile:
		return "<file>"
	case p != testing, isPath && !isFile:
		return "<path>"
	case isFile && hasName:
		return "<test-file>::<test-name>"
	case isFile:
		return "<test-file>"
	}
	return "<test-name>"
}

// outline is the same for uses that differ only in their values and in the order of their flags.
func outline(u use, slots []slot) string {
	keys := make([]string, 0, len(slots))
	for _, s := range slots {
		if s.key != "" {
			keys = append(keys, s.key)
		}
	}
	slices.Sort(keys)
	return u.Dir + "\n" + u.activates + "\n" + strings.Join(keys, "\n")
}

var (
	// ofOneRun matches ids, hashes and the like.
	ofOneRun = lazy.MustCompile(`\d{5,}|\b[0-9a-f]{7,}\b|\[REDACTED\]|\n`)
	uuid     = lazy.MustCompile(`(?i)\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`)
)

// slotted is a use with its slots.
type slotted struct {
	use
	slots []slot
}

// spell returns the way's usual spelling, or false if the sessions agree on none, or a placeholder in it would have no sure name.
func (w *way) spell(objections observe.Objections) (spelling, bool) {
	outlines, having := observe.Tally{}, map[string][]slotted{}
	for _, u := range w.passed {
		slots := w.slotsOf(u, objections)
		elsewhere := slices.ContainsFunc(slots, func(s slot) bool { return strings.HasPrefix(s.value.Text, "/") || strings.HasPrefix(s.value.Text, "~") })
		if !elsewhere && !u.Call.Guided && !strings.Contains(u.Dir, "worktrees/") {
			key := outline(u, slots)
			outlines.Add(key, u.Call.Moment)
			having[key] = append(having[key], slotted{u, slots})
		}
	}
	key, roots := outlines.Top()
	if roots < threshold.Sessions {
		return spelling{}, false
	}
	// Each value that is shown narrows the runs to those that have it, so that one run has them all.
	runs, shown := having[key], map[string]bool{}
	for _, s := range runs[0].slots {
		if s.fixed || s.placeholder != "" {
			continue
		}
		if agreeing := w.agreeOn(s, runs, roots); len(agreeing) > 0 {
			runs, shown[s.key] = agreeing, true
		}
	}
	return w.write(usualOrder(runs), shown)
}

// usualOrder returns one of the runs that have their words as most sessions do, if possible one whose exit status was seen.
func usualOrder(runs []slotted) slotted {
	orders, first := observe.Tally{}, map[string]slotted{}
	for _, run := range runs {
		var order strings.Builder
		for _, s := range run.slots {
			order.WriteString(s.lead + " ")
		}
		if earlier, seen := first[order.String()]; !seen || (earlier.Masked && !run.Masked) {
			first[order.String()] = run
		}
		orders.Add(order.String(), run.Call.Moment)
	}
	order, _ := orders.Top()
	return first[order]
}

// agreeOn returns the runs that give a slot its usual value, if it has one. The setting of a
// check needs no majority, since any that two sessions passed with will serve.
func (w *way) agreeOn(s slot, runs []slotted, roots int) []slotted {
	values, having := observe.Tally{}, map[string][]slotted{}
	for _, run := range runs {
		var value string
		for _, own := range run.slots {
			if own.key == s.key {
				text := uuid.ReplaceAllString(own.value.Text, "<id>")
				if own.value.Expands || len(text) > threshold.RecipeValueLength || ofOneRun.MatchString(text) || form.IsVersion(text) {
					value = ""
					break
				}
				value += strings.TrimRight(own.lead, "= ") + "=" + strings.TrimRight(text, "/")
			}
		}
		if value != "" {
			values.Add(value, run.Call.Moment)
			having[value] = append(having[value], run)
		}
	}
	value, n := values.Top()
	isSetting := w.purpose.isCheck() && !w.scopeFlags[s.arg.Flag]
	if s.key == w.mark || n >= threshold.Sessions && (isSetting || threshold.Reaches(n, roots, threshold.RecipeValue)) {
		return having[value]
	}
	return nil
}

// write spells a run, with a placeholder for each value that is not shown.
func (w *way) write(run slotted, shown map[string]bool) (spelling, bool) {
	sp := spelling{example: run.use}
	var words []string
	if run.Dir != "" {
		words = append(words, "cd "+shell.Word{Text: run.Dir}.String()+" &&")
	}
	if run.activates != "" {
		words = append(words, run.activates+" &&")
	}
	sp.unusual = len(words)
	for _, s := range run.slots {
		word := s.lead
		switch {
		case s.fixed:
		case shown[s.key]:
			s.value.Text = uuid.ReplaceAllString(s.value.Text, "<id>")
			word += s.value.String()
		default:
			if s.placeholder == "" {
				s.placeholder = w.placeholderFor(s, run.Step)
			}
			if s.placeholder == "" {
				return spelling{}, false
			}
			word, sp.placeholders = word+s.placeholder, append(sp.placeholders, s.placeholder)
		}
		words = append(words, word)
		isSetting := s.isVariable() || (s.arg.Flag != "" && s.arg.Flag != "--")
		if isScope := w.scopeFlags[s.arg.Flag]; (isScope && shown[s.key]) || (!isScope && isSetting && !knownFlags[s.arg.Flag]) {
			sp.unusual++
		}
	}
	sp.text = strings.Join(words, " ")
	return sp, true
}

// placeholderFor returns a placeholder that says what to put in a slot, or "".
func (w *way) placeholderFor(s slot, step *observe.Step) string {
	key := s.arg.Flag
	switch {
	case w.scopeFlags[key]:
		return "<package>"
	case s.isVariable():
		key = strings.TrimSuffix(s.lead, "=")
	}
	return form.Placeholder(key, s.value.Text, step)
}
