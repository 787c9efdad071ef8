// Package dossier boils a project's sessions down to items of evidence, and
// sets the best of them out as one request for a writer. It does no I/O.
package dossier

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
)

// Kind says what an item holds. It is the first letter of the item's ID.
type Kind string

// The kinds of item.
const (
	// Line is a line that the project's skills hold now.
	Line Kind = "l"
	// Command is a command that agents ran, with the forms in which it passed.
	Command Kind = "c"
	// Error is an error, with what came of it.
	Error Kind = "e"
	// Habit is a way of working: how commits are named, what a hook prints, which lint rule is broken.
	Habit Kind = "h"
	// Statement is something that people typed.
	Statement Kind = "p"
	// Note is something that an agent wrote in its own memory.
	Note Kind = "n"
)

// Item is a piece of evidence that a writer's line can cite.
type Item struct {
	ID   string
	Kind Kind
	// Text is what the writer is shown.
	Text     string
	Sessions int
	Last     time.Time
	// Weight, from 0 to 10, says how much the item calls for a writer when it is new.
	Weight int
	// Evidence holds the events that Text shows.
	Evidence []domain.Evidence

	// Failures are the steps that failed with an error's Cause, oldest first.
	Failures []*observe.Step
	Cause    string
	// Machine says that an error comes from one person's shell or sandbox, and not from the project.
	Machine bool
	// Said holds each time that a statement was typed, oldest first.
	Said []Said
	// Phrase says that the statements have only two words in common.
	Phrase bool
	// Lesson is that of a line.
	Lesson domain.Lesson

	// key identifies the item among those of its kind, and rank orders them.
	key  string
	rank float64
}

// Source is what a dossier is made from.
type Source struct {
	Project *observe.Project
	// Findings are the miners'. Lines are the lessons that the project's skills hold now.
	Findings []domain.Finding
	Lines    []domain.Lesson
	// Instructs reports whether a program's output speaks to a model. Such text is shown to none.
	Instructs func(text string) bool
	// Memories are the agents' notes. All speak to a model, so only those are left out that Overrides finds set above its instructions.
	Memories  []domain.Memory
	Overrides func(text string) bool
}

// Items returns all of a project's items, by kind, and the best of each kind first.
func Items(src Source) []Item {
	b := builder{Source: src, cleaner: newCleaner(src.Project), small: isSmall(src.Project)}
	var all []Item
	for _, items := range [][]Item{b.lines(), b.commands(), b.errors(), b.habits(), b.statements(), b.notes()} {
		slices.SortStableFunc(items, func(a, b Item) int { return cmp.Compare(b.rank, a.rank) })
		all = append(all, items...)
	}
	const short, long = 5, 12
	uses := map[string]int{}
	for _, item := range all {
		uses[item.id(short)]++
	}
	for i, item := range all {
		if all[i].ID = item.id(short); uses[all[i].ID] > 1 {
			all[i].ID = item.id(long)
		}
	}
	return all
}

// id depends only on what the item is about, so it is the same on any machine and as more sessions arrive.
func (item Item) id(letters int) string {
	sum := sha256.Sum256([]byte(item.key))
	id := []byte(item.Kind + "-")
	for _, b := range sum[:letters] {
		id = append(id, 'a'+b%26)
	}
	return string(id)
}

type builder struct {
	Source
	*cleaner
	small bool
}

// isSmall reports whether a project has so few sessions that each is a large part of it.
func isSmall(p *observe.Project) bool {
	const few = 30
	roots := observe.Roots{}
	for _, s := range p.Sessions {
		if len(s.Calls) > 0 {
			roots[s.Family()] = true
		}
	}
	return len(roots) <= few
}

func (b builder) lines() []Item {
	var items []Item
	for _, l := range b.Lines {
		about := string(l.Kind)
		if name, written := domain.WrittenName(l.Topic); written {
			about += " in " + name
		}
		items = append(items, Item{
			Kind: Line, key: l.ID, Lesson: l, Sessions: l.Sessions, Last: l.Last, Evidence: l.Evidence, Cause: l.Cause,
			Text: fmt.Sprintf("(%s, %s) %s", about, sessions(l.Sessions), l.Line()),
		})
	}
	return items
}

// newItem starts an item that was seen at the given moments, of which there is at least one.
func newItem(kind Kind, key string, moments []observe.Moment) Item {
	last := slices.MaxFunc(moments, func(a, b observe.Moment) int { return a.Time.Compare(b.Time) })
	return Item{Kind: kind, key: key, Sessions: observe.CountRoots(moments), Last: last.Time}
}

func (item *Item) cite(role domain.Role, at observe.Moment) {
	if e := at.Evidence(role); !slices.Contains(item.Evidence, e) {
		item.Evidence = append(item.Evidence, e)
	}
}

// support words how many sessions show an item, and when the last did.
func (item Item) support() string {
	if item.Last.IsZero() {
		return sessions(item.Sessions)
	}
	return sessions(item.Sessions) + ", last " + date(item.Last)
}

func sessions(n int) string {
	if n == 1 {
		return "1 session"
	}
	return fmt.Sprintf("%d sessions", n)
}

func date(t time.Time) string {
	if t.IsZero() {
		return "undated"
	}
	return t.UTC().Format(time.DateOnly)
}

// ranked returns a tally's keys, those with the most sessions first.
func ranked(t observe.Tally) []string {
	keys := make([]string, 0, len(t))
	for key := range t {
		keys = append(keys, key)
	}
	slices.SortFunc(keys, func(a, b string) int {
		return cmp.Or(cmp.Compare(len(t[b]), len(t[a])), cmp.Compare(len(a), len(b)), strings.Compare(a, b))
	})
	return keys
}

func first[T any](list []T, n int) []T { return list[:min(len(list), n)] }
