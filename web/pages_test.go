package web_test

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/client"
	"github.com/knack/knack/web"
)

// markup is in each kind of text that a log holds.
const markup = `<img src=x onerror=alert(1)><b id=planted>`

// site is a served hub. The project shop has a live skill, and depot a risky one.
type site struct {
	hub         *core.Hub
	home        string
	url, link   string
	live, risky string
}

func serveSite(t *testing.T) (s site) {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for project, script := range map[string]string{
		"shop": "> Check the totals, " + markup + ".\n< I will. " + markup + "\n" + strings.Repeat("$ echo '"+markup+"'\n"+markup+"\n", 210) +
			"@edit " + markup + ".py\n+" + markup + "\n! ./scripts/test.sh\nFileNotFoundError: [Errno 2] No such file or directory: '/var/lib/rates.json'\n" +
			"$ RATES_FILE=tests/rates.json ./scripts/test.sh\nOK",
		"depot": "> Run the tests.\n! ./scripts/test.sh\nPermissionError: [Errno 13] Permission denied: '/var/run/depot.sock'\n$ sudo ./scripts/test.sh\nOK",
	} {
		dir := filepath.Join(home, project)
		must(t, logtest.Checkout(dir, "https://git.example.com/acme/"+project+".git"))
		for day := range 2 {
			must(t, logtest.Session{ID: fmt.Sprint(project, " #?", day), Cwd: dir, Day: day, Script: script}.WriteClaudeCode(filepath.Join(home, ".claude")))
		}
	}
	s.home = home
	s.hub = openAt(t, home, filepath.Join(home, ".knack"))
	learnt, err := s.hub.Learn(t.Context(), client.LearnRequest{}, nil)
	must(t, err)
	for _, change := range learnt.Skills {
		if change.Change == client.SkillInReview {
			s.risky = change.Name
		} else {
			s.live = change.Name
		}
	}
	if s.live == "" || s.risky == "" {
		t.Fatalf("learnt %+v", learnt.Skills)
	}
	links := make(chan string, 1)
	s.url = "http://" + listen(t, s.hub, web.Options{Ready: func(link string) { links <- link }})
	s.link = <-links
	return s
}

// visitor keeps cookies and follows redirects, as a browser does.
type visitor struct {
	t    *testing.T
	url  string
	http *http.Client
	// area is that of the page that it last saw. Paths are taken to lie in it.
	area *string
}

var area = regexp.MustCompile(`^/s/\w+`)

func newVisitor(t *testing.T, url string) visitor {
	jar, err := cookiejar.New(nil)
	must(t, err)
	return visitor{t, url, &http.Client{Jar: jar}, new("")}
}

func (v visitor) send(method, path string, form url.Values) (status int, page string) {
	v.t.Helper()
	request, err := http.NewRequestWithContext(v.t.Context(), method, v.url+*v.area+path, strings.NewReader(form.Encode()))
	must(v.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := v.http.Do(request)
	must(v.t, err)
	defer func() { must(v.t, response.Body.Close()) }()
	*v.area = area.FindString(response.Request.URL.Path)
	data, err := io.ReadAll(response.Body)
	must(v.t, err)
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") && !strings.HasPrefix(response.Header.Get("Content-Security-Policy"), "default-src 'none'") {
		v.t.Errorf("%s has no policy", response.Request.URL)
	}
	return response.StatusCode, string(data)
}

func (v visitor) get(path string) (status int, page string) {
	v.t.Helper()
	return v.send(http.MethodGet, path, nil)
}

func (v visitor) post(path string, form url.Values) (status int, page string) {
	v.t.Helper()
	return v.send(http.MethodPost, path, form)
}

var formToken = regexp.MustCompile(`name="csrf" value="(\w+)"`)

// signIn returns the token of the visitor's forms.
func (v visitor) signIn(secret string) string {
	v.t.Helper()
	status, page := v.post("/login", url.Values{"token": {secret}})
	if status != http.StatusOK {
		v.t.Fatalf("signing in gave %d", status)
	}
	return formToken.FindStringSubmatch(page)[1]
}

func (s site) signIn(t *testing.T, role client.TokenRole) (v visitor, csrf string) {
	t.Helper()
	token, err := s.hub.CreateToken(t.Context(), client.TokenRequest{Name: string(role), Role: role})
	must(t, err)
	v = newVisitor(t, s.url)
	return v, v.signIn(token.Secret)
}

var link = regexp.MustCompile(`href="([^"]+)`)

// crawl returns each page that can be reached by links, by its path. Each must load.
func (v visitor) crawl() map[string]string {
	v.t.Helper()
	pages := map[string]string{}
	for queue := []*url.URL{{Path: "/"}}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if _, seen := pages[at.String()]; seen {
			continue
		}
		status, page := v.get(at.String())
		if pages[at.String()] = page; status != http.StatusOK || strings.Contains(page, "ZgotmplZ") {
			v.t.Errorf("%s gave %d: %s", at, status, page)
		}
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			target, within := strings.CutPrefix(html.UnescapeString(match[1]), *v.area)
			if !within && strings.HasPrefix(target, "/") {
				v.t.Fatalf("%s links out of its session, to %s", at, target)
			}
			next, err := at.Parse(target)
			if must(v.t, err); next.Host != "" {
				v.t.Fatalf("%s links to %s", at, next)
			}
			next.Fragment = ""
			queue = append(queue, next)
		}
	}
	return pages
}

func TestPages(t *testing.T) {
	s := serveSite(t)
	admin, adminForms := s.signIn(t, client.Admin)
	reader, readerForms := s.signIn(t, client.Reader)
	packed, err := s.hub.Transfer().Export(t.Context(), client.ExportRequest{Names: []string{s.live}})
	must(t, err)
	readers, err := s.hub.Tenant(t.Context(), client.TeamTenant)
	must(t, err)
	_, err = readers.Transfer().Import(t.Context(), client.ImportRequest{Name: "a.zip", Archive: packed.Archive})
	must(t, err)
	expect := func(t *testing.T, status int, text string) func(int, string) {
		return func(got int, page string) {
			t.Helper()
			if got != status || !strings.Contains(html.UnescapeString(page), text) {
				t.Errorf("want %d with %q, got %d: %s", status, text, got, page)
			}
		}
	}

	t.Run("each link leads to a page, in which a log stays text", func(t *testing.T) {
		for _, v := range []visitor{admin, reader} {
			shown := 0
			for path, page := range v.crawl() {
				if shown += strings.Count(page, "&lt;img src=x"); strings.Contains(page, "<img src=x") || strings.Contains(page, "<b id") {
					t.Errorf("%s has the log's markup", path)
				}
			}
			if shown == 0 && v == admin {
				t.Error("no page shows the log")
			}
		}
		expect(t, 200, markup)(admin.get("/trajectories?q=" + url.QueryEscape(markup)))
		for filter, want := range map[string]string{
			"failures=on&agent=claude-code&since=2026-03-01&until=2026-03-01": "The cure", "agent=codex": "Show them all", "since=2026-04-01": "Show them all",
		} {
			expect(t, 200, want)(admin.get("/trajectories?q=FileNotFoundError&" + filter))
		}
		expect(t, 400, "give a date")(admin.get("/trajectories?q=rates&since=March"))
		expect(t, 400, "agents are aider")(admin.get("/trajectories?q=rates&agent=claude"))
		expect(t, 200, "No session that was searched holds this text")(admin.get("/trajectories?q=FileNotFoundError+segfault+in+libfoo"))
		expect(t, 404, "no skill named")(reader.get("/skills/none"))
		expect(t, 404, "Not Found")(reader.get("/none"))
	})

	t.Run("lists are filtered", func(t *testing.T) {
		for query, want := range map[string][2]bool{
			"": {true, true}, "state=live": {true, false}, "state=review": {false, true}, "agent=codex": {}, "agent=claude-code": {true, true},
			"project=git.example.com/acme/depot": {false, true}, "q=RATES_FILE&state=live": {true, false}, "from=7": {},
		} {
			_, page := admin.get("/skills?" + query)
			if got := [2]bool{strings.Contains(page, s.live), strings.Contains(page, s.risky)}; got != want {
				t.Errorf("%q shows %v", query, got)
			}
		}
	})

	t.Run("a form needs its token and the role", func(t *testing.T) {
		for _, path := range []string{"/skills/" + s.live + "/retire", "/skills/" + s.live + "/edit", "/review", "/review/lines", "/review/rejected", "/admin/tokens", "/admin/tokens/revoke", "/admin/approval", "/import"} {
			form := url.Values{"name": {"admin"}, "seen": {"0"}, "skill": {s.risky}, "id": {"0"}, "choice": {"reject"}, "digest": {"0"}}
			expect(t, 401, "Sign in")(newVisitor(t, s.url).post(path, form))
			expect(t, 403, "not from your present session")(admin.post(path, form))
			form.Set("csrf", readerForms)
			expect(t, 403, "not from your present session")(admin.post(path, form))
			expect(t, 403, "needs the admin role")(reader.post(path, form))
		}
		expect(t, 403, "needs the admin role")(reader.get("/admin"))
		expect(t, 200, s.live)(admin.get("/api/v1/skills"))
		expect(t, 403, "Origin")(admin.post("/api/v1/skills/"+s.live+"/retire", nil))
	})

	t.Run("a refused edit comes back", func(t *testing.T) {
		skill, err := s.hub.Queries().Skill(t.Context(), s.live, "")
		must(t, err)
		expect(t, 400, "my words "+markup)(admin.post("/skills/"+s.live+"/edit", url.Values{"csrf": {adminForms}, "base": {skill.Commit}, "text": {"my words " + markup}}))
	})

	t.Run("an edit is told as it went", func(t *testing.T) {
		skill, err := s.hub.Queries().Skill(t.Context(), s.live, "")
		must(t, err)
		save := func(text string) (int, string) {
			return admin.post("/skills/"+s.live+"/edit", url.Values{"csrf": {adminForms}, "base": {skill.Commit}, "text": {text}})
		}
		expect(t, 200, "nothing was changed")(save(skill.Text))
		expect(t, 400, `nothing was changed: "SKILL.md": markup that hides text`)(save(skill.Text + "<!-- unseen -->\n"))
		expect(t, 200, "Saved")(save(strings.Replace(skill.Text, "How to", "Ways to", 1)))
		expect(t, 400, `<ins>description: "Ways to`)(save(strings.Replace(skill.Text, "How to", "Means to", 1)))
		expect(t, 403, "Only an admin")(reader.get("/skills/" + s.live + "/edit"))
		expect(t, 400, "Only a live skill")(admin.get("/skills/" + s.risky + "/edit"))
	})

	t.Run("a stale page misleads nobody", func(t *testing.T) {
		expect(t, 200, "Nothing was changed")(admin.post("/review", url.Values{"csrf": {adminForms}, "skill": {s.risky}, "id": {"gone"}, "choice": {"reject"}}))
		expect(t, 200, "<code>sudo</code> runs")(admin.get("/review?from=20"))
		expect(t, 200, "<h1>"+s.live)(admin.get("/skills/" + s.live + "?side=staging"))
	})

	t.Run("an imported skill is called risky, and by its name", func(t *testing.T) {
		var archive bytes.Buffer
		zipped := zip.NewWriter(&archive)
		must(t, zipped.AddFS(fstest.MapFS{"pdf/SKILL.md": {Data: []byte("---\nname: pdf\ndescription: Make a PDF.\n---\nRun `sudo make pdf`.\n")}}))
		must(t, zipped.Close())
		preview, err := s.hub.Transfer().Import(t.Context(), client.ImportRequest{Name: "a.zip", Archive: archive.Bytes(), DryRun: true})
		must(t, err)
		form := url.Values{"csrf": {adminForms}, "name": {"a.zip"}, "digest": {preview.Digest}, "archive": {base64.StdEncoding.EncodeToString(archive.Bytes())}}
		expect(t, 200, "Imported a.zip")(admin.post("/import", form))
		expect(t, 200, "No skill was changed")(admin.post("/import", form))
		expect(t, 200, `pdf</a></h2><span class="tag" data-kind="risky">`)(admin.get("/review"))
		expect(t, 200, "<code>pdf</code> is not live")(admin.post("/skills/pdf/freeze", form))
	})

	t.Run("a link signs in once", func(t *testing.T) {
		first, second, path := newVisitor(t, s.url), newVisitor(t, s.url), strings.TrimPrefix(s.link, s.url)
		expect(t, 200, "Overview")(first.get(path))
		expect(t, 401, "has been used")(second.get(path))
		_, page := first.get("/")
		expect(t, 200, "Sign in")(first.post("/logout", url.Values{"csrf": {formToken.FindStringSubmatch(page)[1]}}))
		expect(t, 401, "Sign in")(first.get("/skills"))
	})

	t.Run("a token signs in until it is revoked", func(t *testing.T) {
		_, page := admin.post("/admin/tokens", url.Values{"csrf": {adminForms}, "name": {"laptop"}, "role": {"member"}})
		secret, v := regexp.MustCompile(`knack_\w+`).FindString(page), newVisitor(t, s.url)
		expect(t, 401, "unknown")(v.post("/login", url.Values{"token": {secret + "A"}}))
		expect(t, 200, "<h1>Review")(v.post("/login", url.Values{"token": {secret}, "next": {"/review"}}))
		for _, next := range []string{"//hub.invalid", `/\hub.invalid`, "/\t/hub.invalid", "http://hub.invalid"} {
			expect(t, 200, "<h1>Overview")(v.post("/login", url.Values{"token": {secret}, "next": {next}}))
		}
		expect(t, 200, "Revoked")(admin.post("/admin/tokens/revoke", url.Values{"csrf": {adminForms}, "name": {"laptop"}}))
		expect(t, 401, "Sign in")(v.get("/"))
	})
}

func TestPagesKeepToTheirTenant(t *testing.T) {
	tm := serveTeam(t)
	own, v := tm.libraries[1], newVisitor(t, tm.url)
	v.signIn(own.tokens[client.Admin])
	pages := v.crawl()
	if !strings.Contains(pages["/skills/"+own.skill], own.word) {
		t.Errorf("the tenant's own skill is not shown")
	}
	for path, page := range pages {
		for _, foreign := range []string{tm.libraries[0].word, tm.libraries[2].word, tm.home} {
			if strings.Contains(page, foreign) {
				t.Errorf("%s shows %s", path, foreign)
			}
		}
	}
}

func TestEmptyHubSaysWhatToDo(t *testing.T) {
	address, tokens := serve(t)
	v := newVisitor(t, "http://"+address)
	v.signIn(tokens[client.Admin])
	pages := v.crawl()
	for path, next := range map[string]string{"/": "knack registry add", "/skills": "/import\">import</a> skills", "/trajectories": "knack registry add", "/admin": "knack connect"} {
		if !strings.Contains(pages[path], next) {
			t.Errorf("%s does not name %s", path, next)
		}
	}
}
