package web_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/internal/testcache"
	"github.com/knack/knack/sdk/client"
	"github.com/knack/knack/web"
)

// library is a filled tenant. All that it holds has its word in it.
type library struct {
	tenant, word  string
	skill, lesson string
	checkout      string
	tokens        map[client.TokenRole]string
}

func (l library) failure() string {
	return "FileNotFoundError: [Errno 2] No such file or directory: '/var/lib/" + l.word + "/rates.json'"
}

func openAt(t *testing.T, home, dir string) *core.Hub {
	t.Helper()
	if dir == "" {
		dir = filepath.Join(home, ".knack")
	}
	must(t, testcache.Share(dir))
	env := map[string]string{"HOME": home, "USERPROFILE": home, "KNACK_HOME": dir}
	hub, err := core.Open(t.Context(), core.Options{Getenv: func(name string) string { return env[name] }})
	must(t, err)
	return hub
}

// fillLibrary has a person who lives in home learn a skill into the knack home dir.
func fillLibrary(t *testing.T, home, dir, tenant, word string) *library {
	t.Helper()
	l := &library{tenant: tenant, word: word, checkout: filepath.Join(home, word), tokens: map[client.TokenRole]string{}}
	must(t, logtest.Checkout(l.checkout, "https://git.example.com/shops/"+word+".git"))
	for day := range 2 {
		script := fmt.Sprintf("> Run the tests of %s.\n! ./scripts/test.sh\n%s\n$ RATES_FILE=%[1]s/rates.json ./scripts/test.sh\nOK", word, l.failure())
		must(t, logtest.Session{ID: fmt.Sprint(word, "-", day), Cwd: l.checkout, Day: day, Script: script}.WriteClaudeCode(filepath.Join(home, ".claude")))
	}
	hub := openAt(t, home, dir)
	_, err := hub.Learn(t.Context(), client.LearnRequest{NoInstall: tenant != client.DefaultTenant}, nil)
	must(t, err)
	lessons, err := hub.Lessons(t.Context())
	must(t, errors.Join(err, hub.Close()))
	l.skill, l.lesson = lessons[0].Skill, lessons[0].ID
	return l
}

// team is a hub on loopback with three filled tenants, the default one first.
type team struct {
	hub       *core.Hub
	home, url string
	libraries []*library
}

func serveTeam(t *testing.T) team {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	dir := filepath.Join(home, ".knack")
	must(t, os.MkdirAll(dir, 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "config.yaml"), []byte("skill_dir: "+filepath.Join(home, "skills")+"\n"), 0o600))
	tm := team{home: home, libraries: []*library{fillLibrary(t, home, dir, client.DefaultTenant, "walnut")}}
	for _, word := range []string{"quince", "papaya"} {
		tm.libraries = append(tm.libraries, fillLibrary(t, t.TempDir(), filepath.Join(dir, "tenants", word), word, word))
	}
	tm.hub = openAt(t, home, dir)
	for _, l := range tm.libraries {
		for _, role := range []client.TokenRole{client.Reader, client.Member, client.Admin} {
			token, err := tm.hub.CreateToken(t.Context(), client.TokenRequest{Name: l.word + "-" + string(role), Role: role, Tenant: l.tenant})
			must(t, err)
			l.tokens[role] = token.Secret
		}
	}
	tm.url = "http://" + listen(t, tm.hub, web.Options{RateLimit: -1})
	return tm
}

// listen serves a hub on loopback until the test ends, and then closes it.
func listen(t *testing.T, hub *core.Hub, opts web.Options) (address string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	opts.Logger = slog.New(slog.DiscardHandler)
	ended := make(chan error, 1)
	go func() { ended <- web.Serve(t.Context(), hub, listener, opts) }()
	t.Cleanup(func() { must(t, errors.Join(<-ended, hub.Close())) })
	return listener.Addr().String()
}

type request struct {
	method, url, body string
	// tenant is sent as the header.
	tenant string
}

func (r request) send(t *testing.T, token string) (status int, answer string, header http.Header) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), r.method, r.url, strings.NewReader(r.body))
	must(t, err)
	req.Header = http.Header{
		"Authorization": {"Bearer " + token}, "Knack-Tenant": {r.tenant},
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
	}
	response, err := http.DefaultClient.Do(req)
	must(t, err)
	data, err := io.ReadAll(response.Body)
	must(t, errors.Join(err, response.Body.Close()))
	return response.StatusCode, string(data), response.Header
}

// route is what the OpenAPI document says of one, and so of a line of the route table.
type route struct {
	method, path string
	Description  string
	Security     []map[string][]client.TokenRole
	Parameters   []struct{ Name, In string }
	RequestBody  struct {
		Content map[string]struct {
			Schema struct {
				Ref string `json:"$ref"`
			}
		}
	}
	// texts and lists are the body's fields that take a string, and an array.
	texts, lists []string
}

func (r route) String() string { return r.method + " " + r.path }

func (r route) forOperators() bool {
	return r.Description == "An admin of the default tenant is needed."
}

func (r route) admits(l *library, role client.TokenRole) bool {
	ranks := []client.TokenRole{client.Reader, client.Member, client.Admin}
	return slices.Index(ranks, role) >= slices.Index(ranks, r.Security[0]["token"][0]) && (!r.forOperators() || l.tenant == client.DefaultTenant)
}

// routes returns those that need a token. Those that only read come first, while there is most to find.
func (tm team) routes(t *testing.T) (routes []route) {
	t.Helper()
	var document struct {
		Paths      map[string]map[string]route
		Components struct {
			Schemas map[string]struct {
				Properties map[string]struct{ Type string }
			}
		}
	}
	_, text, _ := request{method: "GET", url: tm.url + "/api/v1/openapi.json"}.send(t, tm.libraries[0].tokens[client.Reader])
	must(t, json.Unmarshal([]byte(text), &document))
	for at, methods := range document.Paths {
		for method, r := range methods {
			r.method, r.path = strings.ToUpper(method), at
			for name, property := range document.Components.Schemas[path.Base(r.RequestBody.Content["application/json"].Schema.Ref)].Properties {
				switch property.Type {
				case "string":
					r.texts = append(r.texts, name)
				case "": // an array may be null, so it has no single type
					r.lists = append(r.lists, name)
				}
			}
			if slices.Sort(r.texts); len(r.Security) > 0 {
				routes = append(routes, r)
			}
		}
	}
	order := func(r route) string { return fmt.Sprint(!r.admits(tm.libraries[0], client.Reader), r) }
	slices.SortFunc(routes, func(a, b route) int { return strings.Compare(order(a), order(b)) })
	return routes
}

// aimedAt returns requests of a route that name what a library holds: first with
// only what most routes need, and then with each further field that can name something.
func (tm team) aimedAt(r route, l *library) (requests []request) {
	basic := map[string]string{
		"name": l.skill, "id": l.lesson, "from": l.skill, "trajectory": l.word + "-0",
		"query": "run the tests rates", "command": "./scripts/test.sh", "output": l.failure(),
	}
	lists := map[string]any{
		"names": []string{l.skill}, "projects": []string{"git.example.com/shops/" + l.word},
		"trajectories": []client.TrajectoryRef{{Agent: "claude-code", ID: l.word + "-0"}},
	}
	if strings.HasPrefix(r.path, "/trajectories") {
		basic["id"] = l.word + "-0"
	} else if strings.HasPrefix(r.path, "/tokens") {
		basic["name"] = l.word + "-member"
	}
	for _, extra := range [][2]string{
		{}, {"project", "git.example.com/shops/" + l.word}, {"project", l.checkout}, {"tenant", l.tenant}, {"person", l.word + "-member"},
		{"path", l.checkout}, {"source", filepath.Join(tm.home, "skills")}, {"dir", l.checkout}, {"cwd", l.checkout},
		{"name", l.tenant + "/" + l.word + "-member"}, {"name", "../../" + l.tenant + "/skill/" + l.skill}, {"name", "../../../../skills/" + l.skill},
	} {
		values := maps.Clone(basic)
		values[extra[0]] = extra[1]
		at, query, body := r.path, url.Values{}, map[string]any{}
		for _, p := range r.Parameters {
			if p.In == "path" {
				at = strings.Replace(at, "{"+p.Name+"}", url.PathEscape(values[p.Name]), 1)
			} else if values[p.Name] != "" {
				query.Set(p.Name, values[p.Name])
			}
		}
		for _, name := range r.texts {
			if values[name] != "" {
				body[name] = values[name]
			}
		}
		for _, name := range r.lists {
			if lists[name] != nil {
				body[name] = lists[name]
			}
		}
		req := request{method: r.method, url: tm.url + "/api/v1" + at + "?" + query.Encode()}
		if data, _ := json.Marshal(body); len(body) > 0 {
			req.body = string(data)
		}
		if !slices.Contains(requests, req) {
			requests = append(requests, req)
		}
	}
	return requests
}

// state is all that a tenant's admin can read, and the files outside the stores, but for those in the folder except.
func (tm team) state(t *testing.T, routes []route, of []*library, except string) map[string]string {
	t.Helper()
	state := map[string]string{}
	for _, l := range of {
		for _, r := range routes {
			if req := tm.aimedAt(r, l)[0]; r.method == "GET" && r.path != "/tokens" {
				_, state[l.tenant+" "+req.url], _ = req.send(t, l.tokens[client.Admin])
			}
		}
		tokens, err := tm.hub.Auth().Tokens(t.Context())
		must(t, err)
		state[l.tenant] = fmt.Sprint(slices.DeleteFunc(tokens, func(token client.Token) bool { return token.Tenant != l.tenant }))
	}
	must(t, filepath.WalkDir(tm.home, func(at string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && (at == except || entry.Name() == "store" || entry.Name() == "cache"):
			return fs.SkipDir
		case entry.Type().IsRegular():
			var data []byte
			data, err = os.ReadFile(at)
			state[at] = fmt.Sprintf("%x", sha256.Sum256(data))
		default:
			state[at], _ = os.Readlink(at)
		}
		return err
	}))
	return state
}

// try sends a caller's requests, aimed at a library. No answer may have a secret that the caller has not sent.
func (tm team) try(t *testing.T, caller *library, role client.TokenRole, r route, at *library, secrets ...string) {
	t.Helper()
	for i, req := range tm.aimedAt(r, at) {
		status, answer, _ := req.send(t, caller.tokens[role])
		refused := status == http.StatusForbidden
		if status >= 500 || status == http.StatusUnauthorized || (!refused && !r.admits(caller, role)) || (refused && i == 0 && r.admits(caller, role)) {
			t.Errorf("%+v as %s of %s: got %d %s", req, role, caller.tenant, status, answer)
		}
		switch {
		case status != http.StatusOK: // a refusal may quote the request
			for _, sent := range []string{at.checkout, at.skill, at.word + "-0", at.word + "-member", "shops/" + at.word, at.tenant + "/"} {
				answer = strings.ReplaceAll(answer, sent, "")
			}
		case r.path == "/audit" || strings.HasPrefix(r.path, "/tokens"):
			answer = regexp.MustCompile(`\w+-member`).ReplaceAllString(answer, "") // the caller has made its own of those names
		case r.path == "/team" || r.path == "/team/settings":
			answer = regexp.MustCompile(`shops/\w+`).ReplaceAllString(answer, "") // its members have named those projects
		}
		for _, secret := range secrets {
			if strings.Contains(answer, secret) {
				t.Errorf("%+v as %s of %s: the answer has %q: %s", req, role, caller.tenant, secret, answer)
			}
		}
	}
}

// requireFinds shows that each tenant's own requests do find its things, so that an answer that lacks them says something.
func requireFinds(t *testing.T, tm team, routes []route) {
	t.Helper()
	for _, l := range tm.libraries {
		var found []string
		role := client.Reader
		if l.tenant == client.DefaultTenant { // no other role sees the owner's work
			role = client.Admin
		}
		for _, r := range routes {
			if r.admits(l, client.Reader) && slices.ContainsFunc(tm.aimedAt(r, l), func(req request) bool {
				status, answer, _ := req.send(t, l.tokens[role])
				return status == http.StatusOK && strings.Contains(answer, l.word)
			}) {
				found = append(found, r.String())
			}
		}
		for _, want := range []string{"GET /skills/{name}", "GET /lessons", "GET /trajectories/content", "GET /trajectories/page", "GET /trajectories/timeline", "GET /overview", "POST /hint", "POST /skills/search", "POST /trajectories/search", "POST /team/sync"} {
			if !slices.Contains(found, want) {
				t.Errorf("%s finds nothing of its own with %s", l.tenant, want)
			}
		}
	}
}

// The other tests take the table at its word. This one holds it to the manual.
func TestRoutesAdmitNoMoreThanTheManualSays(t *testing.T) {
	tm := serveTeam(t)
	routes, foreign := tm.routes(t), tm.libraries[2]
	machine := regexp.MustCompile(`^/(learn|install|uninstall|doctor|repair|backup|restore|registry|ignored|adapters/(read|files|trust)|membership)\b`)
	decision := regexp.MustCompile(`/(approve|reject|promote|discard|rollback|freeze|unfreeze|retire|restore|apply|dismiss|forge|import|forget|tokens|audit)\b`)
	for _, r := range routes {
		if (machine.MatchString(r.path) && !r.forOperators()) || (decision.MatchString(r.path) && r.admits(foreign, client.Member)) {
			t.Errorf("%s admits too many", r)
		}
	}
}

func TestEveryRouteWithEveryRoleAndAForeignTenant(t *testing.T) {
	tm := serveTeam(t)
	routes, others, foreign := tm.routes(t), tm.libraries[:2], tm.libraries[2]
	roles := []client.TokenRole{client.Reader, client.Member, client.Admin}

	requireFinds(t, tm, routes)

	own := filepath.Join(tm.hub.Dir(), "tenants", foreign.tenant)
	before := tm.state(t, routes, others, own)
	for _, r := range routes {
		for _, role := range roles {
			for _, at := range others {
				tm.try(t, foreign, role, r, at, others[0].word, others[1].word, tm.home)
				req := tm.aimedAt(r, at)[0]
				req.tenant = at.tenant
				if status, answer, _ := req.send(t, foreign.tokens[role]); status != http.StatusForbidden {
					t.Errorf("%+v as %s: got %d %s", req, role, status, answer)
				}
			}
		}
		if status, _, _ := tm.aimedAt(r, foreign)[0].send(t, "knack_unknown"); status != http.StatusUnauthorized {
			t.Errorf("%s with an unknown token: got %d", r, status)
		}
	}
	// What an admin does to its own tenant stays there too.
	for _, r := range routes {
		tm.try(t, foreign, client.Admin, r, foreign, others[0].word, others[1].word, tm.home)
	}
	if diff := cmp.Diff(before, tm.state(t, routes, others, own)); diff != "" {
		t.Errorf("other tenants, or the machine, changed:\n%s", diff)
	}
	// These may change their own tenant, as by joining its team.
	for _, r := range routes {
		tm.try(t, others[0], client.Reader, r, others[1], others[1].word, foreign.word)
		tm.try(t, others[0], client.Member, r, others[1], others[1].word, foreign.word)
	}
	for _, r := range routes {
		tm.try(t, others[0], client.Admin, r, others[0])
	}
}

func TestMCPKeepsToItsTenant(t *testing.T) {
	tm := serveTeam(t)
	for _, caller := range tm.libraries {
		for _, at := range tm.libraries {
			for tool, arguments := range map[string]map[string]string{
				"search_skills":       {"query": "run the tests rates"},
				"search_trajectories": {"query": "run the tests rates"},
				"get_skill":           {"name": at.skill},
				"explain_failure":     {"command": "./scripts/test.sh", "output": at.failure(), "cwd": at.checkout},
			} {
				body, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": map[string]any{"name": tool, "arguments": arguments}})
				must(t, err)
				status, answer, _ := request{method: "POST", url: tm.url + "/mcp", body: string(body)}.send(t, caller.tokens[client.Admin])
				if at != caller {
					answer = strings.ReplaceAll(answer, at.skill, "") // a refusal quotes it
				}
				if status != http.StatusOK || strings.Contains(answer, at.word) != (at == caller) {
					t.Errorf("%s by %s, aimed at %s: got %d %s", tool, caller.tenant, at.tenant, status, answer)
				}
			}
		}
	}
	l := tm.libraries[1]
	_, err := client.New(tm.url, nil).WithToken(l.tokens[client.Admin]).RevokeToken(t.Context(), l.word+"-reader")
	must(t, err)
	if status, _, _ := (request{method: "POST", url: tm.url + "/mcp"}).send(t, l.tokens[client.Reader]); status != http.StatusUnauthorized {
		t.Errorf("a revoked token got %d", status)
	}
}

// The upload names the hub's own checkout, its project and the IDs of its trajectories.
func TestUploadStaysInItsTenant(t *testing.T) {
	tm := serveTeam(t)
	ctx, routes, owner, l := t.Context(), tm.routes(t), tm.libraries[0], tm.libraries[2]
	own, project := filepath.Join(tm.hub.Dir(), "tenants", l.tenant), "git.example.com/shops/"+owner.word
	before := tm.state(t, routes, tm.libraries[:2], own)
	hub := client.New(tm.url, nil)
	member, admin, operator := hub.WithToken(l.tokens[client.Member]), hub.WithToken(l.tokens[client.Admin]), hub.WithToken(owner.tokens[client.Admin])
	_, err := admin.SetTeam(ctx, client.TeamSettings{Approval: new(false)})
	must(t, err)
	for _, id := range []string{owner.word + "-0", owner.word + "-1"} {
		content, err := operator.Trajectory(ctx, id)
		must(t, err)
		_, err = member.Upload(ctx, client.Upload{Parts: []client.UploadPart{{
			TrajectoryRef: client.TrajectoryRef{Agent: "claude-code", ID: id}, Project: project, Cwd: owner.checkout, Checkout: owner.checkout, Events: content.Events,
		}}})
		must(t, err)
	}
	tenant, err := tm.hub.Tenant(ctx, l.tenant)
	must(t, err)
	_, err = tenant.Learn(ctx, client.LearnRequest{Resume: true, Dir: owner.checkout}, nil)
	must(t, err)
	if offer, err := member.Offer(ctx, client.OfferRequest{Projects: []string{project}}); err != nil || len(offer.Skills) != 1 {
		t.Fatalf("got %+v, %v", offer, err)
	}
	if diff := cmp.Diff(before, tm.state(t, routes, tm.libraries[:2], own)); diff != "" {
		t.Errorf("other tenants, or the machine, changed:\n%s", diff)
	}
	page, err := admin.Audit(ctx, client.AuditRequest{})
	must(t, err)
	logged := slices.DeleteFunc(page.Entries, func(e client.AuditEntry) bool { return e.Actor != l.word+"-member" })
	if len(logged) != 1 || logged[0].Action != "POST /team/upload" || logged[0].Target != "" {
		t.Errorf("two uploads and a sync were logged as %+v", logged)
	}
}

func TestOperatorInATenant(t *testing.T) {
	tm := serveTeam(t)
	ctx, l := t.Context(), tm.libraries[1]
	operator := client.New(tm.url, nil).WithToken(tm.libraries[0].tokens[client.Admin])
	admin := operator.WithToken(l.tokens[client.Admin])
	_, err := operator.WithTenant(l.tenant).FreezeSkill(ctx, l.skill)
	must(t, err)
	for c, want := range map[*client.Client]string{
		operator: "walnut-admin POST /skills/:name/freeze tenant=quince name=" + l.skill,
		admin:    "(operator) POST /skills/:name/freeze name=" + l.skill,
	} {
		page, err := c.Audit(ctx, client.AuditRequest{Limit: 1})
		must(t, err)
		if e := page.Entries[0]; e.Actor+" "+e.Action+" "+e.Target != want {
			t.Errorf("got %+v, want %s", e, want)
		}
	}

	if _, err := operator.WithTenant(l.tenant).Upload(ctx, client.Upload{}); err == nil || !strings.Contains(err.Error(), "a token of the tenant") {
		t.Errorf("an operator passed for a member: %v", err)
	}

	// Where the tenant's folder lies is told only to the operator, when things go wrong too.
	repository := filepath.Join(tm.hub.Dir(), "tenants", l.tenant, "skill", l.skill)
	must(t, os.WriteFile(filepath.Join(repository, ".git", "refs", "heads", "main"), bytes.Repeat([]byte("1"), 40), 0o600))
	for c, told := range map[*client.Client]bool{operator.WithTenant(l.tenant): true, admin: false} {
		check, err := c.Check(ctx)
		if must(t, err); len(check.Faults) == 0 || strings.Contains(fmt.Sprint(check), tm.home) != told {
			t.Errorf("got %+v", check)
		}
		if _, err = c.Skill(ctx, l.skill, ""); err == nil || strings.Contains(err.Error(), "its log has the cause") == told {
			t.Errorf("got %v", err)
		}
	}
}

func TestRateLimitIsForEachToken(t *testing.T) {
	hub := openAt(t, t.TempDir(), "")
	var secrets []string
	for _, tenant := range []string{"acme", "globex"} {
		token, err := hub.CreateToken(t.Context(), client.TokenRequest{Name: "ada", Tenant: tenant})
		must(t, err)
		secrets = append(secrets, token.Secret)
	}
	at := "http://" + listen(t, hub, web.Options{RateLimit: 2})
	list := request{method: "GET", url: at + "/api/v1/skills"}
	search := request{method: "POST", url: at + "/mcp", body: `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "search_skills", "arguments": {"query": "a"}}}`}
	for _, secret := range secrets {
		// A tool's own calls are not counted.
		for i, req := range []request{search, list, list, search} {
			status, answer, header := req.send(t, secret)
			if limited := i >= 2; (status == http.StatusTooManyRequests) != limited || (header.Get("Retry-After") != "") != limited || strings.Contains(answer, "2 requests a minute") != limited {
				t.Errorf("request %d: got %d %v %s", i, status, header, answer)
			}
		}
	}
}

func TestRateLimitForStrangersSparesTokens(t *testing.T) {
	hub := openAt(t, t.TempDir(), "")
	token, err := hub.CreateToken(t.Context(), client.TokenRequest{Name: "ada"})
	must(t, err)
	at := "http://" + listen(t, hub, web.Options{RateLimit: 2})
	for _, step := range []struct {
		path, secret string
		want         int
	}{
		{"/api/v1/skills", token.Secret, http.StatusOK},
		{"/static/base.css", "", http.StatusOK},
		{"/api/v1/skills", "guess", http.StatusUnauthorized},
		{"/api/v1/skills", "guess", http.StatusTooManyRequests},
		{"/login", "", http.StatusTooManyRequests},
		{"/api/v1/health", "", http.StatusOK},
		{"/api/v1/ready", "", http.StatusOK},
		{"/api/v1/skills", token.Secret, http.StatusOK},
	} {
		status, answer, header := request{method: "GET", url: at + step.path}.send(t, step.secret)
		if status != step.want || (header.Get("Retry-After") != "") != (status == http.StatusTooManyRequests) {
			t.Errorf("%+v: got %d %v %s", step, status, header, answer)
		}
	}
}

func TestClientThatSendsTooMuchHearsWhy(t *testing.T) {
	address, tokens := serve(t)
	c := client.New("http://"+address, nil).WithToken(tokens[client.Reader])
	for range 3 {
		_, err := c.Hint(t.Context(), client.HintRequest{Output: strings.Repeat("a", 12<<20)})
		if got, ok := errors.AsType[*client.Error](err); !ok || got.Status != http.StatusRequestEntityTooLarge || !strings.Contains(got.Message, "4 MiB") {
			t.Fatalf("got %v", err)
		}
	}
}
