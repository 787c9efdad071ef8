package cli

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/knack/knack/internal/pgtest"
)

// hubDatabase is the script's variable that holds the database of the home named hub.
const hubDatabase = "HUB_DATABASE"

// TestScriptsOnPostgres runs the scripts that make databases of their own. It also runs the team's scripts again, with the
// home named hub in a database, and served by two processes that take requests in turn.
func TestScriptsOnPostgres(t *testing.T) {
	pgtest.URL(t) // or skip
	params := scriptParams(t)
	all, err := filepath.Glob(filepath.Join(params.Dir, "*.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	params.Dir, params.Condition = "", condition(true)
	ofTeam := map[string]bool{}
	for _, path := range all {
		name := filepath.Base(path)
		if script := readAll(t, "testdata/scripts/"+name); strings.Contains(script, "\nnewdatabase ") {
			params.Files = append(params.Files, path)
		} else if strings.Contains(script, "\nbecome hub\n") && !strings.Contains(script, "\n[postgres] skip ") { // CI forbids a skip
			params.Files, ofTeam["script-"+strings.TrimSuffix(name, ".txtar")] = append(params.Files, path), true
		}
	}
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		if ofTeam[filepath.Base(env.WorkDir)] {
			env.Setenv(hubDatabase, pgtest.URL(env.T().(testing.TB)))
		}
		return setup(env)
	}
	testscript.Run(t, params)
}

func condition(onPostgres bool) func(string) (bool, error) {
	return func(name string) (bool, error) {
		if name != "postgres" {
			return false, fmt.Errorf("there is no condition %q", name)
		}
		return onPostgres, nil
	}
}

func newDatabase(ts *testscript.TestScript, args []string) {
	url, drop, err := pgtest.Create(os.Getenv(pgtest.Variable))
	ts.Check(err)
	ts.Defer(func() { _ = drop() }) // the server is thrown away in any case
	ts.Setenv(args[0], url)
}

// databaseOf returns the database that a home of the script is in, or "".
func databaseOf(ts *testscript.TestScript, home string) string {
	if url := ts.Getenv(hubDatabase); url != "" {
		if filepath.Base(home) == "hub" {
			return url
		}
		return ""
	}
	return ts.Getenv("KNACK_DATABASE_URL")
}

// balance sends the requests to an address to some others in turn.
func balance(ts *testscript.TestScript, address string, others []string) (stop func()) {
	var turn atomic.Int64
	proxy := httptest.NewUnstartedServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "http", others[turn.Add(1)%int64(len(others))]
		},
		Transport: &http.Transport{DisableKeepAlives: true},
	})
	listener, err := net.Listen("tcp", address)
	ts.Check(err)
	ts.Check(proxy.Listener.Close())
	proxy.Listener = listener
	proxy.Start()
	return proxy.Close
}
