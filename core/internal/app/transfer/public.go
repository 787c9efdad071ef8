package transfer

import (
	"context"

	"github.com/knack/knack/core/internal/app/skillset"

	"github.com/knack/knack/core/internal/bundle"
	"github.com/knack/knack/core/internal/domain"
)

// PublicSkill is a skill as it is served to callers without a token.
type PublicSkill struct {
	Name, Description string
	// Archive is a zip with SKILL.md at its root, which must not be changed. Digest is "sha256:" and its hash in hex.
	Archive []byte
	Digest  string
}

// offer caches the public form of one commit. Its skill is nil if the commit may not be published.
type offer struct {
	commit string
	skill  *PublicSkill
}

// PublicSkills returns the live skills of projects, by name. It leaves out those
// that are installed for the person, were adopted or came from a team's hub, and those that [Service.Export] would skip.
func (svc *Service) PublicSkills(context.Context) ([]PublicSkill, error) {
	names, err := svc.library.Names()
	var skills []PublicSkill
	for _, name := range names {
		if s := svc.publicSkill(name); s != nil {
			skills = append(skills, *s)
		}
	}
	return skills, err
}

// publicSkill returns a skill's public form, or nil. The result is cached per commit, since anyone can ask for it without a
// token.
func (svc *Service) publicSkill(name string) *PublicSkill {
	heads, err := svc.library.Heads(name)
	commit := heads[domain.Main]
	if err != nil || commit == "" { // `knack check` reports a damaged skill
		return nil
	}
	cached, _ := svc.offers.Load(name)
	if o, ok := cached.(offer); ok && o.commit == commit {
		return o.skill
	}
	rev, err := svc.library.Read(name, commit)
	if err != nil {
		return nil
	}
	o := offer{commit: commit}
	if description := (skillset.Version{Revision: rev}).Description(); rev.Project != "" && rev.Upstream == nil && rev.Adopted() == nil && description != "" &&
		checkPrivacy(rev) == nil && clearedIn(rev, false).check(rev) == nil {
		if archive, err := bundle.Zip(rev.Files, rev.Executable...); err == nil {
			o.skill = &PublicSkill{name, description, archive, bundle.Digest(archive)}
		}
	}
	svc.offers.Store(name, o)
	return o.skill
}
