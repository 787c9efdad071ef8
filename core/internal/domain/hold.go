package domain

import "slices"

// Hold is one reason why a version waits for approval. The store keeps its code, so its wording can change.
type Hold struct {
	Code HoldCode `json:"code"`
	// Detail is the line, signer or finding that the code refers to, if it refers to one.
	Detail string `json:"detail,omitempty"`
}

// HoldCode is the kind of a [Hold].
type HoldCode string

// The kinds of hold. [Hold.String] says what each means.
const (
	HoldTeam     HoldCode = "team"
	HoldConflict HoldCode = "conflict"
	HoldRewords  HoldCode = "rewords"
	HoldNoRoom   HoldCode = "no-room"
	HoldFrozen   HoldCode = "frozen"
	// These are for an imported version.
	HoldUnrelated      HoldCode = "import-unrelated"
	HoldImportConflict HoldCode = "import-conflict"
	HoldUnsigned       HoldCode = "import-unsigned"
	// HoldNote has a remark for the person as its detail, such as a finding of verify. No code reads the remark.
	HoldNote HoldCode = "note"
)

// String explains the hold to the person.
func (h Hold) String() string {
	switch h.Code {
	case HoldTeam:
		return "the team's members will follow it, so it needs an admin's approval"
	case HoldConflict:
		return "it changes lines that you edited: approve it to take knack's, or reject it to keep yours"
	case HoldRewords:
		return "it rewords a live lesson: “" + h.Detail + "”"
	case HoldNoRoom:
		return "it has no room for a live lesson: “" + h.Detail + "”"
	case HoldFrozen:
		return "the skill is frozen"
	case HoldUnrelated:
		return "it has the name of a skill of yours, and no version in common is on record: approve it to take its changes, or reject it to keep yours"
	case HoldImportConflict:
		return "it changes lines that were changed here too: approve it to take the imported ones, or reject it to keep yours"
	case HoldUnsigned:
		return "the version that you have was signed by " + h.Detail + ", and this one is not"
	}
	return h.Detail
}

// Holds are all the reasons why one version waits.
type Holds []Hold

// NoteHolds returns a hold for each remark.
func NoteHolds(remarks ...string) (holds Holds) {
	for _, remark := range remarks {
		holds = append(holds, Hold{Code: HoldNote, Detail: remark})
	}
	return holds
}

// Has reports whether one of the holds has the code.
func (hs Holds) Has(code HoldCode) bool {
	return slices.ContainsFunc(hs, func(h Hold) bool { return h.Code == code })
}

// Strings explains each hold to the person.
func (hs Holds) Strings() (reasons []string) {
	for _, h := range hs {
		reasons = append(reasons, h.String())
	}
	return reasons
}
