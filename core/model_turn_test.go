package core_test

import (
	"errors"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/internal/modeltest"
	"github.com/knack/knack/sdk/client"
)

// addProject writes a session that gives a rule in a new project.
func (m *modelled) addProject(name string) {
	must(m.T, logtest.Checkout(filepath.Join(m.home, name), "https://git.example.com/acme/"+name))
	must(m.T, logtest.Session{ID: name, Cwd: filepath.Join(m.home, name), Script: newRule}.WriteClaudeCode(filepath.Join(m.home, ".claude")))
}

// decide takes two decisions on the shop's skill, which together change nothing.
func (m *modelled) decide() error {
	skills, err := m.hub.Skills(m.Context())
	if err != nil {
		return err
	}
	name := skills[slices.IndexFunc(skills, func(s client.Skill) bool { return strings.HasSuffix(s.Project, "shop") })].Name
	_, notFrozen := m.hub.Decisions().FreezeSkill(m.Context(), name, "")
	_, err = m.hub.Decisions().UnfreezeSkill(m.Context(), name, "")
	return errors.Join(notFrozen, err)
}

func TestARefusedRequestHoldsUpNoOtherProject(t *testing.T) {
	m := newModelled(t, "")
	m.addProject("a")
	healthy := m.answers["skills"]
	m.answers["skills"] = func(request string) modeltest.Reply {
		if strings.Contains(request, `project "shop"`) {
			return healthy(request)
		}
		return modeltest.Fail(http.StatusForbidden, "blocked by the gateway")
	}
	m.learn(client.LearnRequest{})
	if result := m.learn(client.LearnRequest{}); result.Model.Pending != 1 || !strings.Contains(m.live(), "only in production") {
		t.Errorf("got %+v and\n%s", result.Model, m.live())
	}
}

func TestAPassDuringTheRepairDoesNotCostItsReply(t *testing.T) {
	m := newModelled(t, "")
	m.work(correcting)
	m.answers["skills"] = func(request string) modeltest.Reply {
		if !strings.Contains(request, "Lines to mend") {
			wrong := line{"fix", "Set the table: ´RATES_FILE=data/rates.json ./scripts/test.sh´.", "e rates.json"}
			return modeltest.Say(modeltest.Cite(request, replyOf("test-shop-well", wrong, centsRule)))
		}
		// After a dry run, the decision mines the project again, and finds the first reply in the cache.
		_, err := m.hub.Learn(t.Context(), client.LearnRequest{DryRun: true}, nil)
		if err := errors.Join(err, m.decide()); err != nil {
			t.Error(err)
		}
		return modeltest.Say(modeltest.Cite(request, replyOf("test-shop-well", ratesLine)))
	}
	if m.learn(client.LearnRequest{}); m.calls("skills") != 2 || !strings.Contains(m.live(), "only in production") {
		t.Errorf("after %d calls, got\n%s", m.calls("skills"), m.live())
	}
}

func TestADecisionMinesNoOtherProjectThatWaits(t *testing.T) {
	m := newModelled(t, "  daily_tokens: 10\n")
	minedToDecide := func(waiting int) int64 {
		if result := m.learn(client.LearnRequest{}); result.Model.Pending != waiting {
			t.Fatalf("got %+v", result.Model)
		}
		must(t, m.decide()) // this counts the calls of the project at which the cap stopped the pass
		before, err := m.hub.Vitals()
		must(t, errors.Join(err, m.decide()))
		after, err := m.hub.Vitals()
		must(t, err)
		return after.Mined - before.Mined
	}
	alone := minedToDecide(1)
	m.addProject("a")
	if n := minedToDecide(2); n != alone {
		t.Errorf("it mined %d sessions, and %d before another project waited", n, alone)
	}
}

func TestLearnWaitsForAnotherPassesCallsAndThenMakesItsOwn(t *testing.T) {
	m := newModelled(t, "")
	calling, mining := make(chan struct{}), make(chan struct{})
	healthy, beginCall := m.answers["skills"], sync.OnceFunc(func() { close(calling) })
	m.answers["skills"] = func(request string) modeltest.Reply {
		if !strings.Contains(request, `project "shop"`) {
			return modeltest.Say(`{"skills":[]}`)
		}
		beginCall()
		<-mining
		return healthy(request)
	}
	var first sync.WaitGroup
	defer first.Wait()
	first.Go(func() {
		if _, err := m.hub.Learn(t.Context(), client.LearnRequest{}, nil); err != nil {
			t.Error(err)
		}
	})
	<-calling
	m.addProject("a")
	// The second pass holds the lock when it first reports progress, so the first still has its turn when the second asks.
	beginMining := sync.OnceFunc(func() { close(mining) })
	result, err := m.hub.Learn(t.Context(), client.LearnRequest{Spend: true}, func(client.Progress) { beginMining() })
	if must(t, err); result.Model.Pending != 0 || !strings.Contains(m.lastRequest(), `project "a"`) {
		t.Errorf("got %+v", result.Model)
	}
}
