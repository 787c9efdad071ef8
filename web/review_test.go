package web_test

import (
	"html"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/knack/knack/sdk/client"
)

var lineFields = regexp.MustCompile(`name="id" value="(\w+)"><input type="hidden" name="seen" value="(\w+)"><input type="hidden" name="state" value="(\w+)"`)

// shareAll has a member upload the owner's sessions, so that readers have the same lines.
func (s site) shareAll(t *testing.T) {
	t.Helper()
	ctx := t.Context()
	shared, err := s.hub.Tenant(ctx, client.TeamTenant)
	must(t, err)
	_, err = shared.Team().SetTeam(ctx, client.TeamSettings{Approval: new(false)})
	must(t, err)
	all, err := s.hub.Queries().Trajectories(ctx)
	must(t, err)
	for _, session := range all {
		content, err := s.hub.Queries().Trajectory(ctx, session.ID)
		must(t, err)
		_, err = shared.Team().Upload(ctx, client.Token{Name: "ada", Role: client.Member}, client.Upload{Parts: []client.UploadPart{{
			TrajectoryRef: client.TrajectoryRef{Agent: session.Agent, ID: session.ID}, Project: session.Project, Cwd: session.Cwd, Checkout: session.Cwd, Events: content.Events,
		}}})
		must(t, err)
	}
	_, err = shared.Learn(ctx, client.LearnRequest{}, nil)
	must(t, err)
}

func TestReviewPagesGoLineByLine(t *testing.T) {
	s := serveSite(t)
	admin, csrf := s.signIn(t, client.Admin)
	reader, _ := s.signIn(t, client.Reader)
	s.shareAll(t)
	// firstForm returns the form of the first line on a page, which must show text.
	firstForm := func(path, text string) url.Values {
		t.Helper()
		_, page := admin.get(path)
		fields := lineFields.FindStringSubmatch(page)
		if fields == nil || !strings.Contains(page, text) || !strings.Contains(page, "#cited") {
			t.Fatalf("%s shows no line with %q and its evidence: %s", path, text, page)
		}
		if _, page := reader.get(path); lineFields.MatchString(page) || !strings.Contains(page, text) {
			t.Errorf("a reader must see the line and no form: %s", page)
		}
		return url.Values{"csrf": {csrf}, "id": {fields[1]}, "seen": {fields[2]}, "state": {fields[3]}}
	}
	submit := func(form url.Values, choice, text string, want int, told string) {
		t.Helper()
		form.Set("choice", choice)
		form.Set("text", text)
		if status, page := admin.post("/review/lines", form); status != want || !strings.Contains(html.UnescapeString(page), told) || strings.Contains(page, "<b id") {
			t.Fatalf("%s: want %d with %q, got %d: %s", choice, want, told, status, page)
		}
	}
	live := func(name string) string {
		t.Helper()
		skill, _ := s.hub.Queries().Skill(t.Context(), name, "main") // one that is not live has no text
		return skill.Text
	}

	waiting := firstForm("/review", "<code>sudo</code> runs")
	submit(waiting, "edit", "mine <!-- unseen -->"+markup, 400, "mine <!-- unseen -->"+markup+"</textarea>")
	submit(waiting, "discard", "", 200, "No rewording")
	if live(s.risky) != "" {
		t.Fatal("a refused decision made the line live")
	}
	submit(waiting, "edit", "Join the depot group\r\nbefore you test.", 200, "Your wording is live")
	if text := live(s.risky); !strings.Contains(text, "- Join the depot group before you test.\n") || strings.Contains(text, "sudo ./") {
		t.Errorf("the edited skill says: %s", text)
	}
	submit(waiting, "keep", "", 200, "Nothing was changed")
	submit(waiting, "reject", "", 200, "Nothing was changed")
	edited, err := s.hub.Queries().Skill(t.Context(), s.risky, "")
	must(t, err)
	waiting.Set("seen", edited.Lessons[0].Digest)
	submit(waiting, "reject", "", 200, "The line is out")
	if text := live(s.risky); strings.Contains(text, "depot group") {
		t.Errorf("the rejected line is live: %s", text)
	}

	submit(firstForm("/review/new", "RATES_FILE"), "keep", "", 200, "No line is new")
	if !strings.Contains(live(s.live), "RATES_FILE") {
		t.Error("the kept line is gone")
	}
}
