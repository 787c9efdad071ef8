package store

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store/chunk"
	"github.com/knack/knack/core/internal/store/kv"
)

// digests holds what each session contributes to its project's findings, compressed. A project's keys have one prefix, so that
// one scan reads them all. A digest is deleted with the session's atoms, whenever its events or its project change.
func (s *Store) digests() Table[[]byte] { return Table[[]byte]{s.db, "digest/"} }

func digestsOf(project string) string { return fmt.Sprintf("%016x/", xxhash.Sum64String(project)) }

func (s *Store) deleteDigest(t domain.Trajectory) kv.Change {
	return s.digests().delete(digestsOf(t.Project) + t.Key())
}

// Digest is a stored digest.
type Digest struct{ packed []byte }

// Open returns the digest, or false if another version of the distiller made it, or if it is damaged.
func (d Digest) Open(version int) (string, bool) {
	text, err := chunk.Decompress(d.packed)
	if text, ok := strings.CutPrefix(text, strconv.Itoa(version)+" "); ok && err == nil {
		return text, true
	}
	return "", false
}

// Digests returns those of a project's sessions.
func (s *Store) Digests(project string) (map[domain.Ref]Digest, error) {
	all, prefix := map[domain.Ref]Digest{}, s.digests().prefix+digestsOf(project)
	return all, s.db.Scan(prefix, func(key string, record []byte) error {
		// A record is one JSON string. A JSON decoder would take several times as long over it.
		if packed, err := base64.StdEncoding.AppendDecode(nil, bytes.Trim(record, "\"\n")); err == nil {
			all[domain.RefOf(key[len(prefix):])] = Digest{packed}
		}
		return nil
	})
}

// PutDigest sets the digest that one version of the distiller made of a trajectory.
func (s *Store) PutDigest(t domain.Trajectory, version int, digest []byte) error {
	return s.digests().Put(digestsOf(t.Project)+t.Key(), chunk.Compress(append([]byte(strconv.Itoa(version)+" "), digest...)))
}

// DeleteDigest deletes a trajectory's digest.
func (s *Store) DeleteDigest(t domain.Trajectory) error { return s.db.Write(s.deleteDigest(t)) }

// AllTraces returns the traces of every trajectory, by its key.
func (s *Store) AllTraces() (map[string]domain.Traces, error) { return s.traces.All() }
