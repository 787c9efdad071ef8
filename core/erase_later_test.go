package core_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/client"
)

func TestAForkBringsNoRowThatWasWrittenAfterTheForgetting(t *testing.T) {
	home := tempDir(t)
	say(t, home, "private", 1, "> Look at the cart.")
	hub := openHub(t, home)
	learnAll(t, hub)
	forgetSession(t, hub, "private")
	grown := "> Look at the cart.\n" + privateRule
	say(t, home, "private", 1, grown)
	say(t, home, "fork", 1, grown+"\n"+otherRule)
	learnAll(t, hub)
	requireHeld(t, home, false)
	lessonWith(t, hub, otherWord)
}

func TestUpgradeFinishesWhatTheLastReleaseForgot(t *testing.T) {
	home := tempDir(t)
	say(t, home, "private", 1, privateRule)
	hub := openHub(t, home)
	learnAll(t, hub)
	must(t, hub.Close())
	// That release deleted the session and noted its ID, and had no record of redaction.
	s, err := store.Open(filepath.Join(home, ".knack", "store"))
	must(t, err)
	ref := domain.Ref{Agent: "claude-code", ID: "private"}
	must(t, s.Forgotten().Put(ref.Key(), store.Forgotten{}))
	must(t, s.Forget(ref))
	must(t, s.Redaction().Delete(""))
	must(t, s.Close())

	hub = openHub(t, home)
	requireHeld(t, home, false)
	say(t, home, "resumed", 1, privateRule+"\n"+otherRule)
	learnAll(t, hub)
	requireHeld(t, home, false)
	lessonWith(t, hub, otherWord)
}

func TestHintObeysAMaskBeforeTheStoreIsOpened(t *testing.T) {
	home := tempDir(t)
	workIn(t, home, "shop")
	useLicence(t, home, "")
	learnAll(t, openHub(t, home))
	env := map[string]string{"HOME": home, "USERPROFILE": home}
	for _, settings := range []string{"", "ingest:\n  mask_patterns: ['ACME-\\d{8}']\n"} {
		must(t, os.WriteFile(filepath.Join(home, ".knack", "config.yaml"), []byte(settings), 0o600))
		hint, err := core.Hint(core.Options{Getenv: func(name string) string { return env[name] }},
			client.HintRequest{Command: "make test", Output: "error: ACME_LIC is not set", Status: "failed", Cwd: filepath.Join(home, "shop")})
		if must(t, err); !strings.Contains(hint.Text, "ACME_LIC=") || strings.Contains(hint.Text, licence) != (settings == "") {
			t.Errorf("with the settings %q, got %q", settings, hint.Text)
		}
	}
}

func TestAMembersMaskReachesTheHistoryOfOtherMembers(t *testing.T) {
	p := newPair(t)
	useLicence(t, p.home, "")
	p.sync(t)
	learnPaths(t, p.hub)
	home := tempDir(t)
	must(t, logtest.Checkout(filepath.Join(home, "shop"), "https://git.example.com/acme/shop"))
	must(t, os.Mkdir(filepath.Join(home, ".claude"), 0o700))
	colleague := &pair{home: home, url: p.url, member: openHub(t, home)}
	colleague.connect(t)
	_, err := colleague.member.Member().Share(t.Context(), client.ShareRequest{Dir: filepath.Join(home, "shop")})
	must(t, err)
	colleague.sync(t)
	requireOnly(t, home, licence)

	p.member = withMasks(t, p.member, p.home, `'ACME-\d{8}'`)
	p.sync(t)
	learnPaths(t, p.hub)
	colleague.sync(t)
	requireOnly(t, home, "ACME_LIC", licence)
	requireSound(t, colleague.member, true)
}

func TestASkillLearnsOnThoughACommittedLineLooksLikeASecret(t *testing.T) {
	const line = "- The local password is devWinter12.\n"
	p := newPair(t)
	learnAll(t, p.member)
	name := lessonWith(t, p.member, "RATES_FILE").Skill
	must(t, p.member.Close())
	// A rewrite commits the line without verifying it, as a release did that did not know the form.
	lib, err := library.Open(filepath.Join(p.home, ".knack", "skill"))
	must(t, err)
	_, err = lib.Rewrite(name, library.Edit{
		File: func(text string) string { return text }, Message: func(text string) string { return text },
		Revision: func(rev domain.Revision) domain.Revision {
			rev.Files = map[string][]byte{domain.SkillFile: []byte(string(rev.Files[domain.SkillFile]) + line)}
			return rev
		},
	})
	must(t, err)

	p.member = openHub(t, p.home)
	useLicence(t, p.home, "")
	if result := learnPaths(t, p.member); len(result.Skipped) > 0 {
		t.Errorf("the pass skipped %v", result.Skipped)
	}
	lessonWith(t, p.member, "ACME_LIC")
	check, err := p.member.Maintenance().Check(t.Context())
	if must(t, err); len(check.Faults) > 0 {
		t.Errorf("got the faults %v", check.Faults)
	}
	requireWarning(t, check.Notes, "reword that line")
	p.sync(t)
	learnPaths(t, p.hub)
	p.sync(t)
	requireOnly(t, p.hubHome, "RATES_FILE", "devWinter12")
}

func TestIgnoreKeepsTheOnlyCopyOfWorkThatMayBeAnotherFolders(t *testing.T) {
	p := newPair(t)
	workIn(t, p.home, "bank")
	workIn(t, p.home, "blog")
	learnAll(t, p.reopenWithMask(t, `bank|blog`))
	must(t, os.RemoveAll(filepath.Join(p.home, ".claude", "projects")))
	result, err := p.member.Maintenance().Ignore(t.Context(), client.IgnoreRequest{Path: filepath.Join(p.home, "bank")})
	must(t, err)
	requireWarning(t, slices.DeleteFunc(result.Skipped, func(p client.Problem) bool { return p.Path != "bank0" }), "knack forget bank0")
	_, err = p.member.Queries().Trajectory(t.Context(), "blog0")
	must(t, err)
}
