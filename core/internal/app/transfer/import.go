package transfer

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/lists"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/intake"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

// Import adds skills to the library, and installs those that need no approval. A source that is damaged or has a bad signature
// is refused whole. Refusing one skill does not stop the others.
func (svc *Service) Import(ctx context.Context, req client.ImportRequest) (client.ImportResult, error) {
	src, err := svc.readSource(ctx, req)
	if err != nil {
		return client.ImportResult{}, err
	}
	result := client.ImportResult{Digest: src.digest(), Signature: src.signature}
	if req.Expect != "" && req.Expect != result.Digest {
		return client.ImportResult{}, fault.Invalid("%s has changed since it was shown, so nothing was imported\nhint: import it again", src.name)
	}
	unlock, err := svc.home.Lock(ctx)
	if err != nil {
		return client.ImportResult{}, err
	}
	defer unlock()
	p, err := svc.passes.Begin(req.DryRun)
	if err != nil {
		return client.ImportResult{}, err
	}
	// An edit that has yet to settle is merged later, as a change to the version that it was made on.
	p.deliver.AbsorbEdits()
	if err := p.nameApart(src); err != nil {
		return client.ImportResult{}, err
	}
	for _, s := range src.skills {
		imported, err := p.importSkill(src, s)
		if err != nil {
			return client.ImportResult{}, fmt.Errorf("import %s: %w", s.Name, err)
		}
		result.Skills = append(result.Skills, imported...)
	}
	if err := p.Process(ctx); err != nil {
		return client.ImportResult{}, err
	}
	p.PutOff("", p.Conclude(ctx))
	result.Skipped = lists.OrEmpty(append(src.skipped, p.Skipped...))
	// The first write to agents' folders needs a caller who may name a source. An upload installs only if knack has installed
	// before.
	result.Install, err = p.deliver.InstallUnlessPaused(ctx, req.Dir, !req.DryRun && (req.Source != "" || p.deliver.HasInstalled()))
	if err == nil && !req.DryRun {
		err = p.rememberFolders(req.Source, src, result.Install.Problems)
	}
	return result, err
}

func (src *importSource) digest() string {
	sum := sha256.New()
	for _, s := range src.skills {
		for v := &s; v != nil; v = v.Trial {
			fmt.Fprintf(sum, "%q %q %q %q %q %v\n", v.Name, v.Project, domain.RecordedFiles(v.Files), v.Executable, v.Holds, skillset.PortableLessons(v.Lessons))
		}
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil))
}

// importSkill takes in a skill, and then the version that its source had on trial.
func (p *Pass) importSkill(src *importSource, s intake.Skill) ([]client.ImportedSkill, error) {
	first, err := p.importVersion(src, s)
	if err != nil || first.Change == client.ImportRefused {
		return []client.ImportedSkill{first}, err
	}
	_, live := p.Shelf.Skills[s.Name][domain.Main]
	waits := !live || p.waitsInReview(s)
	notes, err := p.importRecords(s)
	if first.Notes = append(first.Notes, notes...); len(notes) > 0 && first.Change == client.ImportUnchanged {
		first.Change = client.ImportUpdated
	}
	if err != nil || s.Trial == nil || skillset.SameFiles(s.Files, s.Trial.Files) {
		return []client.ImportedSkill{first}, err
	}
	if waits {
		first.Notes = append(first.Notes, "its version on trial is left until this one is live: import it again then")
		return []client.ImportedSkill{first}, nil
	}
	if s.Trial.Name != s.Name {
		s.Trial.Name, s.Trial.Err = s.Name, errors.New("its version on trial has another name")
	}
	s.Trial.Path = s.Path
	second, err := p.importVersion(src, *s.Trial)
	if second.Change == client.ImportUnchanged {
		return []client.ImportedSkill{first}, err
	}
	return []client.ImportedSkill{first, second}, err
}

func (p *Pass) importVersion(src *importSource, s intake.Skill) (client.ImportedSkill, error) {
	plan, err := p.planImport(src, s)
	if err != nil {
		return client.ImportedSkill{}, err
	}
	result := client.ImportedSkill{Name: s.Name, Change: plan.change, Project: plan.Project, Reasons: lists.OrEmpty(append(plan.refusals, plan.holds.Strings()...)), Notes: lists.OrEmpty(plan.notes)}
	if plan.change == client.ImportRefused {
		return result, nil // its text may hold a secret
	}
	before := p.Shelf.Skills[s.Name]
	result.Description = skillset.Version{Revision: plan.Revision}.Description()
	if plan.change == client.ImportUnchanged && !plan.newAncestor {
		return result, nil
	}
	if plan.change != client.ImportUnchanged {
		result.Diff = skillset.DiffFiles(before[domain.Main].Files, plan.Files)
		result.Notes = append(result.Notes, s.Notes...)
	}
	e := lifecycle.Import{Revision: plan.Revision, Message: "Import from " + src.name, Holds: plan.holds, Frozen: s.Frozen}
	if before[domain.Main].Commit == "" && before[domain.Retired].Commit == "" { // it has no history here
		var notes []string
		e.Past, notes = p.pastOf(s, plan.Revision)
		result.Notes = append(result.Notes, notes...)
	}
	return result, p.lifecycle.Apply(s.Name, e)
}

// pastOf returns the earlier versions of a skill that is new here, except those that verify refuses.
func (p *Pass) pastOf(s intake.Skill, latest domain.Revision) (past []lifecycle.PastVersion, notes []string) {
	refused := 0
	for i, v := range s.Past {
		if i == len(s.Past)-1 && skillset.SameFiles(v.Files, s.Files) {
			break
		}
		rev := domain.Revision{Files: v.Files, Provenance: domain.Provenance{Project: latest.Project, Topic: domain.OwnTopic, Lessons: safeLessons(v.Lessons)}}
		rev.Executable = v.Executable
		// Nobody is shown an earlier version, so it may have no doubtful line that the latest lacks.
		if rev.Imported = latest.Imported; verify.Skill(s.Name, rev).Refused() {
			refused++
			continue
		}
		rev.Imported = new(*latest.Imported)
		rev.Imported.Files, rev.Imported.Executable = domain.RecordedFiles(v.Files), v.Executable
		rev.Imported.Lessons, rev.Imported.Signer, rev.Imported.Past = rev.Lessons, "", true
		past = append(past, lifecycle.PastVersion{Revision: rev, Message: p.Home.CleanText(v.Message), When: v.Time})
	}
	if len(past) > 0 {
		notes = append(notes, fmt.Sprintf("earlier versions brought along: %d", len(past)))
	}
	if refused > 0 {
		notes = append(notes, fmt.Sprintf("earlier versions left out, since they do not pass verify: %d", refused))
	}
	return past, notes
}

// importRecords stores a skill's candidates and scores, each once however often it is imported.
func (p *Pass) importRecords(s intake.Skill) (notes []string, err error) {
	if p.Shelf.Skills[s.Name].Current().Topic != domain.OwnTopic || p.Lives[s.Name].Retired {
		return nil, nil // the records do not apply to a skill that was mined here, or to a retired one
	}
	buffer, _, err := p.Store.Buffers.Get(s.Name)
	if all := domain.Union(buffer, s.Candidates); err == nil && !maps.Equal(all, buffer) {
		notes = append(notes, fmt.Sprintf("candidates brought along: %d", len(s.Candidates)))
		err = p.Store.Buffers.Put(s.Name, all)
	}
	if err != nil {
		return nil, err
	}
	added := 0
	for _, key := range slices.Sorted(maps.Keys(s.Scores)) {
		use := s.Scores[key]
		key = fmt.Sprintf("imported/%s/%x", s.Name, sha256.Sum256([]byte(key)))
		_, known, err := p.Store.Uses.Get(key)
		if err == nil && !known {
			added++
			use.Reason = p.Home.CleanText(use.Reason)
			err = p.Store.Uses.Put(key, []domain.Use{use})
		}
		if err != nil {
			return nil, err
		}
	}
	if added > 0 {
		notes = append(notes, fmt.Sprintf("scores brought along: %d", added))
	}
	return notes, nil
}
