package cli

import (
	"context"
	"errors"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/internal/testcache"
)

const repository = "../../../.."

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"knack":     func() { os.Exit(Main()) },
		"systemctl": fakeSystemctl,
		// knack-tty takes each of its streams for a terminal.
		"knack-tty": func() {
			a := &app{streams: processStreams(), getenv: withoutRealAgents}
			a.inTerminal, a.outTerminal, a.errTerminal = true, true, true
			os.Exit(a.run(context.Background(), os.Args[1:]))
		},
	})
}

// withoutRealAgents is [os.Getenv], but leaves out of PATH each folder beyond the script's own
// that holds an agent. A script that answers yes would otherwise send its logs to that agent.
func withoutRealAgents(name string) string {
	if name != "PATH" {
		return os.Getenv(name)
	}
	dirs := slices.DeleteFunc(filepath.SplitList(os.Getenv(name)), func(dir string) bool {
		return !strings.HasPrefix(dir, os.Getenv("WORK")) && len(core.AgentPrograms(core.Options{Getenv: func(string) string { return dir }})) > 0
	})
	return strings.Join(dirs, string(filepath.ListSeparator))
}

// TestScripts runs testdata/scripts, whose README describes the setting.
func TestScripts(t *testing.T) { testscript.Run(t, scriptParams(t)) }

var record = flag.String("record", "", "write the files of the current formats to this new `folder`")

func TestRecordFormats(t *testing.T) {
	if *record == "" {
		t.Skip("see testdata/formats/README.md")
	}
	params := scriptParams(t)
	setup := params.Setup
	params.Dir = filepath.Join(repository, "testdata", "formats")
	params.Cmds = maps.Clone(params.Cmds)
	// idle is "hub start" for a hub that runs no pass, so that uploads stay in its inbox.
	params.Cmds["idle"] = positive(1, func(ts *testscript.TestScript, args []string) {
		hub, err := core.Open(t.Context(), core.Options{Getenv: func(name string) string { return map[string]string{"HOME": args[0]}[name] }})
		ts.Check(err)
		stop, err := serveInProcess(hub)
		ts.Check(err)
		*ts.Value(hubKey{}).(*func()) = func() { ts.Check(stop()) }
	})
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("OUT", *record)
		return errors.Join(os.Mkdir(*record, 0o755), setup(env))
	}
	testscript.Run(t, params)
}

func scriptParams(t *testing.T) testscript.Params {
	if runtime.GOOS == "windows" {
		t.Skip("the scripts use links and Unix paths")
	}
	root, err := filepath.Abs(repository)
	if err != nil {
		t.Fatal(err)
	}
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	return testscript.Params{
		Dir:                 filepath.Join(root, "testdata", "scripts"),
		Cmds:                scriptCommands,
		Condition:           condition(false),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Values[testKey{}] = env.T()
			home := filepath.Join(env.WorkDir, "home")
			shop := filepath.Join(home, "shop")
			env.Vars = append(env.Vars,
				"HOME="+home, "SHOP="+shop, "REMOTE="+shopRemote, "TESTDATA="+filepath.Join(root, "testdata"), "TZ=UTC",
				"BIN="+filepath.SplitList(env.Getenv("PATH"))[0],
				"GOCACHE="+strings.TrimSpace(string(goCache)),
				"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=Ada", "GIT_AUTHOR_EMAIL=ada@example.com",
				"GIT_COMMITTER_NAME=Ada", "GIT_COMMITTER_EMAIL=ada@example.com")
			env.Values[sessionsKey{}] = map[string]logtest.Session{}
			env.Values[mcpKey{}] = &mcpScript{clients: map[string]*mcpClient{}}
			env.Values[hubKey{}] = new(func())
			env.Values[callsKey{}] = new(atomic.Int64)
			if err := logtest.Checkout(shop, shopRemote); err != nil {
				return err
			}
			return testcache.Share(filepath.Join(home, ".knack"))
		},
	}
}

const shopRemote = "https://git.example.com/acme/shop.git"
