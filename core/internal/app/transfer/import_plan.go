package transfer

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/skillset"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/intake"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

// importPlan is what an import would make of one version of a skill.
type importPlan struct {
	change client.ImportChange
	domain.Revision
	// refusals say why the version is refused, and holds why it waits for approval.
	refusals, notes []string
	holds           domain.Holds
	// newAncestor is true if both sides arrived at the same text, which the next merge must start from.
	newAncestor bool
}

func refusedImport(reason string) importPlan {
	return importPlan{change: client.ImportRefused, refusals: []string{reason}}
}

// planImport decides what becomes of a skill, and changes nothing.
func (p *Pass) planImport(src *importSource, s intake.Skill) (importPlan, error) {
	if s.Err != nil {
		return refusedImport(p.Home.CleanText(s.Err.Error())), nil //nolint:nilerr // a refused skill holds up no other
	}
	arrival := verify.Foreign(s.Name, s.Files)
	if findings := arrival.Refusals(); len(findings) > 0 {
		return importPlan{change: client.ImportRefused, refusals: skillset.Details(findings, verify.Refuse)}, nil
	}
	local := p.Shelf.Skills[s.Name]
	project, err := p.ProjectKnownAs(cmp.Or(s.Project, local.Current().Project))
	if err != nil {
		return importPlan{}, err
	}
	if was := local.Current().Adopted(); was != nil && src.adopted == nil {
		return refusedImport("the skill of this name is adopted, and follows your own folder; change it there, or run `knack adopt --undo " + s.Name + "` first"), nil
	}
	if obstacle := p.importObstacle(s.Name, project); obstacle != "" {
		return refusedImport(obstacle), nil
	}
	rejected, err := skillset.ReadRejections(p.Store)
	if err != nil {
		return importPlan{}, err
	}
	origin := &domain.Imported{
		Source: src.name, Signer: src.signature.Signer, Origin: src.originOf(s), Adopted: src.adopted,
		Files: domain.RecordedFiles(s.Files), Executable: s.Executable, Lessons: safeLessons(s.Lessons), Examples: arrival.Examples(),
	}
	allowed := func(l domain.Lesson) bool { return !rejected.Cover(project, l) }
	plan := importPlan{change: client.ImportAdded, Revision: skillset.ImportedRevision(origin, allowed, s.Files), holds: domain.NoteHolds(s.Holds...)}
	plan.Project = project.ID
	if n := len(origin.Lessons) - len(plan.Lessons); n > 0 {
		plan.notes = append(plan.notes, fmt.Sprintf("lessons left out, since you rejected them: %d", n))
	}
	live, isLive := local[domain.Main]
	switch {
	case p.Lives[s.Name].Retired:
		return importPlan{change: client.ImportUnchanged, Revision: local.Current().Revision, notes: []string{"it is retired here; `knack skill restore` brings it back"}}, nil
	case src.adopted != nil:
		if plan, live = p.planFollowing(s.Name, plan); plan.change == client.ImportUnchanged {
			return plan, nil
		}
	case p.waitsInReview(s):
		return importPlan{change: client.ImportUnchanged, Revision: local[domain.Review].Revision, notes: []string{"it still waits for approval"}}, nil
	case isLive:
		if plan, err = p.planMerge(s, plan, live, allowed); err != nil || plan.change == client.ImportUnchanged {
			return plan, err
		}
	}
	if _, waits := local[domain.Review]; waits && !local.ImportWaits() {
		return refusedImport("a version of your own waits for approval; approve or reject that, and import this again"), nil
	}
	if findings := verify.Skill(s.Name, plan.Revision); findings.Refused() {
		return refusedImport("with your own changes it does not pass verify: " + findings.String()), nil
	}
	maps.DeleteFunc(arrival.Files, func(path string, _ verify.Findings) bool { return !bytes.Equal(plan.Files[path], s.Files[path]) })
	if plan.holds = append(plan.holds, domain.NoteHolds(skillset.ImportRisks(plan.Revision, live.Revision, arrival.Files)...)...); len(plan.holds) > 0 {
		plan.change = client.ImportInReview
	}
	return plan, nil
}

// waitsInReview reports whether this very version was imported before, and is not yet approved.
func (p *Pass) waitsInReview(s intake.Skill) bool {
	local := p.Shelf.Skills[s.Name]
	return local.ImportWaits() && local[domain.Review].Imported.SameVersion(&domain.Imported{Files: domain.RecordedFiles(s.Files), Executable: s.Executable})
}

// importObstacle says why a project's skill cannot be imported under this name, or returns "" if it can.
func (p *Pass) importObstacle(name string, project domain.Project) string {
	current := p.Shelf.Skills[name].Current()
	switch {
	case p.Shelf.Damaged[name] != nil:
		return "the skill of this name cannot be read; `knack check` says how to mend it"
	case p.Shelf.Skills[name].FromHub():
		return "the skill of this name comes from your team's hub; edit its installed copy to propose a change, or ask an admin to import this there"
	case current.Commit == "" && p.Shelf.Taken(name):
		return "the library has a folder of this name that knack did not make; move it away"
	case current.Commit != "" && !project.WasKnownAs(current.Project):
		return fmt.Sprintf("you have a skill of this name for %s, and this one is for %s", cmp.Or(current.Project, "every project"), project.ID)
	}
	return ""
}

// planMerge merges an imported version with the live one.
func (p *Pass) planMerge(s intake.Skill, plan importPlan, live skillset.Version, allowed func(domain.Lesson) bool) (importPlan, error) {
	origin, theirs := plan.Imported, plan.Files
	if skillset.SameFiles(theirs, live.Files) && slices.Equal(s.Executable, live.Executable) {
		moved := live.Imported != nil && !live.Imported.SameVersion(origin) && live.Topic == domain.OwnTopic && len(s.Holds) == 0 &&
			live.Imported.Signer == origin.Signer && p.Shelf.Skills[s.Name][domain.Review].Commit == ""
		return importPlan{change: client.ImportUnchanged, Revision: plan.Revision, newAncestor: moved}, nil
	}
	history, err := p.lifecycle.MainHistory(s.Name)
	if err != nil {
		return plan, err
	}
	if slices.ContainsFunc(history, func(rev domain.Revision) bool {
		return skillset.SameFiles(rev.Files, s.Files) && slices.Equal(rev.Executable, s.Executable) || rev.Imported.SameVersion(origin)
	}) {
		return importPlan{change: client.ImportUnchanged, Revision: live.Revision, notes: []string{"yours has had this version, and has changed since"}}, nil
	}
	base, known := ancestor(history, s, allowed)
	var conflicts int
	plan.Files, conflicts = skillset.MergeFiles(base.Files, live.Files, theirs, true)
	if plan.change = client.ImportMerged; skillset.SameFiles(plan.Files, theirs) {
		plan.change = client.ImportUpdated
	}
	if live.Topic != domain.OwnTopic { // it goes on being mined, with the change as an edit
		plan.Provenance = live.Provenance
		plan.Imported = origin
	}
	plan.Executable = domain.MergeExecutables(base.Executable, live.Executable, s.Executable, plan.Files)
	if !known {
		plan.holds = append(plan.holds, domain.Hold{Code: domain.HoldUnrelated})
	}
	if conflicts > 0 {
		plan.holds = append(plan.holds, domain.Hold{Code: domain.HoldImportConflict})
	}
	if live.Imported != nil && live.Imported.Signer != "" && live.Imported.Signer != origin.Signer {
		plan.holds = append(plan.holds, domain.Hold{Code: domain.HoldUnsigned, Detail: live.Imported.Signer})
	}
	if p.Lives[s.Name].Frozen {
		plan.holds = append(plan.holds, domain.Hold{Code: domain.HoldFrozen})
	}
	return plan, nil
}

// ancestor returns the latest version that both sides have had. If none is known, it returns our version that is most like theirs.
func ancestor(history []domain.Revision, s intake.Skill, allowed func(domain.Lesson) bool) (base domain.Revision, known bool) {
	for i, rev := range history {
		// Later revisions keep the Imported record, so the import happened at the oldest revision that has it.
		if rev.Imported != nil && !rev.Imported.FromCheckout && (i+1 == len(history) || !rev.Imported.SameVersion(history[i+1].Imported)) {
			return skillset.ImportedRevision(rev.Imported, allowed, rev.Files, s.Files), true
		}
		if slices.ContainsFunc(s.Past, func(v intake.Version) bool { return skillset.SameFiles(v.Files, rev.Files) }) {
			return rev, true
		}
	}
	distance := func(rev domain.Revision) int {
		diff := skillset.DiffFiles(rev.Files, s.Files)
		return strings.Count(diff, "\n+") + strings.Count(diff, "\n-")
	}
	return slices.MinFunc(history, func(a, b domain.Revision) int { return cmp.Compare(distance(a), distance(b)) }), false
}

// safeLessons returns the lessons that verify does not refuse any part of.
func safeLessons(lessons []domain.Lesson) []domain.Lesson {
	return slices.DeleteFunc(slices.Clone(lessons), func(l domain.Lesson) bool {
		return strings.TrimSpace(l.Text) == "" || verify.Safety(l.Line()).Refused() ||
			slices.ContainsFunc(l.Commands, func(command string) bool { return verify.Command(command).Refused() })
	})
}
