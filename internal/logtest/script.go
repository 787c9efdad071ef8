package logtest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// kind is the mark of a step.
type kind string

const (
	prompt  kind = ">"
	reply   kind = "<"
	command kind = "$"
	edit    kind = "@edit"
	read    kind = "@read"
	fetch   kind = "@fetch"
	skill   kind = "@skill"
	tool    kind = "@tool"
	rewind  kind = "@rewind"
)

type step struct {
	kind            kind
	id, time, ended string
	// text is the rest of the mark's line, and body the lines below it.
	text, body string

	description string
	took        time.Duration
	exit        int
	escalated   bool
}

// stepLine has the groups: a mark other than a command's, a failure's mark, the escalation and the text.
var stepLine = regexp.MustCompile(`^\t*(?:([<>]|@edit|@read|@fetch|@skill|@tool|@rewind)|(?:\$|(!\d{0,3}))(\^?)) (.+)`)

var tookSuffix = regexp.MustCompile(` ~((?:\d+[ms])+)$`)

// steps returns the history that the session was forked with, and what it added.
func (s Session) steps() (copied, own []step, err error) {
	if s.ForkOf != nil {
		earlier, later, err := s.ForkOf.steps()
		if err != nil {
			return nil, nil, err
		}
		copied = slices.Concat(earlier, later)
	}
	const pause = 10 * time.Second
	clock := s.start().Add(time.Duration(len(copied)) * pause)
	for line := range strings.Lines(s.Script) {
		next, ok := parseStep(line)
		switch {
		case ok:
			n := len(copied) + len(own)
			next.id = fmt.Sprintf("%s-step-%d", s.ID, n)
			next.time = clock.Add(pause).Format(time.RFC3339)
			clock = clock.Add(pause + next.took)
			next.ended = clock.Format(time.RFC3339)
			own = append(own, next)
		case len(own) == 0:
			return nil, nil, fmt.Errorf("the script of %s starts with %q, which is no step", s.ID, line)
		default:
			own[len(own)-1].body += strings.TrimPrefix(line, `\`)
		}
	}
	return copied, own, nil
}

func parseStep(line string) (step, bool) {
	match := stepLine.FindStringSubmatch(line)
	if match == nil {
		return step{}, false
	}
	mark, failure, text := match[1], match[2], strings.TrimSpace(match[4])
	if mark != "" {
		return step{kind: kind(mark), text: text}, true
	}
	s := step{kind: command, escalated: match[3] != ""}
	if took := tookSuffix.FindStringSubmatch(text); took != nil {
		text = strings.TrimSuffix(text, took[0])
		s.took, _ = time.ParseDuration(took[1]) // the pattern allows only durations
	}
	s.text, s.description, _ = strings.Cut(text, " ## ")
	if code, err := strconv.Atoi(strings.TrimPrefix(failure, "!")); err == nil {
		s.exit = code
	} else if failure != "" {
		s.exit = 1
	}
	return s, true
}

// stamp is the time of the step's i-th record: the first is its start, and the rest its result.
func (s step) stamp(i int) string {
	if i == 0 {
		return s.time
	}
	return s.ended
}

// turns is the number of turns that a rewind takes back.
func (s step) turns() int {
	n, _ := strconv.Atoi(s.text) // what is no number takes back none
	return n
}

// message is the whole text of a prompt or a reply.
func (s step) message() string { return strings.TrimSpace(s.text + "\n" + s.body) }

// skillText is the body of a skill as knack installs it.
func (s step) skillText() string {
	marker := strings.Fields(s.text)
	if len(marker) == 1 {
		marker = append(marker, "main", strings.Repeat("5e", 20))
	}
	return fmt.Sprintf("<!-- knack:skill=%s side=%s sha=%s -->\n%s", marker[0], marker[1], marker[2], s.body)
}

// sides returns the text that an edit's diff replaces, and what it puts there.
func (s step) sides() (before, after string) {
	for line := range strings.Lines(s.body) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	return before, after
}
