// Package propose finds skills that agents do not follow, and work that no
// skill covers. It does no I/O. docs/trials.md explains the signals.
package propose

import (
	"crypto/sha256"
	"fmt"
	"math"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/skillmd"
)

// Kind says what a proposal would do.
type Kind string

// The kinds.
const (
	Retire Kind = "retire"
	Create Kind = "propose"
)

// Signal says what was seen.
type Signal string

// The signals.
const (
	AdherenceLow     Signal = "adherence-low"
	NeverFollowed    Signal = "never-followed"
	EmptyReply       Signal = "empty-reply"
	UnmatchedPattern Signal = "unmatched-pattern"
	CommitConvention Signal = "commit-convention"
)

// Kind returns what the signal calls for.
func (s Signal) Kind() Kind {
	if s == AdherenceLow || s == NeverFollowed || s == EmptyReply {
		return Retire
	}
	return Create
}

// Proposal is a change to the library that the person may want.
type Proposal struct {
	Signal     Signal
	Skill      string
	Metric     float64
	SampleSize int
	Confidence float64
	Reason     string
	// Evidence has no roles.
	Evidence []domain.Evidence
	// Scaffold is the start of a new skill, less its name, which is Skill.
	Scaffold skillmd.Doc
	// A skill that has one of Lessons, or a line with all of Words, makes the new one needless.
	Lessons []domain.Lesson
	Words   []string
}

// ID returns the proposal's ID on the UTC day that holds a time.
func (p Proposal) ID(day time.Time) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%s\x00%s", p.Signal.Kind(), p.Skill, p.Signal, day.UTC().Format(time.DateOnly)))
	return fmt.Sprintf("%x", sum[:6])
}

// Unwanted proposes to retire a skill of so many lines, since a writer's reply left its project with none.
func Unwanted(skill string, lines int) Proposal {
	return Proposal{Signal: EmptyReply, Skill: skill, SampleSize: lines, Confidence: 0.5, Reason: "A writer found nothing in the project worth a line"}
}

const maxEvidence = 5

func reason(format string, args ...any) string {
	const longest = 120
	return skillmd.Brief(fmt.Sprintf(format, args...), longest)
}

func rate(part, whole int) float64 { return float64(part) / float64(whole) }

// beyond returns how sure it is that a rate seen in n cases is on its side of
// a threshold, by the normal approximation, and never claims certainty.
func beyond(seen, threshold float64, n int) float64 {
	z := math.Abs(seen-threshold) / math.Sqrt(threshold*(1-threshold)/float64(n))
	return min(math.Round(50*(1+math.Erf(z/math.Sqrt2)))/100, 0.99)
}
