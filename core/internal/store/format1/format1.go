// Package format1 reads the records that the store's first format kept in another form.
package format1

import (
	"strings"

	"github.com/knack/knack/core/internal/domain"
)

// Life has sentences where [domain.Life] has codes.
type Life struct {
	domain.Life
	Reason  string   `json:"reason"`
	Waiting []string `json:"waiting"`
}

// Coded returns the life with codes for its sentences.
func (old Life) Coded() domain.Life {
	life := old.Life
	if old.Reason != "" {
		life.Retirement.Code, life.Retirement.Detail = codeOf(old.Reason, retirements, domain.RetiredByProposal)
	}
	for _, sentence := range old.Waiting {
		code, detail := codeOf(sentence, holds, domain.HoldNote)
		life.Holds = append(life.Holds, domain.Hold{Code: code, Detail: detail})
	}
	return life
}

// These are the sentences that format 1 stored. A star stands for the detail.
var (
	retirements = map[string]domain.RetirementCode{
		"you retired it":                  domain.RetiredByPerson,
		"merged into *":                   domain.RetiredByMerge,
		"you rejected all of its lessons": domain.RetiredAllRejected,
		"it was offered or retrieved * times, and never used": domain.RetiredUnused,
	}
	holds = map[string]domain.HoldCode{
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
