package deliver

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/checkout"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/repo"
	"github.com/knack/knack/core/internal/repo/repotext"
	"github.com/knack/knack/core/internal/verify"
)

const arrivedHold = "these lines are in a checkout's copy of the skill, where anyone with a branch may have put them: approve to take them into your library, or reject to leave them there"

// CheckoutOf returns the top folder of the checkout that holds dir, and the IDs by which the library knows its project.
// Outside git, the folder of a known project counts as a checkout. Root is empty if there is neither.
func (p *Pass) CheckoutOf(dir string) (root string, projects []string, _ error) {
	dir = disk.RealPath(dir)
	checkouts, err := p.knownCheckouts(dir)
	c, inGit := checkout.Find(dir)
	root = c.Root
	for _, known := range slices.Concat(slices.Collect(maps.Values(checkouts))...) {
		if !inGit && disk.Within(known, dir) && len(known) > len(root) {
			root = known
		}
	}
	for id, roots := range checkouts {
		if id != "" && slices.Contains(roots, root) {
			projects = append(projects, id)
		}
	}
	return root, projects, err
}

// OfferArrivals puts in review the lines that others added to the exported copies of mined skills, or reworded there.
// An offer lasts while a checkout has its lines. A line that a copy lacks means nothing.
func (p *Pass) OfferArrivals() error {
	checkouts, err := p.knownCheckouts("")
	if err != nil {
		return err
	}
	for _, name := range p.Shelf.Names() {
		s := p.Shelf.Skills[name]
		live, isLive := s[domain.Main]
		// Approval would end a trial, and a skill has only one version in review.
		busy := p.Lives[name].Frozen || s[domain.Staging].Commit != "" || s[domain.Review].Commit != "" && !s.OfferWaits()
		var copies [][]byte
		if isLive && !busy && live.Topic != domain.OwnTopic && !s.FromHub() {
			for _, root := range checkouts[live.Project] {
				copies = append(copies, repo.ExportedCopies(root, name)...)
			}
		}
		if len(copies) > 0 || s.OfferWaits() {
			err = errors.Join(err, p.offer(name, live, copies))
		}
	}
	return err
}

func (p *Pass) offer(name string, live skillset.Version, copies [][]byte) error {
	key, keyErr := p.Store.ExportKey()
	known, err := p.lessonsOutside(name, live.Project)
	if err = errors.Join(keyErr, err); err != nil {
		return err
	}
	rev, masks := live.Revision, p.Home.Masks()
	rev.Files = maps.Clone(live.Files)
	skill, _ := live.ForRepo(name)
	skill.Files = live.Files
	file, texts := repotext.Arrivals{Key: key, Known: known, Accept: func(text string, file []byte) bool {
		rev.Files[domain.SkillFile] = file
		return !slices.Contains(p.Lives[name].Answered, repotext.Digest(text)) && !masks.HeldIn(map[string][]byte{domain.SkillFile: []byte(text)}) &&
			p.Home.Redactor.Text(text) == text && !verify.Revised(name, rev, live.Revision).Refused()
	}}.In(skill, copies)
	if len(texts) == 0 {
		if !p.Shelf.Skills[name].OfferWaits() {
			return nil
		}
		return p.lifecycle.Apply(name, lifecycle.Offer{})
	}
	rev.Files[domain.SkillFile] = file
	rev.Imported = &domain.Imported{Source: "the repository", FromCheckout: true, Files: map[string]string{domain.SkillFile: strings.Join(texts, "\n")}}
	if live.Imported != nil {
		rev.Imported.Signer = live.Imported.Signer // the next import is still expected from that signer
	}
	reasons := []string{arrivedHold}
	for _, text := range texts {
		reasons = append(reasons, skillset.Details(skillset.Screen(domain.Lesson{Kind: domain.Rule, Text: text}), verify.Review)...)
	}
	return p.lifecycle.Apply(name, lifecycle.Offer{Revision: rev, Holds: domain.NoteHolds(reasons...)})
}

// lessonsOutside returns a project's rejected lessons, and those that are live in its other skills.
func (p *Pass) lessonsOutside(name, project string) (lessons []domain.Lesson, _ error) {
	rejected, err := skillset.ReadRejections(p.Store)
	for _, r := range rejected {
		if r.Project == project {
			lessons = append(lessons, r.Lesson)
		}
	}
	for _, other := range p.Shelf.NamesIn(project) {
		if other != name {
			lessons = append(lessons, p.Shelf.Skills[other][domain.Main].Lessons...)
		}
	}
	return lessons, err
}
