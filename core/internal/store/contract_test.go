package store_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/postgres"
	"github.com/knack/knack/core/internal/postgres/records"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/internal/pgtest"
	"github.com/knack/knack/sdk/adapter"
)

// users are two users of one empty store. In PostgreSQL each has connections and caches of its own, as a process does.
type users struct {
	a, b *store.Store
	// lock takes the lock of passes for a.
	lock func() (unlock func())
}

func (u users) either(i int) *store.Store { return []*store.Store{u.a, u.b}[i%2] }

var contract = map[string]func(*testing.T, users){
	"a session is stored, assigned and forgotten":   sessionsLife,
	"any bytes make a key":                          anyKeys,
	"copies in memory follow the other's writes":    copiesFollow,
	"uploads are taken in order, and once":          uploadsInOrder,
	"no upload passes a pause unscreened":           pausedUploads,
	"receipts are known until they are voided":      receipts,
	"a token's name is taken once":                  tokenNames,
	"the audit log has no gaps":                     auditLog,
	"spending stays within the cap":                 spendingCap,
	"no update is lost":                             updates,
	"held writes are read at once and stored later": heldWrites,
	"random work leaves what it does in memory":     randomWork,
}

func TestContractOnBadger(t *testing.T) {
	for name, test := range contract {
		t.Run(name, func(t *testing.T) {
			s, err := store.Open(t.TempDir())
			must(t, err)
			defer func() { must(t, s.Close()) }()
			test(t, users{s, s, func() func() { return func() {} }})
		})
	}
}

func TestContractOnPostgres(t *testing.T) {
	url := pgtest.URL(t)
	var dbs [2]*postgres.DB
	for i := range dbs {
		db, err := postgres.Open(t.Context(), url)
		must(t, err)
		defer db.Close()
		dbs[i] = db
	}
	// Each test has a tenant of one database, so it would also fail if it saw another's rows.
	for name, test := range contract {
		t.Run(name, func(t *testing.T) {
			must(t, dbs[0].MakeTenant(t.Context(), name))
			open := func(db *postgres.DB) (*postgres.Tenant, *store.Store) {
				tenant, err := db.Tenant(t.Context(), name)
				must(t, err)
				s, err := records.Open(tenant)
				must(t, err)
				return tenant, s
			}
			tenant, a := open(dbs[0])
			_, b := open(dbs[1])
			test(t, users{a, b, func() func() {
				unlock, err := tenant.Lock(t.Context())
				must(t, err)
				return unlock
			}})
		})
	}
}

var must = store.Must

// atOnce calls work from many goroutines, which use the two stores in turn.
func (u users) atOnce(t *testing.T, n int, work func(i int, s *store.Store) error) {
	t.Helper()
	errs := make([]error, n)
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { errs[i] = work(i, u.either(i)) })
	}
	all.Wait()
	must(t, errors.Join(append(errs, u.a.Refresh(t.Context()), u.b.Refresh(t.Context()))...))
}

func session(id string) domain.Header {
	return domain.Header{Ref: domain.Ref{Agent: "agent", ID: id}, Member: "ada", Started: time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC)}
}

func said(texts ...string) (events []domain.Event) {
	for _, text := range texts {
		events = append(events, domain.Event{Type: adapter.ReplyEvent, ID: text, Text: text})
	}
	return events
}

func upload(s *store.Store, h domain.Header, texts ...string) (store.Mark, error) {
	return s.AcceptUpload(func() (store.Upload, error) {
		return store.Upload{Parcels: []store.PackedParcel{store.Parcel{Header: h, Events: said(texts...)}.Pack()}, NeedsPass: true}, nil
	})
}

func admitAll(store.Parcel) (bool, error) { return true, nil }

func sessionsLife(t *testing.T, u users) {
	h, longer := session("run"), session("run2")
	store.Want(t, true)(u.a.Append(h, said("one\x00")))
	store.Want(t, true)(u.a.Append(longer, said("other")))
	store.Want(t, false)(u.b.Append(h, said("two")))
	store.Want(t, said("one\x00", "two"))(u.a.Events(h.Ref))
	must(t, errors.Join(u.a.Assign(h.Ref, domain.Standing{Project: "shop"}), u.a.Forget(longer.Ref), u.b.Refresh(t.Context())))
	store.Want(t, []domain.Trajectory{{Header: h, Standing: domain.Standing{Project: "shop"}}})(u.b.Catalogue())
	store.Want(t, []domain.Ref{})(u.b.Changed())
	store.Want(t, []string{"", "shop"})(u.b.Unmined.Keys())
	if size, err := u.b.SessionBytes(); err != nil || size == 0 {
		t.Errorf("the events take %d bytes: %v", size, err)
	}
	must(t, u.b.Forget(h.Ref))
	store.Want(t, said())(u.a.Events(h.Ref))
	store.Want(t, int64(0))(u.a.SessionBytes())
}

func anyKeys(t *testing.T, u users) {
	keys := []string{"", "\x00", "\x01", "\x0100", "'; DROP TABLE logs; --", "C:\\é\\%_", "a", "a\x00b", "\xff\xfe"}
	for _, key := range keys {
		must(t, errors.Join(u.a.Ignored.Put(key, store.Ignored{Path: "\x00"}), u.a.Sources.Put(key, store.Source{})))
		store.Want(t, true)(u.a.Append(session(key), said("in "+fmt.Sprintf("%q", key))))
	}
	must(t, u.b.Refresh(t.Context()))
	store.Want(t, keys)(u.b.Ignored.Keys())
	store.Want(t, keys)(u.b.Sources.Keys())
	store.Want(t, said(`in "\xff\xfe"`))(u.b.Events(session("\xff\xfe").Ref))
	must(t, u.a.PutInEachTable("odd\x00\xff"))
}

func copiesFollow(t *testing.T, u users) {
	mirror := store.NewMirror(u.b, u.b.Lives)
	requireCopies := func(names ...string) {
		t.Helper()
		must(t, u.b.Refresh(t.Context()))
		lives, _, err := mirror.All()
		store.Want(t, len(names))(len(lives), err)
		store.Want(t, names)(u.b.ForgottenPeople().Keys())
		sessions, err := u.b.Catalogue()
		store.Want(t, len(names))(len(sessions), err)
	}
	requireCopies()
	for _, name := range []string{"ada", "bob"} {
		must(t, errors.Join(u.a.Lives.Put(name, domain.Life{}), u.a.ForgottenPeople().Put(name, time.Now())))
		store.Want(t, true)(u.a.Append(session(name), said("hello")))
	}
	requireCopies("ada", "bob")
	remove := func(name string) {
		must(t, errors.Join(u.a.Lives.Delete(name), u.a.ForgottenPeople().Delete(name), u.a.Forget(session(name).Ref)))
	}
	remove("ada")
	requireCopies("bob")
	remove("bob")
	must(t, errors.Join(u.a.WantPurge(), u.a.Purge(t.Context()))) // which erases the note of what changed
	requireCopies()
}

func uploadsInOrder(t *testing.T, u users) {
	const sessions, parts = 6, 20
	u.atOnce(t, sessions, func(i int, _ *store.Store) (err error) {
		for part := 0; part < parts && err == nil; part++ {
			_, err = upload(u.either(part), session(fmt.Sprint(i)), fmt.Sprint(part))
		}
		return err
	})
	received, learnt, err := u.a.Uploads()
	store.Want(t, [2]int64{sessions * parts, 0})([2]int64{received, learnt}, err)
	store.Want(t, sessions)(u.a.TakeInbox(nil, admitAll))
	store.Want(t, 0)(u.b.TakeInbox(nil, func(store.Parcel) (bool, error) { return false, errors.New("an upload was left") }))
	var texts []string
	for part := range parts {
		texts = append(texts, fmt.Sprint(part))
	}
	for i := range sessions {
		store.Want(t, said(texts...))(u.b.EventVersions(session(fmt.Sprint(i)).Ref))
	}
	must(t, u.a.NoteLearnt(received))
	_, learnt, err = u.b.Uploads()
	store.Want(t, received)(learnt, err)
}

func pausedUploads(t *testing.T, u users) {
	refused, screened := errors.New("ada is forgotten"), make(chan struct{}, 1)
	var uploading sync.WaitGroup
	for range 20 { // more than a process has connections
		uploading.Go(func() {
			for err := error(nil); !errors.Is(err, refused); {
				_, err = u.b.AcceptUpload(func() (store.Upload, error) {
					if _, forgotten, err := u.b.ForgottenPeople().Get("ada"); err != nil || forgotten {
						return store.Upload{}, errors.Join(refused, err)
					}
					select {
					case screened <- struct{}{}:
					default:
					}
					return store.Upload{Parcels: []store.PackedParcel{store.Parcel{Header: session("run")}.Pack()}}, nil
				})
				if err != nil && !errors.Is(err, refused) {
					t.Error(err)
					return
				}
			}
		})
	}
	for range 10 {
		<-screened
	}
	defer u.lock()()
	resume, err := u.a.PauseUploads()
	must(t, err)
	_, err = u.a.TakeInbox(nil, admitAll)
	must(t, errors.Join(err, u.a.ForgottenPeople().Put("ada", time.Now())))
	resume()
	uploading.Wait()
	store.Want(t, 0)(u.a.TakeInbox(nil, func(store.Parcel) (bool, error) { return false, errors.New("an upload came in after the pause began") }))
}

func receipts(t *testing.T, u users) {
	marks := make([]store.Mark, 12)
	u.atOnce(t, len(marks), func(i int, s *store.Store) (err error) {
		marks[i], err = upload(s, session("run"), "text")
		return err
	})
	for i, mark := range marks {
		store.Want(t, true)(u.either(i + 1).KnowsMark(mark))
		store.Want(t, i)(slices.Index(marks, mark), nil)
		store.Want(t, false)(u.a.KnowsMark(store.Mark{Series: mark.Series, Number: len(marks) + 1}))
	}
	must(t, u.a.VoidMarks())
	for i := range 2 * len(marks) {
		mark, err := upload(u.either(i), session("run"), "text")
		must(t, err)
		store.Want(t, true)(u.a.KnowsMark(mark))
	}
	for _, mark := range marks {
		store.Want(t, false)(u.b.KnowsMark(mark))
	}
}

func tokenNames(t *testing.T, u users) {
	mirror := store.NewMirror(u.b, u.b.Tokens())
	tokens := func() (map[string]store.Token, error) {
		must(t, u.b.Refresh(t.Context()))
		all, _, err := mirror.All()
		return all, err
	}
	store.Want(t, map[string]store.Token{})(tokens())
	added := make(chan store.Token, 8)
	u.atOnce(t, cap(added), func(i int, s *store.Store) error {
		token := store.Token{Digest: []byte{0, byte(i)}, Role: "member", Tenant: "acme", Created: time.Unix(1e9, 0).UTC()}
		first, err := s.AddToken("acme/ada", token)
		if first {
			added <- token
		}
		return err
	})
	store.Want(t, 1)(len(added), nil)
	token := <-added
	store.Want(t, map[string]store.Token{"acme/ada": token})(tokens())
	must(t, u.a.Revoke("acme/ada", token))
	store.Want(t, map[string]store.Token{})(tokens())
}

func auditLog(t *testing.T, u users) {
	entry := store.AuditEntry{Time: time.Unix(1e9, 0).UTC(), Actor: "ada", Action: "approve", Target: "odd\x00name", Failed: true}
	u.atOnce(t, 12, func(_ int, s *store.Store) error { return s.AppendAudit(entry) })
	var entries []store.AuditEntry
	for entry.ID = 12; entry.ID > 0; entry.ID-- {
		entries = append(entries, entry)
	}
	store.Want(t, entries)(u.a.Audit(0, 100))
	store.Want(t, entries[2:5])(u.b.Audit(11, 3))
}

func spendingCap(t *testing.T, u users) {
	var calls atomic.Int64
	u.atOnce(t, 20, func(_ int, s *store.Store) error {
		_, added, err := s.Ledger().Spend("2026-01-02", domain.Spend{Calls: 1, Input: 90, Output: 10}, 750)
		if added {
			calls.Add(1)
		}
		return err
	})
	spent := domain.Spend{Calls: 7, Input: 630, Output: 70}
	store.Want(t, int64(spent.Calls))(calls.Load(), nil)
	store.Want(t, spent)(u.b.Ledger().Spent("2026-01-02"))
	before, _, err := u.a.Ledger().Spend("2026-01-02", domain.Spend{Input: 51}, 750)
	store.Want(t, spent)(before, err)
}

func updates(t *testing.T, u users) {
	const n = 12
	u.atOnce(t, n, func(_ int, s *store.Store) error {
		_, err := s.ChangeTeam(func(team *store.Team) { team.Quota.ModelTokens++ })
		return errors.Join(err, s.Expose("skill", func(e *store.Exposure) { e.Retrieved++ }),
			s.PutMember("ada", store.Member{Role: "member", Synced: time.Unix(1e9, 0).UTC(), Projects: []string{"shop"}}))
	})
	store.Want(t, map[string]store.Team{"": {Quota: store.Quota{ModelTokens: n}}})(u.a.Team().All())
	store.Want(t, map[string]store.Exposure{"skill": {Retrieved: n}})(u.b.Exposures().All())
	store.Want(t, map[string]store.Member{"ada": {Role: "member", Synced: time.Unix(1e9, 0).UTC(), Projects: []string{"shop"}}})(u.b.Members().All())
}

func heldWrites(t *testing.T, u users) {
	must(t, u.a.Unmined.Put("gone", struct{}{}))
	defer u.lock()()
	release := u.a.HoldWrites()
	must(t, errors.Join(u.a.Unmined.Delete("gone"), u.a.Unmined.Put("first", struct{}{})))
	store.Want(t, []string{"first"})(u.a.Unmined.Keys())
	must(t, u.a.AppendAudit(store.AuditEntry{})) // which is durable, and so is all before it
	store.Want(t, []string{"first"})(u.b.Unmined.Keys())
	must(t, errors.Join(u.a.Unmined.Put("second", struct{}{}), release()))
	store.Want(t, []string{"first", "second"})(u.b.Unmined.Keys())
}

func randomWork(t *testing.T, u users) {
	model := store.InMemory()
	random := rand.New(rand.NewPCG(1, 2))
	defer u.lock()()
	release := u.a.HoldWrites()
	for step := range 400 {
		h, text, kind := session(fmt.Sprint(random.IntN(8))), fmt.Sprint(random.IntN(5)), random.IntN(9)
		var seen [2][]domain.Event
		for i, s := range []*store.Store{model, u.a} {
			var err error
			switch kind {
			case 0:
				_, err = s.Append(h, said(text))
			case 1:
				_, err = upload(s, h, text)
			case 2:
				_, err = s.TakeInbox(nil, admitAll)
			case 3:
				err = s.Assign(h.Ref, domain.Standing{Project: text})
			case 4:
				err = s.Forget(h.Ref)
			case 5:
				_, err = s.Compact(h.Ref)
			case 6:
				err = s.Overwrite(h.Ref, said(text))
			case 7:
				err = s.Scratch().Forget(h.Ref)
			case 8:
				err = s.Sync()
			}
			must(t, err)
			seen[i], err = s.Scratch().EventVersions(h.Ref)
			must(t, err)
		}
		if store.Want(t, seen[0])(seen[1], nil); t.Failed() {
			t.Fatalf("after step %d", step)
		}
	}
	must(t, release())
	for _, s := range []*store.Store{model, u.a} {
		_, err := s.TakeInbox(nil, admitAll)
		must(t, err)
	}
	all, err := dump(model)
	must(t, err)
	store.Want(t, all)(dump(u.b))
}

// dump returns all records but those that name the store itself, or its receipts.
func dump(s *store.Store) (map[string]string, error) {
	all := map[string]string{}
	return all, s.EachRecord(func(key string, value []byte) error {
		if !strings.HasPrefix(key, "meta/") && !strings.HasPrefix(key, "upload-mark/") {
			all[key] = string(value)
		}
		return nil
	})
}
