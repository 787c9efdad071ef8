package decisions

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/sdk/client"
)

// EditSkill takes a text as a hand edit of a live skill's SKILL.md. With no base, it is an edit of the live version.
func (svc *Service) EditSkill(ctx context.Context, name string, req client.EditRequest) (client.Outcome, error) {
	return svc.decideOn(ctx, name, func(p *Pass, s skillset.Skill) error {
		if err := s.Require(name, domain.Main); err != nil {
			return err
		}
		base, err := p.svc.library.Read(name, cmp.Or(req.Base, s[domain.Main].Commit))
		if errors.Is(err, library.ErrNotFound) {
			return fault.Invalid("the base %.40q is no commit of %s\nhint: give the whole ID of the one that you edited", req.Base, name)
		} else if err != nil {
			return err
		}
		files := maps.Clone(base.Files)
		if files[domain.SkillFile], _ = skillset.AsCommitted([]byte(req.Text)); maps.EqualFunc(files, base.Files, bytes.Equal) {
			return nil
		}
		side := domain.Main
		if staging, ok := s[domain.Staging]; ok && req.Base == staging.Commit {
			side = domain.Staging
		}
		if err := skillset.CheckText(name, domain.Revision{Files: files}, p.Shelf.Skills[name][domain.Main].Revision); err != nil {
			return err
		}
		err = p.lifecycle.ApplyEdit(name, lifecycle.Edit{Base: base, Side: side, Files: files, NoConflicts: true, Message: "Edited by hand"})
		if errors.Is(err, lifecycle.ErrEditedTwice) {
			return fault.Moved("the lines that you edited in %s have changed since, so nothing was changed\nhint: make the edit again on the live version", name)
		}
		return err
	})
}
