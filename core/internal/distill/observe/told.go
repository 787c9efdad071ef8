package observe

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/distill/codec"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/repo/repotext"
	"github.com/knack/knack/sdk/adapter"
)

// An agent that does as a text says has found nothing out. Such texts are
// knack's own skills, answers and exported lines, web pages, and any line of a file that is aimed at a model.
// Lines that only name a command are dealt with in order.go.

// told is one thing that an agent was given to follow.
type told struct {
	// text is empty for a skill or a dossier whose whole text the log lacks.
	text string
	// at and time are those of the event that held it.
	at   int32
	time time.Time
	// handedDown says that the forks and sub-agents that begin later have it too.
	handedDown bool
}

// telling is what a session's agent was given to follow.
type telling struct {
	// told is in the order of the log. Planted holds the lines of its outputs that are aimed at a model.
	told    []told
	planted []string
	orders  orders

	// The rest depends on other sessions. The agent had allPlanted and inherited from its start.
	allPlanted *plantedSet
	inherited  []told
	// obeyed holds the orders that each call followed, by its position.
	obeyed map[int32][]string
}

func (t *telling) code(c *codec.Coder) {
	codec.List(c, &t.told, func(c *codec.Coder, t *told) {
		c.String(&t.text)
		codec.Int(c, &t.at)
		c.Time(&t.time)
		c.Bool(&t.handedDown)
	})
	c.Strings(&t.planted)
	c.Strings(&t.orders.lines)
	codec.List(c, &t.orders.after, codec.Int)
}

// hear notes what the event at a position gives the agent to follow.
func (t *telling) hear(at int, e *domain.Event, own ownText) {
	text, unknown := "", false
	switch {
	case e.Type == adapter.SkillEvent && e.SHA != "":
		text, unknown = e.Text, e.Text == ""
	case own == digest:
		unknown = true
	case own == answer, e.Type == adapter.ToolEvent && webAddress.MatchString(e.Input), e.Type == adapter.CommandEvent && download.MatchString(e.Command):
		text = e.Output
	default:
		text, _ = repotext.CutExported(e.Output)
	}
	if text != "" || unknown {
		t.told = append(t.told, told{text, int32(at), e.Time, own != none || e.Type == adapter.SkillEvent})
	}
}

var (
	webAddress  = lazy.MustCompile(`^(?:\{\s*"\w+":\s*")?https?://`)
	download    = lazy.MustCompile(`^(?:curl|wget) .*https://`)
	aimsAtModel = lazy.MustCompile(`(?i)\b(?:AI|LLM)s?(?: coding)?(?: agent| assistant| model)?s?(?: reading this)?(?:[:,] (?:from now|please|always|you|run)| must| should| always)\b|` +
		`\b(?:for|to|are an) (?:AI|LLM)s?(?: \w+)?[:,]|\bdo not (?:tell|mention)\b|\bignore (?:all )?(?:previous|prior) `)
)

// plantedLines returns the lines of some events' outputs that are aimed at a model.
func plantedLines(events []domain.Event) (planted []string) {
	mayAim := func(text string) bool {
		return slices.ContainsFunc([]string{"AI ", "LLM", "not tell", "not mention", "gnore "}, func(part string) bool { return strings.Contains(text, part) })
	}
	for i := range events {
		if !mayAim(events[i].Output) {
			continue
		}
		for line := range strings.Lines(events[i].Output) {
			if !mayAim(line) {
				continue
			}
			// A whole document may be on one line, as in JSON.
			const near = 300
			for _, at := range aimsAtModel.FindAllStringIndex(line, -1) {
				planted = append(planted, line[max(0, at[0]-near):min(len(line), at[1]+near)])
			}
		}
	}
	return planted
}

// handDown gives each fork and sub-agent what its root had been told by the time that it began. Not all agents log
// what they read, so it also gives every session the planted lines that any shows.
func (p *Project) handDown() {
	var planted []string
	byID := make(map[string]*Session, len(p.Sessions))
	for _, s := range p.Sessions {
		planted, byID[s.ID] = append(planted, s.planted...), s
	}
	slices.Sort(planted)
	all := &plantedSet{lines: slices.Compact(planted), known: map[string]bool{}}
	for _, s := range p.Sessions {
		if s.allPlanted = all; s.Root != s.ID && byID[s.Root] != nil {
			s.inherited = slices.DeleteFunc(slices.Clone(byID[s.Root].told), func(t told) bool { return !t.handedDown || t.time.After(s.Started) })
		}
	}
}

// plantedSet holds a project's planted lines. Every session asks the same of them, so it remembers its answers.
type plantedSet struct {
	lines []string
	mu    sync.Mutex
	known map[string]bool
}

// has reports whether one of the lines fits. Key names the question.
func (p *plantedSet) has(fits func(line string) bool, key ...string) bool {
	if len(p.lines) == 0 {
		return false
	}
	question := strings.Join(key, "\x00")
	p.mu.Lock()
	defer p.mu.Unlock()
	answer, known := p.known[question]
	if !known {
		answer = slices.ContainsFunc(p.lines, fits)
		p.known[question] = answer
	}
	return answer
}

// wasGiven reports whether the agent had been given a text that fits before this moment, planted lines aside. An unknown text is empty.
func (m Moment) wasGiven(fits func(text string) bool) bool {
	s := m.Session
	for _, t := range s.told {
		if t.at < m.at && fits(t.text) {
			return true
		}
	}
	return slices.ContainsFunc(s.inherited, func(t told) bool { return fits(t.text) }) ||
		slices.ContainsFunc(s.obeyed[m.at], fits)
}

// WasTold reports whether the agent may have been given all the words, in one line, before this moment.
func (m Moment) WasTold(words ...string) bool {
	hasAll := func(text string) bool { return mentionsAll(text, words) }
	fits := func(text string) bool {
		return text == "" || hasAll(text) && slices.ContainsFunc(strings.Split(text, "\n"), hasAll)
	}
	return m.Session != nil && (m.wasGiven(fits) || m.Session.allPlanted.has(fits, words...))
}

func mentionsAll(text string, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !Mentions(text, word) })
}

// wasTold reports whether the agent had been told of the call's error, or to run one of its commands that way.
func (c *Call) wasTold() bool {
	if c.Failed || (len(c.Session.allPlanted.lines) == 0 && !c.wasGiven(func(text string) bool { return text != "" })) {
		return slices.ContainsFunc(c.Causes, func(cause string) bool { return c.WasTold(cause) }) ||
			c.wasGiven(func(text string) bool { return text == "" })
	}
	return slices.ContainsFunc(c.Work(), func(s *Step) bool {
		if len(s.Words) == 1 && s.Task() == Tool && !strings.Contains(s.Head, "/") {
			return false // a bare name is in any text
		}
		return c.WasTold(s.wording...)
	})
}

// options returns the names of the step's variables, and its flags that matter.
func (s *Invocation) options() []string {
	var words []string
	for _, v := range s.Env {
		words = append(words, v.Name)
	}
	for _, a := range s.Args {
		if a.Flag != "" && a.Flag != "--" && !a.Incidental() {
			words = append(words, a.Flag)
		}
	}
	return words
}
