package rule

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/knack/knack/core/internal/distill/codec"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
)

// reading is what a prompt shows by itself.
type reading struct {
	machineMade bool
	// marks stand for its sentences, by which a template is known.
	marks []mark
	// sentences is empty for a prompt that is too long to take a rule from.
	sentences []sentenceReading
}

// mark is a hash of a sentence less its digits, and the number of its words.
type mark struct {
	hash  uint64
	words int
}

// sentenceReading is what a sentence shows within its prompt.
type sentenceReading struct {
	// sentence is as it was typed, and text the part of it that could be a rule.
	sentence, text string
	form           form
	// flaw is the first guard that it fails on its own.
	flaw domain.Guard
	// content is the same for requests that have the same words. It is empty if the sentence is no request.
	content string
	// namesManner and namesChore say that it matches [request] and [chore].
	namesManner, namesChore bool
}

// readingsOf returns one for each of a session's prompts.
func readingsOf(s *observe.Session) []reading {
	return observe.Recall(s, codec.ListOf(codeReading), func() []reading {
		readings := make([]reading, len(s.Prompts))
		for i, p := range s.Prompts {
			readings[i] = readPrompt(p)
		}
		return readings
	}, "readings")
}

func readPrompt(p observe.Prompt) reading {
	const fields = 3
	r, sentences := reading{machineMade: isMachineMade(p)}, sentencesIn(p)
	for _, text := range sentences {
		r.marks = append(r.marks, mark{xxhash.Sum64String(observe.WithoutDigits(text)), len(strings.Fields(text))})
	}
	if len(p.Text) > threshold.TypedPrompt {
		return r
	}
	read := p.Observed().Of(func() []string { return readAll(sentences) }, "statements", p.Text)
	for i, sentence := range sentences {
		own := read[fields*i:]
		s := sentenceReading{sentence: sentence, text: cmp.Or(own[2], sentence), form: form(own[0]), flaw: domain.Guard(own[1])}
		s.namesManner = p.Observed().Holds(func() bool { return request.MatchString(s.text) }, "request", s.text)
		s.namesChore = chore.MatchString(s.text)
		if (s.form == ordinary || s.form == news) && s.flaw == "" {
			if words := Content(s.text); len(words) >= threshold.RequestWords {
				s.content = strings.Join(slices.Sorted(maps.Keys(words)), " ")
			}
		}
		r.sentences = append(r.sentences, s)
	}
	return r
}

func codeReading(c *codec.Coder, r *reading) {
	c.Bool(&r.machineMade)
	codec.List(c, &r.marks, func(c *codec.Coder, m *mark) {
		c.Uint(&m.hash)
		codec.Int(c, &m.words)
	})
	codec.List(c, &r.sentences, func(c *codec.Coder, s *sentenceReading) {
		for _, text := range [...]*string{&s.sentence, &s.content, (*string)(&s.form), (*string)(&s.flaw)} {
			c.String(text)
		}
		whole := s.text == s.sentence
		if c.Bools(&whole, &s.namesManner, &s.namesChore); whole {
			s.text = s.sentence
		} else {
			c.String(&s.text)
		}
	})
}
