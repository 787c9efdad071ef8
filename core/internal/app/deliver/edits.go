package deliver

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/trial"
	"github.com/knack/knack/core/internal/verify"
)

// AbsorbEdits commits the hand edits that have settled. One that cannot be committed stays where it is.
func (p *Pass) AbsorbEdits() {
	// A scrub cannot wait for an edit, which may have reworded an erased line.
	scrubbing, _ := p.scrub.ScrubIsDue() // the scrub reports the error
	p.absorbEdits(scrubbing)
}

// AbsorbEditsNow is [Pass.AbsorbEdits] for all hand edits, settled or not. It reports whether there were any, and names
// the skills that have one which could not be committed.
func (p *Pass) AbsorbEditsNow() (found bool, failed []string) { return p.absorbEdits(true) }

func (p *Pass) absorbEdits(all bool) (found bool, failed []string) {
	for _, edit := range p.svc.installer.Edits() {
		if time.Since(edit.Modified) < p.Home.Config.Watcher.EditSettle && !all {
			continue
		}
		// A daemon must not come back to it until it changes.
		p.svc.seenEdits.Store(edit.Path, edit.Modified)
		if _, live := p.Shelf.Skills[edit.Skill][domain.Main]; live {
			found = true
			if err := p.absorb(edit); err != nil {
				p.PutOff(edit.Path, err)
				failed = append(failed, edit.Skill)
			}
		}
	}
	return found, failed
}

// absorb commits an edit, as a change to the version that its marker names.
func (p *Pass) absorb(edit install.Edit) error {
	name := edit.Skill
	files := maps.Clone(edit.Files)
	file, marker := skillset.AsCommitted(files[domain.SkillFile])
	files[domain.SkillFile] = file
	base, err := p.svc.library.Read(name, p.Shelf.PresentCommit(name, marker.SHA))
	if errors.Is(err, library.ErrNotFound) {
		base = p.InstalledSide(name).Revision // the marker was edited too, or is that of a team's hub
	} else if err != nil {
		return fmt.Errorf("your edit is not in the library, since the version that you edited cannot be read: %w", err)
	}
	for path, content := range files {
		// An editor may add a byte order mark. A file that came with one keeps it.
		if was := base.Files[path]; domain.IsText(was) && bytes.Equal(was, skillset.WithoutBOM(was)) && domain.IsText(skillset.WithoutBOM(content)) {
			files[path] = skillset.WithoutBOM(content)
		}
	}
	if findings := verify.Revised(name, domain.Revision{Files: files}, p.Shelf.Skills[name][domain.Main].Revision); findings.Refused() {
		return fmt.Errorf("your edit is not in the library, since it does not pass verify: %s; mend it or move it away", findings)
	}
	err = p.lifecycle.ApplyEdit(name, lifecycle.Edit{Base: base, Side: domain.Branch(marker.Side), Files: files, Executable: edit.Executable, Message: "Edited by hand"})
	switch {
	case errors.Is(err, lifecycle.ErrEditedTwice):
		return errors.New("you changed the same lines in another copy of " + name + ", which is in the library already; make this one agree, or move it away")
	case err != nil || p.DryRun:
		return err
	}
	return p.svc.installer.Absorb(edit)
}

// NextDue returns when a trial, a hand edit or an adopted skill next needs a pass, or the zero time if none will.
func (svc *Service) NextDue() time.Time {
	now, canary := time.Now(), svc.home.Config.Canary
	lives, _ := svc.store.Lives.All() // a pass reports a store that cannot be read
	for name, life := range lives {
		if originalChanged(life) {
			return now
		}
		if t := life.Trial; t != nil && !life.Frozen &&
			(now.Sub(t.Started) > canary.MaxHold || t.OnStaging != trial.OnStaging(name, now, canary.Rotate, t.Share)) {
			return now
		}
	}
	var due time.Time
	for _, edit := range svc.installer.Edits() {
		settled := edit.Modified.Add(svc.home.Config.Watcher.EditSettle)
		if seen, _ := svc.seenEdits.Load(edit.Path); seen != edit.Modified && (due.IsZero() || settled.Before(due)) {
			due = settled
		}
	}
	return due
}
