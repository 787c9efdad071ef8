package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"golang.org/x/term"

	"github.com/knack/knack/sdk/client"
)

// streams are where a command reads and writes: results go to out, and progress and warnings to err.
type streams struct {
	in       io.Reader
	out, err io.Writer
	// Whether each stream is a terminal.
	inTerminal, outTerminal, errTerminal bool
	// json asks for results as JSON.
	json bool
	// home is the folder that paths are shown relative to.
	home string
}

func processStreams() *streams {
	isTerminal := func(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }
	home, _ := os.UserHomeDir() // without one, paths are shown whole
	if target, err := filepath.EvalSymlinks(home); err == nil {
		home = target // as in the hub's paths
	}
	return &streams{
		in: os.Stdin, out: os.Stdout, err: os.Stderr, home: home,
		inTerminal: isTerminal(os.Stdin), outTerminal: isTerminal(os.Stdout), errTerminal: isTerminal(os.Stderr),
	}
}

// report prints a result as JSON if that was asked for, and otherwise calls text.
func (s *streams) report(result any, text func()) error {
	if !s.json {
		text()
		return nil
	}
	encoder := json.NewEncoder(s.out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}

// say prints a line of a result.
func (s *streams) say(format string, args ...any) {
	fmt.Fprintln(s.out, printable(fmt.Sprintf(format, args...)))
}

func (s *streams) warn(message string) { fmt.Fprintf(s.err, "warning: %s\n", printable(message)) }

func (s *streams) warnOf(problems []client.Problem) {
	for _, p := range problems {
		s.warn(s.problem(p))
	}
}

func (s *streams) problem(p client.Problem) string {
	if p.Path == "" {
		return p.Reason
	}
	return s.short(p.Path) + ": " + p.Reason
}

// separators keeps a cell from ending its column or its row.
var separators = strings.NewReplacer("\t", " ", "\n", " ")

// table prints aligned columns under a header on a terminal, and bare tab-separated rows in a pipe.
func (s *streams) table(header string, rows [][]any) {
	w := s.out
	if s.outTerminal && len(rows) > 0 {
		aligned := tabwriter.NewWriter(s.out, 0, 0, 2, ' ', 0)
		defer func() { _ = aligned.Flush() }()
		w = aligned
		fmt.Fprintln(w, strings.ReplaceAll(header, " ", "\t"))
	}
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cells[i] = separators.Replace(printable(fmt.Sprint(cell))); cells[i] == "" {
				cells[i] = "-"
			}
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
}

// aside returns streams whose results go to the terminal that questions are asked at.
func (s *streams) aside() *streams {
	aside := *s
	aside.out = s.err
	return &aside
}

// canAsk reports whether there is a person to answer a question.
func (s *streams) canAsk() bool { return s.inTerminal && s.errTerminal && !s.json }

// confirm asks a question to which the answer is no unless it is yes.
func (s *streams) confirm(ctx context.Context, question string) bool {
	fmt.Fprintf(s.err, "%s [y/N] ", question)
	answers := make(chan string, 1)
	go func() { answers <- strings.ToLower(strings.TrimSpace(readAnswer(s.in))) }()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}

// readAnswer reads a line a byte at a time, so that it leaves the answer to the next question unread.
func readAnswer(in io.Reader) string {
	var line []byte
	for next := make([]byte, 1); ; line = append(line, next[0]) {
		if _, err := io.ReadFull(in, next); err != nil || next[0] == '\n' {
			return string(line)
		}
	}
}

// short writes a path in the home folder with "~".
func (s *streams) short(path string) string {
	if rest, ok := strings.CutPrefix(path, s.home+string(filepath.Separator)); ok && s.home != "" {
		return filepath.Join("~", rest)
	}
	return path
}

// hintIfEmpty tells a person at a terminal what to do about a list with no rows.
func (s *streams) hintIfEmpty(rows int, hint string) {
	if rows == 0 && s.outTerminal {
		fmt.Fprintln(s.err, hint)
	}
}

func (s *streams) warnAll(warnings []string) {
	for _, warning := range warnings {
		s.warn(warning)
	}
}
