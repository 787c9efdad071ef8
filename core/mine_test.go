package core_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/client"
)

// watched is a home with one live skill, about ./scripts/test.sh.
type watched struct {
	*testing.T
	hub      *core.Hub
	home     string
	skill    client.Skill
	sessions int
}

func newWatched(t *testing.T, settings string) *watched {
	w := &watched{T: t, home: tempDir(t)}
	must(t, os.MkdirAll(filepath.Join(w.home, ".knack"), 0o700))
	must(t, os.WriteFile(filepath.Join(w.home, ".knack", "config.yaml"), []byte(settings), 0o600))
	workIn(t, w.home, "shop")
	w.hub = openHub(t, w.home)
	w.learnTo(client.Live)
	return w
}

// learnTo runs a pass, which must leave the skill in a state.
func (w *watched) learnTo(state client.State) {
	w.Helper()
	result, err := w.hub.Learn(w.Context(), client.LearnRequest{}, nil)
	must(w.T, err)
	skills, err := w.hub.Skills(w.Context())
	if err != nil || len(result.Skipped) > 0 || len(skills) != 1 || skills[0].State != state {
		w.Fatalf("got %+v, %v, %v; want one skill that is %s", skills, result.Skipped, err, state)
	}
	w.skill = skills[0]
}

// work writes n sessions, in each of which the agent is twice offered the skill.
func (w *watched) work(n int, script string) {
	for range n {
		w.sessions++
		s := logtest.Session{ID: fmt.Sprint("later-", w.sessions), Cwd: filepath.Join(w.home, "shop"), Day: 2 + w.sessions, Script: script}
		must(w.T, s.WriteClaudeCode(filepath.Join(w.home, ".claude")))
		path := filepath.Join(w.home, ".claude", "projects", "made-up", s.ID+".jsonl")
		log, err := os.ReadFile(path)
		must(w.T, err)
		for i := range 2 {
			log = fmt.Appendf(log, `{"type":"attachment","uuid":"%s-offer-%d","sessionId":%[1]q,"attachment":{"type":"skill_listing","names":[%[3]q]}}`+"\n", s.ID, i, w.skill.Name)
		}
		must(w.T, os.WriteFile(path, log, 0o600))
	}
}

func (w *watched) load() string {
	return fmt.Sprintf("> Look into it.\n@skill %s main %s\nA line.\n", w.skill.Name, w.skill.Main)
}

func (w *watched) search(n int) {
	for range n {
		_, err := w.hub.SearchSkills(w.Context(), client.SearchRequest{Query: "FileNotFoundError rates.json"})
		must(w.T, err)
	}
}

// The log shows none of the skill's commands, so they must come from the revision that the marker names.
func TestMineFindsLowAdherence(t *testing.T) {
	w := newWatched(t, "")
	w.work(4, w.load()+"$ RATES_FILE=tests/rates.json ./scripts/test.sh")
	w.work(6, w.load()+"$ pytest")
	w.learnTo(client.Live)
	proposals, err := w.hub.Proposals().Proposals(t.Context(), client.MineRequest{})
	want := client.Signal{Type: client.AdherenceLow, Metric: 0.4, SampleSize: 10}
	if err != nil || len(proposals) != 1 || proposals[0].Signal != want || proposals[0].Evidence[0].Command != "pytest" {
		t.Fatalf("got %+v, %v; want %+v", proposals, err, want)
	}
	_, err = w.hub.Proposals().ApplyProposal(t.Context(), proposals[0].ID, client.ApplyRequest{})
	must(t, err)
	w.learnTo(client.Retired)
}

func TestAutoPrune(t *testing.T) {
	const optIn, idle = "mine: {auto_prune: true}", "> What is here?\n$ ls"
	t.Run("counts offers and searches, and spares what was restored", func(t *testing.T) {
		w := newWatched(t, optIn)
		w.work(29, idle)
		w.search(10)
		w.learnTo(client.Live)
		w.work(1, idle)
		_, err := w.hub.Learn(t.Context(), client.LearnRequest{DryRun: true}, nil)
		must(t, err)
		if s, err := w.hub.Queries().Skill(t.Context(), w.skill.Name, ""); err != nil || s.State != client.Live {
			t.Fatalf("a dry run left the skill %s: %v", s.State, err)
		}
		w.learnTo(client.Retired)
		_, err = w.hub.Decisions().RestoreSkill(t.Context(), w.skill.Name, "")
		must(t, err)
		w.learnTo(client.Live)
		requireSound(t, w.hub, true)
	})
	t.Run("one use is enough", func(t *testing.T) {
		w := newWatched(t, optIn)
		w.work(1, w.load())
		w.work(40, idle)
		w.learnTo(client.Live)
	})
	t.Run("is off by default", func(t *testing.T) {
		w := newWatched(t, "")
		w.work(40, idle)
		w.learnTo(client.Live)
	})
}
