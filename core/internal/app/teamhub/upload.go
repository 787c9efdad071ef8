package teamhub

import (
	"context"
	"errors"
	"fmt"
	"strconv"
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
func (svc *Service) Upload(_ context.Context, caller client.Token, upload client.Upload) (receipt client.Receipt, _ error) {
	needsPass := len(upload.Parts)+len(upload.Rules) > 0
	mark, err := svc.store.AcceptUpload(func() (kept store.Upload, err error) {
		kept.NeedsPass = needsPass
		kept.Parcels, receipt.Refused, err = svc.screen(caller, upload)
		return kept, err
	})
	if err != nil {
		return client.Receipt{}, err
	}
	if receipt.Mark = mark.Series + "-" + strconv.Itoa(mark.Number); needsPass {
		svc.home.Cues.WantPass()
	}
	return receipt, nil
}

// knowsMark reports whether the mark of a receipt is still valid.
func (svc *Service) knowsMark(mark string) (bool, error) {
	series, number, _ := strings.Cut(mark, "-")
	n, malformed := strconv.Atoi(number)
	if malformed != nil || len(series) > 64 {
		return false, fault.Invalid("%.80q is not the mark of a receipt", mark)
	}
	return svc.store.KnowsMark(store.Mark{Series: series, Number: n})
}

// screen stores an upload's edits and rules, and returns the parts of it that may be stored, redacted.
func (svc *Service) screen(caller client.Token, upload client.Upload) (parcels []store.PackedParcel, refused []client.Problem, _ error) {
	refused = []client.Problem{}
	if forgotten, err := svc.wasForgotten(caller); err != nil {
		return nil, nil, err
	} else if forgotten {
		return nil, nil, fault.Invalid("this hub has forgotten %s, and accepts no more uploads with this token\nhint: ask an admin for a new one", caller.Name)
	}
	if err := svc.enrol(caller, nil); err != nil {
		return nil, nil, err
	}
	if err := svc.admitSessions(upload.Parts); err != nil {
		return nil, nil, err
	}
	ignored, err := svc.sessions.IgnoreList(svc.store)
	if err != nil {
		return nil, nil, err
	}
	// note turns an error that the member can fix into a line of the receipt.
	note := func(path string, err error) error {
		if errors.Is(err, fault.ErrInvalid) {
			refused = append(refused, client.Problem{Path: path, Reason: "the hub refused it: " + err.Error()})
			return nil
		}
		return err
	}
	for _, part := range upload.Parts {
		if parcel, err := svc.screenPart(caller.Name, part, ignored); err == nil {
			parcels = append(parcels, parcel)
		} else if err := note(domain.Ref(part.TrajectoryRef).Key(), err); err != nil {
			return nil, nil, err
		}
	}
	for _, edit := range upload.Edits {
		if err := note(edit.Name, svc.receiveEdit(caller.Name, edit)); err != nil {
			return nil, nil, err
		}
	}
	for _, rule := range upload.Rules {
		if err := note(rule.Project, svc.receiveRule(caller.Name, rule)); err != nil {
			return nil, nil, err
		}
	}
	return parcels, refused, nil
}

func (svc *Service) screenPart(member string, part client.UploadPart, ignored sessions.IgnoreList) (none store.PackedParcel, _ error) {
	if err := checkProjectID(part.Project); err != nil {
		return none, err
	}
	parcel, err := ingest.Uploaded(member, part, svc.home.Masks().Storing())
	if err != nil {
		return none, fault.Invalid("%v", err)
	}
	if err := ignored.Admit(parcel.Header); err != nil {
		return none, err
	}
	parcel.Events = ignored.Repeats.Drop(parcel.Header, parcel.Events)
	return parcel.Pack(), nil
}

// checkProjectID accepts only a normalised git remote. Any other ID would name a folder on the server.
func checkProjectID(id string) error {
	if len(id) > 256 || id == "" || identity.Remote("https://"+id) != id || strings.ContainsFunc(id, unicode.IsControl) {
		return fault.Invalid("%.80q is not a project's remote, such as github.com/acme/shop", id)
	}
	return nil
}

// TakeUploads adds what members have sent to the trajectories, and their rules to the library.
func (p *Pass) TakeUploads() (err error) {
	if p.uploads, err = p.Store.NoteTaking(); err != nil {
		return err
	}
	ignored, err := p.svc.sessions.IgnoreList(p.Store)
	if err != nil {
		return err
	}
	var mask func(*store.Parcel) bool
	if p.Home.Database != nil && len(p.Home.Redactor.Patterns()) > 0 { // the process that received an upload may lack a new pattern
		mask = cleaning.Upload(p.Home.Masks().Storing())
	}
	created, err := p.Store.TakeInbox(mask, func(upload store.Parcel) (bool, error) {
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
