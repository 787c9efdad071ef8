package install

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/knack/knack/core/internal/gittest"
	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/sdk/adapter"
)

func TestInstallUpdateAndUninstall(t *testing.T) {
	m := newMachine(t, linker("a"), reader())
	before := m.snapshot(false)
	m.wantChanges(m.install(m.skill("test", "v1", "old/notes.md")),
		"copy shop/.a/skills/test", "write shop/.notes/test.md", "entry shop/.conf.yml")
	m.wantText("shop/.a/skills/test/SKILL.md", "---\n<!-- knack:skill=test side=main sha=v1 -->\nBody v1")
	m.equal([]Placement{
		{"test", m.path("shop/.a/skills/test"), []string{"a"}},
		{"", m.path("shop/.conf.yml"), []string{"reader"}},
		{"test", m.path("shop/.notes/test.md"), []string{"reader"}},
	}, m.open().Placements())

	m.wantChanges(m.install(m.skill("test", "v2", "old")), "update shop/.a/skills/test", "update shop/.notes/test.md")
	m.wantText("shop/.a/skills/test/old", "v2")

	m.install(m.personal("tools"))
	m.wantText("home/.a/skills/tools/SKILL.md", "Body v1")
	m.wantAbsent("shop/.a", "shop/.conf.yml", "knack/rendered/test")

	m.wantChanges(m.apply(Plan{}))
	m.wantProblems(m.uninstall())
	m.equal(before, m.snapshot(false))
}

func TestWhatWasDeletedIsRestored(t *testing.T) {
	for _, path := range []string{"shop/.a", "shop/.a/skills/test", "knack/rendered", "shop/.conf.yml", "shop/.notes", "knack/" + ledgerFile} {
		m := newMachine(t, linker("a"), reader())
		m.install(m.skill("test", "v1"))
		m.must(os.RemoveAll(m.path(path)))
		m.wantProblems(m.install(m.skill("test", "v1")))
		m.wantText("shop/.a/skills/test/SKILL.md", "Body v1")
		m.wantText("shop/.notes/test.md", "Body v1")
		m.wantListed("shop/.conf.yml", "shop/.notes/test.md")
	}
}

func TestFrozenSkillStaysAsItIs(t *testing.T) {
	m := newMachine(t, linker("a"))
	m.install(m.skill("test", "v1"), m.personal("tools"))
	m.wantChanges(m.install(Skill{Name: "test", Frozen: true}), "remove home/.a/skills/tools", "remove knack/rendered/tools")
	m.wantText("shop/.a/skills/test/SKILL.md", "Body v1")
	m.equal([]string{m.path("shop")}, m.open().Checkouts())
}

func TestCopies(t *testing.T) {
	m := newMachine(t, linker("a"))
	before, skill := m.snapshot(false), m.skill("test", "v1")
	m.install(skill)
	m.opts.Copy = true
	m.wantChanges(m.install(skill), "copy shop/.a/skills/test", "remove knack/rendered/test")
	m.wantText("shop/.a/skills/test/SKILL.md", "sha=v1")
	m.opts.Copy = false
	m.wantChanges(m.install(skill), "write knack/rendered/test", "link shop/.a/skills/test")
	m.uninstall()

	m.noLinks = true
	m.wantChanges(m.install(skill), "write knack/rendered/test", "copy shop/.a/skills/test")
	m.install(m.skill("test", "v2"))
	m.wantText("shop/.a/skills/test/SKILL.md", "Body v2")
	m.write("shop/.a/skills/test/.DS_Store", "")
	m.wantProblems(m.uninstall())
	m.equal(before, m.snapshot(false))
}

func TestLinkedFoldersAreOnePlace(t *testing.T) {
	m := newMachine(t, linker("a"), linker("b"))
	m.symlink("../.b/skills", "shop/.a/skills")
	m.symlink(m.path("home/.b/skills"), "home/.a/skills")
	before := m.snapshot(false)
	m.wantProblems(m.install(m.skill("test", "v1"), m.personal("shell")))
	m.equal([]Placement{
		{"shell", m.path("home/.b/skills/shell"), []string{"a", "b"}},
		{"test", m.path("shop/.b/skills/test"), []string{"a", "b"}},
	}, m.open().Placements())
	m.uninstall()
	m.equal(before, m.snapshot(false))
}

func TestFoldersJoinedAfterInstalling(t *testing.T) {
	m := newMachine(t, linker("a"), linker("b"))
	m.install(m.personal("shell"))
	m.must(os.RemoveAll(m.path("home/.a/skills")))
	m.symlink("../.b/skills", "home/.a/skills")
	m.wantChanges(m.install(m.personal("shell")))
	m.wantText("home/.a/skills/shell/SKILL.md", "Body v1")
}

func TestThePersonsSkillIsNotShadowed(t *testing.T) {
	m := newMachine(t, linker("a"), linker("b"))
	skills := []Skill{m.skill("test", "v1"), m.skill("build", "v1")}
	m.install(skills...)
	m.must(os.Remove(m.path("shop/.a/skills/test")))
	m.write("shop/.a/skills/test/SKILL.md", "mine")

	m.wantProblems(m.install(skills...), "shop/.a/skills/test")
	m.wantAbsent("shop/.b/skills/test")
	m.wantText("shop/.a/skills/build/SKILL.md", "Body v1")
	m.uninstall()
	m.wantText("shop/.a/skills/test/SKILL.md", "mine")
}

func TestEditsAreKept(t *testing.T) {
	for name, c := range map[string]struct {
		copy                   bool
		edit, reported, keptAt string
	}{
		"through a link": {false, "shop/.a/skills/test/SKILL.md", "knack/rendered/test/SKILL.md", "knack/edited/test"},
		"in a copy":      {true, "shop/.a/skills/test/SKILL.md", "shop/.a/skills/test/SKILL.md", "shop/.a/skills/test/SKILL.md"},
		"in a file":      {false, "shop/.notes/test.md", "shop/.notes/test.md", "shop/.notes/test.md"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, linker("a"), reader())
			m.opts.Copy = c.copy
			m.install(m.skill("test", "v1"))
			planned := m.plan(m.skill("test", "v2"))
			m.write(c.edit, "mine")
			m.wantProblems(m.apply(planned), c.reported)
			m.wantProblems(m.install(), c.reported)
			m.wantText(c.reported, "mine")

			m.wantProblems(m.uninstall(), c.keptAt)
			m.wantText(strings.Replace(c.reported, "rendered", "edited", 1), "mine")
			m.wantAbsent("knack/"+ledgerFile, "knack/rendered")
		})
	}
}

func TestAnAddedFileBlocksNoUpdate(t *testing.T) {
	m := newMachine(t, linker("a"))
	m.opts.Copy = true
	m.install(m.skill("test", "v1"))
	m.write("shop/.a/skills/test/mine.md", "mine")
	m.wantProblems(m.install(m.skill("test", "v2")))
	m.wantText("shop/.a/skills/test/SKILL.md", "Body v2")
	m.wantProblems(m.install(), "shop/.a/skills/test/mine.md")
	m.wantAbsent("shop/.a/skills/test/SKILL.md")
	m.wantText("shop/.a/skills/test/mine.md", "mine")
}

func TestAVanishedCheckoutIsForgotten(t *testing.T) {
	m := newMachine(t, linker("a"), reader())
	m.install(m.skill("test", "v1"))
	planned := m.plan(m.skill("test", "v2"))
	m.must(os.RemoveAll(m.path("shop")))
	m.wantProblems(m.apply(planned))
	m.wantProblems(m.install(m.skill("test", "v2")))
	m.wantAbsent("shop", "knack/"+ledgerFile)
}

func TestABadPlaceHoldsUpNoOther(t *testing.T) {
	m := newMachine(t, linker("a"), linker("b"), linker("c"))
	m.write("shop/.a", "a file where the folder should be")
	m.symlink(".b", "shop/.b")
	m.wantProblems(m.apply(m.plan(m.skill("test", "v1"))), "fault shop/.a/skills/test", "fault shop/.b/skills/test")
	m.equal([]Placement{{"test", m.path("shop/.c/skills/test"), []string{"c"}}}, m.open().Placements())
	m.wantProblems(m.uninstall())
	m.wantText("shop/.a", "a file")
	m.wantAbsent("knack/" + ledgerFile)
}

func TestAFailureRemovesNothing(t *testing.T) {
	m := newMachine(t, linker("a"), reader(), linker("b"))
	m.install(m.skill("test", "v1"))

	broken := m.skill("test", "v2", "../outside")
	done := m.install(broken)
	m.wantChanges(done)
	m.wantProblems(done, "fault ")

	for i := range 2 {
		m.agents[i].Emit = func(context.Context, adapter.EmitRequest) ([]adapter.Proposal, error) {
			return nil, errors.New("out of memory")
		}
	}
	done = m.install(m.skill("build", "v1"))
	m.wantChanges(done, "write knack/rendered/build", "link shop/.b/skills/build", "remove shop/.b/skills/test")
	m.wantProblems(done, "fault shop", "fault shop")
}

func TestBadProposalsAreRefused(t *testing.T) {
	const link, file, entry = adapter.LinkProposal, adapter.FileProposal, adapter.EntryProposal
	for _, bad := range []adapter.Proposal{
		{Type: "run"},
		{Type: link, Target: "project", Skill: "test"},
		{Type: link, Target: "skills", Skill: "../other"},
		{Type: link, Target: "homeward", Skill: "test"},
		{Type: file, Target: "user-files", Path: "a.md"},
		{Type: file, Target: "project-files", Path: "../a.md"},
		{Type: file, Target: "project-files", Path: "/a.md"},
		{Type: file, Target: "project-files", Path: ".git/config"},
		{Type: file, Target: "project-files", Path: "a.md", Skill: "other"},
		{Type: file, Target: "project-files", Path: "a.md", Content: "secret"},
		{Type: file, Target: "project-files", Path: "good.md", Content: "other"},
		{Type: entry, Target: "project", Key: "read", FileTarget: "project-files", Path: "a.md"},
		{Type: entry, Target: "project", Key: "a: b\nread", FileTarget: "project-files", Path: "good.md"},
	} {
		agent := reader()
		agent.Manifest.Targets = append(agent.Manifest.Targets,
			adapter.Target{Name: "skills", Scope: adapter.ProjectScope, Kind: adapter.SkillsTarget, Path: adapter.Path{"{checkout}/skills"}},
			adapter.Target{Name: "homeward", Scope: adapter.ProjectScope, Kind: adapter.SkillsTarget, Path: adapter.Path{"~/skills"}})
		agent.Emit = func(context.Context, adapter.EmitRequest) ([]adapter.Proposal, error) {
			return []adapter.Proposal{{Type: file, Target: "project-files", Path: "good.md"}, bad}, nil
		}
		m := newMachine(t, agent)
		m.opts.Vet = func(text string) error {
			if text == "secret" {
				return errors.New("it holds a secret")
			}
			return nil
		}
		done := m.install(m.skill("test", "v1"))
		m.wantChanges(done, "write shop/.notes/good.md")
		m.wantProblems(done, "fault shop")
	}
}

func TestACheckoutsLinksLeadNoWriteAstray(t *testing.T) {
	for link, target := range map[string]string{
		"shop/.a":             "../home",
		"shop/.a/skills":      "../.git/hooks",
		"shop/.notes":         "../home/missing",
		"shop/.notes/test.md": "../../home/profile",
		"shop/.conf.yml":      "../home/profile",
	} {
		m := newMachine(t, linker("a"), reader())
		m.write("home/profile", "a: 1\n")
		m.symlink(target, link)
		done := m.install(m.skill("test", "v1"))
		if len(done.Problems) != 1 || done.Problems[0].Fault {
			t.Errorf("%s: problems = %v", link, done.Problems)
		}
		m.equal("a: 1\n", m.read("home/profile"))
		m.wantAbsent("home/skills", "home/missing", "shop/.git")
	}
}

func TestGitStatusStaysClean(t *testing.T) {
	m := newMachine(t, linker("a [*]"), reader())
	gittest.Init(t, m.path("shop"))
	gittest.Run(t, m.path("shop"), "worktree", "add", m.path("tree"))
	m.write("shop/.git/info/exclude", "*.log")
	m.write("tree/.conf.yml", "model: mine\n")
	before := m.snapshot(false)

	here, there := m.skill("test", "v1"), m.skill("build", "v1")
	there.Checkouts = []string{m.path("tree")}
	m.install(there)
	m.equal("?? .conf.yml", gittest.Run(t, m.path("tree"), "status", "--porcelain"))
	m.install(here, there)
	m.equal("", gittest.Run(t, m.path("shop"), "status", "--porcelain"))
	m.wantText("shop/.git/info/exclude", "/skills/build\n")

	m.uninstall()
	m.equal(before, m.snapshot(false))
}

func TestAKillLeavesNothingUnaccountedFor(t *testing.T) {
	for _, uninstall := range []bool{false, true} {
		for steps, total := 0, 0; steps <= total; steps++ {
			m := newMachine(t, linker("a"), reader())
			m.write("shop/.git/HEAD", "ref: refs/heads/main")
			m.write("home/.conf.yml", "read: mine.md\n")
			before := m.snapshot(false)
			m.install(m.skill("test", "v1", "a/b"), m.skill("old", "v1"))

			m.opts.Copy = true
			skills := []Skill{m.skill("test", "v2", "c/d"), m.personal("shell")}
			in := m.open()
			r := in.reconcile(m.plan(skills...).goal)
			m.must(in.save(r.writeAhead(in.ledger.Folders)))
			total = len(r.steps)
			for _, s := range r.steps[:steps] {
				m.must(s.do())
			}
			if steps < total {
				m.write(m.rel(r.steps[steps].Path)+disk.TempSuffix, "half")
			}

			if !uninstall {
				m.wantProblems(m.install(skills...))
				m.wantText("shop/.a/skills/test/c/d", "v2")
			}
			m.wantProblems(m.uninstall())
			m.equal(before, m.snapshot(false))
		}
	}
}

func TestNothingIsInstalledWithALedgerThatCannotBeRead(t *testing.T) {
	for text, want := range map[string]string{`{"format": 2, "records": []}`: "format 2", "{": ledgerFile} {
		m := newMachine(t)
		m.write("knack/"+ledgerFile, text)
		in, err := Open(m.opts)
		if err == nil {
			_, err = in.Plan(t.Context(), nil, nil)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("err = %v, want %q", err, want)
		}
	}
}

func TestAReadOnlyFolderIsTriedAgain(t *testing.T) {
	if os.Geteuid() <= 0 {
		t.Skip("permission bits do not bind root or Windows")
	}
	m := newMachine(t, linker("a"))
	skills := []Skill{m.skill("test", "v1"), m.personal("shell")}
	before := m.snapshot(false)
	m.must(os.Chmod(m.path("shop"), 0o500))
	m.wantProblems(m.apply(m.plan(skills...)), "fault shop/.a/skills/test")
	m.must(os.Chmod(m.path("shop"), 0o700))
	m.wantChanges(m.install(skills...), "link shop/.a/skills/test")

	m.must(os.Chmod(m.path("shop/.a/skills"), 0o500))
	m.wantProblems(m.uninstall(), "fault shop/.a/skills/test")
	m.must(os.Chmod(m.path("shop/.a/skills"), 0o700))
	m.wantProblems(m.uninstall())
	m.equal(before, m.snapshot(false))
}
