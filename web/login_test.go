package web_test

import (
	"crypto/tls"
	"errors"
	"html"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/knack/knack/sdk/client"
	"github.com/knack/knack/web"
)

func parse(t *testing.T, address string) *url.URL {
	t.Helper()
	u, err := url.Parse(address)
	must(t, err)
	return u
}

func TestCookieIsOfNoUseToAnotherPort(t *testing.T) {
	address, tokens := serve(t)
	v := newVisitor(t, "http://"+address)
	v.signIn(tokens[client.Admin])
	area := *v.area

	// Another program gets no cookie, and learns no area by sending the browser to the hub.
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(r.Cookies()) > 0 {
			t.Errorf("%s got %v", r.URL, r.Cookies())
		}
		http.Redirect(w, r, v.url+r.URL.Path, http.StatusFound)
	}))
	defer other.Close()
	for _, path := range []string{"/", "/s/", "/skills", "/login", "/api/v1/skills", "/s/" + strings.Repeat("A", 26) + "/skills"} {
		lured := visitor{t, other.URL, v.http, new("")}
		if _, page := lured.get(path); strings.Contains(page, area) || strings.Contains(page, "Sign out") || *lured.area == area {
			t.Errorf("%s led into the session: %s", path, page)
		}
	}

	// Each half is useless without the other.
	cookie := v.http.Jar.Cookies(parse(t, v.url+area+"/"))[0]
	for _, c := range []struct {
		path, cookie, bearer string
		want                 int
	}{
		{path: area + "/skills", cookie: cookie.String(), want: 200},
		{path: area + "/skills", want: 401},
		{path: "/skills", cookie: cookie.String(), want: 401},
		{path: "/api/v1/skills", cookie: cookie.String(), want: 401},
		{path: "/s/" + cookie.Value + "/skills", cookie: cookie.String(), want: 401},
		{path: "/api/v1/skills", bearer: "Bearer " + cookie.Value, want: 401},
		{path: "/api/v1/skills", bearer: "Bearer " + strings.TrimPrefix(area, "/s/"), want: 401},
	} {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, v.url+c.path, nil)
		must(t, err)
		req.Header = http.Header{"Cookie": {c.cookie}, "Authorization": {c.bearer}, "Origin": {v.url}, "Referer": {v.url + "/"}}
		response, err := http.DefaultTransport.RoundTrip(req)
		must(t, err)
		if must(t, response.Body.Close()); response.StatusCode != c.want || response.Header.Get("Referrer-Policy") != "same-origin" {
			t.Errorf("%+v: got %s %v", c, response.Status, response.Header)
		}
	}
}

func TestSignInOverTLS(t *testing.T) {
	for _, proxied := range []bool{false, true} {
		hub := openAt(t, t.TempDir(), "")
		token, err := hub.CreateToken(t.Context(), client.TokenRequest{Name: "ada", Role: client.Admin})
		must(t, err)
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		front := httptest.NewTLSServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: "http", Host: listener.Addr().String()})
			r.SetXForwarded()
			r.Out.Host = r.In.Host
		}})
		t.Cleanup(front.Close)
		v := newVisitor(t, front.URL)
		if v.http.Transport = front.Client().Transport; !proxied {
			v.url = "https://" + listener.Addr().String()
			listener = tls.NewListener(listener, &tls.Config{Certificates: front.TLS.Certificates})
		}
		var logged strings.Builder
		ended := make(chan error, 1)
		go func() {
			logger := slog.New(slog.NewTextHandler(&logged, &slog.HandlerOptions{Level: slog.LevelDebug}))
			ended <- web.Serve(t.Context(), hub, listener, web.Options{Logger: logger})
		}()
		t.Cleanup(func() {
			must(t, errors.Join(<-ended, hub.Close()))
			if log := logged.String(); strings.Contains(log, "/s/") || !strings.Contains(log, "/admin/tokens") {
				t.Errorf("the log has: %s", log)
			}
		})

		// A plain address leads through the sign-in form to its page.
		_, page := v.get("/admin")
		if _, page = v.submit(page, "/login", url.Values{"token": {token.Secret}}); !strings.Contains(page, "<h1>Admin") {
			t.Fatalf("proxied is %v: got %s", proxied, page)
		}
		if _, page = v.submit(page, "/admin/tokens", url.Values{"name": {"bob"}}); !strings.Contains(page, "This is the token of bob") {
			t.Errorf("proxied is %v: got %s", proxied, page)
		}
		v.crawl()

		v.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, v.url+"/login", strings.NewReader("token="+token.Secret))
		must(t, err)
		req.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Origin": {v.url}}
		response, err := v.http.Do(req)
		must(t, err)
		must(t, response.Body.Close())
		if c := response.Cookies(); len(c) != 1 || !c[0].Secure || !c[0].HttpOnly || c[0].Path != response.Header.Get("Location") {
			t.Errorf("proxied is %v: got %v", proxied, response.Header)
		}
	}
}

var (
	hiddenField = regexp.MustCompile(`<input type="hidden" name="(\w+)" value="([^"]*)">`)
	textField   = regexp.MustCompile(`(?s)<textarea name="text"[^>]*>\n(.*?)</textarea>`)
)

// submit sends the page's form whose action ends in path, with what it holds and what is typed.
func (v visitor) submit(page, path string, typed url.Values) (status int, next string) {
	v.t.Helper()
	found := regexp.MustCompile(`(?s)action="[^"]*` + regexp.QuoteMeta(path) + `">(.*?)</form>`).FindStringSubmatch(page)
	if found == nil {
		v.t.Fatalf("no form goes to %s: %s", path, page)
	}
	for _, field := range hiddenField.FindAllStringSubmatch(found[1], -1) {
		typed.Add(field[1], html.UnescapeString(field[2]))
	}
	if text := textField.FindStringSubmatch(found[1]); text != nil {
		typed.Add("text", html.UnescapeString(text[1]))
	}
	return v.post(path, typed)
}

func TestTextIsKeptThroughSigningInAgain(t *testing.T) {
	s := serveSite(t)
	token, err := s.hub.CreateToken(t.Context(), client.TokenRequest{Name: "ada", Role: client.Admin})
	must(t, err)
	edit := "/skills/" + s.live + "/edit"
	for _, c := range []struct{ secret, line string }{{token.Secret, `- Keep href="/cents" & more.`}, {s.link, "- Round half up."}} {
		skill, err := s.hub.Queries().Skill(t.Context(), s.live, "")
		must(t, err)
		v := newVisitor(t, s.url)
		csrf := v.signIn(token.Secret)
		// The browser keeps its cookie, and the hub forgets the session, as at a restart or after 30 days.
		copied := newVisitor(t, s.url)
		*copied.area = *v.area
		at := parse(t, s.url+*v.area+"/")
		copied.http.Jar.SetCookies(at, v.http.Jar.Cookies(at))
		copied.post("/logout", url.Values{"csrf": {csrf}})

		status, page := v.post(edit, url.Values{"csrf": {csrf}, "base": {skill.Commit}, "text": {skill.Text + c.line + "\n"}})
		if status != http.StatusUnauthorized {
			t.Fatalf("got %d %s", status, page)
		}
		_, page = v.submit(page, "/login", url.Values{"token": {"mistyped"}})
		_, page = v.submit(page, "/login", url.Values{"token": {c.secret}})
		if now, err := s.hub.Queries().Skill(t.Context(), s.live, ""); err != nil || now.Commit != skill.Commit {
			t.Errorf("signing in alone changed the skill: %v", err)
		}
		_, page = v.submit(page, edit, url.Values{})
		if now, err := s.hub.Queries().Skill(t.Context(), s.live, ""); err != nil || !strings.Contains(now.Text, c.line) {
			t.Errorf("got %v, %s", err, page)
		}
	}

	if _, page := newVisitor(t, s.url).get("/login?next=" + edit + "&text=planted"); strings.Contains(page, "planted") {
		t.Errorf("a link supplied text: %s", page)
	}
	v := newVisitor(t, s.url)
	_, page := v.post("/admin/tokens", url.Values{"csrf": {v.signIn(token.Secret)}, "name": {"a b"}, "role": {"reader"}, "tenant": {"acme"}})
	for _, kept := range []string{`value="a b"`, "<option selected>reader", `value="acme"`} {
		if !strings.Contains(page, kept) {
			t.Errorf("a refused token form lacks %s", kept)
		}
	}
}
