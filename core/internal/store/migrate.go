package store

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store/kv"
)

// upgrade refuses a store of a newer format, and migrates one of an older format.
// The format number is written last, so a migration that was killed runs again.
func upgrade(db kv.DB) error {
	meta := Table[int]{db, "meta/"}
	found, ok, err := meta.Get("format")
	switch {
	case err != nil || found == Format:
		return err
	case found > Format:
		return fmt.Errorf("it has format %d and this knack reads format %d: upgrade knack", found, Format)
	case ok:
		if err := codeLives(db); err != nil {
			return fmt.Errorf("migrate it from format %d: %w", found, err)
		}
	}
	return meta.Put("format", Format)
}

// lifeInFormat1 has sentences where [domain.Life] has codes.
type lifeInFormat1 struct {
	domain.Life
	Reason  string   `json:"reason"`
	Waiting []string `json:"waiting"`
}

// codeLives replaces the sentences in each skill's life with codes.
func codeLives(db kv.DB) error {
	lives := newStore(db).Lives
	migrated := map[string]domain.Life{}
	err := db.Scan(lives.prefix, func(key string, data []byte) error {
		var old lifeInFormat1
		// A damaged record is left for `knack check` to report.
		if json.Unmarshal(data, &old) == nil && (old.Reason != "" || len(old.Waiting) > 0) {
			migrated[strings.TrimPrefix(key, lives.prefix)] = old.coded()
		}
		return nil
	})
	if err != nil {
		return err
	}
	for name, life := range migrated {
		if err := lives.Put(name, life); err != nil {
			return err
		}
	}
	return db.Sync()
}

func (old lifeInFormat1) coded() domain.Life {
	life := old.Life
	if old.Reason != "" {
		life.Retirement.Code, life.Retirement.Detail = codeOf(old.Reason, retirementsInFormat1, domain.RetiredByProposal)
	}
	for _, sentence := range old.Waiting {
		code, detail := codeOf(sentence, holdsInFormat1, domain.HoldNote)
		life.Holds = append(life.Holds, domain.Hold{Code: code, Detail: detail})
	}
	return life
}

// These are the sentences that format 1 stored. A star stands for the detail.
var (
	retirementsInFormat1 = map[string]domain.RetirementCode{
		"you retired it":                  domain.RetiredByPerson,
		"merged into *":                   domain.RetiredByMerge,
		"you rejected all of its lessons": domain.RetiredAllRejected,
		"it was offered or retrieved * times, and never used": domain.RetiredUnused,
	}
	holdsInFormat1 = map[string]domain.HoldCode{
		"the team's members will follow it, so it needs an admin's approval":                       domain.HoldTeam,
		"it changes lines that you edited: approve it to take knack's, or reject it to keep yours": domain.HoldConflict,
		"it rewords a live lesson: “*”":                                                            domain.HoldRewords,
		"it has no room for a live lesson: “*”":                                                    domain.HoldNoRoom,
		"the skill is frozen": domain.HoldFrozen,
		"it has the name of a skill of yours, and no version in common is on record: approve it to take its changes, or reject it to keep yours": domain.HoldUnrelated,
		"it changes lines that were changed here too: approve it to take the imported ones, or reject it to keep yours":                          domain.HoldImportConflict,
		"the version that you have was signed by *, and this one is not":                                                                         domain.HoldUnsigned,
	}
)

// codeOf returns a sentence's code and detail. A sentence that is not known becomes the detail of the code other.
func codeOf[Code any](sentence string, known map[string]Code, other Code) (Code, string) {
	for pattern, code := range known {
		start, end, hasDetail := strings.Cut(pattern, "*")
		rest, starts := strings.CutPrefix(sentence, start)
		if detail, ends := strings.CutSuffix(rest, end); starts && ends && (hasDetail || detail == "") {
			return code, detail
		}
	}
	return other, sentence
}
