package core

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/knack/knack/core/internal/app/cleaning"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/identity"
	"github.com/knack/knack/core/internal/ingest"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// Upload keeps a member's events for the next pass, and their edits for an admin. When it returns they are on disk.
func (h *Hub) Upload(_ context.Context, caller client.Token, upload client.Upload) (client.Receipt, error) {
	h.team.intake.RLock()
	defer h.team.intake.RUnlock()
	receipt := client.Receipt{Refused: []client.Problem{}}
	if forgotten, err := h.wasForgotten(caller); err != nil {
		return receipt, err
	} else if forgotten {
		return receipt, invalid("this hub has forgotten %s, and takes nothing more by this token\nhint: ask an admin for a new one", caller.Name)
	}
	if err := h.enrol(caller, nil); err != nil {
		return receipt, err
	}
	ignored, err := h.ignoreList(h.store)
	if err != nil {
		return receipt, err
	}
	// note turns what is the member's to mend into a line of the receipt.
	note := func(path string, err error) error {
		if errors.Is(err, ErrInvalid) {
			receipt.Refused = append(receipt.Refused, client.Problem{Path: path, Reason: "the hub refused it: " + err.Error()})
			return nil
		}
		return err
	}
	for _, part := range upload.Parts {
		if err := note(domain.Ref(part.TrajectoryRef).Key(), h.receive(caller.Name, part, ignored)); err != nil {
			return receipt, err
		}
	}
	for _, edit := range upload.Edits {
		if err := note(edit.Name, h.receiveEdit(caller.Name, edit)); err != nil {
			return receipt, err
		}
	}
	if len(upload.Parts) > 0 {
		h.team.uploads.Add(1)
		h.cues.wantPass()
	}
	receipt.Mark, err = h.newMark()
	return receipt, errors.Join(err, h.store.Sync())
}

func (h *Hub) receive(member string, part client.UploadPart, ignored ignoreList) error {
	if err := checkProjectID(part.Project); err != nil {
		return err
	}
	parcel, err := ingest.Uploaded(member, part, h.masks().Storing())
	if err != nil {
		return invalid("%v", err)
	}
	if err := ignored.admit(parcel.Header); err != nil {
		return err
	}
	parcel.Events = ignored.repeats.Drop(parcel.Header, parcel.Events)
	return h.store.Receive(parcel)
}

// checkProjectID refuses all but a normalised remote. Any other ID is a folder of the hub's machine.
func checkProjectID(id string) error {
	if len(id) > 256 || id == "" || identity.Remote("https://"+id) != id || strings.ContainsFunc(id, unicode.IsControl) {
		return invalid("%.80q is not a project's remote, such as github.com/acme/shop", id)
	}
	return nil
}

// admit refuses a member's trajectory if it is not theirs to write, or is not to be stored.
func (l ignoreList) admit(h domain.Header) error {
	stored, known, err := l.store.Trajectory(h.Ref)
	switch {
	case err != nil:
		return err
	case known && stored.Member != h.Member:
		return invalid("it has this trajectory from someone else")
	case l.covers(h):
		return invalid("it has been told to forget this trajectory, or to ignore its project")
	}
	return nil
}

// takeUploads adds what members have sent to the trajectories.
func (p *pass) takeUploads() error {
	p.uploads = p.team.uploads.Load()
	ignored, err := p.ignoreList(p.store)
	if err != nil {
		return err
	}
	created, err := p.store.TakeInbox(func(upload store.Parcel) (bool, error) {
		if err := ignored.admit(upload.Header); errors.Is(err, ErrInvalid) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		return true, cleaning.NoteMasked(p.store, upload)
	})
	if p.created += created; err != nil {
		return fmt.Errorf("read members' uploads: %w", err)
	}
	return nil
}

// citesMember reports whether a lesson rests on another machine's trajectory.
func citesMember(l domain.Lesson, runs []domain.Run) bool {
	return slices.ContainsFunc(runs, func(run domain.Run) bool {
		return run.Member != "" && slices.ContainsFunc(l.Evidence, func(e domain.Evidence) bool { return e.Agent == run.Agent && e.Trajectory == run.ID })
	})
}
