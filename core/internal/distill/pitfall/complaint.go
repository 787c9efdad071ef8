package pitfall

import (
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/codec"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/lazy"
)

// complaint is one message of a linter.
type complaint struct {
	rule, message, file string
	call                *observe.Call
	index               int // of the call
}

var (
	location = lazy.MustCompile(`^(?:\[\w+\] |--> )?(\S+\.\w+)(?::\d+(?::\d+)?|:\[\d+,\d+\]|\(\d+,\d+\)):? *`)
	// underFile matches a line and column below a line that names the file.
	underFile = lazy.MustCompile(`^\d+:\d+ +`)
	fileAlone = lazy.MustCompile(`^\S+\.\w+$`)
	severity  = lazy.MustCompile(`^(?:(?i:error|warning)(?:\[\w+\])?(?:: +| {2,})|[×!⚠✖CWE]:? +|\[\*\] |\[Correctable\] )+`)

	codeFirst = lazy.MustCompile(`^(?P<rule>[A-Z]{1,4}\d{3,4}|[A-Z]\w+/[A-Z]\w+):? +(?P<message>.+)$`)

	// shapes are the ways in which linters set a rule's identifier beside its message.
	shapes = []lazy.Regexp{
		lazy.MustCompile(`^(?:error |warning )?(?P<rule>[A-Z]{2}\d{3})/[\w/-]+ (?P<message>[^\[]*[^\[ ])`),
		lazy.MustCompile(`^(?P<message>.+) \((?P<rule>[a-z][\w-]{2,})\)$`),
		lazy.MustCompile(`^(?P<message>.+) \[(?P<rule>[A-Za-z-][\w:/.-]{2,})\]$`),
		codeFirst,
		lazy.MustCompile(`^\(\w+\) (?P<rule>[A-Z]\w+): (?P<message>.+)$`),
		lazy.MustCompile(`^(?P<message>.+\S) {2,}(?P<rule>@?[a-z][\w/-]{2,})$`),
		lazy.MustCompile(`^(?P<rule>[a-z]+(?:/\w+){1,2})\b[ A-Z━]*$`),
	}
	// attribute matches a compiler's note that names the lint behind the message above.
	attribute = lazy.MustCompile("^= note: [^`]*`(?:#\\[\\w+\\(|-[DW] )([\\w:-]+)")
	// compiles matches the identifiers of errors that no style could avoid.
	compiles = lazy.MustCompile(`^(?:TS\d+|E0\d{3}|CS\d+|typecheck|compile|syntax|parse)$`)
)

// complaintsIn returns the complaints about files that a session had edited, and so brought on itself.
func complaintsIn(s *observe.Session) []complaint {
	code := codec.ListOf(func(c *codec.Coder, f *complaint) {
		c.String(&f.rule)
		c.String(&f.message)
		c.String(&f.file)
		codec.Int(c, &f.index)
	})
	own := observe.Recall(s, code, func() (own []complaint) {
		for _, c := range s.Calls {
			if !c.Failed || len(c.Work()) == 0 || c.Edits == 0 {
				continue
			}
			fields := c.Observed().Of(func() []string { return readComplaints(c.Lines()) }, "findings", c.Output())
			for ; len(fields) >= 3; fields = fields[3:] {
				if f := (complaint{fields[0], fields[1], fields[2], c, c.Index}); f.isOwn() {
					own = append(own, f)
				}
			}
		}
		return own
	}, "complaints")
	for i := range own {
		own[i].call = s.Calls[own[i].index]
	}
	return own
}

// readComplaints returns the rule, message and file of each complaint in turn.
func readComplaints(lines []string) (found []string) {
	var file, heading string
	for i, line := range lines {
		f := complaint{file: file}
		m := location.FindStringSubmatch(line)
		switch {
		case m != nil && len(m[0]) == len(line):
			// A location alone follows its message.
			file, f.file = m[1], m[1]
			f.rule, f.message = identify(heading)
		case m != nil:
			f.file = m[1]
			if f.rule, f.message = identify(line[len(m[0]):]); f.message == "" && i+1 < len(lines) && severity.MatchString(lines[i+1]) {
				f.message = severity.ReplaceAllString(lines[i+1], "")
			}
		case underFile.MatchString(line):
			f.rule, f.message = identify(underFile.ReplaceAllString(line, ""))
		case attribute.MatchString(line):
			f.rule, f.message = strings.ReplaceAll(attribute.FindStringSubmatch(line)[1], "-", "_"), severity.ReplaceAllString(heading, "")
		case fileAlone.MatchString(line):
			file = line
		case severity.MatchString(line) || codeFirst.MatchString(line):
			heading = line
		}
		if f.rule != "" && !compiles.MatchString(f.rule) {
			found = append(found, f.rule, f.message, f.file)
		}
	}
	return found
}

func identify(text string) (rule, message string) {
	text = severity.ReplaceAllString(text, "")
	for _, shape := range shapes {
		if m := shape.FindStringSubmatch(text); m != nil {
			if i := shape.SubexpIndex("message"); i > 0 {
				message = severity.ReplaceAllString(m[i], "")
			}
			return m[shape.SubexpIndex("rule")], message
		}
	}
	return "", ""
}

// isOwn reports whether the session had edited the file, and so brought the complaint on itself.
func (f complaint) isOwn() bool {
	name := path.Base(f.file)
	for _, e := range slices.Backward(f.call.Session.Edits[:f.call.Edits]) { // most often it is a recent one
		if path.Base(e.Path) == name {
			return true
		}
	}
	return false
}
