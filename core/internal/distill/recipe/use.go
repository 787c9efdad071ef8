package recipe

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/remedy"
	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/winshell"
)

// command is a head, read for what it runs and why.
type command struct {
	head string
	// name is what it runs, less the launchers before that: "ruff check" of "uv run ruff check".
	name []string
	// own says that the name is that of one of the project's tasks or scripts.
	own       bool
	purpose   purpose
	ecosystem string
	// qualifier is what the name of a task says beside its purpose.
	qualifier string
	// scopeFlags are those by which it picks a part of a workspace.
	scopeFlags map[string]bool
	// cut is how many words at the end of the step's head are operands, as the name of a much used test is.
	cut int
}

func readCommand(head string) *command {
	words := strings.Fields(head)
	c := &command{ecosystem: ecosystemOf(words), scopeFlags: map[string]bool{}}
	for _, word := range words {
		maps.Copy(c.scopeFlags, scopeFlags[path.Base(word)])
	}
	start, launcher := nameStart(words)
	c.name = words[start:]
	isTask := c.readOwner(head, launcher)
	// The purpose is in a program and its sub-command, or in the tasks that a runner is given.
	named := min(len(c.name), 2)
	if isTask {
		named = len(c.name)
	}
	switch c.purpose = purposeOf(c.name[:named], c.own); {
	case len(words) == 2 && installVerbs[words[1]] && isKnown(head):
		c.purpose = installing
	case forges[words[0]] && slices.Equal(words[1:], []string{"release", "create"}):
		c.purpose = releasing
	case forges[words[0]]:
		c.purpose = unnamed
	case strings.HasPrefix(launcher, "mvn") && c.purpose == checkingAll:
		c.purpose = testing // Maven's verify is the phase of integration tests
	case c.purpose.isCheck():
		c.cutOperands(named)
	}
	if c.head = strings.Join(words[:len(words)-c.cut], " "); c.own && c.purpose != checkingAll {
		c.qualifier = qualifierOf(c.name)
	} else if c.purpose == testing && slices.Contains(partsOf(c.name...), "playwright") {
		c.qualifier = "e2e"
	}
	return c
}

// readOwner notes whether the name is the project's own, and reports whether it is that of a task.
func (c *command) readOwner(head, launcher string) (isTask bool) {
	name := c.name[0]
	if _, common := commonTool(name); common || isKnown(head) {
		return false
	}
	isTask = observe.RunsTasks(launcher) || buildSystems[launcher] || (launcher == "node" && !strings.Contains(name, "."))
	isInstalled := strings.Contains(name, "bin/")
	c.own = isTask || launcher == "-m" || scriptExtensions[path.Ext(name)] || (strings.Contains(name, "/") && !isInstalled)
	return isTask
}

// cutOperands shortens the name of a check to those of its first words that say what it does.
func (c *command) cutOperands(named int) {
	for named > 1 && purposeOf(c.name[named-1:named], true) == unnamed && purposeOf(c.name[:named-1], c.own) == c.purpose && !fillers[c.name[named-1]] {
		named--
	}
	c.cut, c.name = len(c.name)-named, c.name[:named]
}

var forges = observe.Set(`gh glab`)

var installVerbs = observe.Set(`ci i install sync`)

// nameStart returns the position of the first word that is no launcher or task runner, and the launcher before it.
func nameStart(words []string) (start int, launcher string) {
	for i, word := range words[:len(words)-1] {
		word = path.Base(word)
		if _, common := commonTool(word); common && words[i+1] != "xtask" {
			break
		}
		if i <= start+2 && (observe.Launches(word) || observe.RunsTasks(word) || buildSystems[word]) {
			start, launcher = i+1, word
		}
	}
	if launcher == "run" && start > 1 && (words[start-2] == "uv" || words[start-2] == "poetry") {
		launcher = "exec" // what follows is a program, and not a task
	}
	return start, launcher
}

// use is a step that runs a command.
type use struct {
	*observe.Step
	*reading
	// activates is the command by which the call had entered a virtual environment, if any.
	activates string
}

// reading is what the uses that were typed alike have in common.
type reading struct {
	// args are the step's, with each flag that is known to take a value joined to it, and without those that only change what is printed.
	args []observe.Arg
	// scope is the flag that picks a part of a workspace, if it has one.
	scope observe.Arg
	of    *command
}

// xcodeActions come after xcodebuild's flags, where no other program has its sub-command.
var xcodeActions = observe.Set(`build test clean archive analyze build-for-testing test-without-building`)

// setting matches an operand that sets a variable, as make and xcodebuild take them.
var setting = lazy.MustCompile(`^[A-Z_]+=`)

// headOf returns the head under which a step is counted.
func headOf(s *observe.Step) string {
	if s.Program() != "xcodebuild" {
		return s.Head
	}
	for _, w := range slices.Backward(s.Words) {
		if xcodeActions[w.Text] {
			return "xcodebuild " + w.Text
		}
	}
	return "xcodebuild build"
}

// xcodeArgs reads xcodebuild's words, where a flag has one dash, and takes the next word unless that is an action or a setting.
func xcodeArgs(words []shell.Word) []observe.Arg {
	args := []observe.Arg{{InHead: true, Value: words[0]}}
	for i := 1; i < len(words); i++ {
		w := words[i]
		flag, value, joined := strings.Cut(w.Text, ":")
		switch {
		case !strings.HasPrefix(w.Text, "-"):
			args = append(args, observe.Arg{InHead: xcodeActions[w.Text], Value: w})
		case joined:
			args = append(args, observe.Arg{Flag: flag, Separator: ":", Value: shell.Word{Text: value}})
		case w.Text == "-quiet":
		case i+1 < len(words) && !strings.HasPrefix(words[i+1].Text, "-") && !xcodeActions[words[i+1].Text] && !setting.MatchString(words[i+1].Text):
			i++
			args = append(args, observe.Arg{Flag: w.Text, Separator: " ", Value: words[i]})
		default:
			args = append(args, observe.Arg{Flag: w.Text})
		}
	}
	return args
}

// argsOf returns a step's arguments, with the words that were cut from its head as operands, and the position of the head's last word.
func (c *command) argsOf(s *observe.Step) (args []observe.Arg, end int) {
	args = slices.Clone(s.Args)
	if s.Program() == "xcodebuild" {
		args = xcodeArgs(s.Words)
	}
	cut := c.cut
	for i, a := range slices.Backward(args) {
		if a.InHead && cut == 0 {
			return args, i
		} else if a.InHead {
			args[i].InHead, cut = false, cut-1
		}
	}
	return args, 0
}

func (c *command) read(s *observe.Step) *reading {
	u := use{Step: s, reading: &reading{of: c}}
	args, end := c.argsOf(s)
	for i := 0; i < len(args); i++ {
		a := args[i]
		if a.Flag != "" && a.Separator == "" && i+1 < len(args) && args[i+1].IsOperand() {
			switch next := &args[i+1]; {
			case a.Flag == "--":
				next.InHead = next.Value.Text == args[end].Value.Text // as in "mise x shfmt -- shfmt"
			case i < end || c.scopeFlags[a.Flag] || (c.purpose == testing && filterFlags[a.Flag]):
				a.Separator, a.Value = " ", next.Value
				i++
			}
		}
		if name, value, assigns := strings.Cut(a.Value.Text, "="); assigns && a.IsOperand() && setting.MatchString(a.Value.Text) {
			a.Flag, a.Separator, a.Value.Text = name, "=", value
		}
		if a.Separator != "" && c.scopeFlags[a.Flag] && u.scope.Flag == "" {
			u.scope = a
		}
		if !a.Incidental() && (a.Flag != "-s" || c.purpose != testing) {
			u.args = append(u.args, a)
		}
	}
	if last := len(u.args) - 1; u.args[last].Flag == "--" {
		u.args = u.args[:last]
	}
	return u.reading
}

func (c *command) variantOf(u use) (v variant) {
	if c.purpose.isCheck() {
		v.suite, v.mark = c.suiteOf(u)
		if v.narrow = !c.isWhole(u); !v.narrow {
			v.part = u.part()
		}
	}
	return v
}

// activation returns the command by which a step's call had entered a virtual environment of the checkout, or "".
func activation(s *observe.Step) string {
	for _, before := range s.Call.Steps[:slices.Index(s.Call.Steps, s)] {
		if last := before.Words[len(before.Words)-1].Text; len(before.Words) <= 2 && strings.Contains(strings.ToLower(last), "/scripts/activate") &&
			before.Dialect != winshell.POSIX && !shell.IsAbs(last) && !isMachineValue(last) && before.Dir == s.Dir {
			return remedy.Joined(before.Words)
		}
		if len(before.Words) == 2 && strings.HasSuffix(before.Words[1].Text, "/bin/activate") && !isMachineValue(before.Words[1].Text) && before.Dir == s.Dir {
			return before.Words[0].Text + " " + before.Words[1].String()
		}
	}
	return ""
}

// filters reports whether an argument picks tests by name.
func (c *command) filters(a observe.Arg) bool {
	return c.purpose == testing && filterFlags[a.Flag] && !c.scopeFlags[a.Flag]
}

// part returns the package or the folder that a use is confined to, or "".
func (u use) part() string {
	if u.scope.Flag != "" {
		return u.scope.Flag + " " + path.Base(strings.TrimSuffix(u.scope.Value.Text, "/tsconfig.json"))
	}
	return u.Dir
}

// usualFolders are the folders that hold all of a project's code or tests, or all of one kind.
var usualFolders = observe.Set(`src lib app test tests spec scripts packages apps unit integration e2e`)

// isWhole reports whether a use of a check names no test and no file.
func (c *command) isWhole(u use) bool {
	return !slices.ContainsFunc(u.args, func(a observe.Arg) bool {
		if !a.IsOperand() {
			return c.filters(a)
		}
		target := strings.Trim(a.Value.Text, "./")
		isPackage := c.purpose != testing && strings.Count(target, "/") < 2 && !strings.Contains(target, ".")
		return target != "" && !isPackage && !allIn(strings.Split(target, "/"), usualFolders)
	})
}

// negations are the words with which a flag or a variable turns a suite off.
var negations = observe.Set(`not no skip ignore exclude deselect disable 0 false`)

// suiteOf returns the kind of tests that a use runs. Mark is the variable or the flag that picks them, if the name does not.
func (c *command) suiteOf(u use) (suite, mark string) {
	if c.purpose != testing || c.qualifier != "" {
		return c.qualifier, ""
	}
	named := func(texts ...string) string {
		parts := partsOf(texts...)
		if i := slices.IndexFunc(parts, func(part string) bool { return suites[part] != "" }); i >= 0 && !anyIn(parts, negations) {
			return suites[parts[i]]
		}
		return ""
	}
	for _, v := range u.Env {
		if suite := named(v.Name, v.Value.Text); suite != "" && !isMachineValue(v.Value.Text) {
			return suite, familyOf(v.Name)
		}
	}
	for _, a := range u.args {
		if a.Flag == "" || c.filters(a) || c.scopeFlags[a.Flag] {
			continue
		}
		if suite := named(strings.TrimPrefix(a.Flag, "-P"), a.Value.Text); suite != "" {
			return suite, a.Flag
		}
	}
	return "", ""
}

// familyOf returns the name that a variable shares with its kin: APP_E2E_* for APP_E2E_SSH.
func familyOf(variable string) string {
	if parts := strings.SplitN(variable, "_", 3); len(parts) == 3 && suites[strings.ToLower(parts[1])] != "" {
		return parts[0] + "_" + parts[1] + "_*"
	}
	return variable
}

func momentsOf(uses []use) []observe.Moment {
	moments := make([]observe.Moment, len(uses))
	for i, u := range uses {
		moments[i] = u.Call.Moment
	}
	return moments
}

// where returns the uses that keep holds for.
func where(uses []use, keep func(use) bool) []use {
	kept := make([]use, 0, len(uses))
	for _, u := range uses {
		if keep(u) {
			kept = append(kept, u)
		}
	}
	return kept
}

// HasName reports whether a head's name says what it is for, or is one that the project gave to a task or a script.
func HasName(head string) bool {
	c := readCommand(head)
	return c.own || c.purpose != unnamed
}
