package web_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/client"
	"github.com/knack/knack/web"
)

// walk sends every route, page and MCP tool a library's member and reader tokens, aimed at a library. No answer may have a secret.
func (tm team) walk(t *testing.T, caller, at *library, secrets ...string) {
	t.Helper()
	search := func(where, answer string) {
		t.Helper()
		for _, secret := range secrets {
			if strings.Contains(answer, secret) {
				t.Errorf("%s has %q: %s", where, secret, answer)
			}
		}
	}
	routes := tm.routes(t)
	for _, role := range []client.TokenRole{client.Reader, client.Member} {
		v := newVisitor(t, tm.url)
		v.signIn(caller.tokens[role])
		for path, page := range v.crawl() {
			search(path, page)
		}
		for tool, arguments := range map[string]map[string]string{
			"search_skills":       {"query": "run the tests rates"},
			"search_trajectories": {"query": "run the tests rates"},
			"get_skill":           {"name": at.skill},
			"explain_failure":     {"command": "./scripts/test.sh", "output": at.failure(), "cwd": at.checkout},
		} {
			body, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": map[string]any{"name": tool, "arguments": arguments}})
			must(t, err)
			status, answer, _ := request{method: "POST", url: tm.url + "/mcp", body: string(body)}.send(t, caller.tokens[role])
			if status != http.StatusOK {
				t.Errorf("%s gave %d", tool, status)
			}
			search(tool, strings.ReplaceAll(answer, at.skill, "")) // a refusal quotes the name
		}
		for _, r := range routes {
			tm.try(t, caller, role, r, at, secrets...)
		}
	}
}

// guests returns tokens of the default tenant, whose names tell nothing.
func guests(t *testing.T, hub *core.Hub) *library {
	t.Helper()
	l := &library{tenant: client.DefaultTenant, tokens: map[client.TokenRole]string{}}
	for _, role := range []client.TokenRole{client.Reader, client.Member, client.Admin} {
		token, err := hub.CreateToken(t.Context(), client.TokenRequest{Name: string(role), Role: role})
		must(t, err)
		l.tokens[role] = token.Secret
	}
	return l
}

func TestMembersAndReadersSeeNothingOfTheOwners(t *testing.T) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	owner, hub := fillLibrary(t, home, "", client.DefaultTenant, "walnut"), openAt(t, home, "")
	callers := guests(t, hub)
	owner.tokens = callers.tokens
	tm := team{hub, home, "http://" + listen(t, hub, web.Options{RateLimit: -1}), []*library{owner}}
	requireFinds(t, tm, tm.routes(t))
	tm.walk(t, callers, owner, owner.word, home)

	asDefault := request{method: "GET", url: tm.url + "/api/v1/skills", tenant: client.DefaultTenant}
	if status, answer, _ := asDefault.send(t, callers.tokens[client.Member]); status != http.StatusForbidden {
		t.Errorf("naming the default tenant gave %d %s", status, answer)
	}
}

// A hub serves its team from the default tenant until its owner works on it, as an earlier release's did even then.
func TestTeamKeepsItsWorkWhenTheOwnerStartsWorking(t *testing.T) {
	ctx := t.Context()
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	must(t, os.MkdirAll(filepath.Join(home, ".knack", "adapters"), 0o700))
	must(t, os.Mkdir(filepath.Join(home, ".claude"), 0o700))
	must(t, os.WriteFile(filepath.Join(home, ".knack", "adapters", "broken.wasm"), []byte("no"), 0o600))
	hub := openAt(t, home, "")
	callers := guests(t, hub)
	tm := team{hub, home, "http://" + listen(t, hub, web.Options{RateLimit: -1}), []*library{callers}}
	member, operator := client.New(tm.url, nil).WithToken(callers.tokens[client.Member]), client.New(tm.url, nil).WithToken(callers.tokens[client.Admin])
	learn := func(c *client.Client) {
		t.Helper()
		_, err := c.Learn(ctx, client.LearnRequest{}, nil)
		must(t, err)
	}

	// A member shares two projects, and the owner imports a skill, which the machine and all members get.
	var shared []*library
	var projects []string
	for _, word := range []string{"quince", "papaya"} {
		theirs := t.TempDir()
		l, project := fillLibrary(t, theirs, "", word, word), "git.example.com/shops/"+word
		from := openAt(t, theirs, "")
		for _, id := range []string{word + "-0", word + "-1"} {
			content, err := from.Queries().Trajectory(ctx, id)
			must(t, err)
			_, err = member.Upload(ctx, client.Upload{Parts: []client.UploadPart{{
				TrajectoryRef: client.TrajectoryRef{Agent: "claude-code", ID: id}, Project: project, Cwd: l.checkout, Checkout: l.checkout, Events: content.Events,
			}}})
			must(t, err)
		}
		must(t, from.Close())
		shared, projects = append(shared, l), append(projects, project)
	}
	source := filepath.Join(t.TempDir(), "pdf")
	must(t, os.Mkdir(source, 0o700))
	must(t, os.WriteFile(filepath.Join(source, "SKILL.md"), []byte("---\nname: pdf\ndescription: Make a PDF.\n---\nRun `make pdf`.\n"), 0o600))
	_, err = operator.Import(ctx, client.ImportRequest{Source: source})
	must(t, err)
	if pdf, err := operator.Skill(ctx, "pdf", ""); err != nil || len(pdf.Installed) == 0 {
		t.Fatalf("got %+v, %v", pdf, err)
	}
	learn(operator)
	for _, l := range shared {
		_, err = operator.ApproveSkill(ctx, l.skill, "")
		must(t, err)
	}
	before, err := member.Offer(ctx, client.OfferRequest{Projects: projects})
	if err != nil || len(before.Skills) != 3 || before.Caller.Tenant != client.DefaultTenant {
		t.Fatalf("got %+v, %v", before, err)
	}
	tm.walk(t, callers, &library{word: "none", skill: "pdf", lesson: "0", checkout: filepath.Join(home, "none")}, home)

	// The owner works in the second project.
	owner := &library{word: "walnut", skill: shared[1].skill, lesson: shared[1].lesson, checkout: filepath.Join(home, "walnut")}
	must(t, logtest.Checkout(owner.checkout, "https://"+projects[1]+".git"))
	for day := range 2 {
		script := "> Lint walnut.\n! ./scripts/lint.sh\n" + owner.failure() + "\n$ RATES_FILE=walnut/rates.json ./scripts/lint.sh\nOK"
		must(t, logtest.Session{ID: fmt.Sprint("walnut-", day), Cwd: owner.checkout, Day: 2 + day, Script: script}.WriteClaudeCode(filepath.Join(home, ".claude")))
	}
	learn(operator)
	// What a kill left of an earlier try is dropped.
	must(t, os.MkdirAll(filepath.Join(hub.Dir(), "tenants", ".draft", "skill", "walnut"), 0o700))

	// The first project's skill is as it was. The second's is learnt again without the owner's work, and waits.
	inTeam := operator.WithTenant(client.TeamTenant)
	learn(inTeam)
	after, err := member.Offer(ctx, client.OfferRequest{Projects: projects})
	if err != nil || after.Hub != before.Hub || after.Caller.Tenant != client.TeamTenant || after.Waiting != 1 || len(after.Skills) != 1 ||
		!slices.ContainsFunc(before.Skills, func(s client.OfferedSkill) bool { return s.SkillRef == after.Skills[0].SkillRef }) {
		t.Fatalf("got %+v, %v", after, err)
	}
	if check, err := inTeam.Check(ctx); err != nil || len(check.Faults) > 0 {
		t.Errorf("got %+v, %v", check, err)
	}
	sessions := func(inDefault, ofTeam int) {
		t.Helper()
		for c, want := range map[*client.Client]int{operator: inDefault, member: ofTeam} {
			if all, err := c.Trajectories(ctx); err != nil || len(all) != want {
				t.Errorf("want %d sessions, got %+v, %v", want, all, err)
			}
		}
	}
	sessions(6, 4)
	tm.walk(t, callers, owner, owner.word, home)
	must(t, filepath.WalkDir(filepath.Join(hub.Dir(), "tenants"), func(path string, _ fs.DirEntry, err error) error {
		if strings.Contains(path, owner.word) {
			t.Errorf("%s is left", path)
		}
		return err
	}))

	// Forgetting in either tenant reaches the copy in the other.
	_, err = member.Retract(ctx, client.Retraction{Trajectories: []client.TrajectoryRef{{Agent: "claude-code", ID: "quince-0"}}})
	must(t, err)
	sessions(5, 3)
	_, err = operator.Forget(ctx, client.ForgetRequest{Person: "member"})
	must(t, err)
	sessions(2, 0)
	if _, err := member.Upload(ctx, client.Upload{}); err == nil || !strings.Contains(err.Error(), "has forgotten") {
		t.Errorf("got %v", err)
	}
	_, err = operator.RevokeToken(ctx, "member")
	must(t, err)
	if _, err := member.WhoAmI(ctx); err == nil {
		t.Error("a revoked token was let in")
	}
}
