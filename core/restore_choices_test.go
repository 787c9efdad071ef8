package core_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/knack/knack/sdk/client"
)

func TestRestoreSharesNothingThatWasUnshared(t *testing.T) {
	for _, disconnect := range []bool{false, true} {
		p, ctx := newPair(t), t.Context()
		shop := filepath.Join(p.home, "shop")
		p.sync(t)
		backup := backUp(t, p.member)
		p.work(t, "sent", 3)
		p.sync(t)
		_, err := p.member.Member().Unshare(ctx, shop)
		must(t, err)
		if disconnect {
			_, err = p.member.Member().Disconnect(ctx)
			must(t, err)
		}
		p.work(t, "private", 4)

		p.member = restoreOver(t, p.member, p.home, backup)
		if m, err := p.member.Member().Membership(ctx); err != nil || len(m.Shared) > 0 || (m.URL == "") != disconnect {
			t.Fatalf("after disconnect=%v: got %+v, %v", disconnect, m, err)
		}
		p.connect(t)
		p.sync(t)
		p.requireOnHub(t, 3)
		// The restored home still knows what the hub got after the backup.
		_, err = p.member.Maintenance().Forget(ctx, client.ForgetRequest{Trajectory: "sent"})
		must(t, err)
		p.requireOnHub(t, 2)
	}
}

func TestRestoreKeepsARejectedLessonOut(t *testing.T) {
	home, ctx := tempDir(t), t.Context()
	workIn(t, home, "shop")
	hub := openHub(t, home)
	learnPaths(t, hub)
	backup := backUp(t, hub)
	lessons, err := hub.Lessons(ctx)
	must(t, err)
	_, err = hub.Decisions().RejectLesson(ctx, lessons[0].ID, "")
	must(t, err)
	want, err := hub.Lessons(ctx)
	must(t, err)

	got, err := restoreOver(t, hub, home, backup).Lessons(ctx)
	same := func(a, b client.Lesson) bool { return a.ID == b.ID && a.State == b.State }
	if must(t, err); !slices.EqualFunc(got, want, same) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestRestoreKeepsApprovalOn(t *testing.T) {
	p := newPair(t)
	backup := backUp(t, p.hub)
	_, err := p.hub.Team().SetTeam(t.Context(), client.TeamSettings{Approval: new(true)})
	must(t, err)
	if team, err := restoreOver(t, p.hub, p.hubHome, backup).Team().Team(t.Context()); err != nil || !team.Approval {
		t.Errorf("got %+v, %v", team, err)
	}
}
