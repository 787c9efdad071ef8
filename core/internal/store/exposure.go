package store

// Exposure records a skill's chances to be used that the logs do not show.
type Exposure struct {
	// Retrieved counts the searches that returned it.
	Retrieved int `json:"retrieved,omitempty"`
	// Pruned says that it was once retired for lack of use.
	Pruned bool `json:"pruned,omitempty"`
}

// Offers counts, by skill, the root trajectories of one project that were offered it, and those that loaded it.
type Offers struct {
	Offered map[string]int `json:"offered,omitempty"`
	Loaded  map[string]int `json:"loaded,omitempty"`
}

// Exposures holds each skill's exposure, by its name. Change one with [Store.Expose].
func (s *Store) Exposures() Table[Exposure] { return Table[Exposure]{s.db, "exposure/"} }

// Offers caches offer counts, keyed by a hash of the trajectories that they were counted in.
func (s *Store) Offers() Table[Offers] { return Table[Offers]{s.db, "offers/"} }

// Expose changes a skill's exposure.
func (s *Store) Expose(skill string, change func(*Exposure)) error {
	_, err := update(s, s.Exposures(), skill, change)
	return err
}
