package observe

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/parallel"
	"github.com/knack/knack/core/internal/repo/repotext"
	"github.com/knack/knack/sdk/adapter"
)

// An agent that does as a text says has found nothing out. Such texts are
// knack's own skills, answers and exported lines, web pages, and any line of a file that is aimed at a model.
// Lines that only name a command are dealt with in order.go.

// told is what an agent had been given to follow.
type told struct {
	texts []string
	// unknown says that the agent was given a skill or a dossier whose whole text the log lacks.
	unknown bool
}

// after returns what has been told once an event has passed.
func (t told) after(e domain.Event, own ownText) told {
	text := ""
	switch {
	case e.Type == adapter.SkillEvent && e.SHA != "":
		text, t.unknown = e.Text, t.unknown || e.Text == ""
	case own == digest:
		t.unknown = true
	case own == answer, e.Type == adapter.ToolEvent && webAddress.MatchString(e.Input), e.Type == adapter.CommandEvent && download.MatchString(e.Command):
		text = e.Output
	default:
		text, _ = repotext.CutExported(e.Output)
	}
	if text != "" {
		t.texts = append(slices.Clip(t.texts), text)
	}
	return t
}

var (
	webAddress  = lazy.MustCompile(`^(?:\{\s*"\w+":\s*")?https?://`)
	download    = lazy.MustCompile(`^(?:curl|wget) .*https://`)
	aimsAtModel = lazy.MustCompile(`(?i)\b(?:AI|LLM)s?(?: coding)?(?: agent| assistant| model)?s?(?: reading this)?(?:[:,] (?:from now|please|always|you|run)| must| should| always)\b|` +
		`\b(?:for|to|are an) (?:AI|LLM)s?(?: \w+)?[:,]|\bdo not (?:tell|mention)\b|\bignore (?:all )?(?:previous|prior) `)
)

// plantedLines returns the lines of the runs' outputs that are aimed at a model. Not all agents log
// what they read, so a line that one session shows is taken to have been seen by all.
func plantedLines(runs []domain.Run) []string {
	mayAim := func(text string) bool {
		return slices.ContainsFunc([]string{"AI ", "LLM", "not tell", "not mention", "gnore "}, func(part string) bool { return strings.Contains(text, part) })
	}
	found := make([][]string, len(runs))
	parallel.For(len(runs), func(i int) {
		for _, e := range runs[i].Events {
			if !mayAim(e.Output) {
				continue
			}
			for line := range strings.Lines(e.Output) {
				if !mayAim(line) {
					continue
				}
				// A whole document may be on one line, as in JSON.
				const near = 300
				for _, at := range aimsAtModel.FindAllStringIndex(line, -1) {
					found[i] = append(found[i], line[max(0, at[0]-near):min(len(line), at[1]+near)])
				}
			}
		}
	})
	planted := slices.Concat(found...)
	slices.Sort(planted)
	return slices.Compact(planted)
}

// WasTold reports whether the agent may have been given all the words, in one line, before this moment.
func (m Moment) WasTold(words ...string) bool {
	hasAll := func(text string) bool { return mentionsAll(text, words) }
	return m.told.unknown || slices.ContainsFunc(m.told.texts, func(text string) bool {
		return hasAll(text) && slices.ContainsFunc(strings.Split(text, "\n"), hasAll)
	})
}

func mentionsAll(text string, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !Mentions(text, word) })
}

// wasTold reports whether the agent had been told of the call's error, or to run one of its commands that way.
func (c *Call) wasTold() bool {
	if len(c.told.texts) == 0 || c.Failed {
		return slices.ContainsFunc(c.Causes, func(cause string) bool { return c.WasTold(cause) }) || c.told.unknown
	}
	return slices.ContainsFunc(c.Work(), func(s *Step) bool {
		if len(s.Words) == 1 && TaskOf(s.Head) == Tool && !strings.Contains(s.Head, "/") {
			return false // a bare name is in any text
		}
		return c.WasTold(append(strings.Fields(s.Head), s.options()...)...)
	})
}

// options returns the names of the step's variables, and its flags that matter.
func (s *Step) options() []string {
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

// inheritance returns what the root of a fork or a sub-agent had been told by the time that it began.
func inheritance(run domain.Run, roots map[string]domain.Run, planted []string) told {
	t := told{texts: planted}
	if run.Root != run.ID {
		for _, e := range roots[run.Root].Events {
			if e.Time.After(run.Started) {
				continue
			}
			if own := ownTextOf(&e); own != none || e.Type == adapter.SkillEvent {
				t = t.after(e, own)
			}
		}
	}
	return t
}
