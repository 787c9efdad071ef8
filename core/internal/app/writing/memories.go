package writing

import (
	"slices"

	"github.com/knack/knack/core/internal/distill/dossier"
	"github.com/knack/knack/core/internal/domain"
)

// Echoes reports whether an agent's note repeats a lesson that knack gave it. Known holds the earlier notes, by ID.
// A lesson that was written from the note's own file does not count: the note is then its source, reworded.
func Echoes(note domain.Memory, given []domain.Lesson, known map[string]domain.Memory) bool {
	const leastWords, percent = 3, 80
	words := dossier.Words(note.Text)
	return slices.ContainsFunc(given, func(l domain.Lesson) bool {
		line := dossier.Words(l.Text)
		return len(line) >= leastWords && 100*dossier.Shared(line, words) >= percent*len(line) &&
			!slices.ContainsFunc(l.Evidence, func(e domain.Evidence) bool {
				return e.Role == domain.Noted && known[e.Trajectory].FileKey == note.FileKey
			})
	})
}

// lacksNote reports whether a lesson rests on an agent's note that has since been changed or deleted.
func (p *Project) lacksNote(l domain.Lesson) bool {
	return slices.ContainsFunc(l.Evidence, func(e domain.Evidence) bool {
		return e.Role == domain.Noted && !slices.ContainsFunc(p.Memories, func(m domain.Memory) bool { return m.Text != "" && m.Evidence() == e })
	})
}
