// Package brief words what an agent is told as a session starts. It does no I/O.
package brief

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

const (
	// Size is the most bytes that a brief has.
	Size = 1500
	// mostPitfalls is small, since an agent spends effort on needless lines too.
	mostPitfalls = 3
	// skillsSize is the most bytes that the names of skills take from the lines.
	skillsSize = 300
)

// Line is a live lesson, and the version of the skill that has it.
type Line struct {
	adapter.Marker
	Text string
}

// Source is what a brief may be made from. In each list the most important comes first.
type Source struct {
	Rules, Pitfalls []Line
	Skills          []string
	// Documented is the text of the files that agents read anyway. The brief does not repeat it.
	Documented string
}

// Write returns the brief, which is empty if there is nothing to say. A line is given whole or not at all.
func Write(s Source) string {
	said := newStatements(s.Documented)
	var lines []Line
	add := func(candidates []Line, most int) {
		for _, l := range candidates {
			if most == 0 || said.has(l.Text) {
				continue
			}
			if longer := append(slices.Clip(lines), l); len(render(longer, s.Skills)) <= Size {
				lines, most, said = longer, most-1, append(said, sentencesOf(l.Text))
			}
		}
	}
	add(s.Rules, len(s.Rules))
	add(s.Pitfalls, mostPitfalls)
	return render(lines, s.Skills)
}

// render puts each skill's lines below its marker, by which the log shows that the skill was used.
func render(lines []Line, skills []string) string {
	var text strings.Builder
	var markers []adapter.Marker
	for _, first := range lines {
		if slices.Contains(markers, first.Marker) {
			continue
		}
		text.WriteString(first.String() + "\n")
		if markers = append(markers, first.Marker); len(markers) == 1 {
			text.WriteString(domain.BriefLead + "\n")
		}
		for _, l := range lines {
			if l.Marker == first.Marker {
				text.WriteString("- " + l.Text + "\n")
			}
		}
	}
	return text.String() + skillsLine(skills)
}

func skillsLine(names []string) string {
	line := ""
	for n := range names {
		longer := "Skills to open when a task calls for one: " + strings.Join(names[:n+1], ", ") + ".\n"
		if len(longer) > skillsSize {
			break
		}
		line = longer
	}
	return line
}
