package install

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/install/yamllist"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/sdk/adapter"
)

// machine is a temporary folder with a home, a project "shop" and knack's home.
// Its methods take and give paths relative to that folder.
type machine struct {
	t      *testing.T
	top    string
	opts   Options
	agents []Agent
	// noLinks makes it a system on which links cannot be made.
	noLinks bool
}

func newMachine(t *testing.T, agents ...Agent) *machine {
	m := &machine{t: t, top: disk.RealPath(t.TempDir()), agents: agents}
	m.opts = Options{Dir: m.path("knack"), Env: place.Env{Home: m.path("home")}, Tracked: library.Tracked}
	for _, dir := range []string{"home", "shop", "knack"} {
		m.must(os.Mkdir(m.path(dir), 0o700))
	}
	return m
}

// linker is an agent that loads skills from <folder>/skills.
func linker(name string) Agent {
	return Agent{
		Manifest: adapter.Manifest{Name: name, Targets: []adapter.Target{
			{Name: "project", Scope: adapter.ProjectScope, Kind: adapter.SkillsTarget, Path: adapter.Path{"{checkout}/." + name + "/skills"}},
			{Name: "user", Scope: adapter.UserScope, Kind: adapter.SkillsTarget, Path: adapter.Path{"~/." + name + "/skills"}},
		}},
		Emit: func(_ context.Context, req adapter.EmitRequest) ([]adapter.Proposal, error) {
			return adapter.LinkSkills(req)
		},
	}
}

// reader is an agent that reads the files listed at "read" in its settings.
func reader() Agent {
	return Agent{
		Manifest: adapter.Manifest{Name: "reader", Targets: []adapter.Target{
			{Name: "project-files", Scope: adapter.ProjectScope, Kind: adapter.FilesTarget, Path: adapter.Path{"{checkout}/.notes"}},
			{Name: "project", Scope: adapter.ProjectScope, Kind: adapter.YAMLTarget, Path: adapter.Path{"{checkout}/.conf.yml"}, Shadows: "user"},
			{Name: "user-files", Scope: adapter.UserScope, Kind: adapter.FilesTarget, Path: adapter.Path{"~/.notes"}},
			{Name: "user", Scope: adapter.UserScope, Kind: adapter.YAMLTarget, Path: adapter.Path{"~/.conf.yml"}},
		}},
		Emit: func(_ context.Context, req adapter.EmitRequest) (proposals []adapter.Proposal, _ error) {
			for _, s := range req.Skills {
				files, name := string(req.Scope)+"-files", s.Name+".md"
				proposals = append(proposals,
					adapter.Proposal{Type: adapter.EntryProposal, Target: string(req.Scope), Key: "read", FileTarget: files, Path: name},
					adapter.Proposal{Type: adapter.FileProposal, Target: files, Path: name, Content: s.Body})
			}
			return proposals, nil
		},
	}
}

// skill is one of the shop's, whose body names its commit.
func (m *machine) skill(name, commit string, files ...string) Skill {
	s := Skill{Name: name, Commit: commit, Side: domain.Main, Checkouts: []string{m.path("shop")}, Files: map[string][]byte{
		domain.SkillFile: []byte("---\nname: " + name + "\ndescription: Use it.\n---\nBody " + commit + "\n"),
	}}
	for _, file := range files {
		s.Files[file] = []byte(commit)
	}
	return s
}

func (m *machine) personal(name string) Skill {
	s := m.skill(name, "v1")
	s.Personal = true
	return s
}

func (m *machine) open() *Installer {
	m.t.Helper()
	in, err := Open(m.opts)
	m.must(err)
	if m.noLinks {
		in.symlink = func(string, string) error { return errors.ErrUnsupported }
	}
	return in
}

func (m *machine) plan(skills ...Skill) Plan {
	m.t.Helper()
	p, err := m.open().Plan(m.t.Context(), m.agents, skills)
	m.must(err)
	return p
}

func (m *machine) apply(p Plan) Plan {
	m.t.Helper()
	done, err := m.open().Apply(p)
	m.must(err)
	return done
}

// install also checks that planning writes nothing, and that a second run does nothing.
func (m *machine) install(skills ...Skill) Plan {
	m.t.Helper()
	before := m.snapshot(true)
	p := m.plan(skills...)
	m.equal(before, m.snapshot(true))
	done := m.apply(p)

	after := m.snapshot(true)
	again := m.plan(skills...)
	m.apply(again)
	m.equal([]Change(nil), again.Changes)
	m.equal(after, m.snapshot(true))
	return done
}

func (m *machine) uninstall() Plan {
	m.t.Helper()
	return m.apply(m.open().PlanUninstall(Leaving{}))
}

// snapshot describes every path. Git's own files are left out, but for info/.
func (m *machine) snapshot(withTimes bool) map[string]string {
	m.t.Helper()
	found := map[string]string{}
	m.must(filepath.WalkDir(m.top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || inGitFolder(m.rel(path)) && !strings.Contains(m.rel(path), ".git/info") {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		text, _ := os.Readlink(path)
		if entry.Type().IsRegular() {
			text = m.read(m.rel(path))
		}
		if withTimes {
			text += info.ModTime().String()
		}
		found[m.rel(path)] = info.Mode().String() + " " + text
		return nil
	}))
	return found
}

func (m *machine) path(rel string) string { return filepath.Join(m.top, rel) }

func (m *machine) rel(path string) string {
	return strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(path, m.top)), "/")
}

func (m *machine) write(rel, text string) {
	m.t.Helper()
	m.must(os.MkdirAll(filepath.Dir(m.path(rel)), 0o700), os.WriteFile(m.path(rel), []byte(text), 0o600))
}

func (m *machine) symlink(target, rel string) {
	m.t.Helper()
	m.must(os.MkdirAll(filepath.Dir(m.path(rel)), 0o700), os.Symlink(target, m.path(rel)))
}

func (m *machine) read(rel string) string {
	m.t.Helper()
	data, err := os.ReadFile(m.path(rel))
	m.must(err)
	return string(data)
}

func (m *machine) must(errs ...error) {
	m.t.Helper()
	if err := errors.Join(errs...); err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) equal(want, got any) {
	m.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		m.t.Errorf("-want +got:\n%s", diff)
	}
}

func (m *machine) wantText(rel, part string) {
	m.t.Helper()
	if text := m.read(rel); !strings.Contains(text, part) {
		m.t.Errorf("%s is %q, want %q in it", rel, text, part)
	}
}

func (m *machine) wantAbsent(rels ...string) {
	m.t.Helper()
	for _, rel := range rels {
		if !disk.Absent(m.path(rel)) {
			m.t.Errorf("%s exists", rel)
		}
	}
}

func (m *machine) wantListed(rel string, want ...string) {
	m.t.Helper()
	items, err := yamllist.Items([]byte(m.read(rel)), "read")
	m.must(err)
	for i, item := range items {
		items[i] = m.rel(item)
	}
	m.equal(want, items)
}

// wantChanges takes each as "action path".
func (m *machine) wantChanges(p Plan, want ...string) {
	m.t.Helper()
	var got []string
	for _, c := range p.Changes {
		got = append(got, string(c.Action)+" "+m.rel(c.Path))
	}
	m.equal(want, got)
}

// wantProblems takes each as its path, after "fault " if it is one, in sorted order.
func (m *machine) wantProblems(p Plan, want ...string) {
	m.t.Helper()
	var got []string
	for _, problem := range p.Problems {
		m.t.Logf("%s: %s", m.rel(problem.Path), problem.Reason)
		text := m.rel(problem.Path)
		if problem.Fault {
			text = "fault " + text
		}
		got = append(got, text)
	}
	slices.Sort(got)
	m.equal(want, got)
}
