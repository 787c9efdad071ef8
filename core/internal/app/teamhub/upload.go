package teamhub

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/fault"

	"github.com/knack/knack/core/internal/app/cleaning"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/identity"
	"github.com/knack/knack/core/internal/ingest"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// Upload stores a member's events for the next pass, and their edits for an admin. When it returns they are on disk.
func (svc *Service) Upload(_ context.Context, caller client.Token, upload client.Upload) (client.Receipt, error) {
	svc.team.intake.RLock()
	defer svc.team.intake.RUnlock()
	receipt := client.Receipt{Refused: []client.Problem{}}
	if forgotten, err := svc.wasForgotten(caller); err != nil {
		return receipt, err
	} else if forgotten {
		return receipt, fault.Invalid("this hub has forgotten %s, and accepts no more uploads with this token\nhint: ask an admin for a new one", caller.Name)
	}
	if err := svc.enrol(caller, nil); err != nil {
		return receipt, err
	}
	if err := svc.admitSessions(upload.Parts); err != nil {
		return receipt, err
	}
	ignored, err := svc.sessions.IgnoreList(svc.store)
	if err != nil {
		return receipt, err
	}
	// note turns an error that the member can fix into a line of the receipt.
	note := func(path string, err error) error {
		if errors.Is(err, fault.ErrInvalid) {
			receipt.Refused = append(receipt.Refused, client.Problem{Path: path, Reason: "the hub refused it: " + err.Error()})
			return nil
		}
		return err
	}
	for _, part := range upload.Parts {
		if err := note(domain.Ref(part.TrajectoryRef).Key(), svc.receive(caller.Name, part, ignored)); err != nil {
			return receipt, err
		}
	}
	for _, edit := range upload.Edits {
		if err := note(edit.Name, svc.receiveEdit(caller.Name, edit)); err != nil {
			return receipt, err
		}
	}
	for _, rule := range upload.Rules {
		if err := note(rule.Project, svc.receiveRule(rule)); err != nil {
			return receipt, err
		}
	}
	if len(upload.Parts)+len(upload.Rules) > 0 {
		svc.team.uploads.Add(1)
		svc.home.Cues.WantPass()
	}
	if receipt.Mark, err = svc.newMark(); err != nil {
		return receipt, err
	}
	return receipt, svc.store.Sync()
}

func (svc *Service) receive(member string, part client.UploadPart, ignored sessions.IgnoreList) error {
	if err := checkProjectID(part.Project); err != nil {
		return err
	}
	parcel, err := ingest.Uploaded(member, part, svc.home.Masks().Storing())
	if err != nil {
		return fault.Invalid("%v", err)
	}
	if err := ignored.Admit(parcel.Header); err != nil {
		return err
	}
	parcel.Events = ignored.Repeats.Drop(parcel.Header, parcel.Events)
	return svc.store.Receive(parcel)
}

// checkProjectID accepts only a normalised git remote. Any other ID would name a folder on the server.
func checkProjectID(id string) error {
	if len(id) > 256 || id == "" || identity.Remote("https://"+id) != id || strings.ContainsFunc(id, unicode.IsControl) {
		return fault.Invalid("%.80q is not a project's remote, such as github.com/acme/shop", id)
	}
	return nil
}

// TakeUploads adds what members have sent to the trajectories, and their rules to the library.
func (p *Pass) TakeUploads() error {
	p.uploads = p.svc.team.uploads.Load()
	ignored, err := p.svc.sessions.IgnoreList(p.Store)
	if err != nil {
		return err
	}
	created, err := p.Store.TakeInbox(func(upload store.Parcel) (bool, error) {
		if err := ignored.Admit(upload.Header); errors.Is(err, fault.ErrInvalid) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		return true, cleaning.NoteMasked(p.Store, upload)
	})
	if p.sessions.Created += created; err != nil {
		return fmt.Errorf("read members' uploads: %w", err)
	}
	return p.takeRules()
}
