package core_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

const (
	ruleProject = "git.example.com/acme/shop"
	ruleText    = "Use whole cents"
)

func sendRule(t *testing.T, hub *core.Hub, from client.Token, blocks ...string) {
	t.Helper()
	_, err := hub.Team().Offer(t.Context(), from, client.OfferRequest{Projects: []string{ruleProject}})
	must(t, err)
	_, err = hub.Team().Upload(t.Context(), from, client.Upload{Rules: []client.SharedRule{{Project: ruleProject, Text: ruleText, Blocks: blocks}}})
	must(t, err)
	learnPaths(t, hub)
}

// rulesAfterForgetting returns the state and the blocks of each rule that is left.
func rulesAfterForgetting(t *testing.T, hub *core.Hub, people ...string) (left string) {
	t.Helper()
	for _, name := range people {
		_, err := hub.Maintenance().Forget(t.Context(), client.ForgetRequest{Person: name})
		must(t, err)
	}
	lessons, err := hub.Lessons(t.Context())
	must(t, err)
	for _, l := range lessons {
		left += fmt.Sprint(l.State, " ", l.Blocks)
	}
	return left
}

func TestRuleWithNoKnownSenderOutlastsALaterOne(t *testing.T) {
	for _, state := range []string{"review", "live"} {
		t.Run(state, func(t *testing.T) {
			home := tempDir(t)
			hub := openHub(t, home)
			sendRule(t, hub, bob, "pip install")
			if state == "live" {
				_, err := hub.Decisions().ApproveLesson(t.Context(), lessonWith(t, hub, ruleText).ID, "")
				must(t, err)
			}
			must(t, hub.Close())
			// An older hub kept no senders.
			s, err := store.Open(filepath.Join(home, ".knack", "store"))
			must(t, err)
			must(t, s.SentRules().Clear())
			must(t, s.Close())

			hub = openHub(t, home)
			sendRule(t, hub, ada, "pip install", "npm install")
			if got, want := rulesAfterForgetting(t, hub, "ada"), state+" [pip install]"; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestRuleSentAgainGoesWithItsSenders(t *testing.T) {
	hub := openHub(t, tempDir(t))
	sendRule(t, hub, ada, "npm install")
	sendRule(t, hub, ada, "pip install")
	sendRule(t, hub, bob)
	if got, want := rulesAfterForgetting(t, hub, "ada"), "review []"; got != want {
		t.Errorf("without Ada: got %q, want %q", got, want)
	}
	if got := rulesAfterForgetting(t, hub, "bob"); got != "" {
		t.Errorf("without both: got %q", got)
	}
}

func TestRewordedRuleLosesAForgottenBlock(t *testing.T) {
	hub := openHub(t, tempDir(t))
	sendRule(t, hub, bob, "pip install")
	sendRule(t, hub, ada, "npm install")
	id := lessonWith(t, hub, ruleText).ID
	_, err := hub.Decisions().ApproveLesson(t.Context(), id, "")
	must(t, err)
	_, err = hub.Decisions().EditLesson(t.Context(), id, client.LessonEdit{Text: "Count in cents. Do not run `pip install`. Do not run `npm install`."})
	must(t, err)
	if got, want := rulesAfterForgetting(t, hub, "ada"), "live [pip install]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := lessonWith(t, hub, "cents").Text, "Count in cents. Do not run `pip install`."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
