package store

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store/kv"
)

// All records in this file can be rebuilt, so one that cannot be read is treated as missing. Each trajectory has its own
// records, which are deleted in the same write as the trajectory.

// Passage is the text from which an atom's vector is made.
type Passage struct {
	// Number is the atom's place in its trajectory.
	Number int    `json:"number"`
	Gist   string `json:"gist"`
}

type passages struct {
	Stamp string    `json:"stamp"`
	List  []Passage `json:"list"`
}

// Space says which vectors can be compared with each other.
type Space struct {
	Embedder string `json:"embedder"`
	Size     int    `json:"size"`
}

// Vectors holds an endpoint's vectors by their texts.
type Vectors map[string][]float32

type vectors struct {
	Space Space `json:"space"`
	// ByContent maps a text's digest to little-endian 32-bit numbers.
	ByContent map[string][]byte `json:"by_content"`
}

// embedded records that all passages with a stamp have vectors, so that this can be checked without reading the vectors.
type embedded struct {
	Space Space  `json:"space"`
	Stamp string `json:"stamp"`
}

func (s *Store) passageTable() Table[passages]    { return Table[passages]{s.db, "passages/"} }
func (s *Store) vectorTable() Table[vectors]      { return Table[vectors]{s.db, "vectors/"} }
func (s *Store) embeddedTable() Table[embedded]   { return Table[embedded]{s.db, "embedded/"} }
func (s *Store) skillVectorTable() Table[vectors] { return Table[vectors]{s.db, "skill-vectors/"} }
func (s *Store) spaceTable() Table[Space]         { return Table[Space]{s.db, "meta/space"} }

func (s *Store) deleteIndexed(key string) []kv.Change {
	return []kv.Change{s.passageTable().delete(key), s.vectorTable().delete(key), s.embeddedTable().delete(key)}
}

// Outline is a trajectory with its atoms, which are nil until it is split.
type Outline struct {
	domain.Trajectory
	Atoms []domain.Atom
	// Stamp changes with its events and its atoms.
	Stamp string
}

// Outline returns a trajectory's outline, and whether it is stored.
func (s *Store) Outline(ref domain.Ref) (Outline, bool, error) {
	record, ok, err := s.trajectories.Get(ref.Key())
	if err != nil || !ok {
		return Outline{}, false, err
	}
	atoms, _, err := s.Atoms(ref)
	return Outline{record.Trajectory, atoms, digest(fmt.Sprint(record.Next, record.Copied, atoms))}, err == nil, err
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// Passages returns a trajectory's passages, and the stamp that they were put with.
func (s *Store) Passages(ref domain.Ref) (list []Passage, stamp string) {
	if record, ok, _ := s.passageTable().Get(ref.Key()); ok {
		return record.List, record.Stamp
	}
	return nil, ""
}

// PutPassages sets a trajectory's passages, unless it has been forgotten.
func (s *Store) PutPassages(ref domain.Ref, list []Passage, stamp string) error {
	put, err := s.passageTable().put(ref.Key(), passages{stamp, list})
	if err != nil {
		return err
	}
	return s.writeIfStored(ref, put)
}

func (s *Store) writeIfStored(ref domain.Ref, changes ...kv.Change) error {
	s.updating.Lock()
	defer s.updating.Unlock()
	if _, ok, err := s.db.Get(s.trajectories.prefix + ref.Key()); err != nil || !ok {
		return err
	}
	return s.db.Write(changes...)
}

// Space returns the space of an embedder's vectors, whose size is 0 until one is put.
func (s *Store) Space(embedder string) Space {
	if space, ok, _ := s.spaceTable().Get(""); ok && space.Embedder == embedder {
		return space
	}
	return Space{Embedder: embedder}
}

// PutSpace records the space that the endpoint last answered in.
func (s *Store) PutSpace(space Space) error { return s.spaceTable().Put("", space) }

// Vectors returns those of texts that a trajectory has a vector for in a space.
func (s *Store) Vectors(ref domain.Ref, space Space, texts []string) Vectors {
	record, _, _ := s.vectorTable().Get(ref.Key())
	return record.unpack(space, texts)
}

// PutVectors replaces a trajectory's vectors, unless it has been forgotten.
// The stamp is that of the passages if none of them lacks a vector, and else empty.
func (s *Store) PutVectors(ref domain.Ref, space Space, all Vectors, stamp string) error {
	put, err := s.vectorTable().put(ref.Key(), pack(space, all))
	if err != nil {
		return err
	}
	mark, err := s.embeddedTable().put(ref.Key(), embedded{space, stamp})
	if err != nil {
		return err
	}
	return s.writeIfStored(ref, put, mark)
}

// VectorsRecord returns a trajectory's vectors as [Store.Vectors] reads them, for an index that stores them in a write of its own.
func VectorsRecord(space Space, all Vectors) ([]byte, error) { return json.Marshal(pack(space, all)) }

// Embedded reports whether a trajectory's vectors were last put with this space and stamp.
func (s *Store) Embedded(ref domain.Ref, space Space, stamp string) bool {
	record, ok, _ := s.embeddedTable().Get(ref.Key())
	return ok && record == embedded{space, stamp}
}

// SkillVectors returns those of the skills' texts that have a vector in a space.
func (s *Store) SkillVectors(space Space, texts []string) Vectors {
	record, _, _ := s.skillVectorTable().Get("")
	return record.unpack(space, texts)
}

// PutSkillVectors replaces the vectors of all skills.
func (s *Store) PutSkillVectors(space Space, all Vectors) error {
	return s.skillVectorTable().Put("", pack(space, all))
}

// DropIndex deletes all passages, and the vectors too if asked.
func (s *Store) DropIndex(withVectors bool) error {
	refs, _, err := s.Touched(0)
	if err != nil {
		return err
	}
	for _, ref := range refs {
		changes := []kv.Change{s.passageTable().delete(ref.Key()), s.embeddedTable().delete(ref.Key())}
		if withVectors {
			changes = s.deleteIndexed(ref.Key())
		}
		if err := s.db.Write(changes...); err != nil {
			return err
		}
	}
	if withVectors {
		return s.skillVectorTable().Delete("")
	}
	return nil
}

func pack(space Space, all Vectors) vectors {
	record := vectors{space, make(map[string][]byte, len(all))}
	for text, v := range all {
		data := make([]byte, 0, 4*len(v))
		for _, x := range v {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(x))
		}
		record.ByContent[digest(text)] = data
	}
	return record
}

func (r vectors) unpack(space Space, texts []string) Vectors {
	found := Vectors{}
	if r.Space != space {
		return found
	}
	for _, text := range texts {
		data, ok := r.ByContent[digest(text)]
		if !ok || len(data) != 4*space.Size {
			continue
		}
		v := make([]float32, space.Size)
		for i := range v {
			v[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
		}
		found[text] = v
	}
	return found
}
