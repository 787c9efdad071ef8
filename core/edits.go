package core

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// absorbEdits commits the hand edits that have settled. One that cannot be committed stays where it is.
func (p *pass) absorbEdits() {
	// A scrub cannot wait for an edit, which may have reworded an erased line.
	scrubbing, _ := p.scrubIsDue() // the scrub reports the error
	for _, edit := range p.installer.Edits() {
		if time.Since(edit.Modified) < p.config.Watcher.EditSettle && !scrubbing {
			continue
		}
		// A daemon must not come back to it until it changes.
		p.seenEdits.Store(edit.Path, edit.Modified)
		if _, live := p.shelf.skills[edit.Skill][domain.Main]; live {
			p.putOff(edit.Path, p.absorb(edit))
		}
	}
}

// absorb commits an edit, as a change to the version that its marker names.
func (p *pass) absorb(edit install.Edit) error {
	name := edit.Skill
	files := maps.Clone(edit.Files)
	for path, content := range files {
		files[path] = withoutBOM(content)
	}
	file, marker := asCommitted(files[domain.SkillFile])
	files[domain.SkillFile] = file
	base, err := p.library.Read(name, p.presentCommit(name, marker.SHA))
	if errors.Is(err, library.ErrNotFound) {
		base = p.installedSide(name).Revision // the marker was edited too, or is that of a team's hub
	} else if err != nil {
		return fmt.Errorf("your edit is not in the library, since the version that you edited cannot be read: %w", err)
	}
	if findings := verify.Skill(name, domain.Revision{Files: files}); findings.Refused() {
		return fmt.Errorf("your edit is not in the library, since it does not pass verify: %s; mend it or move it away", findings)
	}
	err = p.applyEdit(name, editEvent{base: base, side: domain.Branch(marker.Side), files: files, message: "Edited by hand"})
	switch {
	case errors.Is(err, errEditedTwice):
		return errors.New("you changed the same lines in another copy of " + name + ", which is in the library already; make this one agree, or move it away")
	case err != nil || p.dryRun:
		return err
	}
	return p.installer.Absorb(edit)
}

// asCommitted returns an edited SKILL.md with plain line ends and no marker, and the marker.
func asCommitted(file []byte) ([]byte, adapter.Marker) {
	file, marker := skillmd.CutMarker(withoutBOM(file))
	return bytes.ReplaceAll(file, []byte("\r\n"), []byte("\n")), marker
}

// withoutBOM returns a file that starts with a byte order mark as UTF-8 with none, and any other as it is.
func withoutBOM(file []byte) []byte {
	if text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file); err == nil {
		return text
	}
	return file
}

// EditSkill takes a text as a hand edit of a live skill's SKILL.md. With no base, it is an edit of the live version.
func (h *Hub) EditSkill(ctx context.Context, name string, req client.EditRequest) (client.Outcome, error) {
	return h.decideOn(ctx, name, func(p *pass, s skill) error {
		if err := s.require(name, domain.Main); err != nil {
			return err
		}
		base, err := p.library.Read(name, cmp.Or(req.Base, s[domain.Main].commit))
		if errors.Is(err, library.ErrNotFound) {
			return invalid("the base %.40q is no commit of %s\nhint: give the whole ID of the one that you edited", req.Base, name)
		} else if err != nil {
			return err
		}
		files := maps.Clone(base.Files)
		if files[domain.SkillFile], _ = asCommitted([]byte(req.Text)); maps.EqualFunc(files, base.Files, bytes.Equal) {
			return nil
		}
		side := domain.Main
		if staging, ok := s[domain.Staging]; ok && req.Base == staging.commit {
			side = domain.Staging
		}
		if err := checkText(name, domain.Revision{Files: files}); err != nil {
			return err
		}
		err = p.applyEdit(name, editEvent{base: base, side: side, files: files, noConflicts: true, message: "Edited by hand"})
		if errors.Is(err, errEditedTwice) {
			return moved("the lines that you edited in %s have changed since, so nothing was changed\nhint: make the edit again on the live version", name)
		}
		return err
	})
}
