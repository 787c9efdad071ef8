package core_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/client"
)

// roaming is a session in the shop that also works in the bank. Each of its marks is a word in capitals.
const roaming = `> Look at the START.
	$ cat cart.go
	CART
	> Now the ASKED.
	$ cd ../bank && cat rates.txt
	RATES
	< It says QUOTED.
	> Go BACK.
	$ cat /etc/hosts
	HOSTS
	@read ../bank/loans.txt
	LOANS
	$ cat ~/bank-copy/fees.txt
	FEES`

const (
	allMarks  = "START CART ASKED RATES QUOTED BACK HOSTS LOANS FEES"
	shopMarks = "START CART BACK HOSTS"
)

// roam writes the session's log, and returns the bank's folder.
func (p *pair) roam(t *testing.T, script string) string {
	t.Helper()
	for _, name := range []string{"bank", "bank-copy"} {
		must(t, logtest.Checkout(filepath.Join(p.home, name), "https://git.example.com/acme/bank"))
	}
	must(t, logtest.Session{ID: "roaming", Cwd: filepath.Join(p.home, "shop"), Day: 3, Script: script}.WriteClaudeCode(filepath.Join(p.home, ".claude")))
	return filepath.Join(p.home, "bank")
}

func requireMarks(t *testing.T, hub *core.Hub, want string) {
	t.Helper()
	learnPaths(t, hub)
	content, err := hub.Queries().Trajectory(t.Context(), "roaming")
	must(t, err)
	text, err := json.Marshal(content.Events)
	must(t, err)
	marks := regexp.MustCompile(strings.ReplaceAll(allMarks+" DIARY", " ", "|")).FindAllString(string(text), -1)
	if got := strings.Join(marks, " "); got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
}

func TestWorkInAnIgnoredFolderIsNotStored(t *testing.T) {
	p := newPair(t)
	begun, _, _ := strings.Cut(roaming, "\n\t$ cd ../bank")
	bank := p.roam(t, begun)
	_, err := p.member.Maintenance().Ignore(t.Context(), client.IgnoreRequest{Path: bank})
	must(t, err)
	requireMarks(t, p.member, "START CART ASKED")
	p.roam(t, roaming)
	requireMarks(t, p.member, shopMarks)
	_, err = p.member.Maintenance().Unignore(t.Context(), bank)
	must(t, err)
	requireMarks(t, p.member, allMarks)
}

func TestMaskOnAFolderNameDoesNotHideItFromIgnore(t *testing.T) {
	p := newPair(t)
	bank := p.roam(t, roaming)
	workIn(t, p.home, "bank")
	must(t, p.member.Close())
	must(t, os.WriteFile(filepath.Join(p.home, ".knack", "config.yaml"), []byte("ingest:\n  mask_patterns: ['bank']\n"), 0o600))
	hub := openHub(t, p.home)
	_, err := hub.Maintenance().Ignore(t.Context(), client.IgnoreRequest{Path: bank})
	must(t, err)
	requireMarks(t, hub, shopMarks)
	if _, err := hub.Queries().Trajectory(t.Context(), "bank0"); err == nil {
		t.Error("a session that began in the folder was stored")
	}
}

func TestIgnoreReachesSessionsThatBeganElsewhere(t *testing.T) {
	p := newPair(t)
	bank := p.roam(t, roaming)
	_, err := p.member.Member().Share(t.Context(), client.ShareRequest{Dir: bank})
	must(t, err)
	p.sync(t)
	for _, step := range []struct {
		dryRun bool
		want   string
	}{{true, allMarks}, {false, shopMarks}} {
		result, err := p.member.Maintenance().Ignore(t.Context(), client.IgnoreRequest{Path: bank, DryRun: step.dryRun})
		if must(t, err); result.Trimmed != 1 || result.Deleted != 0 {
			t.Errorf("trimmed %d and deleted %d, want 1 and 0", result.Trimmed, result.Deleted)
		}
		requireMarks(t, p.member, step.want)
		p.sync(t)
		requireMarks(t, p.hub, step.want)
	}
}

func TestWorkInAProjectThatIsNotSharedStays(t *testing.T) {
	p := newPair(t)
	must(t, os.Mkdir(filepath.Join(p.home, "notes"), 0o700))
	bank := p.roam(t, roaming+"\n$ cat ../notes/today.txt\nDIARY")
	p.sync(t)
	requireMarks(t, p.member, allMarks+" DIARY")
	requireMarks(t, p.hub, shopMarks)
	if sent := p.sync(t).Sent; len(sent) > 0 {
		t.Errorf("sent again: %v", sent)
	}
	_, err := p.member.Member().Share(t.Context(), client.ShareRequest{Dir: bank})
	must(t, err)
	p.sync(t)
	requireMarks(t, p.hub, allMarks)
}
