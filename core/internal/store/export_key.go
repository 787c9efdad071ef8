package store

import "crypto/rand"

func (s *Store) exportKey() Table[[]byte] { return Table[[]byte]{s.db, "export-key"} }

// ExportKey returns the random key by which this library knows the lines that it exported to repositories. It is nil before the first export.
func (s *Store) ExportKey() ([]byte, error) {
	key, _, err := s.exportKey().Get("")
	return key, err
}

// MakeExportKey is [Store.ExportKey], but makes the key if there is none.
func (s *Store) MakeExportKey() ([]byte, error) {
	if key, err := s.ExportKey(); key != nil || err != nil {
		return key, err
	}
	key := []byte(rand.Text())
	if err := s.exportKey().Put("", key); err != nil {
		return nil, err
	}
	return key, s.Sync()
}
