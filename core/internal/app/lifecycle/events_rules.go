package lifecycle

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
)

// Remember adds a dictated rule to a skill, or puts it in the place of the one with its ID. It needs no trial.
type Remember struct {
	// Draft describes the skill. Its lessons are not read.
	Draft skillset.Draft
	Rule  domain.Lesson
	// Waits says that the rule is only proposed.
	Waits bool
}

func (e Remember) plan(t *transition) error {
	if err := cmp.Or(t.notRetired(), t.notFrozen(), t.noImportWaits()); err != nil {
		return err
	}
	live, pending := t.versions[domain.Main], t.versions[domain.Review]
	if !t.has(domain.Review) {
		pending = live
	}
	t.mineAgain()
	if !e.Waits {
		lessons := withRule(live.Lessons, e.Rule)
		rev, _ := t.compose(e.Draft.With(lessons), live, false)
		if skillset.IndexOfID(live.Lessons, e.Rule.ID) < 0 {
			rev = withLineOf(rev, e.Rule)
		}
		if err := skillset.CheckText(t.name, rev, live.Revision); err != nil {
			return err
		}
		t.endTrial(domain.Withdrawn)
		t.put(domain.Main, rev, skillset.DescribeChange("remembered", live.Lessons, lessons), t.now)
		if len(skillset.Risks(e.Rule, t.life.Approved)) > 0 {
			t.changeLife(func(l *domain.Life) { l.Approved = append(l.Approved, e.Rule) })
		}
	}
	t.queue(e.Draft.With(withRule(pending.Lessons, e.Rule)))
	return nil
}

func withRule(lessons []domain.Lesson, rule domain.Lesson) []domain.Lesson {
	lessons = slices.Clone(lessons)
	if i := skillset.IndexOfID(lessons, rule.ID); i >= 0 {
		lessons[i] = rule
		return lessons
	}
	return append(lessons, rule)
}

// withLineOf adds a new rule's line at the end of the file, if the merge with the person's edits there has left it out.
func withLineOf(rev domain.Revision, rule domain.Lesson) domain.Revision {
	if file := string(rev.Files[domain.SkillFile]); !strings.Contains(file, rule.Line()) {
		rev.Files = maps.Clone(rev.Files)
		rev.Files[domain.SkillFile] = []byte(strings.TrimRight(file, "\n") + "\n- " + rule.Line() + "\n")
	}
	return rev
}
