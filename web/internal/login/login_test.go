package login

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestCodeWorksOnceAndNotForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, ctx := Sessions{&Memory{}}, t.Context()
		first, _, _ := s.Code(ctx)
		second, _, _ := s.Code(ctx)
		id, ok, err := s.Redeem(ctx, first)
		if session, found, _ := s.Find(ctx, id); !ok || !found || session.Token != "" {
			t.Fatalf("got %v, %+v, %v: %v", ok, session, found, err)
		}
		time.Sleep(CodeLife + time.Second)
		for _, code := range []string{first, second, "", id} {
			if _, ok, _ := s.Redeem(ctx, code); ok {
				t.Errorf("%q was taken", code)
			}
		}
		time.Sleep(SessionLife)
		if _, found, _ := s.Find(ctx, id); found {
			t.Error("the session did not expire")
		}
	})
}

func TestTokenHasBoundedSessions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, ctx := Sessions{&Memory{}}, t.Context()
		other, _ := s.Start(ctx, "other")
		ids := make([]string, perToken+1)
		for i := range ids {
			time.Sleep(time.Second)
			ids[i], _ = s.Start(ctx, "token")
		}
		for id, want := range map[string]bool{other: true, ids[0]: false, ids[1]: true, ids[perToken]: true} {
			if _, found, _ := s.Find(ctx, id); found != want {
				t.Errorf("%s: found is %v", id, found)
			}
		}
	})
}

func TestTokenIsNotLookedUp(t *testing.T) {
	if _, found, err := (Sessions{Store: nil}).Find(t.Context(), "knack_ABCDEFGHIJKLMNOPQRSTUVWXYZ"); found || err != nil {
		t.Errorf("got %v, %v", found, err)
	}
}
