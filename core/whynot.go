package core

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// WhyNot says what became of the findings of a project that hold all the words, the best supported first.
func (h *Hub) WhyNot(ctx context.Context, project, words string) ([]client.Fate, error) {
	wanted := strings.Fields(strings.ToLower(words))
	if len(wanted) == 0 {
		return nil, invalid("no words are given\nhint: give words of the command, the error or the rule that you expected a lesson about")
	}
	p, err := h.begin(true)
	if err != nil {
		return nil, err
	}
	m, err := p.mineNamed(ctx, project)
	if err != nil {
		return nil, err
	}
	fates := []client.Fate{}
	for _, f := range m.findings {
		text := strings.ToLower(f.String() + " " + f.Lesson.Text)
		if !slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(text, word) }) {
			fates = append(fates, p.fateOf(m, f))
		}
	}
	slices.SortStableFunc(fates, func(a, b client.Fate) int { return cmp.Compare(b.Sessions, a.Sessions) })
	return fates, nil
}

func (p *pass) fateOf(m *mining, f domain.Finding) client.Fate {
	if f.Guard == "" && m.rejected.cover(m.project, f.Lesson) {
		f.Guard = guard.Rejected
	}
	return client.Fate{Kind: client.LessonKind(f.Kind), Finding: f.String(), Sessions: f.Sessions, Guard: string(f.Guard), Reason: guard.Reason(f.Guard)}
}

// mineNamed mines the project that has the given name, ID or folder, and changes nothing.
func (p *pass) mineNamed(ctx context.Context, name string) (*mining, error) {
	found, err := p.FindProject(ctx, name)
	if err != nil {
		return nil, err
	}
	projects, err := p.store.Projects.All()
	if err != nil {
		return nil, err
	}
	project, known := projects[found.ID]
	if !known {
		return nil, notFound("no session of %s has been read\nhint: run `knack learn`; `knack traj list` then shows each session's project", name)
	}
	trajectories, err := p.store.Trajectories()
	if err != nil {
		return nil, err
	}
	j := job{Project: project, trajectories: groupByProject(trajectories)[project.ID]}
	if j.documented, err = p.documented(p.newSites().checkouts(projects, nil)[project.ID]); err != nil {
		return nil, err
	}
	runs, err := p.loadRuns(ctx, j.trajectories)
	if err != nil {
		return nil, err
	}
	return p.mine(j, runs)
}
