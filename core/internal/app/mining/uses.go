package mining

import (
	"context"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/trial"
	"github.com/knack/knack/sdk/adapter"
)

// family is a root trajectory with its forks and sub-agents.
type family struct {
	key     string
	members []*observe.Session
}

// familiesOf returns the families in which some skill was loaded or offered.
func familiesOf(observed []*observe.Session) []family {
	byKey := map[string][]*observe.Session{}
	for _, s := range observed {
		key := s.Agent + "/" + s.Root
		byKey[key] = append(byKey[key], s)
	}
	var families []family
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		if slices.ContainsFunc(byKey[key], func(s *observe.Session) bool { return len(s.Loads)+len(s.Offered) > 0 }) {
			families = append(families, family{key, byKey[key]})
		}
	}
	return families
}

// length counts the family's events.
func (f family) length() (n int) {
	for _, s := range f.members {
		n += s.Length()
	}
	return n
}

// skills names the skills of knack's that the family loaded. Adopted is as [Pass.adoptedMarkers] returns it.
func (f family) skills(adopted map[string]adapter.Marker) (names []string) {
	for _, s := range f.members {
		for _, load := range s.Loads {
			if load.SHA != "" {
				names = append(names, load.Name)
			} else if marker := adopted[load.Name]; s.Member == "" && marker.Name != "" {
				names = append(names, marker.Name)
			}
		}
	}
	return names
}

func (f family) runs() (runs []domain.Run, err error) {
	runs = make([]domain.Run, len(f.members))
	for i := 0; i < len(runs) && err == nil; i++ {
		runs[i], err = f.members[i].Run()
	}
	return runs, err
}

// judgeUses scores each family that loaded a skill and has grown since it was last scored.
func (p *Pass) judgeUses(ctx context.Context, project domain.Project, observed []*observe.Session) error {
	adopted := p.adoptedMarkers(project)
	for _, f := range familiesOf(observed) {
		skills := f.skills(adopted)
		if len(skills) == 0 {
			continue
		}
		scored, err := p.scored()
		if known := scored[f.key]; err == nil && (len(known) == 0 || known[0].Events != f.length() || lacksSkill(known, skills)) {
			err = p.score(ctx, builtinJudge, f, adopted)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// lacksSkill reports whether no known use is of one of the skills, as when it has just been adopted.
func lacksSkill(known []domain.Use, skills []string) bool {
	return slices.ContainsFunc(skills, func(skill string) bool {
		return !slices.ContainsFunc(known, func(u domain.Use) bool { return u.Skill == skill })
	})
}

// score gives all of a family's uses one verdict. Adopted is as [Pass.adoptedMarkers] returns it.
func (p *Pass) score(ctx context.Context, j judge, f family, adopted map[string]adapter.Marker) error {
	runs, err := f.runs()
	if err != nil {
		return err
	}
	all, judged := marked(runs, adopted), trial.AfterLoad(runs)
	if len(judged) == 0 { // an adopted skill must not move the point from which a skill on trial is judged
		judged = trial.AfterLoad(all)
	}
	verdict, err := j.Judge(ctx, judged)
	if err != nil {
		return err
	}
	uses := trial.Uses(all)
	for i := range uses {
		uses[i].Verdict = verdict
		uses[i].SHA = p.Shelf.PresentCommit(uses[i].Skill, uses[i].SHA)
	}
	return p.Store.Uses.Put(f.key, uses)
}
