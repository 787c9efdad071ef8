package core

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/intake"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

// Import takes skills into the library, and installs those that need no approval.
// A source that is damaged or has a bad signature is refused whole; a skill that is refused holds up no other.
func (h *Hub) Import(ctx context.Context, req client.ImportRequest) (client.ImportResult, error) {
	src, err := h.readSource(ctx, req)
	if err != nil {
		return client.ImportResult{}, err
	}
	result := client.ImportResult{Digest: src.digest(), Signature: src.signature}
	if req.Expect != "" && req.Expect != result.Digest {
		return client.ImportResult{}, invalid("%s has changed since it was shown, so nothing was imported\nhint: import it again", src.name)
	}
	h.writing.Lock()
	defer h.writing.Unlock()
	p, err := h.begin(req.DryRun)
	if err != nil {
		return client.ImportResult{}, err
	}
	// An edit that has yet to settle is merged later, as a change to the version that it was made on.
	p.absorbEdits()
	for _, s := range src.skills {
		imported, err := p.importSkill(src, s)
		if err != nil {
			return client.ImportResult{}, fmt.Errorf("import %s: %w", s.Name, err)
		}
		result.Skills = append(result.Skills, imported...)
	}
	if err := p.digest(ctx); err != nil {
		return client.ImportResult{}, err
	}
	p.putOff("", p.writeHints())
	result.Skipped = orEmpty(append(src.skipped, p.skipped...))
	// Only who may name a source may make the first writes to agents' folders.
	result.Install, err = p.installUnlessPaused(ctx, req.Dir, !req.DryRun && (req.Source != "" || p.hasInstalled()))
	if err == nil && !req.DryRun {
		err = p.rememberFolders(req.Source, src, result.Install.Problems)
	}
	return result, err
}

func (src *importSource) digest() string {
	sum := sha256.New()
	for _, s := range src.skills {
		for v := &s; v != nil; v = v.Trial {
			fmt.Fprintf(sum, "%q %q %q %q %v\n", v.Name, v.Project, v.Files, v.Holds, portableLessons(v.Lessons))
		}
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil))
}

// importSkill takes in a skill, and then the version that its source had on trial.
func (p *pass) importSkill(src *importSource, s intake.Skill) ([]client.ImportedSkill, error) {
	first, err := p.importVersion(src, s)
	if err != nil || first.Change == client.ImportRefused {
		return []client.ImportedSkill{first}, err
	}
	_, live := p.shelf.skills[s.Name][domain.Main]
	waits := !live || p.waitsInReview(s)
	notes, err := p.importRecords(s)
	if first.Notes = append(first.Notes, notes...); len(notes) > 0 && first.Change == client.ImportUnchanged {
		first.Change = client.ImportUpdated
	}
	if err != nil || s.Trial == nil || sameFiles(s.Files, s.Trial.Files) {
		return []client.ImportedSkill{first}, err
	}
	if waits {
		first.Notes = append(first.Notes, "its version on trial is left until this one is live: import it again then")
		return []client.ImportedSkill{first}, nil
	}
	if s.Trial.Name != s.Name {
		s.Trial.Name, s.Trial.Err = s.Name, errors.New("its version on trial has another name")
	}
	second, err := p.importVersion(src, *s.Trial)
	if second.Change == client.ImportUnchanged {
		return []client.ImportedSkill{first}, err
	}
	return []client.ImportedSkill{first, second}, err
}

func (p *pass) importVersion(src *importSource, s intake.Skill) (client.ImportedSkill, error) {
	plan, err := p.planImport(src, s)
	if err != nil {
		return client.ImportedSkill{}, err
	}
	result := client.ImportedSkill{Name: s.Name, Change: plan.change, Project: plan.Project, Reasons: orEmpty(append(plan.refusals, plan.holds.Strings()...)), Notes: orEmpty(plan.notes)}
	if plan.change == client.ImportRefused {
		return result, nil // its text may hold a secret
	}
	before := p.shelf.skills[s.Name]
	result.Description = version{Revision: plan.Revision}.description()
	if plan.change == client.ImportUnchanged && !plan.newAncestor {
		return result, nil
	}
	if plan.change != client.ImportUnchanged {
		result.Diff = diffFiles(before[domain.Main].Files, plan.Files)
		result.Notes = append(result.Notes, s.Notes...)
	}
	e := importEvent{revision: plan.Revision, message: "Import from " + src.name, holds: plan.holds, frozen: s.Frozen}
	if before[domain.Main].commit == "" && before[domain.Retired].commit == "" { // it has no history here
		var notes []string
		e.past, notes = p.pastOf(s, plan.Revision)
		result.Notes = append(result.Notes, notes...)
	}
	return result, p.apply(s.Name, e)
}

// pastOf returns the earlier versions of a skill that is new here, but for those that verify refuses.
func (p *pass) pastOf(s intake.Skill, latest domain.Revision) (past []pastVersion, notes []string) {
	refused := 0
	for i, v := range s.Past {
		if i == len(s.Past)-1 && sameFiles(v.Files, s.Files) {
			break
		}
		rev := domain.Revision{Files: v.Files, Provenance: domain.Provenance{Project: latest.Project, Topic: domain.OwnTopic, Lessons: safeLessons(v.Lessons)}}
		rev.Imported = &domain.Imported{Source: latest.Imported.Source, Files: asText(v.Files), Lessons: rev.Lessons, Past: true}
		if verify.Skill(s.Name, rev).Refused() {
			refused++
			continue
		}
		past = append(past, pastVersion{revision: rev, message: p.cleanText(v.Message), when: v.Time})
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
func (p *pass) importRecords(s intake.Skill) (notes []string, err error) {
	if p.shelf.skills[s.Name].current().Topic != domain.OwnTopic || p.lives[s.Name].Retired {
		return nil, nil // they are not those of a skill that was mined here, and of no use to a retired one
	}
	buffer, _, err := p.store.Buffers.Get(s.Name)
	if all := domain.Union(buffer, s.Candidates); err == nil && !maps.Equal(all, buffer) {
		notes = append(notes, fmt.Sprintf("candidates brought along: %d", len(s.Candidates)))
		err = p.store.Buffers.Put(s.Name, all)
	}
	if err != nil {
		return nil, err
	}
	added := 0
	for _, key := range slices.Sorted(maps.Keys(s.Scores)) {
		use := s.Scores[key]
		key = fmt.Sprintf("imported/%s/%x", s.Name, sha256.Sum256([]byte(key)))
		_, known, err := p.store.Uses.Get(key)
		if err == nil && !known {
			added++
			use.Reason = p.cleanText(use.Reason)
			err = p.store.Uses.Put(key, []domain.Use{use})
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

// cleanText makes a remark from elsewhere fit to be stored and shown.
func (h *Hub) cleanText(text string) string { return h.masks().Storing().Text(skillmd.Visible(text)) }
