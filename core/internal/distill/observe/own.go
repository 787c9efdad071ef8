package observe

import (
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

// What knack wrote, and what a model wrote for knack, is never mined: a lesson would become its own evidence.

// ownText says how much of knack's own text an event holds.
type ownText int

const (
	none ownText = iota
	// answer is what one of knack's commands or tools printed.
	answer
	// digest is a dossier or a writer's reply. It covers the whole project, and a log keeps only a part of it.
	digest
)

func ownTextOf(e *domain.Event) ownText {
	if e.HoldsWriterText() {
		return digest
	}
	if e.AsksKnack() || e.WasBlocked() {
		return answer
	}
	if e.Type != adapter.CommandEvent || !strings.Contains(e.Command, "knack") {
		return none
	}
	own := none
	for _, command := range shell.Parse(e.Command) {
		if strings.TrimSuffix(path.Base(command.Words[0].Text), ".exe") != "knack" {
			continue
		}
		if own = answer; slices.ContainsFunc(command.Words, func(w shell.Word) bool { return w.Text == "dossier" }) {
			return digest
		}
	}
	return own
}

// blanked returns an event with nothing left to mine.
func blanked(e domain.Event) domain.Event {
	return domain.Event{Type: adapter.ToolEvent, ID: e.ID, Time: e.Time, Name: "knack", Status: adapter.Unknown, Follows: e.Follows}
}

// IsOwn reports whether an event holds any of knack's own text.
func IsOwn(e domain.Event) bool { return ownTextOf(&e) != none }
