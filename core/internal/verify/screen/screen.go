// Package screen decides which lessons may go live without a person's approval. It does no I/O.
package screen

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/runnable"
	"github.com/knack/knack/core/internal/verify"
)

// Lesson returns why a lesson must wait for a person, or nothing if it may go live unasked.
//
// It is an allow-list. Each command that the lesson gives must be known to read, build, test, lint, format,
// generate or install dependencies within the checkout, or be the agent's own failed command with a harmless
// change. Its prose may order nothing that such a command could not do.
func Lesson(l domain.Lesson) verify.Findings {
	// Safety cannot tell an order from a warning, so only its refusals count here.
	fs := slices.DeleteFunc(verify.Safety(l.Line()), func(f verify.Finding) bool { return f.Verdict != verify.Refuse })
	s := screen{lesson: l, fs: fs}
	if l.File.Path == runnable.File {
		s.judged = []string{"knack skill run"} // it does what the file's steps do
	}
	for _, command := range l.Commands {
		s.command(command)
	}
	s.text(l.Line())
	if l.File.Path != "" {
		s.file(l.File)
	}
	return s.fs
}

// screen gathers the findings for one lesson.
type screen struct {
	lesson domain.Lesson
	fs     verify.Findings
	// judged holds the commands that have been screened, since a line repeats those of its lesson.
	judged []string
}

// command screens a command that the lesson gives.
func (s *screen) command(command string) {
	if slices.Contains(s.judged, command) {
		return
	}
	s.judged = append(s.judged, command)
	e := effectsOf(command)
	s.hold(verify.Command(command))
	s.hold(e.harms)
	for _, c := range e.unknown {
		if !repeatsFailed(c, s.lesson) {
			s.fs.Review(verify.RuleUnknown, shown(c)+" is not known to only read, build, test, lint, format, generate or install dependencies")
		}
	}
}

// hold adds each refusal, and the first reason to wait under each rule.
func (s *screen) hold(fs verify.Findings) {
	for _, f := range fs {
		if f.Verdict == verify.Refuse || !slices.ContainsFunc(s.fs, func(other verify.Finding) bool { return other.Rule == f.Rule }) {
			s.fs.Add(f)
		}
	}
}

// text screens Markdown: fenced code as a script, and the rest a paragraph or a list item at a time.
func (s *screen) text(text string) {
	for i, part := range strings.Split(fence.ReplaceAllString(text, "\x00"), "\x00") {
		if i%2 == 1 {
			s.command(part)
			continue
		}
		for _, item := range itemBreak.Split(part, -1) {
			s.line(strings.ReplaceAll(item, "\n", "; "))
		}
	}
}

func (s *screen) file(f domain.File) {
	s.hold(verify.FileSafety(f.Path, f.Content))
	switch {
	case f.Path == runnable.File:
		skill, err := runnable.Parse([]byte(f.Content))
		if err != nil {
			return // fileSafety has refused it
		}
		for _, command := range skill.Commands() {
			s.command(command)
		}
		s.text(skill.Prompt)
	case strings.HasSuffix(f.Path, ".md") && !strings.HasPrefix(f.Path, "scripts/"):
		s.text(f.Content)
	default:
		s.fs.Review(verify.RuleCapabilities, "a model wrote the script "+verify.Cite(f.Path)+", which agents would run")
	}
}
