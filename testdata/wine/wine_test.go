//go:build wine && linux

// Package wine runs the Windows program that KNACK_EXE names under Wine, and the PowerShell that it writes in pwsh.
// Both run in a scratch home.
package wine

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/knack/knack/internal/logtest"
)

// machine is a Wine prefix with a person's home folder in it.
type machine struct {
	// root holds all the rest. bin has knack.exe, and a script named knack that starts it.
	root, bin, home, project string
	env                      []string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o700))
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func holds(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("%q is not in:\n%s", want, text)
	}
}

// windows returns a path as Wine's programs see it.
func windows(path string) string { return "Z:" + strings.ReplaceAll(path, "/", `\`) }

func tool(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	must(t, err)
	return path
}

func newMachine(t *testing.T) machine {
	root := t.TempDir()
	m := machine{root: root, bin: root + "/Program Files", home: root + "/Ann Lee", project: root + "/Ann Lee/shop"}
	m.env = []string{
		"HOME=" + root, "PATH=" + m.bin + ":/usr/bin:/bin", "LANG=C.UTF-8", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off",
		"WINEPREFIX=" + root + "/prefix", "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=",
	}
	must(t, logtest.Checkout(m.project, "https://example.com/acme/shop.git"))
	write(t, m.bin+"/knack.exe", read(t, os.Getenv("KNACK_EXE")))
	write(t, m.bin+"/knack", fmt.Sprintf("#!/bin/sh\nexec '%s' \"$0.exe\" \"$@\"\n", tool(t, "wine")))
	stop := exec.Command(tool(t, "wineserver"), "--kill") // only the server of this prefix
	stop.Env = m.env
	t.Cleanup(func() { _ = stop.Run() }) // it fails if the server has ended by itself
	must(t, os.Mkdir(root+"/prefix", 0o700))
	m.run(t, "", "wineserver", "--persistent")
	m.run(t, "", "wine", "reg", "add", `HKCU\Volatile Environment`, "/v", "USERPROFILE", "/d", windows(m.home), "/f")

	// Go needs ProcessPrng, which Wine lacks before 8.15. This library forwards it to an older function that does the same.
	library := root + "/prefix/drive_c/windows/system32/bcryptprimitives.dll"
	if _, err := os.Stat(library); err != nil {
		write(t, root+"/prng.def", "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
		m.run(t, "", "ld", "-m", "i386pep", "--shared", "--entry=0", "-o", library, root+"/prng.def")
	}
	return m
}

// run returns what a program printed. Its output goes to a file, since Wine's services would hold a pipe open.
func (m machine) run(t *testing.T, stdin, name string, args ...string) string {
	t.Helper()
	out, err := os.CreateTemp(m.root, "out")
	must(t, err)
	defer func() { must(t, out.Close()) }()
	cmd := exec.CommandContext(t.Context(), tool(t, name), args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = m.project, m.env, strings.NewReader(stdin), out, out
	if err := cmd.Run(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, read(t, out.Name()))
	}
	return read(t, out.Name())
}

func (m machine) knack(t *testing.T, args ...string) string {
	t.Helper()
	return m.run(t, "", m.bin+"/knack", args...)
}

func (m machine) pwsh(t *testing.T, script string) string {
	t.Helper()
	return m.run(t, "", "pwsh", "-NoProfile", "-NonInteractive", "-Command", "$ErrorActionPreference = 'Stop'; "+script)
}

const (
	failed = `.\tools\test.ps1`
	fixed  = `$env:RATES = "data\rates.json"; .\tools\test.ps1`
	cause  = "LookupError: no table of rates was given"
)

func TestWindows(t *testing.T) {
	m := newMachine(t)
	const ownSettings = "{\r\n  \"model\": \"large\"\r\n}\r\n"
	settings := m.home + "/.claude/settings.json"
	write(t, settings, ownSettings)
	write(t, m.project+"/tools/test.ps1", `"rates from $env:RATES"`)
	for day := range 4 {
		script := fmt.Sprintf("> Run the tests of part %d.\n! %s\n%s\n$ %s\n4 passed in 0.2s\n", day, failed, cause, fixed)
		must(t, logtest.Session{ID: fmt.Sprint("s", day), Cwd: windows(m.project), Day: day, Script: script}.WriteClaudeCode(m.home+"/.claude/projects"))
	}

	t.Log(m.knack(t, "learn", "--yes"))
	skills, err := filepath.Glob(m.project + "/.claude/skills/*/SKILL.md")
	if err != nil || len(skills) != 1 {
		t.Fatalf("the skills that were installed are %q: %v", skills, err)
	}
	m.knack(t, "skill", "install")
	m.knack(t, "setup", "--yes")
	m.knack(t, "check")

	t.Run("lesson", func(t *testing.T) {
		command := regexp.MustCompile("`(\\$env:[^`]*)`").FindStringSubmatch(read(t, skills[0]))
		if command == nil || command[1] != fixed {
			t.Fatalf("the skill lacks %s:\n%s", fixed, read(t, skills[0]))
		}
		holds(t, m.pwsh(t, command[1]), `rates from data\rates.json`)
	})
	t.Run("hook", func(t *testing.T) { m.tryHook(t, settings) })
	t.Run("completion", func(t *testing.T) {
		holds(t, m.pwsh(t, `knack completion powershell | Out-String | Invoke-Expression; (TabExpansion2 'knack unin' 10).CompletionMatches.CompletionText`), "uninstall")
	})
	t.Run("uninstall", func(t *testing.T) {
		m.knack(t, "uninstall", "--yes")
		if _, err := os.Stat(skills[0]); err == nil {
			t.Errorf("%s is left", skills[0])
		}
		if got := read(t, settings); got != ownSettings {
			t.Errorf("the settings are %q, and were %q", got, ownSettings)
		}
	})
	t.Run("demo", func(t *testing.T) { holds(t, m.knack(t, "demo"), "fails with") })
}

// tryHook gives the hook's command to each shell that an agent may use on Windows.
func (m machine) tryHook(t *testing.T, settings string) {
	var file struct {
		Hooks map[string][]struct {
			Matcher string
			Hooks   []struct{ Command string }
		}
	}
	must(t, json.Unmarshal([]byte(read(t, settings)), &file))
	entry := file.Hooks["PostToolUseFailure"][0]
	holds(t, entry.Matcher, "PowerShell")
	payload := func(session string) string {
		path := filepath.Join(m.root, session+".json")
		write(t, path, fmt.Sprintf(`{"session_id": %q, "cwd": %q, "hook_event_name": "PostToolUseFailure", "tool_name": "PowerShell", "tool_input": {"command": %q}, "error": %q}`,
			session, windows(m.project), failed, "Exit code 1\n"+cause))
		return path
	}
	command := entry.Hooks[0].Command
	write(t, m.root+"/hook.bat", "@"+command+" <"+windows(payload("cmd"))+"\r\n")
	holds(t, m.run(t, "", "wine", "cmd", "/c", windows(m.root+"/hook.bat")), "$env:RATES")
	// These shells are Linux's, so the path loses its drive and names the script beside knack.exe.
	command = strings.NewReplacer("Z:", "", "knack.exe", "knack").Replace(command)
	holds(t, m.run(t, read(t, payload("bash")), "bash", "-c", command), "$env:RATES")
	holds(t, m.pwsh(t, "Get-Content '"+payload("pwsh")+"' | "+command), "$env:RATES")
}
