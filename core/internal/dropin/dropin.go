// Package dropin keeps the files behind dropped-in adapters: the person's own,
// a copy of the last version of each that loaded, and the record of trust.
// None is in the store, since setup and hooks run without it.
package dropin

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/atomicfile"
	"github.com/knack/knack/sdk/adapter"
)

// format is the number of the record of trust. A greater one is refused.
const format = 1

// Home is knack's folder.
type Home string

// Folder returns where the person drops adapters.
func (h Home) Folder() string { return filepath.Join(string(h), "adapters") }

// Path returns the path of a dropped-in file.
func (h Home) Path(file string) string { return filepath.Join(h.Folder(), file) }

// PinsPath returns the path of the record of trust.
func (h Home) PinsPath() string { return filepath.Join(string(h), "trusted-adapters.json") }

func (h Home) kept(file string) string { return filepath.Join(string(h), "last-good-adapters", file) }

// Files returns the names of the dropped-in files, in order.
func (h Home) Files() ([]string, error) { return modulesIn(h.Folder()) }

func modulesIn(dir string) (files []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".wasm" {
			files = append(files, entry.Name())
		}
	}
	return files, unlessAbsent(err)
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Stamp returns a text that changes when a dropped-in file or the record of trust does.
func (h Home) Stamp() string {
	files, err := h.Files()
	stamp, paths := fmt.Append(nil, err), []string{h.PinsPath()}
	for _, file := range files {
		paths = append(paths, h.Path(file))
	}
	for _, path := range paths {
		stamp = fmt.Appendln(stamp, path)
		if info, err := os.Stat(path); err == nil {
			stamp = fmt.Appendln(stamp, info.Size(), info.Mode(), info.ModTime().UnixNano())
		}
	}
	return string(stamp)
}

// Read returns the content of what may be an adapter.
func Read(path string) ([]byte, error) {
	const limit = 64 << 20
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // opening a pipe would block
		return nil, errors.New("it is not a regular file")
	case info.Size() > limit:
		return nil, errors.New("it is over 64 MiB")
	}
	return os.ReadFile(path)
}

// Hash returns the SHA-256 of a module, in hexadecimal.
func Hash(wasm []byte) string {
	sum := sha256.Sum256(wasm)
	return hex.EncodeToString(sum[:])
}

// Put drops a file in.
func (h Home) Put(file string, wasm []byte) error { return write(h.Path(file), wasm) }

func write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(path, data, 0o600)
}

// Remove deletes a dropped-in file and its last good version.
func (h Home) Remove(file string) error {
	return errors.Join(os.Remove(h.Path(file)), unlessAbsent(os.Remove(h.kept(file))))
}

// LastGood returns what [Home.Keep] was last given for a file.
func (h Home) LastGood(file string) ([]byte, error) { return Read(h.kept(file)) }

// Keep makes wasm the last good version of a file.
func (h Home) Keep(file string, wasm []byte) error {
	if kept, err := h.LastGood(file); err == nil && bytes.Equal(kept, wasm) {
		return nil
	}
	return write(h.kept(file), wasm)
}

// Prune deletes the last good versions of all but files.
func (h Home) Prune(files []string) error {
	kept, err := modulesIn(h.kept(""))
	for _, file := range kept {
		if !slices.Contains(files, file) {
			err = errors.Join(err, os.Remove(h.kept(file)))
		}
	}
	return err
}

// Pin is the version of an adapter that the person trusts.
type Pin struct {
	SHA256 string `json:"sha256"`
	// Manifest spares setup and hooks the start of a sandbox.
	Manifest adapter.Manifest `json:"manifest"`
}

type record struct {
	Format int            `json:"format"`
	Pins   map[string]Pin `json:"adapters"`
}

// Pins returns what is trusted, by the adapter's name.
func (h Home) Pins() (map[string]Pin, error) {
	data, err := os.ReadFile(h.PinsPath())
	if err != nil {
		return nil, unlessAbsent(err)
	}
	var r record
	err = json.Unmarshal(data, &r)
	switch {
	case r.Format > format:
		return nil, fmt.Errorf("%s has format %d, and this knack reads format %d: upgrade knack", h.PinsPath(), r.Format, format)
	case err != nil:
		return nil, fmt.Errorf("%s is damaged (%w): delete it, and trust each adapter again", h.PinsPath(), err)
	}
	return r.Pins, nil
}

// SetPin trusts one version of an adapter, or none if pin is nil.
func (h Home) SetPin(name string, pin *Pin) error {
	pins, err := h.Pins()
	if err != nil {
		return err
	}
	if pins == nil {
		pins = map[string]Pin{}
	}
	if delete(pins, name); pin != nil {
		pins[name] = *pin
	}
	data, err := json.MarshalIndent(record{format, pins}, "", "  ")
	if err != nil {
		return err
	}
	return write(h.PinsPath(), append(data, '\n'))
}

// LimitTrustTo withdraws the trust in each adapter that another home does not trust, unless that home never trusted any.
func (h Home) LimitTrustTo(other Home) error {
	if _, err := os.Stat(other.PinsPath()); err != nil {
		return unlessAbsent(err)
	}
	allowed, err := other.Pins()
	if err != nil {
		return err
	}
	pins, err := h.Pins()
	for name := range pins {
		if _, ok := allowed[name]; !ok {
			err = errors.Join(err, h.SetPin(name, nil))
		}
	}
	return err
}

// Trusted returns the manifests of the trusted adapters that were in use when the files were last loaded.
func (h Home) Trusted() (manifests []adapter.Manifest, err error) {
	pins, err := h.Pins()
	if len(pins) == 0 {
		return nil, err
	}
	files, err := h.Files()
	for _, file := range files {
		wasm, err := h.LastGood(file)
		if err != nil {
			continue // it has never loaded
		}
		hash := Hash(wasm)
		for name, pin := range pins {
			if pin.SHA256 == hash {
				manifests = append(manifests, pin.Manifest)
				delete(pins, name)
			}
		}
	}
	return manifests, err
}
