package observe

import (
	"slices"
	"sort"
	"strings"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/distill/codec"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/lazy"
)

var (
	// objects matches a clause that tells the agent not to use what it goes on to name.
	objects = MustCompile(`(?i)\b(?:(?:don'?t|do not|never|must not|mustn'?t|shouldn'?t|should not|no need to) (?:ever )?(?:use|run|set|pass|add|call|need|do)|` +
		`stop (?:using|running|setting|passing|adding)|no longer (?:use|need)|instead of)\b(.*)`)
	// condemns matches a clause that says that what it began with is wrong.
	condemns = MustCompile(`(?i)(.*)\b(?:is (?:wrong|deprecated|obsolete|a hack|not (?:the|a) (?:right |real )?(?:fix|cause|way|solution)|not needed)|isn'?t (?:the fix|needed)|` +
		`(?:just|only) (?:hides|masks)|has nothing to do)\b`)
	// refutes matches a reply that rejects what the agent has just done.
	refutes = lazy.MustCompile(`(?i)^\W*(?:no\W+|nope\W+|wait\W+|stop\W+)*(?:(?:that|this)(?:'s| is| was) (?:wrong|incorrect|not (?:right|correct|it|the|a fix|how))|wrong\b|` +
		`(?:don'?t|do not|never) do (?:that|this)|(?:undo|revert) (?:that|this)|(?:that|this) (?:didn'?t|did not|doesn'?t|does not) (?:fix|work|help))`)
	clauseEnd = lazy.MustCompile(`[.;!?,](?:\s|$)|\n| - | — `)
)

// Objection is something that the person said not to use.
type Objection struct {
	Time time.Time
	Text string
}

// Objections are all of a project's. They are safe for concurrent use.
type Objections struct {
	all []Objection
	// first holds when each word that was asked about was first objected to, or else [EndOfTime].
	first *sync.Map
}

// Objections finds what the person told agents not to use.
func (p *Project) Objections() Objections {
	code := codec.ListOf(func(c *codec.Coder, o *Objection) {
		c.Time(&o.Time)
		c.String(&o.Text)
	})
	var all []Objection
	for _, s := range p.Sessions {
		all = append(all, Recall(s, code, s.objections, "objections")...)
	}
	return Objections{all, new(sync.Map)}
}

func (s *Session) objections() (all []Objection) {
	for _, prompt := range s.Prompts {
		if !prompt.counts() || len(prompt.Text) > threshold.ObjectionPrompt {
			continue
		}
		for _, text := range s.observed.Of(func() []string { return objectedTo(prompt.Text) }, "objections", prompt.Text) {
			all = append(all, Objection{prompt.Time, text})
		}
	}
	return all
}

func objectedTo(prompt string) (texts []string) {
	for _, clause := range clauseEnd.Split(strings.ReplaceAll(prompt, "’", "'"), -1) {
		for _, pattern := range []Pattern{objects, condemns} {
			for _, m := range pattern.FindAll(clause) {
				texts = append(texts, m[1])
			}
		}
	}
	return texts
}

// Against reports whether the person objected to any of the words before a time.
func (os Objections) Against(before time.Time, words ...string) bool {
	return len(os.all) > 0 && slices.ContainsFunc(words, func(word string) bool { return len(word) > 2 && os.firstTo(word).Before(before) })
}

func (os Objections) firstTo(word string) time.Time {
	if known, ok := os.first.Load(word); ok {
		return known.(time.Time)
	}
	first := EndOfTime
	for _, o := range os.all {
		if o.Time.Before(first) && Mentions(o.Text, word) {
			first = o.Time
		}
	}
	os.first.Store(word, first)
	return first
}

// Refuted reports whether the person's next words, soon after the call, say that it was wrong.
func (c *Call) Refuted() bool { return c.refuted }

func (c *Call) isRefuted() bool {
	prompts := c.Session.Prompts
	next := sort.Search(len(prompts), func(i int) bool { return prompts[i].After > c.Index })
	for next < len(prompts) && !prompts[next].counts() {
		next++
	}
	return next < len(prompts) && prompts[next].After <= c.Index+threshold.RefutedWithin && c.Session.Calls[prompts[next].After-1].Changes == c.Changes &&
		refutes.MatchString(strings.ReplaceAll(prompts[next].Text, "’", "'"))
}

// EndOfTime is later than any event.
var EndOfTime = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
