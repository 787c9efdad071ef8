package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sync/errgroup"

	"github.com/knack/knack/internal/logtest"
)

// mcpKey holds a script's *mcpScript.
type mcpKey struct{}

// mcpScript is the state of the script command "mcp".
type mcpScript struct {
	clients map[string]*mcpClient
	answer  string
	lock    *flock.Flock
}

type mcpClient struct {
	*mcp.ClientSession
	changed chan struct{}
}

func scriptMCP(ts *testscript.TestScript, negated bool, args []string) {
	s := ts.Value(mcpKey{}).(*mcpScript)
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	var err error
	switch verb, args := args[0], args[1:]; verb {
	case "start":
		err = s.connect(ctx, ts, args[0], &mcp.CommandTransport{Command: knackIn(ts, append([]string{"mcp"}, args[1:]...))}, "")
	case "dial":
		err = s.dial(ctx, ts, args)
	case "serve":
		err = serveForMCP(ts, args)
	case "tools":
		err = s.clients[args[0]].printTools(ctx, ts.Stdout())
	case "call":
		if file, ok := strings.CutPrefix(args[2], "@"); ok {
			args[2] = ts.ReadFile(file)
		}
		s.answer, err = s.call(ctx, strings.Split(args[0], ","), args[1], args[2])
		fmt.Fprint(ts.Stdout(), s.answer)
	case "changed":
		select {
		case <-s.clients[args[0]].changed:
		case <-ctx.Done():
			err = ctx.Err()
		}
	case "stop":
		err = s.clients[args[0]].Close()
	case "log":
		var script strings.Builder
		script.WriteString("> Go on.\n@tool " + args[1] + "\n\\" + strings.ReplaceAll(s.answer, "\n", "\n\\") + "\n")
		for _, part := range args[2:] {
			script.WriteString(ts.ReadFile(filepath.Join(ts.Getenv("TESTDATA"), "scripts", "sessions", part+".txt")))
		}
		err = logtest.Session{ID: args[0], Cwd: ts.Getenv("SHOP"), Day: 30, Script: script.String()}.WriteClaudeCode(filepath.Join(ts.Getenv("HOME"), ".claude"))
	case "hold":
		s.lock = flock.New(filepath.Join(ts.Getenv("HOME"), ".knack", "lock"))
		_, err = s.lock.TryLockContext(ctx, 10*time.Millisecond)
	case "release":
		err = s.lock.Close()
	default:
		ts.Fatalf("mcp has no verb %q", verb)
	}
	if negated != (err != nil) {
		ts.Fatalf("got the error %v", err)
	} else if negated {
		fmt.Fprint(ts.Stderr(), err)
	}
}

func knackIn(ts *testscript.TestScript, args []string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(ts.Getenv("BIN"), "knack"), args...)
	cmd.Dir, cmd.Env = ts.MkAbs("."), []string{"HOME=" + ts.Getenv("HOME"), "TMPDIR=" + ts.Getenv("TMPDIR")}
	return cmd
}

func (s *mcpScript) connect(ctx context.Context, ts *testscript.TestScript, name string, transport mcp.Transport, version string) (err error) {
	c := &mcpClient{changed: make(chan struct{}, 100)}
	c.ClientSession, err = mcp.NewClient(&mcp.Implementation{Name: "script"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { c.changed <- struct{}{} },
	}).Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	if err == nil {
		s.clients[name] = c
		ts.Defer(func() { _ = c.Close() })
		fmt.Fprintln(ts.Stdout(), c.InitializeResult().Instructions)
	}
	return err
}

type headers map[string]string

func (h headers) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for name, value := range h {
		r.Header.Set(name, value)
	}
	return http.DefaultTransport.RoundTrip(r)
}

func (s *mcpScript) dial(ctx context.Context, ts *testscript.TestScript, args []string) error {
	h := headers{}
	flags := flag.NewFlagSet("dial", flag.ContinueOnError)
	flags.Func("token", "", func(v string) error { h["Authorization"] = "Bearer " + v; return nil })
	flags.Func("origin", "", func(v string) error { h["Origin"] = v; return nil })
	version := flags.String("version", "", "")
	ts.Check(flags.Parse(args))
	return s.connect(ctx, ts, flags.Arg(0), &mcp.StreamableClientTransport{Endpoint: flags.Arg(1), HTTPClient: &http.Client{Transport: h}}, *version)
}

func serveForMCP(ts *testscript.TestScript, args []string) error {
	daemon := knackIn(ts, append([]string{"serve", "--port", "0"}, args...))
	log, err := daemon.StderrPipe()
	if err == nil {
		err = daemon.Start()
	}
	if err != nil {
		return err
	}
	ts.Defer(func() { _, _ = daemon.Process.Signal(os.Interrupt), daemon.Wait() })
	serving := regexp.MustCompile(`msg=serving address=(\S+)`)
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if match := serving.FindStringSubmatch(lines.Text()); match != nil {
			ts.Setenv("HUB", "http://"+match[1])
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return nil
		}
	}
	return errors.New("the daemon did not start")
}

func (c *mcpClient) printTools(ctx context.Context, out io.Writer) error {
	for tool, err := range c.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		schema, _ := json.Marshal(tool.InputSchema) // it came as JSON
		fmt.Fprintf(out, "%s read-only=%t %s\n", tool.Name, tool.Annotations.ReadOnlyHint, schema)
	}
	return nil
}

// call makes one call on each of the clients at once, and joins the answers.
func (s *mcpScript) call(ctx context.Context, clients []string, tool, arguments string) (string, error) {
	answers := make([]string, len(clients))
	var group errgroup.Group
	for i, name := range clients {
		group.Go(func() error {
			result, err := s.clients[name].CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(cmp.Or(arguments, "{}"))})
			if err != nil {
				return err
			}
			text := result.Content[0].(*mcp.TextContent).Text
			if result.IsError {
				return errors.New("tool error: " + text)
			}
			answers[i] = text
			return nil
		})
	}
	err := group.Wait()
	return strings.Join(answers, ""), err
}
