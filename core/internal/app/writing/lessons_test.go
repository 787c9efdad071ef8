package writing

import (
	"testing"
	"time"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

func TestLineThatAnEarlierBuildMinedHasAReasonToGo(t *testing.T) {
	const said = "Ask the designer about the banner"
	prompt := domain.Event{ID: "1", Type: adapter.PromptEvent, Text: said}
	p := Mine(Input{
		Project: domain.Project{ID: "shop", Name: "shop"}, Sessions: []*observe.Session{observe.NewReader(time.Now()).Read(domain.Run{Events: []domain.Event{prompt}})},
		Rejects: func(domain.Lesson) bool { return false },
		Event:   func(domain.Evidence) (domain.Event, bool) { return prompt, true },
	})
	held := domain.Lesson{ID: "old", Kind: domain.Rule, Quote: said, Text: "“" + said + "”", Evidence: []domain.Evidence{{Role: domain.Statement, Event: "1"}}}
	if got := p.WhyDropped(held, nil); got != guard.NoLongerFound {
		t.Errorf("got the guard %q", got)
	}
}
