package query

import (
	"cmp"
	"sync"

	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// describeEvidence returns the evidence of each lesson. It reads every session that they cite.
// Where one cannot be read, the text says so, and the skill can still be shown.
func (svc *Service) describeEvidence(lessons []domain.Lesson) [][]client.Evidence {
	events, described := sessions.NewEvidenceIndex(svc.store, nil), make([][]client.Evidence, len(lessons))
	notes := sync.OnceValue(svc.agentsNotes)
	for i, l := range lessons {
		for _, e := range l.Evidence {
			if e.Role == domain.Noted {
				note := notes()[e]
				described[i] = append(described[i], client.Evidence{Role: client.RoleNote, Agent: e.Agent, Event: e.Trajectory, Time: note.Time, Text: note.Text, File: note.File})
				continue
			}
			event, found := events.Event(e)
			if err := events.Err(); !found && err != nil {
				event.Text = "(could not " + err.Error() + ")"
			}
			described[i] = append(described[i], client.Evidence{
				Role: client.EvidenceRole(e.Role), Agent: e.Agent, Trajectory: e.Trajectory, Event: e.Event,
				Time: event.Time, Text: cmp.Or(event.Command, event.Text, event.Path),
			})
		}
	}
	return described
}

// agentsNotes returns the notes that agents keep for themselves, by how a lesson cites each.
func (svc *Service) agentsNotes() map[domain.Evidence]domain.Memory {
	all, _ := svc.store.Memories().All() // a note that cannot be read is shown as one that is no longer stored
	notes := map[domain.Evidence]domain.Memory{}
	for _, list := range all {
		for _, m := range list {
			notes[m.Evidence()] = m
		}
	}
	return notes
}
