package trial_test

import (
	"strings"
	"testing"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/trial"
)

// lessonsOf makes a lesson of each word. Its first letter is its ID, and each + after it one more session.
func lessonsOf(words string) []domain.Lesson {
	var lessons []domain.Lesson
	for word := range strings.FieldsSeq(words) {
		lessons = append(lessons, domain.Lesson{ID: word[:1], Text: strings.TrimRight(word, "+"), Sessions: 2 + strings.Count(word, "+")})
	}
	return lessons
}

func textOf(lessons []domain.Lesson) string {
	var words []string
	for _, l := range lessons {
		words = append(words, l.Text)
	}
	return strings.Join(words, " ")
}

func TestUntested(t *testing.T) {
	for _, c := range []struct {
		name, live, next, unplaced, want string
		reasons                          int
	}{
		{"added", "a", "a b", "", "a b", 0},
		{"contradicted", "a b", "a", "", "a", 0},
		{"reworded", "a b", "a2 b c", "", "a b c", 1},
		{"crowded out", "a b", "a c", "b", "a b", 1},
	} {
		now, reasons := trial.Untested(lessonsOf(c.live), lessonsOf(c.next), lessonsOf(c.unplaced))
		if textOf(now) != c.want || len(reasons) != c.reasons {
			t.Errorf("%s: got %q and %q, want %q", c.name, textOf(now), reasons, c.want)
		}
	}
}

func TestWithoutDiscarded(t *testing.T) {
	for _, c := range []struct{ name, live, discarded, next, want string }{
		{"the same again", "a", "a b", "a b", "a"},
		{"with more evidence", "a", "a b", "a b+", "a b"},
		{"with more for another line", "a", "a b", "a+ b", "a"},
		{"beside a new lesson", "a", "a b", "a b c", "a c"},
		{"a rewording", "a", "a2", "a2 c", "a c"},
		{"in another wording", "a", "a b", "a b2", "a"},
		{"in another wording, with more evidence", "a", "a b", "a b2+", "a b2"},
		{"when all lines have another wording", "a", "a b", "a2 b2", "a2"},
		{"a drop", "a b", "a", "a", "a b"},
	} {
		live := lessonsOf(c.live)
		discards := []domain.Discard{trial.NewDiscard("commit", lessonsOf(c.discarded), live)}
		if got := textOf(trial.WithoutDiscarded(live, lessonsOf(c.next), discards)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestADiscardCoversOnlyItsOwnChange(t *testing.T) {
	live := lessonsOf("a")
	for name, change := range map[string]func(l *domain.Lesson){
		"other commands":    func(l *domain.Lesson) { l.Commands = []string{"make check"} },
		"a model's wording": func(l *domain.Lesson) { l.Topic = "tests" },
	} {
		next := lessonsOf("a3")
		change(&next[0])
		if got := textOf(trial.WithoutDiscarded(live, next, []domain.Discard{trial.NewDiscard("commit", lessonsOf("a2"), live)})); got != "a3" {
			t.Errorf("%s: got %q, want the new change", name, got)
		}
	}
}

func TestADiscardWithNoClaimsStillHolds(t *testing.T) {
	stored := domain.Discard{Lines: map[string]int{"a": 2, "b": 2}, Changed: []string{"b"}}
	for next, d := range map[string]domain.Discard{"a b": stored, "a b2": trial.WithClaims(stored, lessonsOf("a b"))} {
		if got := textOf(trial.WithoutDiscarded(lessonsOf("a"), lessonsOf(next), []domain.Discard{d})); got != "a" {
			t.Errorf("%s: got %q, want the live line alone", next, got)
		}
	}
}
