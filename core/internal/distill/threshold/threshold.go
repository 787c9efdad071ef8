// Package threshold is the table of how much evidence each kind of finding needs.
// A session here is a root trajectory, and a share is a percentage.
package threshold

// Reaches reports whether part is at least the given share of whole.
func Reaches(part, whole, share int) bool { return 100*part >= share*whole }

// Any finding.
const (
	// Sessions must show it, on two different days.
	Sessions = 2
	// FewDays is how many days of logs are too few to ask for two different days.
	FewDays = 2
	// Cited is how many sessions a lesson cites in each role.
	Cited = 12
)
