package shell

import (
	"path"
	"slices"
	"strings"
	"unique"

	"github.com/knack/knack/core/internal/winshell"
)

// spelling is how a word of PowerShell or cmd.exe was typed. It is empty for a word of a POSIX shell.
type spelling struct {
	dialect winshell.Dialect
	// source is what was typed, and text the Text that was read from it.
	source, text string
	// before and after are the rest of the assignment, if the word is a variable's value.
	before, after string
	isProgram     bool
}

func windowsWord(w winshell.Word, dialect winshell.Dialect) Word {
	return Word{Text: w.Text, Quoted: w.Quoted, Expands: w.Expands, spelt: unique.Make(spelling{dialect: dialect, source: w.Source, text: w.Text})}
}

func (w Word) typed() spelling {
	if w.spelt == (unique.Handle[spelling]{}) {
		return spelling{}
	}
	return w.spelt.Value()
}

// respell changes how the word was typed.
func (w *Word) respell(change func(*spelling)) {
	typed := w.typed()
	change(&typed)
	w.spelt = unique.Make(typed)
}

// windows walks a script of PowerShell or cmd.exe.
func (w *walker) windows(script winshell.Script, outer Command) {
	outer.Dialect = script.Dialect
	before := ";"
	for i, command := range script.Commands {
		c := outer
		c.Fed, c.Conditional = c.Fed || before == "|", c.Conditional || before == "||"
		before = command.Then
		if set := command.Set; set != nil {
			value := windowsWord(set.Value, script.Dialect)
			value.respell(func(s *spelling) { s.before, s.after = set.Before, set.After })
			w.exported = slices.DeleteFunc(slices.Clone(w.exported), func(v Variable) bool { return !set.Appends && strings.EqualFold(v.Name, set.Name) })
			if value.Text != "" && value.Text != "$null" { // either one unsets the variable
				w.exported = append(w.exported, Variable{set.Name, value})
			}
		}
		if len(command.Words) > 0 {
			c.follow(script.Commands[i:])
			w.windowsCall(command, c)
		}
	}
}

func (w *walker) windowsCall(command winshell.Command, c Command) {
	for _, r := range command.Redirects {
		c.redirectTo(r.Target, strings.HasPrefix(r.Operator, "2"))
	}
	var values []string
	for _, word := range command.Words {
		c.Words, values = append(c.Words, windowsWord(word, c.Dialect)), append(values, word.Value)
	}
	c.Words[0].respell(func(s *spelling) { s.isProgram = true })
	c.Dir, c.Env = w.dir, slices.Clone(w.exported)
	switch program := strings.ToLower(c.Words[0].Text); {
	case strings.TrimSpace(program) == "", strings.HasPrefix(strings.TrimSpace(program), "-"), w.nested(values, c):
	case program == "cd":
		w.changeDir(c.Words[1:])
	case program == "pop-location", program == "popd":
		w.dir = Elsewhere
	default:
		w.commands = append(w.commands, c)
	}
}

// follow works out how much of a command's status and output are the script's. The list starts with that command.
func (c *Command) follow(list []winshell.Command) {
	piped := true
	for i, next := range list[1:] {
		piped = piped && list[i].Then == "|"
		var program string
		if len(next.Words) > 0 {
			program = strings.ToLower(next.Words[0].Text)
		}
		switch {
		case !piped:
			c.Masked = c.Masked || list[i].Then != "&&" && list[i].Then != "|"
		case program == "out-null", program == "out-file", program == "set-content":
			c.Masked, c.Shown = true, Nothing
		case program == "select-string", program == "sls", program == "findstr", program == "where-object", program == "rg":
			c.Masked, c.Shown = true, max(c.Shown, Matches)
		case program == "tee-object", program == "out-string", program == "out-host":
			c.Masked = true
		default:
			c.Masked, c.Shown = true, max(c.Shown, Part)
		}
		if c.Masked && !piped {
			break
		}
	}
	if list[0].Then == "&" {
		c.Masked, c.Shown = true, Nothing
	}
}

// nested walks the script that a command hands to PowerShell or cmd.exe, and reports whether there was one.
func (w *walker) nested(words []string, c Command) bool {
	const deepest = 4
	text, dialect := winshell.Unwrap(words)
	// In `cmd /c npm test`, cmd is a launcher like any other, and may be what made the command work.
	if dialect == winshell.POSIX || w.shells >= deepest || dialect == winshell.Cmd && text != words[len(words)-1] {
		return false
	}
	script, ok := winshell.Read(text, dialect)
	if !ok {
		return false
	}
	if c.launcher = ""; dialect == winshell.Cmd {
		c.launcher = "cmd " + words[len(words)-2]
	}
	outer := w.state
	w.exported, w.shells, c.Words = c.Env, w.shells+1, nil
	w.windows(script, c)
	w.state = outer
	return true
}

// IsAbs reports whether a path with slashes is absolute, on Windows or elsewhere.
func IsAbs(p string) bool { return path.IsAbs(p) || winshell.HasDrive(p) }

// spell returns a word of PowerShell or cmd.exe as it was typed, or in the same manner if its text has been changed since.
func (s spelling) spell(w Word) string {
	if w.Text == s.text {
		return s.source
	}
	if flag, ok := strings.CutSuffix(s.text, "="+w.Text); ok && strings.HasPrefix(s.source, flag+"=") {
		return s.source[len(flag)+1:]
	}
	text := w.Text
	if strings.Contains(s.source, `\`) && !strings.Contains(s.source, "/") {
		text = strings.ReplaceAll(text, "/", `\`)
	}
	if s.dialect == winshell.Cmd {
		if text = strings.Replace(text, "$PWD", "%CD%", 1); strings.HasPrefix(text, "~") {
			text = "%USERPROFILE%" + text[1:]
		}
	} else if rest, inHome := strings.CutPrefix(text, "~"); inHome {
		text, w.Expands = "$HOME"+rest, true // Windows PowerShell passes a tilde on as it is
	}
	return s.quote(text, w.Expands)
}

// quote adds the quotes that text needs in the word's place.
func (s spelling) quote(text string, expands bool) string {
	isValue := s.before != ""
	if isValue && s.dialect == winshell.Cmd || !isValue && text != "" && !strings.ContainsAny(text, " \t\n\"'`|&;<>(){}#$@,^") {
		return text
	}
	if text = winshell.Quote(text, expands, s.dialect); s.isProgram && s.dialect == winshell.PowerShell {
		return "& " + text
	}
	return text
}
