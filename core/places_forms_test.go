package core_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/leaktest"
	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/client"
)

func (p *pair) reopenWithMask(t *testing.T, pattern string) *core.Hub {
	t.Helper()
	must(t, p.member.Close())
	must(t, os.WriteFile(filepath.Join(p.home, ".knack", "config.yaml"), []byte("ingest:\n  mask_patterns: ['"+pattern+"']\n"), 0o600))
	p.member = openHub(t, p.home)
	return p.member
}

func TestIgnoreFindsStoredWorkInAFolderThatAMaskHides(t *testing.T) {
	p := newPair(t)
	bank := p.roam(t, roaming)
	workIn(t, p.home, "bank")
	workIn(t, p.home, "blog")
	hub := p.reopenWithMask(t, `bank|blog`)
	requireMarks(t, hub, allMarks)
	_, err := hub.Maintenance().Ignore(t.Context(), client.IgnoreRequest{Path: bank})
	must(t, err)
	if content, err := hub.Queries().Trajectory(t.Context(), "bank0"); err == nil {
		t.Errorf("a session that began in the folder is still stored: %v", content.Events)
	}
	requireMarks(t, hub, shopMarks)
	if _, err := hub.Queries().Trajectory(t.Context(), "blog0"); err != nil {
		t.Errorf("a session in another folder that the mask hides is lost: %v", err)
	}
}

func TestWorkInAFolderThatAMaskHidesIsNotUploaded(t *testing.T) {
	p := newPair(t)
	p.roam(t, "> Look at the START.\n$ ls\n$ cat /srv/client/rates.txt\nRATES")
	p.reopenWithMask(t, "client")
	p.sync(t)
	requireMarks(t, p.hub, "START")
}

func TestIgnoreSeesThroughWildcards(t *testing.T) {
	p := newPair(t)
	bank := p.roam(t, "> Look at the START.\n$ cat ../sh*/cart.go\nCART\n$ cat ../*/rates.txt\nRATES\n$ cat ../b?nk/loans.txt\nLOANS")
	_, err := p.member.Maintenance().Ignore(t.Context(), client.IgnoreRequest{Path: bank})
	must(t, err)
	requireMarks(t, p.member, "START CART")
}

func TestIgnoreLeavesNothingInTheStoresFiles(t *testing.T) {
	const word = "ZQXJKVWPYF"
	home := tempDir(t)
	bank := filepath.Join(home, "bank")
	must(t, logtest.Session{ID: "private", Cwd: bank, Day: 1, Script: "> Look at " + word + "."}.WriteClaudeCode(filepath.Join(home, ".claude")))
	holders := func() leaktest.Found { return leaktest.Dir(t, filepath.Join(home, ".knack"), word) }
	hub := openHub(t, home)
	learnPaths(t, hub)
	if must(t, hub.Close()); len(holders()) == 0 {
		t.Fatal("the search does not find what is stored")
	}
	hub = openHub(t, home)
	_, err := hub.Maintenance().Ignore(t.Context(), client.IgnoreRequest{Path: bank})
	must(t, err)
	if must(t, hub.Close()); len(holders()) > 0 {
		t.Errorf("it is still in %v", holders())
	}
}
