// Package route decides which skill each topic belongs to, and weighs the atoms
// that are filed under it.
package route

import (
	"slices"
	"strconv"
	"strings"

	"github.com/knack/knack/core/internal/domain"
)

// Skill is an existing skill of the project in hand.
type Skill struct {
	Name string
	domain.Provenance
}

// Skills returns the name of each topic's skill. In order, it prefers the skill that already has the topic, the skill with the
// name that a writer chose, and an unclaimed skill that holds most of the topic's lessons. Otherwise it makes up a name that is
// not taken.
func Skills(topics []domain.Topic, skills []Skill, taken func(name string) bool) []string {
	names := make([]string, len(topics))
	claim := func(fit func(domain.Topic, Skill) int) {
		for i, topic := range topics {
			if names[i] != "" {
				continue
			}
			best := 0
			for _, s := range skills {
				if n := fit(topic, s); n > best && !slices.Contains(names, s.Name) {
					names[i], best = s.Name, n
				}
			}
		}
	}
	claim(func(t domain.Topic, s Skill) int {
		if s.Topic != t.Key {
			return 0
		}
		return 1 + sharedLessons(t, s.Lessons)
	})
	claim(func(t domain.Topic, s Skill) int {
		if t.IsWritten() && s.Name == t.Name {
			return 1
		}
		return 0
	})
	claim(func(t domain.Topic, s Skill) int {
		if _, written := domain.WrittenName(s.Topic); written != t.IsWritten() {
			return 0
		}
		// A skill is named for its task, so it takes over only a topic that is mostly its own.
		if n := sharedLessons(t, s.Lessons); 2*n > len(t.Lessons) {
			return n
		}
		return 0
	})
	for i, topic := range topics {
		for n := 1; names[i] == ""; n++ {
			if name := numbered(topic.Name, n); !taken(name) && !slices.Contains(names, name) {
				names[i] = name
			}
		}
	}
	return names
}

func sharedLessons(t domain.Topic, held []domain.Lesson) int {
	n := 0
	for _, l := range t.Lessons {
		if slices.ContainsFunc(held, func(h domain.Lesson) bool { return h.ID == l.ID }) {
			n++
		}
	}
	return n
}

func numbered(name string, n int) string {
	const longest = 64 // by the Agent Skills specification
	suffix := ""
	if n > 1 {
		suffix = "-" + strconv.Itoa(n)
	}
	return strings.TrimRight(name[:min(len(name), longest-len(suffix))], "-") + suffix
}
