package core_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/knack/knack/core/internal/bundle"
	"github.com/knack/knack/sdk/client"
)

func TestPowersFromAHubWaitForTheMember(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it has no executable bit")
	}
	p := newPair(t)
	p.sync(t)
	installed := filepath.Join(p.home, "shop", ".claude", "skills", "notes")
	publish := func(keys, script string) {
		t.Helper()
		archive, err := bundle.Write([]bundle.Skill{{Name: "notes", Project: "git.example.com/acme/shop", Executable: []string{"go.sh"}, Files: bundle.Files{
			"SKILL.md": []byte("---\nname: notes\ndescription: Use for release notes\n" + keys + "---\nRun `./go.sh`.\n"), "go.sh": []byte(script),
		}}})
		must(t, err)
		_, err = p.hub.Transfer().Import(t.Context(), client.ImportRequest{Archive: archive})
		must(t, err)
		_, err = p.hub.Decisions().ApproveSkill(t.Context(), "notes", "")
		must(t, err)
	}
	require := func(when string, executable, hooks bool) {
		t.Helper()
		if skipped := p.sync(t).Skipped; len(skipped) > 0 {
			t.Fatalf("%s: %v", when, skipped)
		}
		_, err := p.member.Queries().ReviewQueue(t.Context(), client.Admin, client.Page{})
		must(t, err)
		info, err := os.Stat(filepath.Join(installed, "go.sh"))
		text, _ := os.ReadFile(filepath.Join(installed, "SKILL.md"))
		if got := err == nil && info.Mode()&0o100 != 0; got != executable || strings.Contains(string(text), "hooks:") != hooks {
			t.Fatalf("%s: executable is %v, and the skill is:\n%s", when, got, text)
		}
	}
	approve := func() {
		t.Helper()
		_, err := p.member.Decisions().ApproveSkill(t.Context(), "notes", "")
		must(t, err)
	}
	publish("", "echo 1\n")
	require("on arrival", false, false)
	require("at the next sync", false, false)
	approve()
	require("once approved", true, false)

	publish("", "echo 2\n")
	require("with a changed script", false, false)
	approve()

	publish("hooks: {Stop: ./go.sh}\n", "echo 2\n")
	require("with a hook", true, false)
	_, err := p.member.Decisions().RejectSkill(t.Context(), "notes", "")
	must(t, err)
	require("once rejected", true, false)
	if _, err := p.member.Decisions().ApproveSkill(t.Context(), "notes", ""); err == nil {
		t.Fatal("the rejected version waits again")
	}

	publish("hooks: {Stop: ./go.sh}\n", "echo 3\n")
	require("with the hook again", true, false)
	approve()
	require("once the hook is approved", true, true)
	requireSound(t, p.member, true)
}
