package observe

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/distill/codec"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

// markPrompts says of each of the session's prompts whether a program sent it, and whether it was rewound.
func (s *Session) markPrompts() {
	events := s.Events()
	stands, attended := standing(events), s.isAttended(events)
	for i := range s.Prompts {
		p := &s.Prompts[i]
		p.Rewound, p.Scripted = !stands[p.Index], isSent(events[p.Index]) && !attended
	}
}

// standing reports, for each event, whether it is still part of the conversation as that ended.
func standing(events []domain.Event) []bool {
	stands := make([]bool, len(events))
	for i := len(events) - 1; i >= 0; i-- {
		stands[i] = true
		if follows := events[i].Follows; follows != "" {
			for i > 0 && events[i-1].ID != follows {
				i--
			}
		}
	}
	return stands
}

func isSent(prompt domain.Event) bool {
	return prompt.By == adapter.ByScript || prompt.By == adapter.BySDK
}

// isAttended reports whether a person is behind the prompts that a program sent, as in an editor that is built on the agent.
// A person follows up with something new. Scripts can resume a headless run too, but they do not stop to read the answer.
func (s *Session) isAttended(events []domain.Event) bool {
	for i, p := range s.Prompts {
		e := events[p.Index]
		if i == 0 || !isSent(e) || slices.ContainsFunc(s.Prompts[:i], func(earlier Prompt) bool { return sameLetters(earlier.Text, p.Text) }) {
			continue
		}
		if before := events[p.Index-1].Time; e.By == adapter.BySDK || (!before.IsZero() && e.Time.Sub(before) >= threshold.FollowUpSeconds*time.Second) {
			return true
		}
	}
	return false
}

// sameLetters reports whether two texts differ only in their numbers.
func sameLetters(a, b string) bool { return WithoutDigits(a) == WithoutDigits(b) }

// WithoutDigits returns a text less its digits, which is what a template's prompts mostly differ in.
func WithoutDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, text)
}

// counts reports whether the prompt is a person's word that they did not take back.
func (p Prompt) counts() bool { return !p.Scripted && !p.Rewound }

// WasShown reports whether a tool, the model or knack had lately shown the text in the prompt's session,
// or whether any session saw it in a line that is aimed at a model.
func (p Prompt) WasShown(text string) bool {
	wasLogged := func() bool {
		run, _ := p.Session.Run() // the project keeps the error
		shown := run.Events[max(0, p.Index-threshold.PastedWithin):p.Index]
		for i := range shown {
			if e := &shown[i]; strings.Contains(e.Output, text) || (e.Type == adapter.ReplyEvent && strings.Contains(e.Text, text)) {
				return true
			}
		}
		return false
	}
	holds := func(told string) bool { return told != "" && strings.Contains(told, text) }
	return Recall(p.Session, (*codec.Coder).Bool, wasLogged, "shown", strconv.Itoa(p.Index), text) ||
		p.wasGiven(holds) || slices.ContainsFunc(p.Session.allPlanted.lines, holds)
}
