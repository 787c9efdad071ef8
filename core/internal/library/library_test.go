package library

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/google/go-cmp/cmp"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/gittest"
)

const skill = "run-tests"

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func open(t *testing.T, dir string) *Library {
	t.Helper()
	l, err := Open(dir)
	must(t, err)
	return l
}

// revision has text in its main file and in each of the other paths.
func revision(text string, paths ...string) domain.Revision {
	rev := domain.Revision{
		Files:      map[string][]byte{domain.SkillFile: []byte(text)},
		Provenance: domain.Provenance{Project: "shop", Topic: "test", Lessons: []domain.Lesson{{ID: "a", Text: "make <target>"}}},
	}
	for _, path := range paths {
		rev.Files[path] = []byte(text)
	}
	return rev
}

func commit(t *testing.T, l *Library, branch domain.Branch, text string, paths ...string) string {
	t.Helper()
	id, err := l.Commit(skill, branch, revision(text, paths...), "Write "+text, noon)
	must(t, err)
	return id
}

func heads(t *testing.T, l *Library) map[domain.Branch]string {
	t.Helper()
	heads, err := l.Heads(skill)
	must(t, err)
	return heads
}

func git(t *testing.T, l *Library, args ...string) string {
	t.Helper()
	return gittest.Run(t, l.Path(skill), args...)
}

func TestPlainGitReadsAndWrites(t *testing.T) {
	l := open(t, t.TempDir())
	commit(t, l, domain.Main, "one", "a/b/old.md", "a.md")
	commit(t, l, domain.Main, "two", "a0", "a/c", "a-b")
	commit(t, l, domain.Staging, "three")
	equal(t, "", git(t, l, "fsck", "--strict"))
	equal(t, "", git(t, l, "status", "--porcelain"))
	equal(t, "Write two\nWrite one", git(t, l, "log", "--format=%s"))

	must(t, os.WriteFile(filepath.Join(l.Path(skill), domain.SkillFile), []byte("by hand"), 0o600))
	git(t, l, "commit", "--all", "--message=Edit")
	git(t, l, "gc", "--quiet")
	last := commit(t, l, domain.Main, "four", "a")
	must(t, l.Drop(skill, domain.Staging))
	equal(t, "", git(t, l, "status", "--porcelain"))
	equal(t, "Edit", git(t, l, "log", "-1", "--format=%s", "HEAD~"))
	equal(t, map[domain.Branch]string{domain.Main: last}, heads(t, l))

	clone := open(t, t.TempDir())
	gittest.Run(t, clone.Path(""), "clone", l.Path(skill))
	commit(t, clone, domain.Main, "five")
	equal(t, "", git(t, clone, "status", "--porcelain"))
	must(t, clone.Move(skill, domain.Main, domain.Retired))
	equal(t, "", git(t, clone, "status", "--porcelain"))
}

func TestUncommittedEditSurvives(t *testing.T) {
	l := open(t, t.TempDir())
	commit(t, l, domain.Main, "one")
	path := filepath.Join(l.Path(skill), domain.SkillFile)
	must(t, os.WriteFile(path, []byte("by hand"), 0o600))
	commit(t, l, domain.Main, "two")
	equal(t, true, holds(path, []byte("by hand")))
}

func TestOpenRepairs(t *testing.T) {
	l := open(t, t.TempDir())
	commit(t, l, domain.Main, "one", "old.md")
	next := commit(t, l, domain.Staging, "two")
	r := openFolder(l.Path(skill))
	leftovers := []string{r.refPath(domain.Staging) + ".lock", r.gitPath(tempFile), filepath.Join(l.Path(""), draftPrefix+"other")}
	must(t, r.setHead(domain.Main, plumbing.NewHash(next)))
	for _, path := range leftovers {
		must(t, os.WriteFile(path, nil, 0o600))
	}

	l = open(t, l.Path(""))
	for _, path := range append(leftovers, filepath.Join(r.dir, "old.md")) {
		if exists(path) {
			t.Errorf("%s is still there", path)
		}
	}
	equal(t, "", git(t, l, "status", "--porcelain"))
}

func TestForeignFolderIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	gittest.Init(t, filepath.Join(dir, skill))
	lock := filepath.Join(dir, skill, ".git/refs/heads/main.lock")
	gittest.Run(t, filepath.Join(dir, skill), "branch", "-M", "main")
	must(t, os.WriteFile(lock, nil, 0o600))

	l := open(t, dir)
	if names, _ := l.Names(); len(names) > 0 || !l.Has(skill) || l.Has("free") {
		t.Errorf("Names = %v, Has = %v", names, l.Has(skill))
	}
	if _, err := l.Commit(skill, domain.Main, revision("one"), "Write", noon); err == nil {
		t.Error("committed to it")
	}
	equal(t, true, errors.Is(l.Drop(skill, domain.Main), ErrNotFound))
	equal(t, true, exists(lock))
	equal(t, "Start", git(t, l, "log", "--format=%s"))
}

func TestReadingNamesDamage(t *testing.T) {
	for want, damage := range map[string]func(*folder) error{
		"holds no commit id": func(r *folder) error { return os.WriteFile(r.refPath(domain.Main), nil, 0o600) },
		"SKILL.md: object not found": func(r *folder) error {
			id := plumbing.ComputeHash(plumbing.BlobObject, []byte("one")).String()
			return os.Remove(r.gitPath("objects", id[:2], id[2:]))
		},
		"format 2": func(r *folder) error {
			_, err := repo{r}.commit(domain.Main, map[string][]byte{provenanceFile: []byte(`{"lessons": 1, "format": 2}`)}, "Newer", noon)
			return err
		},
	} {
		l := open(t, t.TempDir())
		commit(t, l, domain.Main, "one")
		must(t, damage(openFolder(l.Path(skill))))
		l = open(t, l.Path(""))
		if err := readHeads(l); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		names, _ := l.Names()
		equal(t, []string{skill}, names)
	}
}

func TestTracked(t *testing.T) {
	for _, layout := range []string{"--index-version=2", "--index-version=4", "--split-index"} {
		root := t.TempDir()
		gittest.Init(t, root)
		must(t, os.WriteFile(filepath.Join(root, "in.yml"), nil, 0o600), os.WriteFile(filepath.Join(root, "out.yml"), nil, 0o600))
		gittest.Run(t, root, "add", "in.yml")
		gittest.Run(t, root, "update-index", layout)
		for path, want := range map[string]bool{"in.yml": true, filepath.Join(root, "in.yml"): true, "out.yml": false} {
			if got, err := Tracked(root, path); got != want || err != nil {
				t.Errorf("%s: Tracked(%s) = %v, %v", layout, path, got, err)
			}
		}
	}
}

func BenchmarkOpenAndList(b *testing.B) {
	l, _ := Open(b.TempDir())
	for i := range 1000 {
		if _, err := l.Commit(fmt.Sprint("skill-", i), domain.Main, revision("one"), "Write", noon); err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		l, _ = Open(l.Path(""))
		if names, err := l.Names(); len(names) != 1000 {
			b.Fatal(len(names), err)
		}
	}
}

// readHeads returns an error unless the head of every branch can be read.
func readHeads(l *Library) error {
	heads, err := l.Heads(skill)
	for _, commit := range heads {
		_, damage := l.Read(skill, commit)
		err = errors.Join(err, damage)
	}
	return err
}
