package web_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/pgtest"
	"github.com/knack/knack/internal/testcache"
	"github.com/knack/knack/sdk/client"
	"github.com/knack/knack/web"
)

// openIn opens the hub in a database, with a home of its own.
func openIn(t *testing.T, database string) *core.Hub {
	t.Helper()
	home := t.TempDir()
	must(t, testcache.Share(filepath.Join(home, ".knack")))
	env := map[string]string{"HOME": home, "USERPROFILE": home, core.DatabaseVariable: database}
	hub, err := core.Open(t.Context(), core.Options{Getenv: func(name string) string { return env[name] }})
	must(t, err)
	return hub
}

// balanced serves a database three times, behind a proxy that sends each request to the next in turn. It returns one of the three.
func balanced(t *testing.T, database string, opts web.Options) (hub *core.Hub, at string) {
	var addresses []string
	for range 3 {
		hub = openIn(t, database)
		addresses = append(addresses, listen(t, hub, opts))
	}
	var turn atomic.Int64
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: addresses[turn.Add(1)%3]})
		r.Out.Host = r.In.Host
	}})
	t.Cleanup(proxy.Close)
	return hub, proxy.URL
}

// expectEverywhere loads a page once from each process.
func (v visitor) expectEverywhere(path string, want int) {
	v.t.Helper()
	for range 3 {
		if status, page := v.get(path); status != want {
			v.t.Fatalf("%s: got %d, want %d: %s", path, status, want, page)
		}
	}
}

func TestPostgresSignInsHoldAcrossProcesses(t *testing.T) {
	database := pgtest.URL(t)
	hub, at := balanced(t, database, web.Options{})
	token, ada := newToken(t, hub, "", client.Admin), newVisitor(t, at)
	csrf := ada.signIn(token)
	ada.expectEverywhere("/admin", http.StatusOK)
	// The form, its answer and the page with its notice each come from another process.
	newToken(t, hub, "", client.Reader)
	if _, page := ada.post("/admin/tokens/revoke", url.Values{"csrf": {csrf}, "name": {"reader"}}); !strings.Contains(page, `role="status"`) {
		t.Errorf("there is no notice: %s", page)
	}
	if _, page := ada.get("/admin"); strings.Contains(page, `role="status"`) {
		t.Errorf("the notice came twice: %s", page)
	}

	link, err := web.LoginLink(t.Context(), hub, at)
	must(t, err)
	_, code, _ := strings.Cut(link.URL, "=")
	stored := pgtest.Value[string](t, database, `SELECT string_agg(encode(key || owner || sealed, 'escape'), '') FROM sign_ins`)
	for _, secret := range []string{token, code, strings.TrimPrefix(*ada.area, "/s/"), ada.http.Jar.Cookies(parse(t, at+*ada.area+"/"))[0].Value} {
		if strings.Contains(stored, secret) {
			t.Errorf("the database holds %s", secret)
		}
	}
	owner := newVisitor(t, at)
	_, page := owner.get("/login?code=" + code)
	owner.expectEverywhere("/admin", http.StatusOK)
	newVisitor(t, at).expectEverywhere("/login?code="+code, http.StatusUnauthorized)

	ownersForm := url.Values{"csrf": {formToken.FindStringSubmatch(page)[1]}, "name": {"admin"}}
	if status, _ := ada.post("/admin/tokens/revoke", ownersForm); status != http.StatusForbidden {
		t.Errorf("another's form got %d", status)
	}
	owner.post("/admin/tokens/revoke", ownersForm)
	ada.expectEverywhere("/admin", http.StatusUnauthorized)

	// A copy of the cookie is of no use once its browser has signed out.
	thief := newVisitor(t, at)
	*thief.area = *owner.area
	thief.http.Jar.SetCookies(parse(t, at), owner.http.Jar.Cookies(parse(t, at+*owner.area+"/")))
	thief.expectEverywhere("/admin", http.StatusOK)
	owner.post("/logout", ownersForm)
	thief.expectEverywhere("/admin", http.StatusUnauthorized)
}

func TestPostgresSignInsExpireAndAreBounded(t *testing.T) {
	database := pgtest.URL(t)
	hub, at := balanced(t, database, web.Options{})
	token := newToken(t, hub, "", client.Reader)
	visitors := make([]visitor, 33)
	for i := range visitors {
		visitors[i] = newVisitor(t, at)
		visitors[i].signIn(token)
	}
	visitors[0].expectEverywhere("/", http.StatusUnauthorized)
	visitors[1].expectEverywhere("/", http.StatusOK)
	pgtest.Exec(t, database, `UPDATE sign_ins SET expires = expires - interval '30 days'`)
	visitors[32].expectEverywhere("/", http.StatusUnauthorized)
	if newVisitor(t, at).signIn(token); pgtest.Value[int](t, database, `SELECT count(*) FROM sign_ins`) != 1 {
		t.Error("expired sign-ins were kept")
	}
}

func TestPostgresRateLimitsHoldAcrossProcesses(t *testing.T) {
	// At the second limit a process takes two turns at a time, and so each may be left with one.
	for _, limit := range []int{4, 200} {
		hub, at := balanced(t, pgtest.URL(t), web.Options{RateLimit: limit})
		for token, allowed := range map[string]int{newToken(t, hub, "a", client.Reader): 200, newToken(t, hub, "b", client.Reader): 200, "guess": 401} {
			var passed atomic.Int64
			var callers sync.WaitGroup
			began := time.Now()
			for range 4 {
				callers.Go(func() {
					for range limit / 2 {
						_, err := client.New(at, nil).WithToken(token).WhoAmI(t.Context())
						refusal, _ := errors.AsType[*client.Error](err)
						if (err == nil && allowed == 200) || (refusal != nil && refusal.Status == allowed) {
							passed.Add(1)
						} else if refusal == nil || refusal.Status != http.StatusTooManyRequests {
							t.Errorf("got %v", err)
						}
					}
				})
			}
			callers.Wait()
			refilled := int(time.Since(began).Minutes() * float64(limit))
			if n := int(passed.Load()); n < limit-3*(limit/200) || n > limit+refilled {
				t.Errorf("%d of %d requests passed a limit of %d, to which time added %d", n, 2*limit, limit, refilled)
			}
		}
	}
}

func TestPostgresAuditsAMembersUploadsOnceAMinute(t *testing.T) {
	hub, at := balanced(t, pgtest.URL(t), web.Options{})
	member := client.New(at, nil).WithToken(newToken(t, hub, "", client.Member))
	for _, id := range []string{"a", "b", "c"} {
		_, err := member.Upload(t.Context(), anUpload(id))
		must(t, err)
	}
	page, err := client.New(at, nil).WithToken(newToken(t, hub, "", client.Admin)).Audit(t.Context(), client.AuditRequest{})
	if must(t, err); len(page.Entries) != 1 {
		t.Errorf("got %+v", page.Entries)
	}
}
