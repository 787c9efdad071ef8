package query

import (
	"cmp"

	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// describeEvidence returns the evidence of each lesson. It reads every session that they cite.
// Where one cannot be read, the text says so, and the skill can still be shown.
func (svc *Service) describeEvidence(lessons []domain.Lesson) [][]client.Evidence {
	events, described := sessions.NewEvidenceIndex(svc.store, nil), make([][]client.Evidence, len(lessons))
	for i, l := range lessons {
		for _, e := range l.Evidence {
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
