package domain

// Retirement says why a skill was retired for good. The store keeps its code, so its wording can change.
type Retirement struct {
	Code RetirementCode `json:"code"`
	// Detail is the skill, number or reason that the code refers to, if it refers to one.
	Detail string `json:"detail,omitempty"`
}

// RetirementCode is the kind of a [Retirement].
type RetirementCode string

// The kinds of retirement. [Retirement.String] says what each means.
const (
	RetiredByPerson    RetirementCode = "person"
	RetiredByMerge     RetirementCode = "merged"
	RetiredAllRejected RetirementCode = "all-rejected"
	RetiredUnused      RetirementCode = "unused"
	// RetiredByProposal has the reason that the proposal gave as its detail. No code reads that reason.
	RetiredByProposal RetirementCode = "proposal"
)

// String explains the retirement to the person. It is empty for the zero value.
func (r Retirement) String() string {
	switch r.Code {
	case RetiredByPerson:
		return "you retired it"
	case RetiredByMerge:
		return "merged into " + r.Detail
	case RetiredAllRejected:
		return "you rejected all of its lessons"
	case RetiredUnused:
		return "it was offered or retrieved " + r.Detail + " times, and never used"
	}
	return r.Detail
}
