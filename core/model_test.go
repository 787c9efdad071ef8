package core_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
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
	// answers holds what each stage says, given its question. By default there is nothing to learn.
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
		> No, that is a float. Prices are whole cents here, always.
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
	m.say("file", `{"file":[{"episode":"a1","skill":"check","when":"","weight":3}]}`)
	m.say("explain", `{"explain":[],"add":[],"drop":[]}`)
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
			v, err := m.hub.Skill(m.Context(), s.Name, "main")
			must(m.T, err)
			text.WriteString(v.Text)
		}
	}
	return text.String()
}

func (m *modelled) calls(stage string) int {
	return len(slices.DeleteFunc(m.server.Requests(), func(r modeltest.Request) bool { return stageOf(r) != stage }))
}

// fileAll has the model file each atom under a skill.
func (m *modelled) fileAll(skill, when string) {
	m.answers["file"] = func(question string) modeltest.Reply {
		var items []string
		for _, id := range regexp.MustCompile(`(?m)^a\d+`).FindAllString(question, -1) {
			items = append(items, fmt.Sprintf(`{"episode":%q,"skill":%q,"when":%q,"weight":10}`, id, skill, when))
		}
		return modeltest.Say(`{"file":[` + strings.Join(items, ",") + `]}`)
	}
}

// adding has the model add a lesson that cites the events which hold any of some words, if there are such.
func (m *modelled) adding(fields, words string) {
	m.answers["explain"] = func(question string) modeltest.Reply {
		var ids []string
		for _, line := range regexp.MustCompile(`(?m)^(e\d+) .*(?:`+words+`)`).FindAllStringSubmatch(question, -1) {
			ids = append(ids, strconv.Quote(line[1]))
		}
		if ids == nil {
			return modeltest.Say(`{"add":[]}`)
		}
		return modeltest.Say(`{"add":[{"evidence":[` + strings.Join(ids, ",") + `],` + fields + `}]}`)
	}
}

const centsRule = `"kind":"rule","text":"Keep every price as a whole number of cents","quote":"Prices are whole cents here"`

func TestModelExplainsAndAdds(t *testing.T) {
	m := newModelled(t, "")
	m.say("explain", "<think>Hm.</think>Here it is:\n```json\n"+`{"explain":[{"lesson":"L1","why":"The default table exists only in production"}]}`+"\n```")
	if result := m.learn(client.LearnRequest{}); result.Model.Pending != 0 || len(result.Skills) != 1 || !strings.Contains(m.live(), "only in production.") {
		t.Fatalf("got %+v and\n%s", result.Model, m.live())
	}

	m.work(correcting)
	m.fileAll("price-invoices", "changing prices and invoices")
	m.adding(centsRule, "whole cents")
	m.learn(client.LearnRequest{})
	for _, want := range []string{"name: price-invoices-in-shop", "Use for changing prices", "whole number of cents. The user said: “Prices are", "only in production."} {
		if !strings.Contains(m.live(), want) {
			t.Errorf("no %q in\n%s", want, m.live())
		}
	}
	calls := len(m.server.Requests())
	if again := m.learn(client.LearnRequest{}); len(again.Skills) > 0 || len(m.server.Requests()) > calls {
		t.Errorf("a pass with nothing new made %v, and %d calls", again.Skills, len(m.server.Requests())-calls)
	}
	if m.learn(client.LearnRequest{NoModel: true}); !strings.Contains(m.live(), "whole number of cents") {
		t.Error("the model's lesson did not outlast a pass without it")
	}
	requireSound(t, m.hub, true)
}

func TestNearDuplicateTopicsMerge(t *testing.T) {
	m := newModelled(t, "")
	m.work(correcting)
	m.fileAll("price-invoices", "changing prices and invoices")
	m.adding(centsRule, "whole cents")
	m.learn(client.LearnRequest{})

	m.work(strings.Replace(correcting, "Prices are whole cents here, always", "Round half to even on each line", 1))
	m.fileAll("price-invoice", "changing invoices and prices")
	m.adding(`"kind":"rule","text":"Use banker's rounding for each line","quote":"Round half to even"`, "half to even")
	m.learn(client.LearnRequest{})
	if text := m.live(); strings.Count(text, "name: price-") != 1 || !strings.Contains(text, "banker") || !strings.Contains(text, "cents") {
		t.Errorf("want both lessons in one skill, got\n%s", text)
	}
}

func TestRejectedModelLessonNeverReturns(t *testing.T) {
	m := newModelled(t, "")
	m.work(correcting)
	m.fileAll("conventions", "")
	m.adding(centsRule, "whole cents")
	m.learn(client.LearnRequest{})
	lessons, err := m.hub.Lessons(t.Context())
	must(t, err)
	_, err = m.hub.RejectLesson(t.Context(), lessons[slices.IndexFunc(lessons, func(l client.Lesson) bool { return l.Modelled })].ID)
	must(t, err)

	m.work(strings.Replace(correcting, "discount", "surcharge", 1))
	m.adding(strings.Replace(centsRule, "Keep every price", "Keep each price", 1), "whole cents")
	m.learn(client.LearnRequest{})
	requests := m.server.Requests()
	if last := requests[len(requests)-1].Prompt; strings.Contains(m.live(), "number of cents") || !strings.Contains(last, "Refused:\n\"Keep every price") {
		t.Errorf("the model was asked\n%s\nand the skills are\n%s", last, m.live())
	}
}

func TestModelScriptWaitsForApproval(t *testing.T) {
	for path, want := range map[string]client.Change{"scripts/cents.sh": client.SkillInReview, "references/cents.md": client.SkillCreated} {
		m := newModelled(t, "")
		m.work(correcting)
		m.fileAll("conventions", "")
		m.adding(centsRule+`,"path":"`+path+`","content":"echo the cents of each price\n"`, "whole cents")
		result := m.learn(client.LearnRequest{})
		if len(result.Skills) != 1 || result.Skills[0].Change != want {
			t.Fatalf("%s: got %v, want %s", path, result.Skills, want)
		}
		installed := filepath.Join(m.home, "shop", ".claude", "skills", result.Skills[0].Name, path)
		if want == client.SkillInReview {
			if _, err := os.Stat(installed); err == nil {
				t.Fatal("the script was installed without approval")
			}
			_, err := m.hub.ApproveSkill(t.Context(), result.Skills[0].Name, "")
			must(t, err)
		}
		_, err := os.Stat(installed)
		must(t, err)
	}
}

func TestIgnoreForgetsWhatTheModelSaid(t *testing.T) {
	for _, folder := range []string{"shop", "shop/private"} {
		m := newModelled(t, "")
		ignored := filepath.Join(m.home, folder)
		must(t, os.MkdirAll(ignored, 0o700))
		must(t, logtest.Session{ID: "private", Cwd: ignored, Day: 5, Script: correcting}.WriteClaudeCode(filepath.Join(m.home, ".claude")))
		m.fileAll("conventions", "")
		m.adding(centsRule, "whole cents")
		if m.learn(client.LearnRequest{}); !strings.Contains(m.live(), "number of cents") {
			t.Fatalf("%s: got\n%s", folder, m.live())
		}
		_, err := m.hub.Ignore(t.Context(), client.IgnoreRequest{Path: ignored})
		must(t, err)
		_, err = m.hub.Unignore(t.Context(), ignored)
		must(t, err)

		// With the same logs back, only a note or a cached reply could bring the lesson back.
		m.say("explain", `{"add":[]}`)
		if work := m.learn(client.LearnRequest{}).Model; work.Spent.Cached > 0 || m.calls("starts") != 2 || strings.Contains(m.live(), "number of cents") {
			t.Errorf("%s: got %+v and\n%s", folder, work, m.live())
		}
	}
}
