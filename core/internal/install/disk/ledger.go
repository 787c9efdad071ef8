package disk

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// LedgerFormat is the newest format of ledger that this build reads, and the one that it writes.
const LedgerFormat = 1

// damagedLedger is the error of a ledger that cannot be read. It stops all but an uninstall.
type damagedLedger struct{ error }

// IsDamaged reports whether err says that a ledger cannot be read.
func IsDamaged(err error) bool {
	_, damaged := errors.AsType[damagedLedger](err)
	return damaged
}

// ReadLedger decodes a file, if there is one, into a value whose format number is at format.
func ReadLedger(path string, into any, format *int) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if *format > LedgerFormat {
		return fmt.Errorf("%s has format %d and this build reads format %d: upgrade knack", path, *format, LedgerFormat)
	}
	if err != nil {
		return damagedLedger{fmt.Errorf("read %s: %w; restore it, or delete it and install again", path, err)}
	}
	return nil
}

// WriteLedger touches the file only to change it.
func WriteLedger(path string, l any) error {
	data, err := json.MarshalIndent(l, "", "  ")
	if err != nil {
		return err
	}
	data = append(data, '\n')
	if saved, _ := os.ReadFile(path); bytes.Equal(saved, data) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return WriteFile(path, data, 0o600)
}
