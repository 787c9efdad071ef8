package core

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

var (
	// ErrNotFound matches the error of a request for something that does not exist.
	ErrNotFound = errors.New("not found")
	// ErrInvalid matches the error of a request that cannot be carried out as it is.
	ErrInvalid = errors.New("invalid request")
	// ErrNoStore matches the error of a home whose store does not open, as when it is damaged or the disk is full.
	ErrNoStore = errors.New("the store does not open")
	// ErrMoved matches the error of a decision about a version that has changed since the person saw it. It is an [ErrInvalid].
	ErrMoved = fmt.Errorf("the version has moved: %w", ErrInvalid)
)

type storeFault struct{ error }

func (f storeFault) Unwrap() []error { return []error{ErrNoStore, f.error} }

// refusal is an error that is the caller's to mend.
type refusal struct {
	kind    error
	message string
}

func (r refusal) Error() string { return r.message }
func (r refusal) Unwrap() error { return r.kind }

func notFound(format string, args ...any) error {
	return refusal{ErrNotFound, fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) error {
	return refusal{ErrInvalid, fmt.Sprintf(format, args...)}
}

func moved(format string, args ...any) error {
	return refusal{ErrMoved, fmt.Sprintf(format, args...)}
}

// checkPath refuses a path from a request unless it is absolute and exists.
func checkPath(path string) error {
	if !filepath.IsAbs(path) {
		return invalid("%q is not an absolute path", path)
	}
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return notFound("%s does not exist\nhint: check the spelling of the path", path)
	}
	return nil
}
