package home

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/knack/knack/core/internal/postgres"
)

// databaseFile names the database that a folder has served or was moved to. It holds no password.
const databaseFile = "database.txt"

// NoteDatabase records that the folder belongs to a hub in a database. The note only serves a warning, so it may fail.
func (h *Home) NoteDatabase(name string) {
	_ = os.WriteFile(filepath.Join(h.Dir, databaseFile), []byte(name+"\n"), 0o600)
}

// ForgetDatabase removes that note.
func (h *Home) ForgetDatabase() error {
	if err := os.Remove(filepath.Join(h.Dir, databaseFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// MissedDatabase returns a warning if the folder has the note, but is opened without its database. Otherwise it returns "".
func (h *Home) MissedDatabase() string {
	path := filepath.Join(h.Dir, databaseFile)
	name, err := os.ReadFile(path)
	if err != nil || h.Database != nil {
		return ""
	}
	return fmt.Sprintf("$%s is not set, so this acts on the library in %s, and NOT on the hub in %s; if you mean it to, delete %s",
		postgres.Variable, h.Dir, strings.TrimSpace(string(name)), path)
}
