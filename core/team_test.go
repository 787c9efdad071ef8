package core_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

var bob = client.Token{Name: "bob", Role: client.Member}

func promptPart(id, parent string) client.UploadPart {
	return client.UploadPart{
		TrajectoryRef: client.TrajectoryRef{Agent: "codex", ID: id}, Project: "git.example.com/acme/shop", Parent: parent,
		Events: []adapter.Event{{Type: adapter.PromptEvent, Trajectory: id, ID: "1", Text: adapter.Escape("Go on.")}},
	}
}

func TestMemberCannotTakeAnothersEvidence(t *testing.T) {
	for name, rename := range map[string]func(*client.UploadPart){
		"an older copy":                func(p *client.UploadPart) { p.ID = "a-" + p.ID },
		"the same ID by another agent": func(p *client.UploadPart) { p.Agent = "aider" },
	} {
		t.Run(name, func(t *testing.T) {
			p := newPair(t)
			preview, err := p.member.Member().Sync(t.Context(), client.SyncRequest{DryRun: true, Content: true})
			must(t, err)
			p.sync(t)
			learnPaths(t, p.hub)
			p.sync(t)
			before := p.installed(t)
			for i := range preview.Content.Parts {
				part := &preview.Content.Parts[i]
				rename(part)
				part.Project, part.Started = "git.example.com/acme/other", part.Started.AddDate(-1, 0, 0)
				for j := range part.Events {
					part.Events[j].Trajectory = part.ID
				}
			}
			receipt, err := p.hub.Team().Upload(t.Context(), bob, *preview.Content)
			if must(t, err); len(receipt.Refused) > 0 {
				t.Fatal(receipt.Refused)
			}
			learnPaths(t, p.hub)
			if changes := p.sync(t).Skills; len(changes) > 0 || p.installed(t) != before {
				t.Errorf("Bob's upload to another project changed Ada's skill: %v", changes)
			}
		})
	}
}

func TestMemberCannotEraseAnothersTrajectory(t *testing.T) {
	hub := openHub(t, tempDir(t))
	lead := promptPart("lead", "")
	_, err := hub.Team().Upload(t.Context(), ada, client.Upload{Parts: []client.UploadPart{promptPart("sub", "lead")}})
	must(t, err)
	_, err = hub.Team().Upload(t.Context(), bob, client.Upload{Parts: []client.UploadPart{lead, promptPart("own", "lead")}})
	must(t, err)
	_, err = hub.Maintenance().Retract(t.Context(), bob, client.Retraction{Trajectories: []client.TrajectoryRef{lead.TrajectoryRef}})
	must(t, err)
	_, err = hub.Queries().Trajectory(t.Context(), "sub")
	must(t, err)
	if _, err := hub.Queries().Trajectory(t.Context(), "own"); err == nil {
		t.Error("Bob's own sub-agent is still there")
	}
}

func TestPersonForgottenWhileUploadingLeavesNothing(t *testing.T) {
	hub := openHub(t, tempDir(t))
	upload := func(i int) error {
		_, err := hub.Team().Upload(t.Context(), ada, client.Upload{Parts: []client.UploadPart{promptPart(strconv.Itoa(i), "")}})
		return err
	}
	for i := range 50 {
		must(t, upload(i))
	}
	refused := make(chan struct{})
	go func() {
		defer close(refused)
		for i := 50; t.Context().Err() == nil && upload(i) == nil; {
			i++
		}
	}()
	_, err := hub.Maintenance().Forget(t.Context(), client.ForgetRequest{Person: "ada"})
	must(t, err)
	<-refused
	if left := learnPaths(t, hub).Trajectories; left > 0 {
		t.Errorf("%d trajectories are left", left)
	}
}

func TestSessionThatOnlyResemblesASharedProjectStays(t *testing.T) {
	p := newPair(t)
	for id, dir := range map[string]string{"work": "shop", "private": "diary"} {
		cwd := filepath.Join(p.home, dir)
		must(t, os.MkdirAll(cwd, 0o700))
		script := "> Tidy up.\n@edit cart/cart.go\n@edit cart/price.go\n@edit cart/total.go"
		must(t, logtest.Session{ID: id, Cwd: cwd, Day: 3 + len(id), Script: script}.WriteClaudeCode(filepath.Join(p.home, ".claude")))
	}
	result := p.sync(t)
	sent := result.Sent
	private, err := p.member.Queries().Trajectory(t.Context(), "private")
	if must(t, err); private.Project != sent[0].Project {
		t.Fatalf("it was not taken for the shared project, but for %s", private.Project)
	}
	if len(sent) != 3 {
		t.Errorf("sent %v, want only the three that ran in the checkout", sent)
	}
	if want := []client.HeldBack{{Project: private.Project, Trajectories: 1}}; !slices.Equal(result.HeldBack, want) {
		t.Errorf("held back %v, want %v", result.HeldBack, want)
	}
}

func TestPatternAddedAfterReadingHoldsForWhatLeaves(t *testing.T) {
	p := newPair(t)
	learnPaths(t, p.member)
	must(t, p.member.Close())
	must(t, os.WriteFile(filepath.Join(p.home, ".knack", "config.yaml"), []byte("ingest:\n  mask_patterns: ['please']\n"), 0o600))
	preview, err := openHub(t, p.home).Member().Sync(t.Context(), client.SyncRequest{DryRun: true, Content: true})
	must(t, err)
	if text, _ := json.Marshal(preview.Content); strings.Contains(string(text), "please") || !strings.Contains(string(text), "Run the tests") {
		t.Errorf("this would leave: %s", text)
	}
}

func TestApprovalHoldsOnlyForTheVersionThatWasRead(t *testing.T) {
	p := newPair(t)
	_, err := p.hub.Team().SetTeam(t.Context(), client.TeamSettings{Approval: new(true)})
	must(t, err)
	p.sync(t)
	name := learnPaths(t, p.hub).Skills[0].Name
	read, err := p.hub.Queries().DiffSkill(t.Context(), name, "", "")
	must(t, err)
	for day := range 2 {
		must(t, logtest.Session{ID: "later" + strconv.Itoa(day), Cwd: filepath.Join(p.home, "shop"), Day: 3 + day, Script: `> Run the tests again.
			! go test ./cart
			panic: CART_DB is not set
			$ CART_DB=memory go test ./cart
			ok`}.WriteClaudeCode(filepath.Join(p.home, ".claude")))
	}
	p.sync(t)
	learnPaths(t, p.hub)
	if _, err := p.hub.Decisions().ApproveSkill(t.Context(), name, read.To); err == nil {
		t.Fatal("a version that nobody had read was approved")
	}
	if _, err := p.hub.Decisions().RejectSkill(t.Context(), name, read.To); err == nil {
		t.Fatal("a version that nobody had read was rejected")
	}
	read, err = p.hub.Queries().DiffSkill(t.Context(), name, "", "")
	must(t, err)
	_, err = p.hub.Decisions().ApproveSkill(t.Context(), name, read.To[:12])
	must(t, err)
}

func TestConnectSaysHowToTrustAPrivateCertificate(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	_, err := openHub(t, tempDir(t)).Member().Connect(t.Context(), client.ConnectRequest{URL: server.URL, Token: "knack_test"})
	if err == nil || !strings.Contains(err.Error(), "--ca FILE") {
		t.Errorf("got %v", err)
	}
}

func TestRevokedMemberIsInNoProject(t *testing.T) {
	hub := openHub(t, tempDir(t))
	for _, member := range []client.Token{ada, bob} {
		_, err := hub.CreateToken(t.Context(), client.TokenRequest{Name: member.Name})
		must(t, err)
		_, err = hub.Team().Offer(t.Context(), member, client.OfferRequest{Projects: []string{"git.example.com/acme/shop"}})
		must(t, err)
	}
	_, err := hub.Auth().RevokeToken(t.Context(), "bob")
	must(t, err)
	team, err := hub.Team().Team(t.Context())
	if must(t, err); len(team.Members) != 2 || len(team.Members[0].Projects) != 1 || len(team.Members[1].Projects) != 0 {
		t.Errorf("got %+v", team.Members)
	}
}
