package recipe

import (
	"slices"
	"strconv"
	"strings"

	"github.com/knack/knack/core/internal/distill/form"
	"github.com/knack/knack/core/internal/distill/objection"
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
func (w *way) slotsOf(u use, objections objection.List) []slot {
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
func (run slotted) outline() string {
	keys := make([]string, 0, len(run.slots))
	for _, s := range run.slots {
		if s.key != "" {
			keys = append(keys, s.key)
		}
	}
	slices.Sort(keys)
	return run.Dir + "\n" + run.activates + "\n" + strings.Join(keys, "\n")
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
func (w *way) spell(objections objection.List) (spelling, bool) {
	var runs []slotted
	known := map[*reading][]slot{}
	for _, u := range w.passed {
		slots, ok := known[u.reading]
		if !ok {
			slots = w.slotsOf(u, objections)
			known[u.reading] = slots
		}
		elsewhere := slices.ContainsFunc(slots, func(s slot) bool { return shell.IsAbs(s.value.Text) || strings.HasPrefix(s.value.Text, "~") })
		if !elsewhere && !strings.Contains(u.Dir, "worktrees/") {
			runs = append(runs, slotted{u, slots})
		}
	}
	runs, roots := usual(runs, slotted.outline)
	if roots < threshold.Sessions {
		return spelling{}, false
	}
	// Each value that is shown narrows the runs to those that have it, so that one run has them all.
	shown := map[string]bool{}
	for _, s := range runs[0].slots {
		if s.fixed || s.placeholder != "" {
			continue
		}
		if agreeing := w.agreeOn(s, runs, roots); len(agreeing) > 0 {
			runs, shown[s.key] = agreeing, true
		}
	}
	return w.write(example(runs), shown)
}

// usual returns the runs that have the key that most sessions do, and the number of those sessions. Enough sessions
// that have another key since its last run outweigh it. A run with an empty key, or one that followed a skill, has no say.
// Runs that were typed alike must have the same key.
func usual(runs []slotted, keyOf func(slotted) string) ([]slotted, int) {
	all := observe.Tally{}
	keys, last := make([]string, len(runs)), map[string]int{}
	type typed struct {
		*reading
		activates string
	}
	known := map[typed]string{}
	for i, run := range runs {
		key, ok := known[typed{run.reading, run.activates}]
		if !ok {
			key = keyOf(run)
			known[typed{run.reading, run.activates}] = key
		}
		if keys[i] = key; key == "" {
			continue
		}
		if last[key] = i; !run.Call.Guided {
			all.Add(key, run.Call.Moment)
		}
	}
	key, roots := all.Top()
	since := observe.Tally{}
	for i := last[key] + 1; i < len(runs); i++ {
		if keys[i] != "" && !runs[i].Call.Guided {
			since.Add(keys[i], runs[i].Call.Moment)
		}
	}
	if later, n := since.Top(); n >= threshold.RecipeSuccessors {
		key, roots = later, len(all[later])
	}
	having := make([]slotted, 0, len(runs))
	for i, run := range runs {
		if key != "" && keys[i] == key {
			having = append(having, run)
		}
	}
	return having, roots
}

// example returns a run that has its words in the usual order, if possible one that passed beyond doubt.
func example(runs []slotted) slotted {
	runs, _ = usual(runs, func(run slotted) string {
		var order strings.Builder
		for _, s := range run.slots {
			order.WriteString(s.lead + " ")
		}
		return order.String()
	})
	runs = slices.DeleteFunc(runs, func(run slotted) bool { return run.Call.Guided })
	return runs[max(0, slices.IndexFunc(runs, slotted.Proven))]
}

// agreeOn returns the runs that give a slot its usual value, if it has one. The setting of a
// check needs no majority, since any common one will serve. A rare one is some task's own file.
func (w *way) agreeOn(s slot, runs []slotted, roots int) []slotted {
	runs, n := usual(runs, func(run slotted) string { return run.valueOf(s.key) })
	isSetting := w.purpose.isCheck() && !w.scopeFlags[s.arg.Flag] && threshold.Reaches(n, roots, threshold.RecipeSetting)
	if n > 0 && s.key == w.mark || n >= threshold.Sessions && (isSetting || threshold.Reaches(n, roots, threshold.RecipeValue)) {
		return runs
	}
	return nil
}

// valueOf returns what a run has in the slots with a key, or "" if that cannot be shown.
func (run slotted) valueOf(key string) string {
	var value strings.Builder
	for _, s := range run.slots {
		if s.key != key {
			continue
		}
		text := uuid.ReplaceAllString(s.value.Text, "<id>")
		if s.value.Expands || len(text) > threshold.RecipeValueLength || ofOneRun.MatchString(text) || form.IsVersion(text) {
			return ""
		}
		value.WriteString(strings.TrimRight(s.lead, "= ") + "=" + strings.TrimRight(text, "/"))
	}
	return value.String()
}

// write spells a run, with a placeholder for each value that is not shown.
func (w *way) write(run slotted, shown map[string]bool) (spelling, bool) {
	sp := spelling{example: run.use}
	var words []string
	if run.Dir != "" {
		words = append(words, run.Enter())
	}
	if run.activates != "" {
		words = append(words, run.Then(run.activates))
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
		if s.isVariable() {
			word = shell.Variable{Name: strings.TrimSuffix(s.lead, "="), Value: s.value}.Assign(word[len(s.lead):])
		}
		words = append(words, word)
		isSetting := s.isVariable() || (s.arg.Flag != "" && s.arg.Flag != "--")
		if isScope := w.scopeFlags[s.arg.Flag]; (isScope && shown[s.key]) || (!isScope && isSetting && !knownFlags[s.arg.Flag]) {
			sp.unusual++
		}
	}
	sp.text = run.Line(words)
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
