package outages

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knack/knack/internal/modeltest"
	"github.com/knack/knack/internal/pgtest"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// modelsWords are in the one line that a slowModel writes.
const modelsWords = "exists only in production"

// slowModel answers a call only when the test lets it.
type slowModel struct {
	*modeltest.Server
	// answer lets one call end, or all once it is closed.
	answer chan struct{}
}

// newSlowModel makes it the model of some machines.
func newSlowModel(t *testing.T, settings string, machines ...machine) slowModel {
	s := slowModel{modeltest.New(t), make(chan struct{})}
	s.Handle(func(r modeltest.Request) modeltest.Reply {
		select {
		case <-s.answer:
		case <-t.Context().Done():
		}
		return modeltest.Say(modeltest.Cite(r.Prompt, `{"starts": [1], "skills": [{"name": "run-tests", "description": "Use before running the tests.", "lessons": [
			{"kind": "fix", "text": "The default table `+modelsWords+`: set `+"`SHOP_RATES_FILE`"+`.", "evidence": ["{{e SHOP_RATES_FILE}}"]}]}]}`))
	})
	for _, m := range machines {
		must(t, os.WriteFile(filepath.Join(m.home, ".knack", "config.yaml"), fmt.Appendf(nil, "llm: {base_url: '%s', model: fake}\n%s", s.URL, settings), 0o600))
	}
	return s
}

func (s slowModel) awaitCalls(t *testing.T, n int) {
	t.Helper()
	await(t, "the model is called", func() bool { return len(s.Requests()) >= n })
}

func (p *process) upload(t *testing.T, token string, parts ...client.UploadPart) {
	t.Helper()
	_, err := client.New(p.url, nil).WithToken(token).Upload(t.Context(), client.Upload{Parts: parts})
	must(t, err)
}

func (m machine) awaitLesson(t *testing.T, words string, flags ...string) {
	t.Helper()
	await(t, "a lesson says "+words, func() bool { return strings.Contains(m.run(t, append([]string{"lesson", "list"}, flags...)...), words) })
}

func TestASlowModelHoldsNothingUp(t *testing.T)           { testSlowModel(t, "") }
func TestASlowModelHoldsNothingUpOnPostgres(t *testing.T) { testSlowModel(t, pgtest.URL(t)) }

func testSlowModel(t *testing.T, database string) {
	hub := newMachine(t, database)
	model, token := newSlowModel(t, "", hub), hub.run(t, "token", "create", "ada")
	p, private, growing := hub.serve(t), fix{}.session(2), fix{}.session(1)
	private.Events[0].Text = adapter.Escape("From now on, never bill the Quuxley account.")
	p.upload(t, token, fix{}.session(0), growing, private)
	model.awaitCalls(t, 1)
	hub.run(t, "skill", "approve", "--all")
	hub.run(t, "forget", "codex/"+private.ID)

	// That reply may hold what was forgotten, so the model is asked again. A kept reply would have ended its work.
	model.answer <- struct{}{}
	model.awaitCalls(t, 2)
	if asked := model.Requests(); !strings.Contains(asked[0].Prompt, "Quuxley") || strings.Contains(asked[1].Prompt, "Quuxley") {
		t.Fatalf("the model was asked %v", asked)
	}
	if lessons := hub.run(t, "lesson", "list"); strings.Contains(lessons, modelsWords) {
		t.Fatalf("the first reply was used: %s", lessons)
	}
	if database != "" && pgtest.Value[bool](t, database, `SELECT EXISTS (SELECT FROM model_replies WHERE record::text LIKE '%production%')`) {
		t.Fatal("the first reply is cached")
	}

	// New sessions are learnt during a call, and do not cost its reply, even in the same project.
	growing.Events = []adapter.Event{{Type: adapter.ReplyEvent, Trajectory: growing.ID, ID: "later", Text: adapter.Escape("Done.")}}
	other := fix{member: 1, n: 1}
	p.upload(t, token, growing, fix{n: 2}.session(0), fix{n: 2}.session(1), other.session(0), other.session(1))
	hub.awaitLesson(t, other.command())
	if n := len(model.Requests()); n != 2 {
		t.Fatalf("the model has had %d calls, so two ran at once", n)
	}
	model.answer <- struct{}{}
	hub.awaitLesson(t, modelsWords)

	// What came meanwhile gets its calls, with no further upload.
	close(model.answer)
	await(t, "the model has seen all", func() bool {
		asked := fmt.Sprint(model.Requests()[2:])
		return strings.Contains(asked, other.command()) && strings.Contains(asked, fix{n: 2}.command())
	})
}

func TestAHubWorksOffALargeBacklog(t *testing.T)           { testBacklog(t, "") }
func TestAHubWorksOffALargeBacklogOnPostgres(t *testing.T) { testBacklog(t, pgtest.URL(t)) }

func testBacklog(t *testing.T, database string) {
	hub := newMachine(t, database)
	model := newSlowModel(t, "llm_agents: {split: {model: fake}}", hub)
	p, token := hub.serve(t), hub.run(t, "token", "create", "ada", "--role", "admin", "--tenant", "acme")
	long := fix{}.session(0)
	for i := range 2000 { // to split them takes over 50,000 tokens
		text := adapter.Escape(fmt.Sprint("Task ", i, strings.Repeat(" then rename it", 6)))
		long.Events = append(long.Events, adapter.Event{Type: adapter.PromptEvent, Trajectory: long.ID, ID: fmt.Sprint(i), Text: text})
	}
	p.upload(t, token, long, fix{}.session(1))
	model.awaitCalls(t, 1)
	waiting := func(n int) bool {
		return strings.Contains(p.get(t, "/metrics", token).body, fmt.Sprintf("knack_model_projects_waiting{tenant=\"acme\"} %d\n", n))
	}
	if status := hub.run(t, "status", "--tenant", "acme"); !waiting(1) || !strings.Contains(status, "pending on "+fix{}.project()) || !strings.Contains(status, "quota --tenant acme`") {
		t.Errorf("the metrics or the status do not show the wait: %s", status)
	}
	close(model.answer)
	hub.awaitLesson(t, modelsWords, "--tenant", "acme")
	await(t, "nothing waits", func() bool { return waiting(0) })
}

func TestAWaitingProjectIsNotMinedInEveryPass(t *testing.T) { testWaitingProject(t, "") }
func TestAWaitingProjectIsNotMinedInEveryPassOnPostgres(t *testing.T) {
	testWaitingProject(t, pgtest.URL(t))
}

func testWaitingProject(t *testing.T, database string) {
	const large, passes = 40, 5
	hub := newMachine(t, database)
	model, token := newSlowModel(t, "", hub), hub.run(t, "token", "create", "ada", "--role", "admin")
	p := hub.serve(t)
	mined := func() (n int) {
		_, rest, _ := strings.Cut(p.get(t, "/metrics", token).body, `knack_sessions_mined_total{tenant="default"} `)
		_, err := fmt.Sscan(rest, &n)
		must(t, err)
		return n
	}
	var sessions []client.UploadPart
	for i := range large {
		sessions = append(sessions, fix{}.session(i))
	}
	p.upload(t, token, sessions...)
	model.awaitCalls(t, 1)
	before := mined()
	for n := range passes {
		other := fix{member: 1 + n}
		p.upload(t, token, other.session(0), other.session(1))
		await(t, "the project has a skill", func() bool { return strings.Contains(hub.run(t, "skill", "list", "--json"), other.project()) })
	}
	if n := mined() - before; n < 2*passes || n >= 2*large {
		t.Errorf("%d passes for small projects mined %d sessions", passes, n)
	}
	close(model.answer)
	hub.awaitLesson(t, modelsWords)
}

func TestPostgresHubTakesOverTheModelCallOfAKilledProcess(t *testing.T) {
	database := pgtest.URL(t)
	machines := []machine{numberedMachine(t, database, 0), numberedMachine(t, database, 1)}
	model, token := newSlowModel(t, "", machines...), machines[0].run(t, "token", "create", "ada")
	both := []*process{machines[0].serve(t), machines[1].serve(t)}
	both[0].upload(t, token, fix{}.session(0), fix{}.session(1))
	model.awaitCalls(t, 1)
	await(t, "only the model's job is left", func() bool {
		return pgtest.Value[bool](t, database, `SELECT count(*) = 1 FROM river_job WHERE queue <> 'index' AND finalized_at IS NULL AND scheduled_at <= now()`)
	})
	both[lockHolder(t, database, modelLock)].kill()
	close(model.answer)
	machines[0].awaitLesson(t, modelsWords)
}

func TestPostgresHubTriesLaterWhatTheModelLeftUndone(t *testing.T) {
	database := pgtest.URL(t)
	hub := newMachine(t, database)
	model, token := newSlowModel(t, "", hub), hub.run(t, "token", "create", "ada")
	p, damaged := hub.serve(t), fix{member: 1}
	p.upload(t, token, fix{}.session(0), fix{}.session(1), damaged.session(0), damaged.session(1))
	model.awaitCalls(t, 1)
	pgtest.Exec(t, database, `INSERT INTO writer_notes (tenant, key, record) SELECT id, '`+damaged.project()+`', '[]' FROM tenants`)
	close(model.answer)
	await(t, "the model's work is put off", func() bool {
		return pgtest.Value[bool](t, database, `
			SELECT coalesce(bool_and(scheduled_at > now() + '10 minutes'), false) FROM river_job WHERE queue <> 'index' AND finalized_at IS NULL`)
	})
	if pgtest.Value[bool](t, database, `SELECT bool_or(calling OR unfinished) FROM tenants`) {
		t.Error("another pass is due at once, for a project that cannot be mined")
	}
}
