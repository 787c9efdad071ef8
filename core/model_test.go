package core_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/internal/modeltest"
	"github.com/knack/knack/sdk/client"
)

// modelled is a person with a project, and a model that answers each stage as told.
type modelled struct {
	*testing.T
	home     string
	hub      *core.Hub
	server   *modeltest.Server
	sessions int
	// answers holds what each stage says, given its question. By default the writer rewords the one mined fix.
	answers map[string]func(question string) modeltest.Reply
}

const (
	fixing = `> Run the tests, please.
		! ./scripts/test.sh
		FileNotFoundError: [Errno 2] No such file or directory: '/var/lib/rates.json'
		$ RATES_FILE=tests/rates.json ./scripts/test.sh
		OK`
	correcting = `> Add a discount to the invoice.
		@edit shop/invoice.py
		+total = price * 0.9
		< Done.
		> No, that is a float. From now on, keep prices in whole cents.
		$ ./scripts/cents.sh --check
		all whole
		< Fixed.
		> Now write the release notes for the new version.
		< Written.`
)

// newModelled has learnt one live skill with no model, and then configured one.
func newModelled(t *testing.T, settings string) *modelled {
	m := &modelled{T: t, home: tempDir(t), server: modeltest.New(t), answers: map[string]func(string) modeltest.Reply{}}
	m.say("starts", `{"starts":[1,3]}`)
	m.writes(ratesLine)
	m.say("score", `{"score":7,"reason":"a detour"}`)
	m.server.Handle(func(r modeltest.Request) modeltest.Reply { return m.answers[stageOf(r)](r.Prompt) })
	must(t, logtest.Checkout(filepath.Join(m.home, "shop"), "https://git.example.com/acme/shop"))
	m.work(fixing, fixing)
	must(t, os.MkdirAll(filepath.Join(m.home, ".knack"), 0o700))
	config := "llm_agents: {split: {model: fake}}\nllm:\n  base_url: " + m.server.URL + "\n  model: fake\n" + settings
	must(t, os.WriteFile(filepath.Join(m.home, ".knack", "config.yaml"), []byte(config), 0o600))
	m.hub = openHub(t, m.home)
	m.learn(client.LearnRequest{NoModel: true})
	return m
}

// stageOf names a stage by the first field of its answer.
func stageOf(r modeltest.Request) string {
	var schema struct{ Required []string }
	_ = json.Unmarshal(r.Schema, &schema) // without one, the test panics below
	return schema.Required[0]
}

func (m *modelled) say(stage, text string) {
	m.answers[stage] = func(string) modeltest.Reply { return modeltest.Say(text) }
}

func (m *modelled) work(scripts ...string) {
	for _, script := range scripts {
		s := logtest.Session{ID: "session" + strconv.Itoa(m.sessions), Cwd: filepath.Join(m.home, "shop"), Day: m.sessions, Script: script}
		must(m.T, s.WriteClaudeCode(filepath.Join(m.home, ".claude")))
		m.sessions++
	}
}

func (m *modelled) learn(req client.LearnRequest) client.LearnResult {
	m.Helper()
	result, err := m.hub.Learn(m.Context(), req, nil)
	must(m.T, err)
	return result
}

// live returns the text of all live skills.
func (m *modelled) live() string {
	skills, err := m.hub.Skills(m.Context())
	must(m.T, err)
	var text strings.Builder
	for _, s := range skills {
		if s.State == client.Live {
			v, err := m.hub.Queries().Skill(m.Context(), s.Name, "main")
			must(m.T, err)
			text.WriteString(v.Text)
		}
	}
	return text.String()
}

func (m *modelled) calls(stage string) int {
	return len(slices.DeleteFunc(m.server.Requests(), func(r modeltest.Request) bool { return stageOf(r) != stage }))
}

// line is a line of a reply. Its evidence is as for [modeltest.Cite], and ´ stands for a backquote.
type line struct{ kind, text, evidence string }

// replyOf returns a reply with one skill.
func replyOf(skill string, lines ...line) string {
	var lessons []string
	for _, l := range lines {
		lessons = append(lessons, fmt.Sprintf(`{"kind":%q,"text":%q,"evidence":["{{%s}}"]}`, l.kind, strings.ReplaceAll(l.text, "´", "`"), l.evidence))
	}
	return fmt.Sprintf(`{"skills":[{"name":%q,"description":"Use when working on the shop.","lessons":[%s]}]}`, skill, strings.Join(lessons, ","))
}

// writes has the model answer each request with these lines.
func (m *modelled) writes(lines ...line) {
	m.answers["skills"] = func(request string) modeltest.Reply {
		return modeltest.Say(modeltest.Cite(request, replyOf("test-shop-well", lines...)))
	}
}

func (m *modelled) lastRequest() string {
	requests := m.server.Requests()
	return requests[len(requests)-1].Prompt
}

var (
	ratesLine = line{"fix", "The default table exists only in production, so run ´RATES_FILE=tests/rates.json ./scripts/test.sh´.", "e rates.json"}
	centsRule = line{"rule", "Keep every price as a whole number of cents.", "p whole cents"}
)

func TestModelWritesInOneCallAndThenOnlyWhatIsNew(t *testing.T) {
	m := newModelled(t, "")
	result := m.learn(client.LearnRequest{})
	if text := m.live(); result.Model.Pending != 0 || m.calls("skills") != 1 || strings.Count(text, "name: ") != 1 || !strings.Contains(text, "only in production") {
		t.Fatalf("after %d calls, got %+v and\n%s", m.calls("skills"), result.Model, text)
	}

	m.work("> Show me the invoice module.\n< Here it is.")
	if m.learn(client.LearnRequest{}); m.calls("skills") != 1 {
		t.Error("a session that teaches nothing made a call")
	}

	m.work(correcting)
	m.writes(line{"fix", ratesLine.text, "l only in production"}, centsRule)
	m.learn(client.LearnRequest{})
	if request := m.lastRequest(); m.calls("skills") != 2 || strings.Contains(request, "\n[e-") || !strings.Contains(request, "whole cents") {
		t.Errorf("after %d calls, the last request was\n%s", m.calls("skills"), request)
	}
	calls := len(m.server.Requests())
	if again := m.learn(client.LearnRequest{}); len(again.Skills) > 0 || len(m.server.Requests()) > calls {
		t.Errorf("a pass with nothing new made %v, and %d calls", again.Skills, len(m.server.Requests())-calls)
	}
	m.work(fixing)
	if m.learn(client.LearnRequest{NoModel: true}); !strings.Contains(m.live(), "number of cents") || !strings.Contains(m.live(), "only in production") {
		t.Errorf("the model's lines did not outlast a pass without it:\n%s", m.live())
	}
	requireSound(t, m.hub, true)
}

func TestRefusedLineIsSentBackOnce(t *testing.T) {
	wrong := line{"fix", "Set the table: ´RATES_FILE=data/rates.json ./scripts/test.sh´.", "e rates.json"}
	for mended, want := range map[line]string{ratesLine: "only in production", wrong: "number of cents"} {
		m := newModelled(t, "")
		m.work(correcting)
		m.answers["skills"] = func(request string) modeltest.Reply {
			if strings.Contains(request, "Lines to mend") {
				return modeltest.Say(modeltest.Cite(request, replyOf("test-shop-well", mended)))
			}
			return modeltest.Say(modeltest.Cite(request, replyOf("test-shop-well", wrong, centsRule)))
		}
		result := m.learn(client.LearnRequest{})
		if text := m.live(); m.calls("skills") != 2 || !strings.Contains(text, want) || !strings.Contains(text, "number of cents") || strings.Contains(text, "data/rates") ||
			!strings.Contains(m.lastRequest(), "not seen to pass") || len(result.Skipped) > 0 != (mended == wrong) || result.Model.Pending != 0 {
			t.Errorf("after %d calls, got %v and\n%s", m.calls("skills"), result.Skipped, text)
		}
	}
}

func TestRequestIsCutToFit(t *testing.T) {
	for _, settings := range []string{"  daily_tokens: 9000\n", "  max_context: 9000\n", ""} {
		requireCutToFit(t, settings)
	}
}

// With no settings, only the server's refusals tell how much it takes.
func requireCutToFit(t *testing.T, settings string) {
	m := newModelled(t, settings)
	healthy, refusals := m.answers["skills"], 0
	m.answers["skills"] = func(request string) modeltest.Reply {
		if settings == "" && len(request) > 9000 {
			refusals++
			return modeltest.Fail(http.StatusBadRequest, "This model's maximum context length is 4096 tokens")
		}
		return healthy(request)
	}
	for i := range 30 {
		var script strings.Builder
		for j := range 2 {
			fmt.Fprintf(&script, "> Do not rename %c%c%c before the review of %c%c is over, %s\n< Done.\n", 'a'+i%26, 'a'+i/26, 'a'+j, 'k'+j, 'a'+i%26, strings.Repeat(string(rune('a'+i%26))+"ü ", 100))
		}
		m.work(script.String())
	}
	m.learn(client.LearnRequest{NoModel: true})
	whole, err := m.hub.Mining().Dossier(t.Context(), "shop")
	must(t, err)
	work := m.learn(client.LearnRequest{}).Model
	if sent := m.lastRequest(); m.calls("skills") != 1+refusals || work.Pending != 0 || 3*len(sent) > 2*len(whole.Request) || !strings.Contains(m.live(), "only in production") {
		t.Errorf("%q: sent %d of %d bytes in %d calls, and got %+v", settings, len(sent), len(whole.Request), m.calls("skills"), work)
	}
}

func TestIgnoreForgetsWhatTheModelWroteFromIt(t *testing.T) {
	m := newModelled(t, "")
	ignored := filepath.Join(m.home, "shop", "private")
	must(t, os.MkdirAll(ignored, 0o700))
	must(t, logtest.Session{ID: "private", Cwd: ignored, Day: 5, Script: correcting}.WriteClaudeCode(filepath.Join(m.home, ".claude")))
	m.writes(ratesLine, centsRule)
	if m.learn(client.LearnRequest{}); !strings.Contains(m.live(), "number of cents") {
		t.Fatalf("got\n%s", m.live())
	}
	_, err := m.hub.Maintenance().Ignore(t.Context(), client.IgnoreRequest{Path: ignored})
	if must(t, err); strings.Contains(m.live(), "number of cents") || !strings.Contains(m.live(), "only in production") {
		t.Errorf("only the line that was written from the ignored session should be gone:\n%s", m.live())
	}
	_, err = m.hub.Maintenance().Unignore(t.Context(), ignored)
	must(t, err)

	// With the same logs back, only a note or a cached reply could bring the line back.
	m.writes(ratesLine)
	if work := m.learn(client.LearnRequest{}).Model; work.Spent.Cached > 0 || strings.Contains(m.live(), "number of cents") {
		t.Errorf("got %+v and\n%s", work, m.live())
	}
}
