package outages

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/knack/knack/internal/pgtest"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

const (
	kills, processes, members = 100, 3, 4
	// fixesEach is how many fixes a member teaches.
	fixesEach = 36
)

// cluster is a hub of three processes that share nothing but their database.
type cluster struct {
	database *pgtest.Server
	machines [processes]machine
	running  [processes]atomic.Pointer[process]
	// killed counts the kills so far, and sets the members' pace.
	killed atomic.Int64
}

// any returns a client of a process that may have been killed.
func (c *cluster) any(token string) *client.Client {
	return client.New(c.running[rand.N(processes)].Load().url, nil).WithToken(token)
}

// TestPostgresHubSurvivesKills kills a process at each of 100 seeded moments, and the database at one, while members upload.
func TestPostgresHubSurvivesKills(t *testing.T) {
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("KNACK_TEST_KILL_SEED"), "1"), 10, 64)
	must(t, err)
	c := &cluster{database: pgtest.OwnServer(t)}
	for i := range processes {
		c.machines[i] = numberedMachine(t, c.database.URL, i)
		c.running[i].Store(c.machines[i].serve(t, "--rate-limit", "100000"))
	}
	admin := c.machines[0].run(t, "token", "create", "admin", "--role", "admin")
	_, err = c.any(admin).SetTeam(t.Context(), client.TeamSettings{Approval: new(false)})
	must(t, err)
	team := make([]*member, members)
	var uploading sync.WaitGroup
	t.Cleanup(uploading.Wait)
	for n := range team {
		token, err := c.any(admin).CreateToken(t.Context(), client.TokenRequest{Name: fmt.Sprint("member", n)})
		must(t, err)
		team[n] = &member{number: n, token: token.Secret, sent: map[string][]adapter.Event{}, offered: map[client.SkillRef]bool{}}
		uploading.Go(func() { team[n].work(t, c) })
	}

	inPass := c.strike(t, team, rand.New(rand.NewPCG(seed, 0)))
	uploading.Wait()
	// Nothing asks for a pass here: the hub must catch up by itself.
	await(t, "the hub has learnt all", func() bool {
		return strings.Contains(c.running[0].Load().get(t, "/metrics", admin).body, "knack_uploads_waiting{tenant=\"default\"} 0\n") &&
			pgtest.Value[bool](t, c.database.URL, `SELECT NOT (leased OR unfinished) FROM tenants`)
	})
	uploads, repeats := 0, 0
	for _, m := range team {
		m.checkUploads(t, c)
		uploads, repeats = uploads+len(m.marks), repeats+m.repeats
	}
	revisions := checkRevisions(t, c, admin, team)
	if check, err := c.any(admin).Check(t.Context()); err != nil || len(check.Faults) > 0 {
		t.Errorf("the hub's own check found %+v: %v", check.Faults, err)
	}
	t.Logf("seed %d: %d kills, %d of them of the lease's holder; %d uploads, %d requests repeated, %d revisions", seed, kills, inPass, uploads, repeats, revisions)
	if inPass < kills/5 || repeats == 0 {
		t.Error("the kills met too little work to prove anything")
	}
}

// strike makes the kills, and returns how many hit a process that held the tenant's lease. Every other one aims at that process.
func (c *cluster) strike(t *testing.T, team []*member, random *rand.Rand) (inPass int) {
	crashAt := kills/4 + random.IntN(kills/2)
	for n := range kills {
		victim, delay := random.IntN(processes), time.Duration(random.Int64N(int64(300*time.Millisecond)))
		await(t, "the members have kept up", func() bool {
			return !slices.ContainsFunc(team, func(m *member) bool { return m.begun.Load() <= int64(n*fixesEach/kills) })
		})
		time.Sleep(delay)
		if n == crashAt {
			c.database.Crash()
			must(t, c.database.Start())
		}
		holding := lockHolder(t, c.database.URL, leaseLock)
		if n%2 == 0 && holding >= 0 {
			victim = holding
		}
		p := c.running[victim].Load()
		if p.hasEnded() {
			t.Fatalf("a process ended by itself: %s", p)
		}
		if p.kill(); victim == holding {
			inPass++
		}
		checkLog(t, p)
		c.killed.Add(1)
		c.running[victim].Store(c.machines[victim].serve(t, "--rate-limit", "100000"))
	}
	return inPass
}

// checkLog fails on any error but that of a database which is away.
func checkLog(t *testing.T, p *process) {
	for _, line := range p.logged("ERROR") {
		if !strings.Contains(line.Error, "the database postgres://") {
			t.Errorf("a process logged %+v", line)
		}
	}
}

// member is what one person was told by the hub.
type member struct {
	number int
	token  string
	// begun counts the fixes that they have begun to teach.
	begun atomic.Int64
	// sent holds the acknowledged events of each session, marks the receipts, and offered the versions of skills that they were given.
	sent    map[string][]adapter.Event
	marks   []string
	offered map[client.SkillRef]bool
	repeats int
}

// work teaches one fix after another, and waits for each to be offered, so that each makes a revision of its own.
// Meanwhile it uploads chatter, so that uploads and passes never pause.
func (m *member) work(t *testing.T, c *cluster) {
	defer m.begun.Store(fixesEach)
	for n := range fixesEach {
		m.begun.Add(1)
		f := fix{m.number, n}
		for _, upload := range slices.Concat(halves(f.session(0)), halves(f.session(1))) {
			m.send(t, c, upload)
		}
		for giveUp := time.Now().Add(patience); !m.isOffered(t, c, f) || c.killed.Load() < int64(((n+1)*kills+fixesEach-1)/fixesEach); time.Sleep(40 * time.Millisecond) {
			if t.Failed() {
				return
			} else if time.Now().After(giveUp) {
				t.Errorf("%s was never offered for %s", f.command(), f.project())
			}
			m.send(t, c, chatter(m.number, len(m.marks)))
		}
	}
}

func (m *member) isOffered(t *testing.T, c *cluster, f fix) (offered bool) {
	m.insist(t, func() error {
		offer, err := c.any(m.token).Offer(t.Context(), client.OfferRequest{Projects: []string{f.project()}})
		for _, s := range offer.Skills {
			m.offered[s.SkillRef], offered = true, offered || strings.Contains(string(s.Files["SKILL.md"]), f.command())
		}
		return err
	})
	return offered
}

// send repeats an upload until it is acknowledged, and never after that.
func (m *member) send(t *testing.T, c *cluster, upload client.Upload) {
	m.insist(t, func() error {
		receipt, err := c.any(m.token).Upload(t.Context(), upload)
		if len(receipt.Refused) > 0 {
			t.Errorf("an upload was refused: %v", receipt.Refused)
		} else if part := upload.Parts[0]; err == nil {
			m.marks, m.sent[part.ID] = append(m.marks, receipt.Mark), append(m.sent[part.ID], part.Events...)
		}
		return err
	})
}

// insist repeats a request while it gets no answer, or a 503.
func (m *member) insist(t *testing.T, request func() error) {
	for ; t.Context().Err() == nil; m.repeats++ {
		err := request()
		if refusal, answered := errors.AsType[*client.Error](err); answered && refusal.Status != http.StatusServiceUnavailable {
			t.Errorf("a member got %d: %v", refusal.Status, err)
			return
		} else if err == nil {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// checkUploads expects each of the member's events once and in order, and each receipt to hold.
func (m *member) checkUploads(t *testing.T, c *cluster) {
	for id, events := range m.sent {
		stored, err := c.any(m.token).Trajectory(t.Context(), id)
		if err != nil || !slices.EqualFunc(events, stored.Events, func(a, b adapter.Event) bool { return a.ID == b.ID && a.Output == b.Output }) {
			t.Errorf("%s was acknowledged, and the hub has %+v: %v", id, stored.Events, err)
		}
	}
	latest := map[string]string{} // a series' latest receipt stands for those before it
	for _, mark := range m.marks {
		series, _, _ := strings.Cut(mark, "-")
		latest[series] = mark
	}
	for _, mark := range latest {
		if offer, err := c.any(m.token).Offer(t.Context(), client.OfferRequest{Mark: mark}); err != nil || offer.Resend {
			t.Errorf("the hub does not know its receipt %s: %v", mark, err)
		}
	}
}

// checkRevisions expects one skill for each project, in whose history each revision adds one fix and each fix is added once.
// Every revision that the hub ever told of must be in that history. It returns the number of revisions.
func checkRevisions(t *testing.T, c *cluster, admin string, team []*member) int {
	ctx := t.Context()
	skills, err := c.any(admin).Skills(ctx)
	must(t, err)
	if want := members * fixesEach / len(settings); len(skills) != want {
		t.Errorf("there are %d skills for %d projects", len(skills), want)
	}
	history, added := map[string]bool{}, map[string]int{}
	for _, s := range skills {
		commits, err := c.any(admin).SkillLog(ctx, s.Name)
		if must(t, err); s.State != client.Live || s.Review != "" || s.Staging != "" {
			waits, err := c.any(admin).DiffSkill(ctx, s.Name, "", "")
			t.Errorf("not all of %s is live: %s: %v", s.Name, waits.Text, err)
		}
		before := ""
		for _, commit := range slices.Backward(commits) {
			history[commit.Commit] = true
			whole, err := c.any(admin).DiffSkill(ctx, s.Name, client.NoVersion, commit.Commit)
			must(t, err)
			news := 0
			for n := range settings {
				if command := (fix{n: n}).command(); strings.Contains(whole.Text, command) && !strings.Contains(before, command) {
					added[s.Project+" "+command]++
					news++
				}
			}
			if before = whole.Text; news != 1 {
				t.Errorf("a revision of %s adds %d fixes: %+v, in %+v", s.Name, news, commit, commits)
			}
		}
	}
	for _, m := range team {
		for n := range fixesEach {
			if f := (fix{m.number, n}); added[f.project()+" "+f.command()] != 1 {
				t.Errorf("%d revisions of %s add %s", added[f.project()+" "+f.command()], f.project(), f.command())
			}
		}
		for ref := range m.offered {
			if !history[ref.Commit] {
				t.Errorf("a member was given %+v, which its skill's history lacks", ref)
			}
		}
	}
	checkAudit(t, c.any(admin), history)
	return len(history)
}

// checkAudit expects the audit log to name no revision twice. It may lack one, since an entry is written after its change.
func checkAudit(t *testing.T, admin *client.Client, history map[string]bool) {
	named := map[string]bool{}
	for page := (client.AuditPage{}); ; {
		var err error
		page, err = admin.Audit(t.Context(), client.AuditRequest{Before: page.Next})
		must(t, err)
		for _, entry := range page.Entries {
			if _, commit, ok := strings.Cut(entry.Target, " commit="); ok {
				if named[commit] || !history[commit] {
					t.Errorf("the audit log names a revision twice, or one that no skill has: %+v", entry)
				}
				named[commit] = true
			}
		}
		if page.Next == 0 {
			break
		}
	}
	if len(named) < len(history)/2 {
		t.Errorf("the audit log names %d of %d revisions", len(named), len(history))
	}
}
