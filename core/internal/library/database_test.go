package library

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
)

// watched counts the calls to a database, and fails them once a number of them has been made.
type watched struct {
	Database
	calls, awayAfter int
}

const never = 1 << 30

func (w *watched) call() error {
	if w.calls++; w.calls > w.awayAfter {
		return fault.Away("the database does not answer")
	}
	return nil
}

func (w *watched) Stamps() (map[string]string, error) {
	if err := w.call(); err != nil {
		return nil, err
	}
	return w.Database.Stamps()
}

func (w *watched) States(names []string) (map[string]State, error) {
	if err := w.call(); err != nil {
		return nil, err
	}
	return w.Database.States(names)
}

func (w *watched) Objects(name string, kinds []string, id string) ([]Object, error) {
	if err := w.call(); err != nil {
		return nil, err
	}
	return w.Database.Objects(name, kinds, id)
}

// Write loses only the answer.
func (w *watched) Write(name string, change Change) error {
	return errors.Join(w.Database.Write(name, change), w.call())
}

func liveText(t *testing.T, l *Library) string {
	t.Helper()
	v := snapshot(t, l).Skills[skill]
	must(t, v.Err)
	return string(v.Revisions[domain.Main].Files[domain.SkillFile])
}

func TestPostgresIsAskedOnlyForWrittenSkills(t *testing.T) {
	connect := NewDatabase(t)
	process := connect()
	db := &watched{Database: process, awayAfter: never}
	writer, reader := OpenShared(connect()), OpenShared(db)
	for i := range 20 {
		_, err := writer.Commit(fmt.Sprint("skill-", i), domain.Main, revision("one"), "Write", noon)
		must(t, err)
	}
	callsOfAPass := func(skills int) int {
		db.calls = 0
		must(t, process.Refresh())
		s, err := reader.Current()
		must(t, err)
		equal(t, skills, len(s.Skills))
		return db.calls
	}
	callsOfAPass(20)
	equal(t, 0, callsOfAPass(20))
	commit(t, writer, domain.Main, "one")
	equal(t, 5, callsOfAPass(21)) // the stamps, the refs, the history and two files
	must(t, writer.Delete(skill))
	equal(t, 1, callsOfAPass(20))
}

func TestPostgresRefusesAWriteFromOldRefs(t *testing.T) {
	connect := NewDatabase(t)
	process := connect()
	first, second := OpenShared(process), OpenShared(connect())
	for _, text := range []string{"a new skill", "a later version"} {
		snapshot(t, second)
		commit(t, first, domain.Main, text)
		_, err := second.Commit(skill, domain.Main, revision("too late"), "Write", noon)
		equal(t, true, errors.Is(err, fault.ErrMoved))
		equal(t, text, liveText(t, second))
		equal(t, false, strings.Contains(process.Dump(), "too late"))
	}
}

func TestARewriteByAnotherProcessInPostgresIsNoDamage(t *testing.T) {
	connect := NewDatabase(t)
	process := connect()
	writer, reader := OpenShared(process), OpenShared(connect())
	commit(t, writer, domain.Main, "a plum")
	heads(t, reader)
	_, err := writer.Rewrite(skill, maskPlum)
	must(t, err)
	equal(t, "a ***", liveText(t, reader))
	equal(t, false, strings.Contains(process.Dump(), "plum"))

	must(t, writer.Delete(skill))
	_, err = reader.Log(skill, domain.Main)
	equal(t, true, errors.Is(err, ErrNotFound))
	equal(t, "git", process.Dump())
}

func TestPostgresBeingAwayIsNeitherAbsenceNorDamage(t *testing.T) {
	connect := NewDatabase(t)
	writer, process := OpenShared(connect()), connect()
	db := &watched{Database: process}
	l := OpenShared(db)
	equal(t, true, l.Has(skill))
	for i, use := range []func(id string) error{
		func(string) error { _, err := l.Current(); return err },
		func(string) error { _, err := l.Names(); return err },
		func(string) error { _, err := l.Heads(skill); return err },
		func(id string) error { _, err := l.Read(skill, id); return err },
		func(string) error { _, err := l.Log(skill, domain.Main); return err },
		func(string) error { _, err := l.Revisions(skill); return err },
		func(string) error { _, err := l.Rewrite(skill, maskPlum); return err },
		func(id string) error { _, err := l.Commit(skill, domain.Main, revision(id), "Write", noon); return err },
	} {
		// The database goes away before each of the operation's calls in turn.
		for allowed := 0; ; allowed++ {
			writer = OpenShared(writer.storage.(*shared).db)
			id := commit(t, writer, domain.Main, fmt.Sprint("plum ", i, allowed))
			must(t, process.Refresh())
			db.calls, db.awayAfter = 0, allowed
			err := use(id)
			away := db.calls > allowed
			if away != errors.Is(err, fault.ErrAway) || errors.Is(err, ErrNotFound) || !l.Has(skill) {
				t.Fatalf("operation %d, away after %d calls: %v", i, allowed, err)
			}
			db.awayAfter = never
			equal(t, liveText(t, OpenShared(process)), liveText(t, l))
			if !away {
				must(t, err)
				break
			}
		}
	}
}
