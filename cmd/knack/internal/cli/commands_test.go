package cli

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/knack/knack/internal/logtest"
)

// scriptCommands are described in testdata/scripts/README.md.
var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){
	"session":  positive(3, writeSession),
	"uses":     positive(4, writeUses),
	"checkout": positive(1, makeCheckout),
	"exits":    positive(2, requireExit),
	"await":    positive(2, await),
	"capture":  positive(2, capture),
	"shape":    positive(1, requireShape),
	"resave":   positive(2, resave),
	"unzip":    positive(2, unpackZip),
	"index":    positive(1, fetchIndex),
	"snapshot": positive(2, snapshot),
	"model":    positive(1, serveModel),
	"calls":    positive(1, requireCalls),
	"cite":     positive(2, fillInReply),
	"hub":      positive(1, scriptHub),
	"cert":     positive(2, scriptCertificate),
	"become":   positive(1, become),
	"parrot":   positive(2, writeParrot),
	"mcp":      scriptMCP,
	"agents":   positive(1, fakeAgents),
	"payload":  positive(3, writePayload),
	"briefed":  positive(3, writeBriefed),
	"blocked":  positive(3, writeBlocked),
	"prompts":  positive(2, writePrompts),

	"hyphenate": positive(2, hyphenate),
	"nowhere":   requireNowhere,

	"newdatabase": positive(1, newDatabase),
}

func positive(least int, run func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < least {
			ts.Fatalf("this command cannot be negated, and takes %d arguments or more", least)
		}
		run(ts, args)
	}
}

// sessionsKey holds the sessions that a script has written, by ID.
type sessionsKey struct{}

func writeSession(ts *testscript.TestScript, args []string) {
	written := ts.Value(sessionsKey{}).(map[string]logtest.Session)
	s := logtest.Session{Day: len(written)}
	flags := flag.NewFlagSet("session", flag.ContinueOnError)
	flags.StringVar(&s.Cwd, "in", ts.Getenv("SHOP"), "")
	flags.StringVar(&s.Remote, "remote", "", "")
	forkOf := flags.String("fork", "", "")
	ts.Check(flags.Parse(args))
	s.ID = flags.Arg(1)
	if origin, ok := written[*forkOf]; ok {
		s.ForkOf = &origin
	} else if earlier, ok := written[s.ID]; ok {
		s = earlier
	}
	for _, name := range flags.Args()[2:] {
		s.Script += ts.ReadFile(filepath.Join(ts.Getenv("TESTDATA"), "scripts", "sessions", name+".txt"))
	}
	written[s.ID] = s
	switch home := ts.Getenv("HOME"); flags.Arg(0) {
	case "claude-code":
		ts.Check(s.WriteClaudeCode(cmp.Or(ts.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))))
	case "codex":
		ts.Check(s.WriteCodex(cmp.Or(ts.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))))
	default:
		ts.Fatalf("the agent is claude-code or codex")
	}
}

// writeUses writes sessions that load versions of a skill, and go well or badly.
func writeUses(ts *testscript.TestScript, args []string) {
	n, err := strconv.Atoi(args[0])
	ts.Check(err)
	var loads strings.Builder
	for _, version := range args[3:] {
		fmt.Fprintf(&loads, "@skill %s %s\nA line.\n", args[2], strings.Replace(version, "=", " ", 1))
	}
	script := "> Please look into it.\n" + loads.String() + map[string]string{"well": "$ ls\n< Done.", "badly": "! ls a\n! ls a\n< Done.\n> No, that is wrong.\n! ls b"}[args[1]]
	written := ts.Value(sessionsKey{}).(map[string]logtest.Session)
	for range n {
		s := logtest.Session{ID: "use-" + strconv.Itoa(len(written)), Cwd: ts.Getenv("SHOP"), Day: len(written), Script: script}
		written[s.ID] = s
		ts.Check(s.WriteClaudeCode(filepath.Join(ts.Getenv("HOME"), ".claude")))
	}
}

func makeCheckout(ts *testscript.TestScript, args []string) {
	ts.Check(logtest.Checkout(ts.MkAbs(args[0]), strings.Join(args[1:], "")))
}

func requireExit(ts *testscript.TestScript, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

func capture(ts *testscript.TestScript, args []string) {
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if len(match) != 2 {
		ts.Fatalf("no match for %#q in stdout", args[1])
	}
	ts.Setenv(args[0], match[1])
}

func requireShape(ts *testscript.TestScript, paths []string) {
	var result any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &result))
	for _, path := range paths {
		value := result
		for key := range strings.SplitSeq(path, ".") {
			switch v := value.(type) {
			case map[string]any:
				value = v[key]
			case []any:
				if value = nil; key == "0" && len(v) > 0 {
					value = v[0]
				}
			default:
				value = nil
			}
		}
		if value == nil {
			ts.Fatalf("%s is missing or null in stdout", path)
		}
	}
}

func snapshot(ts *testscript.TestScript, args []string) {
	var listing strings.Builder
	ts.Check(filepath.WalkDir(ts.MkAbs(args[1]), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		for _, name := range args[2:] {
			if entry.Name() == name && entry.IsDir() {
				return fs.SkipDir
			}
		}
		switch {
		case entry.IsDir():
			fmt.Fprintf(&listing, "%s/\n", path)
		case entry.Type() == fs.ModeSocket:
			fmt.Fprintf(&listing, "%s=\n", path)
		case entry.Type().IsRegular():
			fmt.Fprintf(&listing, "%s %x\n", path, sha256.Sum256([]byte(ts.ReadFile(path))))
		default:
			target, err := os.Readlink(path)
			fmt.Fprintf(&listing, "%s -> %s\n", path, target)
			return err
		}
		return nil
	}))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(listing.String()), 0o600))
}
