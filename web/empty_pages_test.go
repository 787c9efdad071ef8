package web_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/client"
	"github.com/knack/knack/web"
)

func serveEmpty(t *testing.T) (s site) {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	s.home, s.hub = home, openAt(t, home, filepath.Join(home, ".knack"))
	s.url = "http://" + listen(t, s.hub, web.Options{})
	return s
}

func TestEmptyPagesAdviseWhatTheirReaderCanDo(t *testing.T) {
	s := serveEmpty(t)
	advice := []string{"knack registry add", "Make a token</a>", "knack connect URL --token TOKEN</code> on your", "once a member of the team"}
	for i, req := range []client.TokenRequest{
		{Name: "olga", Role: client.Admin}, {Name: "ada", Role: client.Admin, Tenant: "acme"}, {Name: "mo", Role: client.Member}, {Name: "rita", Role: client.Reader},
	} {
		token, err := s.hub.CreateToken(t.Context(), req)
		must(t, err)
		v := newVisitor(t, s.url)
		v.signIn(token.Secret)
		pages := v.crawl()
		for _, path := range []string{"/", "/trajectories"} {
			for j, words := range advice {
				if strings.Contains(pages[path], words) != (i == j) {
					t.Errorf("%s should have %q only for its own role, and %s got:\n%s", path, words, req.Name, pages[path])
				}
			}
		}
		if offered := strings.Contains(pages["/skills"], "skills that you already have"); offered != (req.Role == client.Admin) {
			t.Errorf("%s is offered an import: %v", req.Name, offered)
		}
	}
}

func TestOnlyAStoredParentIsALink(t *testing.T) {
	s := serveEmpty(t)
	admin, _ := s.signIn(t, client.Admin)
	for _, step := range []struct {
		session logtest.Session
		want    string
	}{
		{logtest.Session{ID: "helper", SubagentOf: "lead", Hour: 1}, "its parent is not stored here"},
		{logtest.Session{ID: "lead"}, ">its parent</a>"},
	} {
		step.session.Cwd, step.session.Script = "/srv/shop", "> Look at the docs.\n< Done."
		must(t, step.session.WriteClaudeCode(filepath.Join(s.home, ".claude")))
		_, err := s.hub.Learn(t.Context(), client.LearnRequest{NoInstall: true}, nil)
		must(t, err)
		var all strings.Builder
		for _, page := range admin.crawl() {
			all.WriteString(page)
		}
		if !strings.Contains(all.String(), step.want) {
			t.Errorf("after %s was read, no page says %q", step.session.ID, step.want)
		}
	}
}
