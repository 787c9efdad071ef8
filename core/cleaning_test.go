package core_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/core/internal/backup"
	"github.com/knack/knack/internal/leaktest"
	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/client"
)

const licence = "ACME-12345678"

// useLicence writes sessions from which a lesson with the licence is learnt. Each starts with more.
func useLicence(t *testing.T, home, more string) {
	t.Helper()
	for day := range 3 {
		must(t, logtest.Session{ID: "licence" + strconv.Itoa(day), Cwd: filepath.Join(home, "shop"), Day: 3 + day, Script: more + `> Run the tests of the ledger.
			! make test
			error: ACME_LIC is not set
			$ ACME_LIC=` + licence + ` make test
			3 passed`}.WriteClaudeCode(filepath.Join(home, ".claude")))
	}
}

// withMasks opens a home again with these patterns. It deletes the logs, so that the store has the only copy.
func withMasks(t *testing.T, hub *core.Hub, home, patterns string) *core.Hub {
	t.Helper()
	must(t, hub.Close())
	must(t, os.RemoveAll(filepath.Join(home, ".claude", "projects")))
	must(t, os.WriteFile(filepath.Join(home, ".knack", "config.yaml"), []byte("ingest:\n  mask_patterns: ["+patterns+"]\n"), 0o600))
	return openHub(t, home)
}

// requireOnly searches every byte below dir.
func requireOnly(t *testing.T, dir, kept string, gone ...string) {
	t.Helper()
	found := leaktest.Dir(t, dir, append(gone, kept)...)
	if len(found[kept]) == 0 {
		t.Errorf("%q was lost", kept)
	}
	if delete(found, kept); len(found) > 0 {
		t.Errorf("still there: %v", found)
	}
}

func TestMaskAddedLaterReachesTheHomeAndTheHub(t *testing.T) {
	var long strings.Builder // so that a session is sent in several pieces, with the licence in the last
	for i := range 45 {
		fmt.Fprintf(&long, "> Step %d. %s\n", i, strings.Repeat("word ", 5000))
	}
	for name, more := range map[string]string{"short sessions": "", "long sessions": long.String()} {
		t.Run(name, func(t *testing.T) {
			p := newPair(t)
			useLicence(t, p.home, more)
			p.sync(t)
			learnPaths(t, p.hub)
			p.sync(t)
			if text := p.installed(t); !strings.Contains(text, licence) {
				t.Fatalf("the hub's skill lacks the licence:\n%s", text)
			}
			p.member = withMasks(t, p.member, p.home, `'ACME-\d{8}'`)
			requireOnly(t, p.home, "RATES_FILE", licence)
			p.sync(t)
			p.requireOnHub(t, 5)
			requireOnly(t, p.hubHome, "RATES_FILE", licence, `ACME-\d`)
			if result := p.sync(t); len(result.Sent)+len(result.Proposed)+len(result.Skipped) > 0 {
				t.Errorf("the next sync still has work: %+v", result)
			}
			if text := p.installed(t); !strings.Contains(text, "RATES_FILE") || strings.Contains(text, "REDACTED") {
				t.Errorf("got the skill:\n%s", text)
			}
			requireSound(t, p.member, true)
			requireSound(t, p.hub, true)
		})
	}
}

func TestMaskReachesATenantsSessionsAndInbox(t *testing.T) {
	p := newPair(t)
	useLicence(t, p.home, "")
	preview, err := p.member.Member().Sync(t.Context(), client.SyncRequest{DryRun: true, Content: true})
	must(t, err)
	_, err = p.hub.CreateToken(t.Context(), client.TokenRequest{Name: "ada", Role: client.Member, Tenant: "acme"})
	must(t, err)
	tenant, err := p.hub.Tenant(t.Context(), "acme")
	must(t, err)
	parts := preview.Content.Parts
	_, err = tenant.Team().Upload(t.Context(), ada, client.Upload{Parts: parts[:len(parts)-1]})
	must(t, err)
	learnPaths(t, tenant)
	_, err = tenant.Team().Upload(t.Context(), ada, client.Upload{Parts: parts[len(parts)-1:]})
	must(t, err)
	withMasks(t, p.hub, p.hubHome, `'ACME-\d{8}'`)
	requireOnly(t, p.hubHome, "RATES_FILE", licence)
}

func TestMaskThatIsSetAgainReachesWhatCameBetween(t *testing.T) {
	home := tempDir(t)
	workIn(t, home, "shop")
	hub := withMasks(t, withMasks(t, openHub(t, home), home, `'ACME-\d{8}'`), home, "")
	useLicence(t, home, "")
	learnPaths(t, hub)
	requireOnly(t, filepath.Join(home, ".knack"), licence)
	withMasks(t, hub, home, `'ACME-\d{8}'`)
	requireOnly(t, home, "ACME_LIC", licence)
}

func TestHeldMaskLetsNothingLeave(t *testing.T) {
	p := newPair(t)
	learnPaths(t, p.member)
	p.member = withMasks(t, p.member, p.home, `'[a-z]+'`)
	p.sync(t)
	p.requireOnHub(t, 0)
	p.member = withMasks(t, p.member, p.home, "'please'")
	p.sync(t)
	p.requireOnHub(t, 2)
	requireOnly(t, p.hubHome, "Run the tests", "tests, please")
	content, err := p.member.Queries().Trajectory(t.Context(), "shop0")
	must(t, err)
	if text, _ := json.Marshal(content.Events); !strings.Contains(string(text), "Run the tests") {
		t.Errorf("the stored session was changed: %s", text)
	}
}

func TestCleaningSaysWhichLinesItsPassWithdrew(t *testing.T) {
	home := unpackReleased(t, "backup.tar.zst")
	must(t, os.WriteFile(filepath.Join(home, ".knack", "config.yaml"), []byte("ingest:\n  mask_patterns: [invoice]\n"), 0o600))
	var warnings strings.Builder
	env := map[string]string{"HOME": home, "USERPROFILE": home}
	hub, err := core.Open(t.Context(), core.Options{Getenv: func(name string) string { return env[name] }, Warn: func(text string) { warnings.WriteString(text) }})
	must(t, err)
	must(t, hub.Close())
	if !strings.Contains(warnings.String(), "alembic downgrade base") {
		t.Errorf("got the warnings %q", &warnings)
	}
}

// unpackReleased returns a person's home folder with knack's as the last release left it.
func unpackReleased(t *testing.T, name string) string {
	t.Helper()
	home := tempDir(t)
	file, err := os.Open("../testdata/upgrade/" + name)
	must(t, err)
	must(t, os.Mkdir(filepath.Join(home, ".knack"), 0o700))
	_, err = backup.Unpack(t.Context(), file, filepath.Join(home, ".knack"))
	must(t, err)
	must(t, file.Close())
	return home
}

// The last release stored secrets that are now recognised, and work in a folder that was ignored.
func TestUpgradeCleansTheReleasedHome(t *testing.T) {
	missed := []string{"Plum7-gravel-Otter", "Wren4-basalt-Fig", "q7Zk2mVx9Lp4Rt8w", "balance-of-the-vault"}
	home := unpackReleased(t, "secrets.tar.zst")
	if found := leaktest.Dir(t, home, missed...); len(found) != len(missed) {
		t.Fatalf("the released home has only %v", found)
	}
	hub := openHub(t, home)
	requireOnly(t, home, "SHOP_RATES_FILE", missed...)
	if result := learnPaths(t, hub); result.Trajectories != 3 || len(result.Skills)+len(result.Skipped) > 0 {
		t.Errorf("the next pass gave %+v", result)
	}
	requireSound(t, hub, true)
}
