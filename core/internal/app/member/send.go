package member

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/fault"

	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/app/skillset"

	"github.com/knack/knack/core/internal/app/cleaning"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/identity"
	"github.com/knack/knack/core/internal/ingest"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/core/internal/team"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// recipient is a team's hub, as far as anything goes to it.
type recipient interface {
	Upload(context.Context, client.Upload) (client.Receipt, error)
	Retract(context.Context, client.Retraction) (client.Retraction, error)
}

// sender is the one way by which a trajectory or an edit leaves this machine. A dry run takes it too.
type sender struct {
	*Pass
	membership *store.Membership
	hub        recipient
	result     client.SyncResult
	// mark is that of the last receipt.
	mark string

	// parts wait for a request to fill. After holds what the hub will then have.
	parts []client.UploadPart
	bytes int
	after map[string]store.Sent
}

func newSender(p *Pass, m *store.Membership, hub recipient) *sender {
	return &sender{Pass: p, membership: m, hub: hub, after: map[string]store.Sent{}, result: client.SyncResult{
		Projects: SharedProjects(*m), Sent: []client.SentTrajectory{}, HeldBack: []client.HeldBack{},
		Proposed: []string{}, Retracted: []client.TrajectoryRef{},
	}}
}

func (s *sender) send(ctx context.Context) error {
	if s.membership.Role == string(client.Reader) {
		return nil
	}
	for _, step := range []func(context.Context) error{s.retract, s.sendTrajectories, s.sendEdits, s.sendRules} {
		// What did not fit is sent by a later sync, and the hub's skills still arrive.
		if err := step(ctx); errors.Is(err, fault.ErrFull) {
			s.result.Sent, s.result.Skipped = s.result.Sent[:0], append(s.result.Skipped, client.Problem{Path: s.membership.URL, Reason: err.Error()})
		} else if err != nil {
			return err
		}
	}
	return nil
}

// sendAfresh sends all that is shared, as if the hub had none of it.
func (s *sender) sendAfresh(ctx context.Context) error {
	all, err := s.Store.Sent().All()
	for key, sent := range all {
		err = errors.Join(err, s.Store.Sent().Put(key, store.Sent{Project: sent.Project}))
	}
	if err != nil {
		return err
	}
	clear(s.membership.Proposed)
	s.membership.Mark, s.result.Sent, s.result.HeldBack, s.result.Proposed = "", s.result.Sent[:0], s.result.HeldBack[:0], s.result.Proposed[:0]
	return s.send(ctx)
}

func (s *sender) retract(ctx context.Context) error {
	untold, err := untoldIn(s.Store)
	if err != nil {
		return err
	}
	for refs := range slices.Chunk(untold, 5000) {
		if _, err := s.hub.Retract(ctx, client.Retraction{Trajectories: refs}); err != nil {
			return hubFault(s.membership.URL, err)
		}
		s.result.Retracted = append(s.result.Retracted, refs...)
		if err := markTold(s.Store, refs); err != nil {
			return err
		}
	}
	return nil
}

// SharedAs returns the shared project that a trajectory is of, or "". Its log or its checkout must name that remote, or
// it must have run in the shared folder: a guess from the files that it touched is good enough to learn by, but not to send by.
func SharedAs(m store.Membership, t domain.Trajectory, project domain.Project) string {
	if t.Member != "" {
		return ""
	}
	if id := cmp.Or(identity.Remote(t.Remote), t.CheckoutRemote); id != "" {
		if !project.WasKnownAs(id) {
			return ""
		}
		return sharedRemote(m.Shared, id)
	}
	// In a project with aliases, a session that names no remote may be of one that is not shared.
	if dir, shared := m.Shared[project.ID]; shared && len(project.Aliases) == 0 && (t.Checkout == dir || (t.Checkout == "" && domain.Within(dir, t.Cwd))) {
		return project.ID
	}
	return ""
}

// sharedRemote returns the shared project that a remote is certain to name, or "".
func sharedRemote(shared map[string]string, remote string) string {
	if _, ok := shared[remote]; ok {
		return remote
	}
	for _, id := range slices.Sorted(maps.Keys(shared)) {
		if identity.SameRemote(id, remote) {
			return id
		}
	}
	return ""
}

func (s *sender) sendTrajectories(ctx context.Context) error {
	projects, err := s.Store.Projects.All()
	if err != nil {
		return err
	}
	trajectories, err := s.Store.Trajectories()
	if err != nil {
		return err
	}
	places, err := s.sharedPlaces(projects)
	if err != nil {
		return err
	}
	for _, t := range trajectories {
		if project := SharedAs(*s.membership, t, projects[t.Project]); project != "" {
			if err := s.sendTrajectory(ctx, t, project, places); err != nil {
				return err
			}
		} else if t.Member == "" {
			s.holdBack(t, projects[t.Project])
		}
	}
	return s.flush(ctx)
}

// holdBack counts a trajectory that is not sent, if it is listed under a shared project or ran in its checkout.
func (s *sender) holdBack(t domain.Trajectory, project domain.Project) {
	shared := slices.IndexFunc(s.result.Projects, func(id string) bool { return project.WasKnownAs(id) || t.Checkout == s.membership.Shared[id] })
	if shared < 0 {
		return
	}
	kind := client.HeldBack{Project: s.result.Projects[shared], Remote: cmp.Or(identity.Remote(t.Remote), t.CheckoutRemote)}
	i := slices.IndexFunc(s.result.HeldBack, func(h client.HeldBack) bool { return h.Project == kind.Project && h.Remote == kind.Remote })
	if i < 0 {
		i, s.result.HeldBack = len(s.result.HeldBack), append(s.result.HeldBack, kind)
	}
	s.result.HeldBack[i].Trajectories++
}

func (s *sender) sendTrajectory(ctx context.Context, t domain.Trajectory, project string, places sharedPlaces) error {
	sent, _, err := s.Store.Sent().Get(t.Key())
	if err != nil {
		return err
	}
	// The version is read first, so that what is appended meanwhile is sent next time.
	version, err := s.Store.Version(t.Ref)
	if err != nil || (version == sent.Version && places.scope == sent.Scope) {
		return err
	}
	events, err := s.Store.Events(t.Ref)
	if err != nil {
		return err
	}
	if s.Home.Masks().HeldInEvents(events) {
		return nil // sent masked, it would cost the hub its copy before the person has said yes
	}
	wire := sessions.WireEvents(domain.Run{Trajectory: t, Events: places.blank(t, events)})
	pieces, err := team.Unsent(wire, sent)
	if err == nil && len(pieces) > 1 && pieces[0].Replaces {
		pieces, err = maskedFirst(wire[:min(len(wire), sent.Events)], pieces, sent)
	}
	if err != nil || len(pieces) == 0 {
		sent.Version, sent.Project, sent.Scope = version, project, places.scope
		return errors.Join(err, s.Store.Sent().Put(t.Key(), sent))
	}
	pieces[len(pieces)-1].After.Version = version
	total := client.SentTrajectory{TrajectoryRef: client.TrajectoryRef(t.Ref), Project: project}
	for _, piece := range pieces {
		s.parts = append(s.parts, ingest.Outgoing(client.UploadPart{
			TrajectoryRef: total.TrajectoryRef, Project: project, Parent: t.Parent, Cwd: t.Cwd, Checkout: t.Checkout,
			Branch: t.Branch, Model: t.Model, Started: t.Started, Events: piece.Events, Replaces: piece.Replaces,
		}, s.Home.Redactor, verify.Scrub))
		total.Events, total.Bytes = total.Events+len(piece.Events), total.Bytes+piece.Bytes
		piece.After.Project, piece.After.Scope = project, places.scope
		const headerSize = 512
		if s.after[t.Key()], s.bytes = piece.After, s.bytes+piece.Bytes+headerSize; s.bytes >= team.PieceSize {
			if err := s.flush(ctx); err != nil {
				return err
			}
		}
	}
	s.result.Sent = append(s.result.Sent, total)
	return nil
}

// maskedFirst puts the events that have masks before the pieces that replace a session. The hub
// finds what was masked by comparing each with its own copy, which the first of those pieces drops.
func maskedFirst(events []adapter.Event, pieces []team.Piece, sent store.Sent) ([]team.Piece, error) {
	masked := slices.DeleteFunc(slices.Clone(events), func(e adapter.Event) bool { return !cleaning.HasMask(domain.FromWire(e)) })
	first, err := team.Unsent(masked, store.Sent{})
	for i := range first {
		first[i].After = store.Sent{Events: sent.Events}
	}
	return append(first, pieces...), err
}

func (s *sender) flush(ctx context.Context) error {
	if len(s.parts) == 0 {
		return nil
	}
	_, err := s.upload(ctx, client.Upload{Parts: s.parts})
	for key, sent := range s.after {
		if err == nil {
			err = s.Store.Sent().Put(key, sent)
		}
	}
	s.parts, s.bytes, s.after = nil, 0, map[string]store.Sent{}
	return err
}

func (s *sender) upload(ctx context.Context, upload client.Upload) (refused bool, _ error) {
	receipt, err := s.hub.Upload(ctx, upload)
	if err != nil {
		return false, hubFault(s.membership.URL, err)
	}
	s.mark, s.result.Skipped = receipt.Mark, slices.Compact(append(s.result.Skipped, receipt.Refused...))
	return len(receipt.Refused) > 0, nil
}

func (s *sender) sendEdits(ctx context.Context) error {
	for _, ref := range s.received(*s.membership) {
		v := s.Shelf.Skills[ref.Name][domain.Main]
		digest := skillset.DigestOfChange(v.Upstream.Files, v.Files)
		if digest == s.membership.Proposed[ref.Name] {
			continue
		}
		// Plain git can commit anything, and the hub's refusal would come too late.
		if findings := verify.Skill(ref.Name, v.Revision); findings.Refused() {
			s.result.Skipped = append(s.result.Skipped, client.Problem{Path: ref.Name, Reason: fmt.Sprintf("your edit was not sent, since it does not pass verify: %s", findings)})
			continue
		}
		if s.Home.Masks().HeldIn(v.Files) {
			s.result.Skipped = append(s.result.Skipped, client.Problem{Path: ref.Name, Reason: "your edit was not sent, since " + home.ErrHeldMask.Error()})
			continue
		}
		// An edit that was undone is sent too, and the hub drops the proposal.
		if refused, err := s.upload(ctx, client.Upload{Edits: []client.SkillEdit{{SkillRef: ref, Files: v.Files}}}); err != nil {
			return err
		} else if refused && digest != "" {
			continue // a restored hub may lack this version, and takes the edit once it is merged into one that it has
		}
		if s.membership.Proposed[ref.Name] = digest; digest != "" {
			s.result.Proposed = append(s.result.Proposed, ref.Name)
		}
	}
	return nil
}
