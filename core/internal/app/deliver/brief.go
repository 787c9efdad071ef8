package deliver

import (
	"cmp"
	"slices"

	"github.com/knack/knack/core/internal/app/adapterset"
	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/brief"
	"github.com/knack/knack/core/internal/bullet"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/hints"
	"github.com/knack/knack/core/internal/repo"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// Rules returns a brief that has only the standing rules of a folder's project, or "". It opens no store.
func Rules(getenv func(string) string, cwd string) (string, error) {
	env, dir, err := home.Locate(getenv)
	if err != nil {
		return "", err
	}
	return hookCall{client.HintRequest{Cwd: cwd}, env, dir}.brief(nil, true)
}

// brief returns what an agent is told as its session starts. Instructions are the files that it reads anyway.
// OnlyRules is for a way of telling it that leaves no trace in its log.
func (c hookCall) brief(instructions []adapter.Path, onlyRules bool) (string, error) {
	file, err := hints.Read(c.dir)
	if err != nil {
		return "", err
	}
	scope, root, err := scopeOf(file, c.env.Home, c.HintRequest, c.Cwd)
	if onlyRules {
		scope = hints.Scope{Rules: scope.Rules, Skills: scope.Skills}
	}
	if err != nil || len(scope.Rules)+len(scope.Skills) == 0 {
		return "", err
	}
	for _, name := range repo.CommonInstructions {
		instructions = append(instructions, adapter.Path{"{checkout}/" + name})
	}
	mask, err := c.mask()
	if err != nil {
		return "", err
	}
	masked := func(lines []hints.Line) (all []brief.Line) {
		for _, l := range lines {
			all = append(all, brief.Line{Marker: l.Marker(), Text: mask(l.Text)})
		}
		return all
	}
	return brief.Write(brief.Source{
		Rules: masked(scope.Rules), Pitfalls: masked(scope.Pitfalls),
		Skills:     slices.DeleteFunc(scope.Skills, func(name string) bool { return mask(name) != name }),
		Documented: adapterset.Instructions(c.env, instructions, []string{root, c.Cwd}),
	}), nil
}

// ranked is a line for the brief, and the lesson by which it is ranked.
type ranked struct {
	hints.Line
	lesson domain.Lesson
}

// linesIn returns the versions' lessons of some kinds, in the words that agents get. It leaves out those that need a file beside them.
func linesIn(versions []named, kinds ...domain.LessonKind) (lines []ranked) {
	for _, v := range versions {
		for _, l := range v.Lessons {
			if !slices.Contains(kinds, l.Kind) || l.File.Path != "" {
				continue
			}
			if _, line := skillset.LineOf(v.Revision, l); line != "" {
				// A rule that was reworded still blocks, so it must still say what.
				text := skillset.WithBlocks(domain.Lesson{Text: bullet.Whole(string(v.Files[domain.SkillFile]), line)}, l.Blocks).Line()
				lines = append(lines, ranked{hints.Line{Origin: v.origin(), Text: text, Blocks: l.Blocks}, l})
			}
		}
	}
	return lines
}

func unranked(all []ranked) (lines []hints.Line) {
	for _, l := range all {
		lines = append(lines, l.Line)
	}
	return lines
}

// rulesIn returns the dictated rules, the newest first, and then the mined ones that most sessions stated.
func rulesIn(versions []named) []hints.Line {
	var dictated, mined []ranked
	for _, l := range slices.Backward(linesIn(versions, domain.Rule)) {
		if l.lesson.IsRemembered() {
			dictated = append(dictated, l)
		} else {
			mined = append(mined, l)
		}
	}
	slices.SortStableFunc(dictated, func(a, b ranked) int { return b.lesson.Last.Compare(a.lesson.Last) })
	slices.SortStableFunc(mined, func(a, b ranked) int { return cmp.Compare(b.lesson.Sessions, a.lesson.Sessions) })
	rules := unranked(dictated)
	for _, v := range versions {
		for _, l := range v.HandWrittenRules() {
			rules = append(rules, hints.Line{Origin: v.origin(), Text: l.Text})
		}
	}
	return append(rules, unranked(mined)...)
}

// pitfallsIn returns the few fixes and pitfalls whose failures cost most time, or else that most sessions met.
func pitfallsIn(versions []named, costs []domain.Recurring) []hints.Line {
	const kept = 6 // more than a brief has, since the checkout's own files may state some
	seconds := map[string]int{}
	for _, failure := range costs {
		for _, id := range failure.Lessons {
			seconds[id] += failure.Seconds
		}
	}
	lines := linesIn(versions, domain.Fix, domain.Pitfall)
	slices.SortStableFunc(lines, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(seconds[b.lesson.ID], seconds[a.lesson.ID]), cmp.Compare(b.lesson.Sessions, a.lesson.Sessions))
	})
	return unranked(lines[:min(len(lines), kept)])
}

func namesOf(versions []named) (names []string) {
	for _, v := range versions {
		names = append(names, v.name)
	}
	return names
}
