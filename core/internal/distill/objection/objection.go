// Package objection finds what a person told agents not to use, so that no lesson advises it.
package objection

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/distill/codec"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/lazy"
)

var (
	// objects matches a clause that tells the agent not to use what it goes on to name.
	objects = observe.MustCompile(`(?i)\b(?:(?:don'?t|do not|never|must not|mustn'?t|shouldn'?t|should not|no need to) (?:ever )?(?:use|run|set|pass|add|call|need|do)|` +
		`stop (?:using|running|setting|passing|adding)|no longer (?:use|need)|instead of)\b(.*)`)
	// condemns matches a clause that says that what it began with is wrong.
	condemns = observe.MustCompile(`(?i)(.*)\b(?:is (?:wrong|deprecated|obsolete|a hack|not (?:the|a) (?:right |real )?(?:fix|cause|way|solution)|not needed)|isn'?t (?:the fix|needed)|` +
		`(?:just|only) (?:hides|masks)|has nothing to do)\b`)
	clauseEnd = lazy.MustCompile(`[.;!?,](?:\s|$)|\n| - | — `)
)

// objection is something that the person said not to use.
type objection struct {
	Time time.Time
	Text string
}

// List holds all of a project's objections. It is safe for concurrent use.
type List struct {
	all []objection
	// first holds when each word that was asked about was first objected to, or else [observe.EndOfTime].
	first *sync.Map
}

// Find finds what the person told agents not to use.
func Find(p *observe.Project) List {
	code := codec.ListOf(func(c *codec.Coder, o *objection) {
		c.Time(&o.Time)
		c.String(&o.Text)
	})
	var all []objection
	for _, s := range p.Sessions {
		all = append(all, observe.Recall(s, code, func() []objection { return raisedIn(s) }, "objections")...)
	}
	return List{all, new(sync.Map)}
}

func raisedIn(s *observe.Session) (all []objection) {
	for _, prompt := range s.Prompts {
		if prompt.Scripted || prompt.Rewound || len(prompt.Text) > threshold.ObjectionPrompt {
			continue
		}
		for _, text := range prompt.Observed().Of(func() []string { return objectedTo(prompt.Text) }, "objections", prompt.Text) {
			all = append(all, objection{prompt.Time, text})
		}
	}
	return all
}

func objectedTo(prompt string) (texts []string) {
	for _, clause := range clauseEnd.Split(strings.ReplaceAll(prompt, "’", "'"), -1) {
		for _, pattern := range []observe.Pattern{objects, condemns} {
			for _, m := range pattern.FindAll(clause) {
				texts = append(texts, m[1])
			}
		}
	}
	return texts
}

// Against reports whether the person objected to any of the words before a time.
func (l List) Against(before time.Time, words ...string) bool {
	return len(l.all) > 0 && slices.ContainsFunc(words, func(word string) bool { return len(word) > 2 && l.firstTo(word).Before(before) })
}

func (l List) firstTo(word string) time.Time {
	if known, ok := l.first.Load(word); ok {
		return known.(time.Time)
	}
	first := observe.EndOfTime
	for _, o := range l.all {
		if o.Time.Before(first) && observe.Mentions(o.Text, word) {
			first = o.Time
		}
	}
	l.first.Store(word, first)
	return first
}
