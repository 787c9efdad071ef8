package cleaning

import (
	"errors"
	"reflect"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/core/internal/store"
)

// Records redacts agents' memories, and what was made of sessions: writers' notes, findings, rejections and decisions
// about skills. It deletes the model's replies and the skills' vectors, which cannot be redacted.
func Records(s *store.Store, r *redact.Redactor) error {
	var unmarked error
	c := recordCleaner{change: r.InSkill, mark: func() { unmarked = errors.Join(unmarked, s.Cleaned().Put("", true)) }}
	err := errors.Join(
		s.Notes.Change(c.notes),
		s.Lives.Change(c.life),
		s.Rejected.Change(func(rejection *store.Rejection) bool { return c.marked(c.lesson(&rejection.Lesson)) }),
		s.SentRules().Change(func(sent *domain.SentRule) bool { return c.marked(c.lesson(&sent.Rule)) }),
		s.Mined.Change(func(mined *store.Mined) bool { return c.marked(c.lessons(mined.Personal)) }),
		s.Recurring.Change(c.recurring),
		s.Memories().Change(c.memories),
		s.Ledger().ForgetReplies(),
		s.DropSkillVectors())
	return errors.Join(err, unmarked)
}

// recordCleaner's methods report whether they changed their argument.
type recordCleaner struct {
	change func(string) string
	// mark is called before a changed record is stored.
	mark func()
}

func (c recordCleaner) marked(changes ...bool) bool {
	for _, changed := range changes {
		if changed {
			c.mark()
			return true
		}
	}
	return false
}

func (c recordCleaner) lesson(l *domain.Lesson) bool {
	before := *l
	*l = l.MapText(c.change)
	return !reflect.DeepEqual(before, *l)
}

func (c recordCleaner) lessons(list []domain.Lesson) (changed bool) {
	for i := range list {
		changed = c.lesson(&list[i]) || changed
	}
	return changed
}

func (c recordCleaner) notes(n *domain.Notes) (changed bool) {
	for i := range n.Skills {
		changed = mask(c.change, &n.Skills[i].Description) || changed
	}
	for _, texts := range []map[string]string{n.Why, n.Topics} {
		for key, text := range texts {
			changed = mask(c.change, &text) || changed
			texts[key] = text
		}
	}
	return c.marked(changed, c.lessons(n.Lessons), mask(c.change, each(n.Weighed)...))
}

func (c recordCleaner) life(l *domain.Life) (changed bool) {
	for i, discard := range l.Discards {
		lines := make(map[string]int, len(discard.Lines))
		for line, sessions := range discard.Lines {
			changed = mask(c.change, &line) || changed
			lines[line] = max(lines[line], sessions)
		}
		for claim, line := range discard.Claims {
			changed = mask(c.change, &line) || changed
			discard.Claims[claim] = line
		}
		l.Discards[i].Lines, changed = lines, mask(c.change, each(discard.Changed)...) || changed
	}
	details := []*string{&l.Retirement.Detail}
	for i := range l.Holds {
		details = append(details, &l.Holds[i].Detail)
	}
	return c.marked(changed, c.lessons(l.Approved), mask(c.change, details...))
}

func (c recordCleaner) recurring(list *[]domain.Recurring) (changed bool) {
	for i := range *list {
		changed = mask(c.change, &(*list)[i].Cause, &(*list)[i].Command) || changed
	}
	return c.marked(changed)
}

func (c recordCleaner) memories(list *[]domain.Memory) (changed bool) {
	for i := range *list {
		m := &(*list)[i]
		changed = mask(c.change, append(each(m.Sessions), &m.Text, &m.Heading, &m.File, &m.Folder)...) || changed
	}
	return c.marked(changed)
}
