package identity

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/knack/knack/core/internal/domain"
)

// Subject is a trajectory with its traces.
type Subject struct {
	domain.Trajectory
	Traces domain.Traces
	// Now is its checkout as that was last seen. It is zero if the checkout is not on this machine.
	Now domain.Repository
	// SSHHost returns the host that this machine's SSH settings give an alias, or "". It may be nil.
	SSHHost func(alias string) string
}

// Resolve returns the standing of each subject, in the same order, and the projects that they form. A trajectory never descends
// from another member's, since a member can upload anything.
func Resolve(subjects []Subject, groupings ...domain.Grouping) ([]domain.Standing, []domain.Project) {
	standings := findLineage(subjects)
	return standings, findProjects(subjects, standings, groupings, true)
}

// ResolveStrictly is [Resolve] without its guesses, for deciding what to delete. Shared files join nothing, and
// a checkout's new remote is joined to its old one only if all sessions of the old one ran in checkouts that have the new.
func ResolveStrictly(subjects []Subject, groupings ...domain.Grouping) ([]domain.Standing, []domain.Project) {
	standings := findLineage(subjects)
	return standings, findProjects(subjects, standings, groupings, false)
}

func findLineage(subjects []Subject) []domain.Standing {
	standings := make([]domain.Standing, len(subjects))
	findCopies(subjects, standings)
	findRoots(subjects, standings)
	return standings
}

// marks yields the index and mark of each event that has one.
func (s Subject) marks() iter.Seq2[int, uint64] {
	return func(yield func(int, uint64) bool) {
		for i := 0; 8*i+8 <= len(s.Traces.Marks); i++ {
			if m := binary.BigEndian.Uint64(s.Traces.Marks[8*i:]); m != 0 && !yield(i, m) {
				return
			}
		}
	}
}

func (s Subject) firstMark() uint64 {
	for _, m := range s.marks() {
		return m
	}
	return 0
}

// findCopies finds each trajectory that starts with a copy of another's history. The first event of a copy is also one of its
// original's.
func findCopies(subjects []Subject, standings []domain.Standing) {
	startingWith := map[uint64][]int{}
	for i, s := range subjects {
		startingWith[s.firstMark()] = append(startingWith[s.firstMark()], i)
	}
	for o, original := range subjects {
		for _, m := range original.marks() {
			for _, c := range startingWith[m] {
				if c == o || original.Member != subjects[c].Member || !precedes(original, subjects[c]) {
					continue
				}
				copied, best := sharedStart(subjects[c], original), &standings[c]
				if copied > best.Copied || (copied == best.Copied && original.ID < best.Origin) {
					best.Copied, best.Origin = copied, original.ID
				}
			}
		}
	}
}

// precedes reports whether a, which holds b's first event, is the older of the two.
func precedes(a, b Subject) bool {
	switch {
	case a.Parent == b.ID:
		return false
	case b.Parent == a.ID || a.firstMark() != b.firstMark():
		return true
	}
	return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(len(a.Traces.Marks), len(b.Traces.Marks)), cmp.Compare(a.ID, b.ID)) < 0
}

// sharedStart returns the number of a copy's events up to the last that the original also has.
func sharedStart(duplicate, original Subject) int {
	has := map[uint64]bool{}
	for _, m := range original.marks() {
		has[m] = true
	}
	n := 0
	for i, m := range duplicate.marks() {
		if has[m] {
			n = i + 1
		}
	}
	return n
}

func findRoots(subjects []Subject, standings []domain.Standing) {
	origins := map[string]map[domain.Ref]string{} // by member
	for i, s := range subjects {
		standings[i].Origin = cmp.Or(s.Parent, standings[i].Origin)
		if origins[s.Member] == nil {
			origins[s.Member] = map[domain.Ref]string{}
		}
		origins[s.Member][s.Ref] = standings[i].Origin
	}
	for i, s := range subjects {
		standings[i].Root = rootOf(s.Ref, origins[s.Member])
	}
}

func rootOf(ref domain.Ref, origins map[domain.Ref]string) string {
	var line []string
	for ; origins[ref] != ""; ref.ID = origins[ref] {
		// A damaged log could make a loop of origins.
		if loop := slices.Index(line, ref.ID); loop >= 0 {
			return slices.Min(line[loop:])
		}
		line = append(line, ref.ID)
	}
	return ref.ID
}
