package home

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/postgres"
	"github.com/knack/knack/core/internal/store"
)

// databaseFile names the database that a folder has served or was moved to. It holds no password.
const databaseFile = "database.txt"

// NoteDatabase records that the folder belongs to a hub in a database. The hub works without the note, so writing it may fail.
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

// CheckDatabase refuses a folder that has the note but is opened without its database. A token that was revoked in the folder's
// own store would still work on the hub. It only warns if that store is a person's library: one with sessions, and no tokens.
func (h *Home) CheckDatabase(own *store.Store, warn func(string)) error {
	path := filepath.Join(h.Dir, databaseFile)
	note, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || h.Database != nil {
		return nil
	}
	tokens, tokensErr := own.Tokens().Keys()
	sessions, sessionsErr := own.Catalogue()
	if err := errors.Join(err, tokensErr, sessionsErr); err != nil {
		return err
	}
	database := strings.TrimSpace(string(note))
	if len(tokens) > 0 || len(sessions) == 0 {
		return fault.Invalid("the hub of %s is in %s, but $%s is not set\nhint: set it; or, to use what is stored in that folder instead, delete %s",
			h.Dir, database, postgres.Variable, path)
	}
	warn(fmt.Sprintf("$%s is not set, so this acts on the library in %s, and NOT on the hub in %s; if you mean it to, delete %s",
		postgres.Variable, h.Dir, database, path))
	return nil
}
