package core

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/knack/knack/core/internal/bullet"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/index"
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
	err = p.applyEdit(name, base, domain.Branch(marker.Side), files, "Edited by hand")
	switch {
	case errors.Is(err, errEditedTwice):
		return errors.New("you changed the same lines in another copy of " + name + ", which is in the library already; make this one agree, or move it away")
	case errors.Is(err, errUnwritten):
		return nil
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
		if err := checkEdit(name, s, base, side, files); err != nil {
			return err
		}
		err = p.applyEdit(name, base, side, files, "Edited by hand")
		if errors.Is(err, errEditedTwice) {
			return conflictingEdit(name)
		}
		return err
	})
}

// checkEdit refuses, before anything is written, an edit that [pass.applyEdit] could not take whole.
func checkEdit(name string, s skill, base domain.Revision, side domain.Branch, files map[string][]byte) error {
	if err := checkText(name, domain.Revision{Files: files}); err != nil {
		return err
	}
	for _, branch := range []domain.Branch{domain.Main, domain.Staging} {
		v, ok := s[branch]
		if !ok {
			continue
		}
		var conflicts int
		v.Files, conflicts = mergeFiles(base.Files, files, v.Files, side == domain.Staging && branch == domain.Main)
		if conflicts > 0 && branch == side {
			return conflictingEdit(name)
		}
		if findings := verify.Skill(name, v.Revision); findings.Refused() {
			return invalid("%v: %s\nhint: make the edit again on the live version", errUnwritten, findings)
		}
	}
	return nil
}

func conflictingEdit(name string) error {
	return invalid("the lines that you edited in %s have changed since, so nothing was changed\nhint: make the edit again on the live version", name)
}

var (
	errEditedTwice = errors.New("the same lines were edited elsewhere")
	// errUnwritten is for a merge that verify refused, which the pass has noted.
	errUnwritten = invalid("the edit does not pass verify once it is merged with the changes since")
)

// applyEdit merges files, which are an edit to base as it was on one side, into main and into a version on trial.
func (p *pass) applyEdit(name string, base domain.Revision, side domain.Branch, files map[string][]byte, message string) error {
	before := maps.Clone(p.shelf.skills[name])
	// If knack has written nothing since, the other side of a conflict is the person's too.
	if _, conflicts := mergeFiles(base.Files, files, before[domain.Main].Files, false); conflicts > 0 && before[domain.Main].Written == base.Written {
		return errEditedTwice
	}
	if err := errors.Join(p.remine(name), p.rejectDeleted(base, string(files[domain.SkillFile]))); err != nil {
		return err
	}
	for _, branch := range []domain.Branch{domain.Main, domain.Staging} {
		v, ok := before[branch]
		if !ok {
			continue
		}
		rev, conflicts := v.Revision, 0
		// An edit to a line that only the other side has stays on that side.
		otherSide := side == domain.Staging && branch == domain.Main && before[domain.Staging].commit != ""
		rev.Files, conflicts = mergeFiles(base.Files, files, v.Files, otherSide)
		if written, err := p.commit(name, branch, rev, message); err != nil || !written {
			return cmp.Or(err, errUnwritten)
		}
		// While the edit settled, knack changed the same lines.
		if conflicts > 0 && branch == domain.Main && !otherSide {
			rev.Files, _ = mergeFiles(base.Files, files, v.Files, true)
			_, err := p.commit(name, domain.Review, rev, "Take knack's lines in the place of edited ones")
			if err = errors.Join(err, p.changeLife(name, func(l *domain.Life) { l.Holds = domain.Holds{{Code: domain.HoldConflict}} })); err != nil {
				return err
			}
		}
	}
	p.warnOfRun(name)
	return p.settle(name, before)
}

// rejectDeleted rejects the lessons whose lines the person has taken out, as opposed to reworded.
func (p *pass) rejectDeleted(base domain.Revision, edited string) error {
	const alike = 0.5
	was, lines := strings.Split(string(base.Files[domain.SkillFile]), "\n"), strings.Split(edited, "\n")
	added := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(was, line) })
	for _, l := range base.Lessons {
		_, own := lineOf(base, l)
		text := bullet.Text(own)
		rewords := func(line string) bool { return strings.Contains(line, text) || index.Similarity(line, text) >= alike }
		if own != "" && !slices.Contains(lines, own) && !slices.ContainsFunc(added, rewords) {
			if err := p.reject(base.Project, l); err != nil {
				return err
			}
		}
	}
	return nil
}
