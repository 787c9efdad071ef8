package store

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/knack/knack/core/internal/domain"
)

func TestSentencesOfFormat1BecomeCodes(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	old := Table[json.RawMessage]{s.db, s.Lives.prefix}
	must(t, errors.Join(
		old.Put("merged", []byte(`{"retired":true,"reason":"merged into test-shop","was_live":true,"merged_into":"test-shop"}`)),
		old.Put("imported", []byte(`{"retired":true,"reason":"you rejected all of its lessons"}`)),
		old.Put("unused", []byte(`{"retired":true,"reason":"it was offered or retrieved 41 times, and never used"}`)),
		old.Put("proposed", []byte(`{"retired":true,"reason":"you retired it once, and it was never followed"}`)),
		old.Put("waiting", []byte(`{"frozen":true,"waiting":["the team's members will follow it, so it needs an admin's approval",`+
			`"it rewords a live lesson: “Run “make”.”","it was drafted from one run, codex/7"]}`)),
		Table[int]{s.db, "meta/"}.Put("format", 1), s.Close()))

	for range 2 { // the second time, the store is of the current format
		s = open(t, dir)
		want(t, map[string]domain.Life{
			"merged":   {Retired: true, WasLive: true, MergedInto: "test-shop", Retirement: domain.Retirement{Code: domain.RetiredByMerge, Detail: "test-shop"}},
			"imported": {Retired: true, Retirement: domain.Retirement{Code: domain.RetiredAllRejected}},
			"unused":   {Retired: true, Retirement: domain.Retirement{Code: domain.RetiredUnused, Detail: "41"}},
			"proposed": {Retired: true, Retirement: domain.Retirement{Code: domain.RetiredByProposal, Detail: "you retired it once, and it was never followed"}},
			"waiting": {Frozen: true, Holds: domain.Holds{
				{Code: domain.HoldTeam}, {Code: domain.HoldRewords, Detail: "Run “make”."}, {Code: domain.HoldNote, Detail: "it was drafted from one run, codex/7"},
			}},
		})(s.Lives.All())
		want(t, map[string]int{"format": Format})(Table[int]{s.db, "meta/"}.All())
		must(t, s.Close())
	}
}
