// Package form writes a command the way a skill shows it: what its runs have in
// common stays, and what varies becomes a parameter with a telling name.
package form

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/lazy"
)

// Form is a command, and the step that it was taken from.
type Form struct {
	Command string
	Step    *observe.Step
	// Args are those of the step's that Command shows.
	Args []observe.Arg
	// Parameters counts the parameters in Command.
	Parameters int
	// Dropped are the flags of the step that Command lacks, incidental ones aside.
	Dropped []string
}

// Options adjust a form.
type Options struct {
	// Usual are the steps that say what is usual, if not the form's own.
	Usual []*observe.Step
	// Pinned names the flags, variables and operands that stay as they are, and "cd" the folder.
	Pinned []string
	// Omit, if set, leaves out a variable.
	Omit func(name, value string) bool
}

// Of returns the form of steps that have one head and passed. It has the flags
// and variables that most roots used.
func Of(steps []*observe.Step, opts Options) Form {
	if opts.Usual == nil {
		opts.Usual = steps
	}
	u := newUsage(opts.Usual, opts.Pinned)
	fit := observe.Once(u.fit)
	best := slices.MaxFunc(steps, func(a, b *observe.Step) int {
		return cmp.Or(cmp.Compare(fit(a), fit(b)), cmp.Compare(len(b.Words), len(a.Words)))
	})
	f := Form{Step: best}
	var words []string
	if best.Dir != "" && !best.Outside && (u.common("cd "+best.Dir) || u.pinned["cd"]) {
		words = append(words, best.Enter())
	}
	for _, v := range best.Env {
		if u.keeps(v.Name) && (u.pinned[v.Name] || !observe.IsIncidental(v.Name)) && (opts.Omit == nil || !opts.Omit(v.Name, v.Value.Text)) {
			words = append(words, v.Assign(u.value(&f, v.Name, v.Value, best)))
		}
	}
	for i, a := range best.Args {
		word := u.arg(&f, a, best)
		repeated := a.IsOperand() && len(words) > 0 && strings.HasSuffix(" "+words[len(words)-1], " "+word)
		if word != "" && !repeated && (a.Flag != "--" || slices.ContainsFunc(best.Args[i+1:], u.shows)) {
			words, f.Args = append(words, word), append(f.Args, a)
		} else if word == "" && !a.Incidental() {
			f.Dropped = append(f.Dropped, a.Flag)
		}
	}
	f.Command = best.Line(words)
	return f
}

// usage is how a set of steps use their flags, variables and operands.
type usage struct {
	roots  int
	seen   observe.Tally // by name, and by name and value
	pinned map[string]bool
}

// Operands have no name of their own.
const operand = " "

func newUsage(steps []*observe.Step, pinned []string) usage {
	u := usage{roots: observe.CountRoots(observe.Moments(steps)), seen: observe.Tally{}, pinned: map[string]bool{}}
	for _, name := range pinned {
		u.pinned[name] = true
	}
	keys := observe.Once(keysOf)
	for _, s := range steps {
		for _, key := range keys(s) {
			u.seen.Add(key, s.Call.Moment)
		}
	}
	return u
}

func keysOf(s *observe.Step) []string {
	keys := []string{"cd " + s.Dir}
	for _, v := range s.Env {
		keys = append(keys, v.Name, valueKey(v.Name, v.Value))
	}
	for _, a := range s.Args {
		if name := cmp.Or(a.Flag, operand); !a.InHead && !a.Incidental() {
			keys = append(keys, name, valueKey(name, a.Value))
		}
	}
	return keys
}

func valueKey(name string, value shell.Word) string {
	return name + "=" + strings.TrimRight(value.Text, "/")
}

// common reports whether most roots have the key.
func (u usage) common(key string) bool { return 10*len(u.seen[key]) >= 6*u.roots }

func (u usage) keeps(name string) bool { return u.pinned[name] || u.common(name) }

func (u usage) shows(a observe.Arg) bool {
	return a.InHead || a.IsOperand() || a.Flag == "--" || u.pinned[a.Flag] || u.pinned[a.Key()] || (u.common(a.Flag) && !a.Incidental())
}

// fit is high for a step that has what is common, and little else.
func (u usage) fit(s *observe.Step) int {
	fit := 0
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keysOf(s)))) {
		if u.keeps(key) {
			fit += 2*u.roots + len(u.seen[key])
		} else {
			fit += len(u.seen[key]) - u.roots
		}
	}
	return fit
}

func (u usage) arg(f *Form, a observe.Arg, s *observe.Step) string {
	switch {
	case a.InHead && observe.IsEndpoint(a.Value.Text):
		return Endpoint(a.Value.Text)
	case a.InHead:
		return a.Value.String()
	case !u.shows(a):
		return ""
	case a.Flag != "" && a.Separator == "":
		return a.Flag
	}
	return a.Flag + a.Separator + u.value(f, cmp.Or(a.Flag, operand), a.Value, s)
}

var (
	// ofOneRun matches ids, hashes, versions and temporary files.
	ofOneRun   = lazy.MustCompile(`\d{3,}|\b[0-9a-f]{7,}\b|\d+\.\d+\.\d+|^(?:/private)?/(?:tmp|var)/`)
	assignment = lazy.MustCompile(`^([a-zA-Z_][\w.]*)=`)
)

func (u usage) value(f *Form, name string, value shell.Word, s *observe.Step) string {
	key := valueKey(name, value)
	agreed := len(u.seen[key]) >= 2 && 10*len(u.seen[key]) >= 6*len(u.seen[name])
	unanimous := agreed && len(u.seen[key]) == len(u.seen[name]) && !shell.IsAbs(value.Text)
	fits := len(value.Text) <= 80 && !strings.Contains(value.Text, "\n") && !strings.Contains(value.Text, "[REDACTED]")
	agreed = agreed && (unanimous || !scopeFlags[name]) // which part is worked on varies with the task
	if name == operand && parameterName(name, value.Text, s) == "test-file" {
		agreed, unanimous = false, false // two tasks met by chance
	}
	if fits && (u.pinned[name] || u.pinned[key] || u.pinned[value.Text] || unanimous || (agreed && !value.Expands && !ofOneRun.MatchString(value.Text))) {
		return value.String()
	}
	f.Parameters++
	if m := assignment.FindStringSubmatch(value.Text); m != nil {
		return m[0] + "<" + strings.ToLower(m[1]) + ">"
	}
	return "<" + parameterName(name, value.Text, s) + ">"
}
