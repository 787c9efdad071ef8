package domain

import (
	"cmp"
	"maps"
	"slices"
)

// Notes holds the writers' work on a project, and how far a model has got with it.
type Notes struct {
	// Lessons are the lines of the last reply. Each one's Topic names its skill.
	Lessons []Lesson       `json:"lessons,omitempty"`
	Skills  []WrittenSkill `json:"skills,omitempty"`
	// Replied is true if Lessons replace the mined ones. Otherwise they only add to them.
	Replied bool `json:"replied,omitempty"`
	// Weighed holds the keys of the findings that a writer has already considered.
	Weighed []string `json:"weighed,omitempty"`
	// Seen holds the number of sessions that each item of the dossier had at the last reply, by the item's ID.
	Seen map[string]int `json:"seen,omitempty"`

	// Why holds a model's explanation of mined fixes, by ID, and Topics says when to use the topics
	// that it made, by key. Only stores from before the dossier have these, until the first reply.
	Why    map[string]string `json:"why,omitempty"`
	Topics map[string]string `json:"topics,omitempty"`

	// Asked holds the size that each trajectory had when a model split or judged it.
	Asked map[string]int `json:"asked,omitempty"`
	// Faults counts the consecutive passes that ended in an unusable reply.
	Faults int `json:"faults,omitempty"`
	// Halts counts the passes whose calls were stopped at this project by another error, since the model last finished it.
	Halts int `json:"halts,omitempty"`
}

// WrittenSkill is a skill of a reply. Its description is empty if the writer gave none that could be used.
type WrittenSkill struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

// Join returns the notes of two projects that turned out to be one. Where both have something, n's is kept.
func (n Notes) Join(other Notes) Notes {
	for _, l := range other.Lessons {
		if !slices.ContainsFunc(n.Lessons, l.SameClaim) {
			n.Lessons = append(slices.Clip(n.Lessons), l)
		}
	}
	for _, s := range other.Skills {
		if !slices.ContainsFunc(n.Skills, func(own WrittenSkill) bool { return own.Name == s.Name }) {
			n.Skills = append(slices.Clip(n.Skills), s)
		}
	}
	n.Replied, n.Weighed = n.Replied || other.Replied, slices.Concat(n.Weighed, other.Weighed)
	n.Seen, n.Why, n.Topics, n.Asked = Union(n.Seen, other.Seen), Union(n.Why, other.Why), Union(n.Topics, other.Topics), Union(n.Asked, other.Asked)
	return n
}

// Union returns a new map with the entries of both. For a key that both have, it has a's.
func Union[V any](a, b map[string]V) map[string]V {
	both := map[string]V{}
	maps.Copy(both, b)
	maps.Copy(both, a)
	return both
}

// Reliance is what a project's lessons rely on in its checkouts, as it was when they were last checked.
type Reliance struct {
	There []Need `json:"there,omitempty"`
	Gone  []Need `json:"gone,omitempty"`
}

// CompareNeeds orders needs by their fields.
func CompareNeeds(a, b Need) int {
	return cmp.Or(cmp.Compare(a.Dir, b.Dir), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Runner, b.Runner), cmp.Compare(a.Task, b.Task))
}
