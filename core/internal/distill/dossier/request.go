package dossier

import (
	_ "embed" // for the instructions
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/skillmd"
)

// MostTokens is the size of a whole request.
const MostTokens = 30_000

//go:embed instructions.txt
var instructions string

// Background is what a request tells beside its items.
type Background struct {
	Project *observe.Project
	// Documented is the checkout's instructions to agents, and Layout its folders and tasks.
	Documented, Layout string
	// Elsewhere holds the lines that agents get from other skills or from the person's edits, and Rejected those that the person refused.
	Elsewhere, Rejected []string
	// OnlyNew says that the items are those that have changed since an earlier reply.
	OnlyNew bool
}

// Size says how large a request may be.
type Size struct {
	Tokens int
	Count  func(text string) int
}

// Request is the text for a writer, and the items that it has room for.
type Request struct {
	Text  string
	Items []Item
}

// section is the items of one kind. Its share is a percentage of the room that the fixed parts leave.
type section struct {
	kind    Kind
	share   int
	heading string
}

var sections = []section{
	{Command, 24, "Commands that passed. 3× before a form says that three sessions ran it that way"},
	{Habit, 9, "Habits"},
	{Error, 32, "Errors, each with what failed, what the agent said and what it did next"},
	{Statement, 35, "What people typed, the likeliest to last first"},
}

// Fit returns a request with all the present lines and the best of the other items. It is
// larger than the size only if the instructions and the present lines alone are.
func Fit(items []Item, bg Background, size Size) Request {
	var r Request
	text := domain.DossierMark + "\n" + instructions + "\n" + bg.opening()
	text += size.quoted("The checkout today", bg.Layout, 5)
	text += size.quoted("The project's own instructions, which agents already read", bg.Documented, 14)
	text += size.quoted("Lines that agents get elsewhere, which you need not repeat", strings.Join(bg.Elsewhere, "\n"), 3)
	text += size.quoted("Rejected by the people", strings.Join(bg.Rejected, "\n"), 5)
	r.Items = ofKind(items, Line)
	text += render("The present lines", r.Items)

	sections, shares := sections, 100
	if len(ofKind(items, Note)) > 0 {
		sections, shares = append(slices.Clip(sections), notesSection), shares+notesSection.share
	}
	room := size.Tokens - size.Count(text)
	for _, s := range sections {
		room -= size.Count(s.heading) + 8
	}
	chosen, left := map[string]bool{}, room
	take := func(kind Kind, allowed int) {
		for _, item := range ofKind(items, kind) {
			if allowed < 20 {
				break
			}
			if cost := size.Count(entry(item)); !chosen[item.ID] && cost <= allowed {
				chosen[item.ID], allowed, left = true, allowed-cost, left-cost
			}
		}
	}
	for _, s := range sections {
		take(s.kind, room*s.share/shares)
	}
	// What one section leaves is shared among the others.
	for range 2 {
		for i, s := range sections {
			take(s.kind, left/(len(sections)-i))
		}
	}
	for _, s := range sections {
		shown := slices.DeleteFunc(ofKind(items, s.kind), func(item Item) bool { return !chosen[item.ID] })
		text, r.Items = text+render(s.heading, shown), append(r.Items, shown...)
	}
	r.Text = text
	return r
}

// Repair returns a request that asks again for the lines of a reply that were refused. Faults says what was wrong with each.
func Repair(faults []string, items []Item, size Size) string {
	text := domain.DossierMark + "\n" + instructions + "\n## Lines to mend\n\nYou have answered once, and your other lines were accepted and will stay. " +
		"These were refused. Answer with only those of them that you can mend from the items below, each under its skill, or with no skills.\n\n" +
		strings.Join(faults, "\n") + "\n"
	room := size.Tokens - size.Count(text) - 20
	return text + render("Items", slices.DeleteFunc(slices.Clone(items), func(item Item) bool {
		room -= size.Count(entry(item))
		return room < 0
	}))
}

func ofKind(items []Item, kind Kind) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return item.Kind != kind })
}

func entry(item Item) string { return "[" + item.ID + "] " + item.Text + "\n" }

func render(heading string, items []Item) string {
	if len(items) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString("\n## " + heading + "\n\n")
	for _, item := range items {
		text.WriteString(entry(item))
	}
	return text.String()
}

func (bg Background) opening() string {
	roots, agents := observe.Roots{}, map[string]bool{}
	for _, s := range bg.Project.Sessions {
		roots[s.Family()], agents[s.Agent] = true, true
	}
	all := bg.Project.Sessions
	text := fmt.Sprintf("# The project %q\n\n%s of %s, from %s to %s.\n", skillmd.Brief(bg.Project.Name, 60), sessions(len(roots)),
		strings.Join(slices.Sorted(maps.Keys(agents)), " and "), date(all[0].Started), date(all[len(all)-1].Started))
	if bg.OnlyNew {
		text += "Only the items that are new or have grown since the last reply are shown, so a present line needs no other support.\n"
	}
	return text
}

// quoted returns a section with as many lines of a text as fit in a share of the request. Each line is set off, so that none can pass for an item or a heading.
func (s Size) quoted(heading, text string, share int) string {
	const longestLine = 400
	var lines strings.Builder
	room := s.Tokens * share / 100
	for line := range strings.Lines(text) {
		if line = skillmd.Brief(withoutPersonalPaths(line), longestLine); line == "" {
			continue
		}
		if room -= s.Count("| " + line + "\n"); room < 0 {
			lines.WriteString("| …\n")
			break
		}
		lines.WriteString("| " + line + "\n")
	}
	if lines.Len() == 0 {
		return ""
	}
	return "\n## " + heading + "\n\n" + lines.String()
}
