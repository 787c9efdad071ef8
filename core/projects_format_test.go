package core_test

import (
	"crypto/sha512"
	"math/big"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/client"
)

const madeUpRemote = "https://git.example.com/acme/harbour.git"

// madeUpProject is a checkout in a scratch home, with the sessions written so far.
type madeUpProject struct {
	home, checkout string
	// sessions are keyed by trajectory ID, and secrets by name.
	sessions map[string]logtest.Session
	secrets  map[string]string
}

func newMadeUpProject(t *testing.T, home string) *madeUpProject {
	t.Helper()
	p := &madeUpProject{
		home: home, checkout: filepath.Join(home, "src", "harbour"),
		sessions: map[string]logtest.Session{}, secrets: map[string]string{},
	}
	must(t, logtest.Checkout(p.checkout, madeUpRemote))
	return p
}

var (
	commandLine       = regexp.MustCompile(`(?m)^(\$|!\d*)\^? `)
	secretPlaceholder = regexp.MustCompile(`\{\{secret (\w+) (\d+)\}\}`)
	repeatPlaceholder = regexp.MustCompile(`\{\{repeat (\d+) (.*?)\}\}`)
)

// expand fills in a file's placeholders.
func (p *madeUpProject) expand(text string) string {
	replace := func(placeholder *regexp.Regexp, with func(first, second string) string) {
		text = placeholder.ReplaceAllStringFunc(text, func(match string) string {
			groups := placeholder.FindStringSubmatch(match)
			return with(groups[1], groups[2])
		})
	}
	text = strings.NewReplacer("{{root}}", filepath.ToSlash(p.checkout), "{{home}}", filepath.ToSlash(p.home)).Replace(text)
	replace(secretPlaceholder, func(name, length string) string {
		n, _ := strconv.Atoi(length) // the pattern admits only digits
		sum := sha512.Sum512([]byte(name))
		p.secrets[name] = new(big.Int).SetBytes(sum[:]).Text(big.MaxBase)[:n]
		return p.secrets[name]
	})
	replace(repeatPlaceholder, func(count, part string) string {
		n, _ := strconv.Atoi(count)
		return strings.Repeat(strings.ReplaceAll(part, `\n`, "\n"), n)
	})
	return text
}

// trajectoryID makes a session's name as long as agents' IDs are.
func trajectoryID(name string) string { return "made-up-session-" + name }

// writeSession writes the log of the section "NAME AGENT OPTION...".
func (p *madeUpProject) writeSession(t *testing.T, header, script string) {
	t.Helper()
	words := strings.Fields(header)
	if len(words) < 3 {
		t.Fatalf("%q is not NAME AGENT day=N", header)
	}
	s := logtest.Session{ID: trajectoryID(words[0]), Cwd: p.checkout, Remote: madeUpRemote, Script: strings.TrimSpace(script) + "\n"}
	for _, option := range words[2:] {
		key, value, _ := strings.Cut(option, "=")
		origin, known := p.sessions[trajectoryID(value)]
		switch {
		case key == "day":
			var err error
			s.Day, err = strconv.Atoi(value)
			must(t, err)
		case key == "fork" && known:
			s.ForkOf = &origin
		case key == "sub" && known:
			s.SubagentOf = origin.ID
		case option == "headless":
			s.Headless = true
		default:
			t.Fatalf("%s: %q is no option, or names no earlier session", header, option)
		}
	}
	for _, earlier := range p.sessions {
		if earlier.Day == s.Day {
			s.Hour++
		}
	}
	p.sessions[s.ID] = s
	switch words[1] {
	case "claude-code":
		must(t, s.WriteClaudeCode(filepath.Join(p.home, ".claude")))
	case "codex":
		must(t, s.WriteCodex(filepath.Join(p.home, ".codex")))
	default:
		t.Fatalf("%s: the agent is claude-code or codex", header)
	}
}

type expectationVerb string

const (
	verbWant     expectationVerb = "want"
	verbPersonal expectationVerb = "personal"
	verbNever    expectationVerb = "never"
	verbWaits    expectationVerb = "waits"
	verbDropped  expectationVerb = "dropped"
)

type expectation struct {
	verb expectationVerb
	// patterns must all match one line.
	patterns []*regexp.Regexp
	// guard and words are those of a dropped finding.
	guard, words string
	about        string
}

func parseExpectations(t *testing.T, text string) []expectation {
	t.Helper()
	var all []expectation
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		verb, rest, _ := strings.Cut(line, " ")
		patterns, about, described := strings.Cut(rest, " ## ")
		e := expectation{verb: expectationVerb(verb), about: about}
		if !described || !slices.Contains([]expectationVerb{verbWant, verbPersonal, verbNever, verbWaits, verbDropped}, e.verb) {
			t.Fatalf("%q is not an expectation", line)
		}
		if e.verb == verbDropped {
			e.guard, e.words, _ = strings.Cut(patterns, " ")
			all = append(all, e)
			continue
		}
		for pattern := range strings.SplitSeq(patterns, " AND ") {
			compiled, err := regexp.Compile(strings.TrimSpace(pattern))
			must(t, err)
			e.patterns = append(e.patterns, compiled)
		}
		all = append(all, e)
	}
	return all
}

// find returns the first line that matches, in the given part of the skills' texts.
func (e expectation) find(skills []client.SkillVersion, part func(text string) string) (string, bool) {
	for _, skill := range skills {
		for line := range strings.SplitSeq(part(skill.Text), "\n") {
			if !slices.ContainsFunc(e.patterns, func(p *regexp.Regexp) bool { return !p.MatchString(line) }) {
				return line, true
			}
		}
	}
	return "", false
}
