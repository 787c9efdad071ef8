// Package procedure writes workflows: from steps that recur in order, or from one run.
package procedure

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/knack/knack/core/internal/distill/form"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/core/internal/runnable"
	"github.com/knack/knack/core/internal/winshell"
)

// step is a command as a workflow would have it.
type step struct {
	*observe.Step
	// slots are its variables and then its words, less the incidental ones.
	slots []slot
	// shape is the same for steps that differ only in their values.
	shape string
}

// slot is a variable, a word, or a flag with its value.
type slot struct {
	// key is the variable or the flag. Joint is what lies between it and the value.
	key, joint, value string
	variable          bool
	// open says that the value may become a parameter.
	open bool
}

// explores reports whether a step only finds something out.
func explores(s *observe.Step) bool {
	if len(s.Words) > 2 && s.Words[1].Text == "version" && newVersion.MatchString(s.Words[2].Text) {
		return false // as in `npm version 1.2.0`
	}
	lists := s.Head == "git tag" && (len(s.Words) == 2 || slices.ContainsFunc(s.Words, func(w shell.Word) bool { return listing.MatchString(w.Text) }))
	gets := len(s.Words) > 2 && s.Words[1].Text == "api" && !slices.ContainsFunc(s.Args, func(a observe.Arg) bool { return sending[a.Flag] })
	return gets || s.Reads() || s.Asks() || s.Inspects() || lists
}

var (
	sending    = observe.Set(`-f -F -d -X --field --raw-field --data --input --method`)
	newVersion = lazy.MustCompile(`^(?:v?\d|major$|minor$|patch$)`)
	listing    = lazy.MustCompile(`^(?:-l|-n\d*|--(?:list|sort|contains|points-at|merged)\b.*)$`)
	// ofOneMachine matches what no other checkout has.
	ofOneMachine = lazy.MustCompile(`(?:^|[=:\s])(?:~|/(?:home|Users|root|tmp|private|var/folders)\b|[A-Za-z]:[\\/])|` + regexp.QuoteMeta(redact.Mask))
)

// isWriting reports whether a value is text that was written for one run, such as a commit's message in a here-document.
func isWriting(value string) bool { return strings.HasPrefix(value, "$(cat <<") }

func needsWindowsShell(s *observe.Step) bool {
	return winshell.IsCmdlet(s.Program()) || strings.HasSuffix(s.Program(), ".ps1") || (s.Dialect != winshell.POSIX && len(s.Env) > 0)
}

// newStep is false for a step that needs a shell, or that ran outside the project.
func newStep(s *observe.Step) (step, bool) {
	ok := !s.Outside && !s.Fed && !ofOneMachine.MatchString(s.Words[0].Text)
	ok = ok && (!s.Writes || s.Task() != observe.Tool && s.Task() != observe.Generate) // other tasks only write logs
	ok = ok && !needsWindowsShell(s)
	st := step{Step: s, shape: s.Dir}
	add := func(sl slot, w shell.Word) {
		ok = ok && (!w.Expands || (sl.open && isWriting(w.Text))) && (w.Quoted || !strings.ContainsAny(w.Text, "*?{")) && len(runnable.Names(w.Text)) == 0
		if m := setting.FindStringSubmatch(w.Text); m != nil && sl.key == "" && sl.open {
			sl.key, sl.joint, w.Text = m[1], "=", m[2]
		}
		sl.value, st.shape = w.Text, st.shape+"\x00"+sl.key+sl.joint
		if st.slots = append(st.slots, sl); !sl.open {
			st.shape += sl.value
		}
	}
	for _, v := range s.Env {
		if !observe.IsIncidental(v.Name) {
			add(slot{key: v.Name, joint: "=", variable: true, open: true}, v.Value)
		}
	}
	for _, a := range s.Args {
		if !quiet[a.Flag] || a.Separator != "" {
			add(slot{key: a.Flag, joint: a.Separator, open: !a.InHead && (a.Flag == "" || a.Separator != "")}, a.Value)
		}
	}
	return st, ok
}

var (
	setting = lazy.MustCompile(`(?s)^([A-Za-z_][\w.]*)=(.*)$`)
	// quiet holds the flags that change only what is printed, in any program.
	quiet = observe.Set(`--verbose --quiet --no-color`)
)

// line returns the step as a line of the file, with these values in its slots.
func (s step) line(values []string) string {
	var env, words []string
	for i, sl := range s.slots {
		switch {
		case sl.variable:
			env = append(env, sl.key+"="+values[i])
		case sl.joint == " ":
			words = append(words, sl.key, values[i])
		default:
			words = append(words, sl.key+sl.joint+values[i])
		}
	}
	return runnable.Line(env, words)
}

// draft is steps on their way to a file.
type draft struct {
	steps []step
	// values holds what each slot of each step is to say.
	values     [][]string
	parameters []parameter
}

// parameter has the value that it had in each run.
type parameter struct {
	name   string
	values []string
	// steps holds those that use it.
	steps map[int]bool
}

// varying is a slot that is to come from parameters, with the value that it had in each run.
type varying struct {
	step, slot int
	values     []string
}

func newDraft(steps []step) *draft {
	d := &draft{steps: steps, values: make([][]string, len(steps))}
	for i, s := range steps {
		for _, sl := range s.slots {
			d.values[i] = append(d.values[i], sl.value)
		}
	}
	return d
}

// open gives each slot a parameter, unless its values are those of another in the same words, as in v{{version}}.
func (d *draft) open(slots []varying) {
	var plain, built []varying
	for _, v := range slots {
		if slices.ContainsFunc(slots, func(part varying) bool { before, after, ok := v.around(part.values); return ok && before+after != "" }) {
			built = append(built, v)
		} else {
			plain = append(plain, v)
		}
	}
	for _, v := range slices.Concat(plain, built) {
		if !d.reuse(v) {
			name := d.nameFor(v)
			d.parameters = append(d.parameters, parameter{name, v.values, map[int]bool{v.step: true}})
			d.values[v.step][v.slot] = "{{" + name + "}}"
		}
	}
}

// reuse words a slot with a parameter that there is, if that gives its value in every run.
func (d *draft) reuse(v varying) bool {
	for _, p := range d.parameters {
		if before, after, ok := v.around(p.values); ok {
			d.values[v.step][v.slot], p.steps[v.step] = before+"{{"+p.name+"}}"+after, true
			return true
		}
	}
	return false
}

// around returns the words that make the slot's value of another in every run, if there are any.
func (v varying) around(part []string) (before, after string, ok bool) {
	at := indexOfWord(v.values[0], part[0])
	if at < 0 {
		return "", "", false
	}
	before, after = v.values[0][:at], v.values[0][at+len(part[0]):]
	for run, value := range v.values {
		if value != before+part[run]+after {
			return "", "", false
		}
	}
	rest := before + after
	return before, after, !ofOneMachine.MatchString(rest) && !isWriting(rest) && len(rest) <= longestValue
}

// longestValue is the most that a value has unless it was written for one run.
const longestValue = 80

// indexOfWord returns where text has a value that is not a part of a longer word or number, or -1.
func indexOfWord(text, value string) int {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for at := 0; value != "" && at+len(value) <= len(text); at++ {
		if rest, found := strings.CutPrefix(text[at:], value); found {
			before, _ := utf8.DecodeLastRuneInString(text[:at])
			after, _ := utf8.DecodeRuneInString(rest)
			if (!inWord(before) || (before == 'v' && unicode.IsDigit(rune(value[0])))) && !inWord(after) {
				return at
			}
		}
	}
	return -1
}

var (
	notInName = lazy.MustCompile(`[^a-z0-9]+`)
	// verbs say nothing of what a command's operand is.
	verbs = observe.Set(`add create do gen generate make new run script scripts sh start to update`)
)

func (d *draft) nameFor(v varying) string {
	s := d.steps[v.step]
	key := s.slots[v.slot].key
	name := form.Name(key, v.values[0], s.Step)
	switch {
	case key == "-m" && s.Program() == "git":
		name = "message"
	case key == "-b" && s.Program() == "git", s.Head == "git push" && name == "name":
		name = "branch"
	case strings.HasPrefix(key, "--") && (name == "file" || name == "path"):
		name = strings.ToLower(key)
	case key == "" && (name == "name" || name == "id" || name == "number"):
		if subject := subjectOf(s.Head); subject != "" {
			name = subject + "-" + name
		}
	}
	name = cmp.Or(strings.TrimLeft(strings.Trim(notInName.ReplaceAllString(name, "-"), "-"), "0123456789-"), "value")
	for n, base := 2, name; slices.ContainsFunc(d.parameters, func(p parameter) bool { return p.name == name }); n++ {
		name = base + "-" + strconv.Itoa(n)
	}
	return name
}

// wordsOf returns the words of a head, without folders and extensions.
func wordsOf(head string) []string {
	var words []string
	for word := range strings.FieldsSeq(strings.ToLower(head)) {
		if strings.HasPrefix(word, "-") {
			continue
		}
		word = strings.TrimSuffix(path.Base(word), path.Ext(word))
		words = append(words, strings.Fields(notInName.ReplaceAllString(word, " "))...)
	}
	return words
}

// subjectOf returns the last word of a head that may name what it works on: "migration" of new-migration.sh.
func subjectOf(head string) string {
	for _, word := range slices.Backward(wordsOf(head)) {
		if !verbs[word] {
			return word
		}
	}
	return ""
}

// Workflow is a file, with what a skill says of it.
type Workflow struct {
	File string
	// Commands are its steps as a skill shows them, and Heads their programs and tasks, each once.
	Commands, Heads []string
	Parameters      []string
}

// workflow fails if the format would not take the draft.
func (d *draft) workflow(examples bool) (w Workflow, err error) {
	var steps []runnable.Step
	var lines string
	for i, s := range d.steps {
		line := s.line(d.values[i])
		steps, lines = append(steps, runnable.Step{Run: line, Dir: s.Dir}), lines+line+"\n"
		if line = runnable.Shown(line); s.Dir != "" {
			line = "cd " + runnable.Quote(s.Dir) + " && " + line
		}
		if w.Commands = append(w.Commands, line); !slices.Contains(w.Heads, s.Head) {
			w.Heads = append(w.Heads, s.Head)
		}
	}
	w.Parameters = runnable.Names(lines)
	parameters := make([]runnable.Parameter, len(w.Parameters))
	for _, p := range d.parameters {
		if i := slices.Index(w.Parameters, p.name); i >= 0 {
			if parameters[i].Name = p.name; examples && len(p.values[0]) <= longestValue && !isWriting(p.values[0]) && !ofOneMachine.MatchString(p.values[0]) && !strings.HasPrefix(p.values[0], "-") {
				parameters[i].Example = p.values[0]
			}
		}
	}
	if w.File, err = runnable.Encode(parameters, steps); err == nil {
		_, err = runnable.Parse([]byte(w.File))
	}
	return w, err
}

// lead returns the step that says most about what the steps are for.
func lead(steps []step) step {
	return slices.MaxFunc(steps, func(a, b step) int { return cmp.Compare(weight(a), weight(b)) })
}

// The weights of a step: one that every project has, one that checks, one that does a project's own work, and a release.
const (
	common = iota
	checks
	works
	releases
)

func weight(s step) int {
	switch task := s.Task(); {
	case task == observe.Release || s.Head == "git tag":
		return releases
	case task == observe.Commit || observe.Utilities[s.Program()] || slices.Contains(strings.Fields(s.Head), "git"):
		return common
	case task.Checks() || task == observe.Build:
		return checks
	}
	return works
}
