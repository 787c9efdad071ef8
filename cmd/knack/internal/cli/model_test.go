package cli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/internal/modeltest"
)

// callsKey holds the number of calls to a script's model that it has not yet checked.
type callsKey struct{}

// stageOfField tells the stages apart by the first field of their answers.
var stageOfField = map[string]string{"starts": "split", "skills": "write", "score": "judge"}

func serveModel(ts *testscript.TestScript, args []string) {
	server, answers, calls := modeltest.Start(), ts.MkAbs(args[0]), ts.Value(callsKey{}).(*atomic.Int64)
	ts.Defer(server.Close)
	ts.Setenv("MODEL_URL", server.URL)
	server.Handle(func(r modeltest.Request) modeltest.Reply {
		calls.Add(1)
		if r.Schema == nil {
			return modeltest.Say("You asked: " + r.Prompt)
		}
		var schema struct{ Required []string }
		if err := json.Unmarshal(r.Schema, &schema); err != nil {
			return modeltest.Fail(http.StatusBadRequest, err.Error())
		}
		answer, err := os.ReadFile(filepath.Join(answers, stageOfField[schema.Required[0]]))
		if err != nil {
			return modeltest.Fail(http.StatusBadRequest, err.Error())
		}
		return modeltest.Say(modeltest.Cite(r.Prompt, string(answer)))
	})
}

// fillInReply writes a reply from a template, citing the items of the request that is in stdout.
func fillInReply(ts *testscript.TestScript, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(modeltest.Cite(ts.ReadFile("stdout"), ts.ReadFile(args[0]))), 0o600))
}

func requireCalls(ts *testscript.TestScript, args []string) {
	if got := ts.Value(callsKey{}).(*atomic.Int64).Swap(0); fmt.Sprint(got) != args[0] {
		ts.Fatalf("the model was called %d times, want %s", got, args[0])
	}
}

func writePrompts(ts *testscript.TestScript, args []string) {
	n, err := strconv.Atoi(args[1])
	ts.Check(err)
	script := strings.Repeat("> Rename the table of "+args[0]+" from 2025_01_01_001 to 2026_02_02_002, and each of its uses.\n", n)
	ts.Check(logtest.Session{ID: args[0], Cwd: ts.Getenv("SHOP"), Script: script}.WriteClaudeCode(filepath.Join(ts.Getenv("HOME"), ".claude")))
}
