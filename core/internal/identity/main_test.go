package identity

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

// A session describes a trajectory, from which resolve makes a subject.
type session struct {
	id, agent, parent string
	cwd, remote       string
	// checkout says that cwd is on this machine, in a checkout with this root.
	checkout, checkoutRemote string
	day                      int
	events                   []domain.Event
	now                      domain.Repository
}

func day(n int) time.Time { return time.Date(2026, 3, 1+n, 9, 0, 0, 0, time.UTC) }

func (s session) subject() Subject {
	t := domain.Trajectory{
		Header: domain.Header{
			Ref: domain.Ref{Agent: s.agent, ID: s.id}, Parent: s.parent, Cwd: s.cwd, Remote: s.remote, Started: day(s.day),
		},
		Checkout: s.checkout, CheckoutRemote: s.checkoutRemote,
	}
	return Subject{Trajectory: t, Traces: Trace(t, s.events), Now: s.now}
}

// resolve returns the standings by ID, and the projects. It fails the test if
// the order of the sessions makes a difference.
func resolve(t *testing.T, sessions []session, groupings ...domain.Grouping) (map[string]domain.Standing, []domain.Project) {
	t.Helper()
	var subjects []Subject
	for _, s := range sessions {
		subjects = append(subjects, s.subject())
	}
	once := func() (map[string]domain.Standing, []domain.Project) {
		standings, projects := Resolve(subjects, groupings...)
		byID := map[string]domain.Standing{}
		for i, s := range subjects {
			byID[s.ID] = standings[i]
		}
		return byID, projects
	}
	standings, projects := once()
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		random.Shuffle(len(subjects), reflect.Swapper(subjects))
		if s, p := once(); !reflect.DeepEqual(s, standings) || !reflect.DeepEqual(p, projects) {
			t.Fatalf("one order gave\n%v\n%v\nand another\n%v\n%v", standings, projects, s, p)
		}
	}
	return standings, projects
}

func ran(command, output string) domain.Event {
	return domain.Event{Type: adapter.CommandEvent, Command: command, Output: output, Status: adapter.OK}
}

func edited(paths ...string) []domain.Event {
	var events []domain.Event
	for _, path := range paths {
		events = append(events, domain.Event{Type: adapter.EditEvent, Path: path})
	}
	return events
}

// numbered returns n files that no other stem gives.
func numbered(stem string, n int) []string {
	files := make([]string, n)
	for i := range files {
		files[i] = fmt.Sprintf("%s/part%d.go", stem, i)
	}
	return files
}

func pushedTo(url string) []domain.Event {
	return []domain.Event{ran("git push", "To "+url+"\n   1a2b3c4..5d6e7f8  main -> main\n")}
}

func join(events ...[]domain.Event) []domain.Event { return slices.Concat(events...) }
