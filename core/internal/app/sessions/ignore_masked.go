package sessions

import (
	"errors"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/fence"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/identity"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/sdk/client"
)

// maskedList is an ignore list for stored sessions, in which a mask may hide the name of a folder or a remote.
// One mask can hide several names, so a match says only that a session may have been in an ignored folder.
type maskedList struct {
	IgnoreList
	mask func(string) string
	// exact says that the only mask is a plain word, which hides just one name.
	exact bool
}

func (l maskedList) mayCover(h domain.Header) bool {
	for _, ignored := range l.Entries {
		if strings.Contains(h.Remote, redact.Mask) && slices.ContainsFunc(ignored.Remotes, func(remote string) bool {
			return strings.EqualFold(l.mask(remote), identity.Remote(h.Remote))
		}) {
			return true
		}
	}
	return l.mayCoverPlace(fence.Place{Path: h.Cwd})
}

func (l maskedList) mayCoverPlace(spot fence.Place) bool {
	if !strings.Contains(spot.Path, redact.Mask) {
		return false
	}
	for _, ignored := range l.Entries {
		if domain.Within(l.mask(ignored.Path), spot.Path) {
			return true
		}
	}
	// It may be another checkout of an ignored project.
	return slices.ContainsFunc(fence.Folders(strings.ReplaceAll(spot.Path, redact.Mask, "*")), func(path string) bool {
		return l.mask(path) == spot.Path && l.CoversPlace(fence.Place{Path: path})
	})
}

// sweep deletes a stored session that may have begun in an ignored folder, or else blanks what it may have done in one.
// Its log is then read again, which brings back whatever was only hidden by the same mask.
// If the log is gone, the store has the only copy, so what may be another folder's work stays, with a warning.
func (p *Pass) sweep(list maskedList, t domain.Trajectory) (deleted, trimmed bool, _ error) {
	mayGuess := list.exact || canOpen(t.Source)
	if list.mayCover(t.Header) && !mayGuess {
		p.warnOfMaskedFolder(t)
	} else if list.mayCover(t.Header) {
		if err := p.Store.Sources.Delete(t.Source); err != nil {
			return false, false, err
		}
		return true, false, p.deleteIgnored(t)
	}
	events, err := p.Store.Events(t.Ref)
	if err != nil {
		return false, false, err
	}
	unsure := false
	blanks := domain.NewBlanks(events, fence.Fence{Home: list.Sites.Home, Closed: func(spot fence.Place) bool {
		may := list.mayCoverPlace(spot)
		unsure = unsure || may
		return (may && mayGuess) || list.CoversPlace(spot)
	}}.Apply(t.Cwd, events))
	if unsure && !mayGuess && !list.mayCover(t.Header) {
		p.warnOfMaskedFolder(t)
	}
	if len(blanks) == 0 {
		return false, false, nil
	}
	if unsure && mayGuess {
		err = p.Store.Sources.Delete(t.Source)
	}
	return false, true, errors.Join(err, p.overwrite(t, blanks))
}

func newMaskedList(list IgnoreList, r *redact.Redactor) maskedList {
	l := maskedList{IgnoreList: list, mask: r.Text}
	if patterns := r.Patterns(); len(patterns) == 1 {
		_, l.exact = patterns[0].LiteralPrefix()
	}
	return l
}

func (p *Pass) warnOfMaskedFolder(t domain.Trajectory) {
	p.Skipped = append(p.Skipped, client.Problem{Path: t.ID, Reason: "this session is kept: a mask hides whether it worked in the ignored folder, and its log is gone; " +
		"`knack traj show " + t.ID + "` shows it, and `knack forget " + t.ID + "` erases it"})
}
