// Package fault holds the kinds of error that callers tell apart.
package fault

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

var (
	// ErrNotFound matches the error of a request for something that does not exist.
	ErrNotFound = errors.New("not found")
	// ErrInvalid matches the error of a request that cannot be carried out as it is.
	ErrInvalid = errors.New("invalid request")
	// ErrNoStore matches the error of a home whose store does not open, as when it is damaged or the disk is full.
	ErrNoStore = errors.New("the store does not open")
	// ErrFull matches the error of a request that a quota has no room for.
	ErrFull = errors.New("the quota is used up")
	// ErrAway matches the error of a request that failed because the hub's database could not be reached. It may work later.
	ErrAway = errors.New("the database is away")
	// ErrMoved matches the error of a decision about a version that has changed since the person saw it. It is an [ErrInvalid].
	ErrMoved = fmt.Errorf("the version has moved: %w", ErrInvalid)
)

// NoStore wraps the error of opening a store, so that it matches [ErrNoStore].
func NoStore(err error) error { return storeFault{err} }

type storeFault struct{ error }

func (f storeFault) Unwrap() []error { return []error{ErrNoStore, f.error} }

// Away returns an error that matches [ErrAway]. It is no [Refusal], since nothing is wrong with the request.
func Away(format string, args ...any) error { return away(fmt.Sprintf(format, args...)) }

type away string

func (a away) Error() string { return string(a) }

func (away) Unwrap() error { return ErrAway }

// Refusal is an error that the caller can correct. Its message is meant for the person.
type Refusal struct {
	kind    error
	message string
}

func (r Refusal) Error() string { return r.message }

func (r Refusal) Unwrap() error { return r.kind }

// NotFound returns a refusal that matches [ErrNotFound].
func NotFound(format string, args ...any) error {
	return Refusal{ErrNotFound, fmt.Sprintf(format, args...)}
}

// Invalid returns a refusal that matches [ErrInvalid].
func Invalid(format string, args ...any) error {
	return Refusal{ErrInvalid, fmt.Sprintf(format, args...)}
}

// Moved returns a refusal that matches [ErrMoved].
func Moved(format string, args ...any) error {
	return Refusal{ErrMoved, fmt.Sprintf(format, args...)}
}

// CheckPath refuses a path from a request unless it is absolute and exists.
func CheckPath(path string) error {
	if !filepath.IsAbs(path) {
		return Invalid("%q is not an absolute path", path)
	}
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return NotFound("%s does not exist\nhint: check the spelling of the path", path)
	}
	return nil
}

// Of returns a refusal that matches kind, for errors that another package defines.
func Of(kind error, format string, args ...any) error {
	return Refusal{kind, fmt.Sprintf(format, args...)}
}

// SplitHint separates an error's text into its message and its hint, which is "" if it has none.
func SplitHint(err error) (message, hint string) {
	message, hint, _ = strings.Cut(err.Error(), "\nhint: ")
	return message, hint
}
