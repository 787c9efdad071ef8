package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/knack/knack/core/internal/lazy"
)

// Report is what a script prints to tell how a masked command ended.
type Report struct {
	// Status says that it prints the exit status, between Before and After on one line.
	Status        bool
	Before, After string
	// ofPipe says that the status is that of a pipe's first command.
	ofPipe bool
	// Success is printed only if the command succeeded, and Failure only if it failed.
	Success, Failure string
}

var (
	lastStatus = lazy.MustCompile(`\$\?|\$\{\?\}|\$\{?PIPESTATUS(?:\[0\])?\}?|\$\{?pipestatus\[1\]\}?`)
	expansion  = lazy.MustCompile(`\$\{[^}]*\}|\$\([^)]*\)|\$\w+|\\n`)
)

// statusReport returns how the statements after one print its status: at once, or from a variable that the first of them sets.
func (w *walker) statusReport(rest []*syntax.Stmt) Report {
	if len(rest) == 0 {
		return Report{}
	}
	text := w.echoed(rest[0])
	status := lastStatus.FindString(text)
	spelt := status
	if call, ok := rest[0].Cmd.(*syntax.CallExpr); ok && len(call.Args) == 0 && len(call.Assigns) == 1 && call.Assigns[0].Name != nil {
		status = lastStatus.FindString(w.word(call.Assigns[0].Value).Text)
		name := call.Assigns[0].Name.Value
		for _, s := range rest[1:] {
			text = strings.ReplaceAll(w.echoed(s), "${"+name+"}", "$"+name)
			if slices.Contains(expansion.FindAllString(text, -1), "$"+name) {
				spelt = "$" + name
				break
			}
		}
	}
	if status == "" || spelt == "" {
		return Report{}
	}
	before, after, _ := strings.Cut(text, spelt)
	pieces := expansion.Split(before, -1)
	return Report{
		Status: true, Before: strings.TrimLeft(pieces[len(pieces)-1], " "), After: strings.TrimRight(expansion.Split(after, -1)[0], " "),
		ofPipe: !strings.Contains(status, "?"),
	}
}

// echoed returns what a statement starts by printing with echo or printf, with its expansions as they are written.
func (w *walker) echoed(s *syntax.Stmt) string {
	switch cmd := s.Cmd.(type) {
	case *syntax.Block:
		return w.firstEchoed(cmd.Stmts)
	case *syntax.Subshell:
		return w.firstEchoed(cmd.Stmts)
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.AndStmt {
			return w.echoed(cmd.X)
		}
	case *syntax.CallExpr:
		var words []string
		for _, arg := range cmd.Args {
			words = append(words, w.word(arg).Text)
		}
		if len(words) < 2 || slices.ContainsFunc(s.Redirs, func(r *syntax.Redirect) bool { return r.Op != syntax.DplOut }) {
			return ""
		}
		switch words[0] {
		case "echo":
			return strings.Join(slices.DeleteFunc(words[1:], func(word string) bool { return word == "-e" || word == "-n" }), " ")
		case "printf":
			text := strings.ReplaceAll(words[1], "%d", "%s")
			for _, value := range words[2:] {
				text = strings.Replace(text, "%s", value, 1)
			}
			return text
		}
	}
	return ""
}

func (w *walker) firstEchoed(list []*syntax.Stmt) string {
	if len(list) == 0 {
		return ""
	}
	return w.echoed(list[0])
}

// message returns the start of what the statements print first, up to the first part that is not known from the script.
func (w *walker) message(list ...*syntax.Stmt) string {
	text := strings.ReplaceAll(strings.TrimPrefix(w.firstEchoed(list), `\n`), "$?", "$status")
	return strings.TrimSpace(expansion.Split(text, -1)[0])
}
