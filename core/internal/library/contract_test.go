package library

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/gittest"
)

// NewDatabase makes an empty database, or skips the test. Each call of connect stands for another process.
// Package library_test sets it, since the SQL's package imports this one.
var NewDatabase func(testing.TB) (connect func() TestProcess)

// TestProcess is one process's connection to a database.
type TestProcess struct {
	Database
	Refresh func() error
	// Dump returns the text of the skills' tables, and of the log of changes.
	Dump func() string
}

func TestContractOnDisk(t *testing.T) {
	contract(t, func(t *testing.T) *Library { return open(t, t.TempDir()) })
}

func TestContractOnPostgres(t *testing.T) {
	contract(t, func(t *testing.T) *Library { return OpenShared(NewDatabase(t)()) })
}

func contract(t *testing.T, empty func(*testing.T) *Library) {
	for name, test := range map[string]func(*testing.T, *Library){
		"life": lifeOfASkill, "bad input": badInputIsRefused, "concurrent commits": concurrentCommitsAllLand,
		"commit IDs": commitIDsAreFixed, "rewrite": rewriteReachesEveryCommit, "delete": deleteLeavesNothing, "snapshots": snapshotsFollowWrites,
		"files": filesMakeTheSameRepository,
	} {
		t.Run(name, func(t *testing.T) { test(t, empty(t)) })
	}
}

func lifeOfASkill(t *testing.T, l *Library) {
	first := commit(t, l, domain.Baby, "one")
	must(t, l.Move(skill, domain.Baby, domain.Main), l.Move(skill, domain.Baby, domain.Main), l.Move(skill, domain.Main, domain.Main))
	equal(t, first, commit(t, l, domain.Main, "one"))
	second := commit(t, l, domain.Staging, "two", "notes/a.md")
	equal(t, map[domain.Branch]string{domain.Main: first, domain.Staging: second}, heads(t, l))

	must(t, l.Drop(skill, domain.Staging), l.Drop(skill, domain.Staging), l.Move(skill, domain.Main, domain.Retired))
	third := commit(t, l, domain.Review, "three")
	log, err := l.Log(skill, domain.Review)
	must(t, err, readHeads(l))
	equal(t, []Entry{{third, "Write three", noon}, {first, "Write one", noon}}, log)

	dropped, err := l.Read(skill, second)
	must(t, err, l.Drop(skill, domain.Review), l.Drop(skill, domain.Retired))
	equal(t, revision("two", "notes/a.md"), dropped)
	if names, _ := l.Names(); len(names) > 0 || l.Has(skill) {
		t.Errorf("a skill with no branch still takes its name: %v", names)
	}
}

func badInputIsRefused(t *testing.T, l *Library) {
	for _, name := range []string{"", ".", "..", "../out", "a/b", `a\b`, "Upper", "-flag", "a\n", strings.Repeat("a", 65)} {
		if _, err := l.Commit(name, domain.Main, revision("one"), "Write", noon); err == nil {
			t.Errorf("accepted the name %q", name)
		}
	}
	for _, path := range []string{"", ".", "../out", "/etc/x", "a//b", ".git/config", "a/.GIT/x", provenanceFile, "SKILL.md/x"} {
		if _, err := l.Commit(skill, domain.Main, revision("one", path), "Write", noon); err == nil {
			t.Errorf("accepted the path %q", path)
		}
	}
	if entries, _ := os.ReadDir(l.Path("")); len(entries) > 0 || l.Has(skill) {
		t.Errorf("left %v", entries)
	}

	commit(t, l, domain.Main, "one")
	_, noSkill := l.Heads("../library/" + skill)
	_, noCommit := l.Read(skill, strings.Repeat("a", 40))
	_, noBranch := l.Log(skill, domain.Staging)
	for i, err := range []error{noSkill, noCommit, noBranch, l.Move(skill, domain.Baby, domain.Review), l.Drop(skill, "../../HEAD")} {
		if !errors.Is(err, ErrNotFound) {
			t.Errorf("case %d: %v", i, err)
		}
	}
}

func concurrentCommitsAllLand(t *testing.T, l *Library) {
	const writers = 6
	var wg sync.WaitGroup
	for i := range writers {
		wg.Go(func() {
			_, err := l.Commit(skill, domain.Main, revision(fmt.Sprint("text ", i)), "Write", noon)
			if err = errors.Join(err, readHeads(l)); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	log, err := l.Log(skill, domain.Main)
	must(t, err)
	equal(t, writers, len(log))
}

func commitIDsAreFixed(t *testing.T, l *Library) {
	commit(t, l, domain.Main, "")
	rev := revision("two \x00\xff", "scripts/run.sh", "a/b/c.md")
	rev.Executable = domain.Executables{"scripts/run.sh"}
	id, err := l.Commit(skill, domain.Main, rev, "Write", noon)
	must(t, err)
	equal(t, "c46b2678d01cc3eef0a29bf3943a146853ed1b88", id)
	read, err := l.Read(skill, id)
	must(t, err)
	equal(t, rev, read)
}

// contents returns the text of all of the skill's objects, and its refs.
func contents(t *testing.T, l *Library) (text string, refs map[string]string) {
	t.Helper()
	refs = map[string]string{}
	must(t, l.view(skill, func(r repo) error {
		objects, err := r.IterEncodedObjects(plumbing.AnyObject)
		must(t, err)
		names, err := r.IterReferences()
		must(t, err)
		return errors.Join(objects.ForEach(func(o plumbing.EncodedObject) error {
			content, err := contentOf(o)
			text += string(content)
			return err
		}), names.ForEach(func(ref *plumbing.Reference) error {
			if ref.Type() == plumbing.HashReference {
				refs[ref.Name().String()] = ref.Hash().String()
			}
			return nil
		}))
	}))
	return text, refs
}

func rewriteReachesEveryCommit(t *testing.T, l *Library) {
	clean, live := commit(t, l, domain.Main, "one"), commit(t, l, domain.Main, "two plum", "notes/a.md")
	discarded := commit(t, l, domain.Staging, "three plum")
	must(t, l.Keep(skill, discarded), l.Drop(skill, domain.Staging))
	dropped := commit(t, l, domain.Review, "four plum")
	must(t, l.Drop(skill, domain.Review))

	moved, err := l.Rewrite(skill, maskPlum)
	must(t, err)
	text, refs := contents(t, l)
	equal(t, false, strings.Contains(text, "plum"))
	equal(t, map[string]string{"refs/heads/main": moved[live], discardedRefs + moved[discarded]: moved[discarded]}, refs)
	equal(t, "", moved[clean])
	for old, text := range map[string]string{live: "two ***", discarded: "three ***", dropped: "four ***"} {
		rev, err := l.Read(skill, moved[old])
		must(t, err)
		equal(t, text, string(rev.Files[domain.SkillFile]))
		_, err = l.Read(skill, old)
		equal(t, true, errors.Is(err, ErrNotFound))
	}
	all, err := l.Revisions(skill)
	must(t, err)
	equal(t, 4, len(all))
	again, err := l.Rewrite(skill, maskPlum)
	must(t, err)
	equal(t, moved, again)

	later, err := l.Rewrite(skill, TextEdit(func(text string) string { return strings.ReplaceAll(text, "two", "2") }))
	must(t, err)
	equal(t, heads(t, l)[domain.Main], later[live])
}

func deleteLeavesNothing(t *testing.T, l *Library) {
	old := commit(t, l, domain.Main, "a plum")
	must(t, l.Delete(skill))
	equal(t, false, l.Has(skill))
	equal(t, true, errors.Is(l.Delete(skill), ErrNotFound))
	commit(t, l, domain.Main, "one")
	_, err := l.Read(skill, old)
	equal(t, true, errors.Is(err, ErrNotFound))
}

func snapshot(t *testing.T, l *Library) *Snapshot {
	t.Helper()
	s, err := l.Snapshot()
	must(t, err)
	return s
}

func snapshotsFollowWrites(t *testing.T, l *Library) {
	equal(t, 0, len(snapshot(t, l).Skills))
	id := commit(t, l, domain.Main, "one")
	want := map[string]Versions{skill: {Heads: map[domain.Branch]string{domain.Main: id}, Revisions: map[domain.Branch]domain.Revision{domain.Main: revision("one")}}}
	first := snapshot(t, l)
	current, err := l.Current()
	must(t, err)
	equal(t, want, first.Skills)
	equal(t, want, current.Skills)
	equal(t, true, first == snapshot(t, l))
	must(t, l.Drop(skill, domain.Main))
	equal(t, 0, len(snapshot(t, l).Skills))
}

func filesMakeTheSameRepository(t *testing.T, l *Library) {
	rev := revision("a plum", "scripts/run.sh")
	rev.Executable = domain.Executables{"scripts/run.sh"}
	_, err := l.Commit(skill, domain.Main, rev, "Write", noon)
	must(t, err, l.Keep(skill, commit(t, l, domain.Staging, "two")), l.Drop(skill, domain.Staging))
	_, err = l.Rewrite(skill, maskPlum)
	must(t, err)

	dir := filepath.Join(t.TempDir(), skill)
	must(t, l.EachFile(skill, func(path string, content []byte, mode fs.FileMode) error {
		path = filepath.Join(dir, path)
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, mode))
	}))
	equal(t, "", gittest.Run(t, dir, "fsck", "--strict"))
	equal(t, "", gittest.Run(t, dir, "status", "--porcelain"))
	gittest.Run(t, dir, "gc", "--quiet")
	want, err := l.Export(skill)
	got, unread := open(t, filepath.Dir(dir)).Export(skill)
	must(t, err, unread)
	got.Now.Stamp = want.Now.Stamp
	equal(t, want, got)
	equal(t, []int{2, 2}, []int{len(got.Now.Refs), len(got.Now.Moved)})
}
