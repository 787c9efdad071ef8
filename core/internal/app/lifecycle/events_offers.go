package lifecycle

import (
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/repo/repotext"
)

// Offer puts in review a live skill with lines that were found in a checkout, in the place of an earlier offer.
// With no revision it only takes the earlier offer back.
type Offer struct {
	Revision domain.Revision
	Holds    domain.Holds
}

func (e Offer) plan(t *transition) error {
	if err := t.expect(domain.Main, ""); err != nil {
		return err
	}
	if t.has(domain.Review) && !t.versions.OfferWaits() {
		return fault.Invalid("another version of %s waits for approval", t.name)
	}
	if e.Revision.Files == nil {
		t.drop(domain.Review)
	} else if !t.has(domain.Review) || !sameRevision(t.versions[domain.Review].Revision, e.Revision) {
		t.hold(e.Revision, "Take lines from the repository", e.Holds)
	}
	return nil
}

// answerOffer notes that the person has decided on the lines of an offer in review, so that they are not offered again.
func (t *transition) answerOffer() {
	if !t.versions.OfferWaits() {
		return
	}
	var answered []string
	for text := range strings.Lines(t.versions[domain.Review].Imported.Files[domain.SkillFile]) {
		answered = append(answered, repotext.Digest(strings.TrimSpace(text)))
	}
	t.changeLife(func(l *domain.Life) { l.Answered = append(answered, l.Answered...) })
}
