// Package backup writes a knack home as one file, unpacks such a file, and puts the result in a home's place.
//
// The file is a tar archive in one zstd frame, whose checksum covers all of it. Its first entry is
// the [Manifest]. Each other has the path that it has in a home, but a store is the pieces of its dump.
package backup

import (
	"archive/tar"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// format is the number of the layout. A backup with a greater one is refused.
const format = 1

// Names in a backup.
const (
	manifestFile  = "knack-backup.json"
	storeFolder   = "store"
	skillFolder   = "skill"
	tenantsFolder = "tenants"
)

// copiedAsIs lists the files and folders that a backup copies unchanged. The record of what is installed belongs to the
// machine, and is left out.
var copiedAsIs = slices.Concat(settings, []string{"edited"})

// Manifest says what a backup is.
type Manifest struct {
	Format  int       `json:"format"`
	Created time.Time `json:"created"`
	// UserHome is the person's home folder on the machine that it was made on.
	UserHome string `json:"user_home"`
}

// Writer streams a backup.
type Writer struct {
	created time.Time
	frame   *zstd.Encoder
	archive *tar.Writer
}

// NewWriter begins a backup.
func NewWriter(to io.Writer, created time.Time, userHome string) (*Writer, error) {
	frame, err := zstd.NewWriter(to, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	w := &Writer{created, frame, tar.NewWriter(frame)}
	manifest, err := json.Marshal(Manifest{format, created, userHome})
	if err != nil {
		return nil, err
	}
	return w, w.addBytes(manifestFile, manifest, 0)
}

// Close ends the backup.
func (w *Writer) Close() error { return errors.Join(w.archive.Close(), w.frame.Close()) }

// AddSettings adds what a home has beside its libraries. For a hub in a database, it leaves out what belongs to a library on disk.
func (w *Writer) AddSettings(ctx context.Context, home string, inDatabase bool) error {
	names := copiedAsIs
	if inDatabase {
		names = settings
	}
	for _, name := range names {
		if err := w.addTree(ctx, name, filepath.Join(home, name), true); err != nil {
			return err
		}
	}
	return nil
}

// inTenant returns the name of an entry of a tenant.
func inTenant(tenant string, parts ...string) string {
	if tenant == client.DefaultTenant {
		return path.Join(parts...)
	}
	return path.Join(tenantsFolder, tenant, path.Join(parts...))
}

// AddStore adds a tenant's store.
func (w *Writer) AddStore(ctx context.Context, tenant string, s *store.Store) error {
	pieces := 0
	return s.Dump(func(piece []byte) error {
		pieces++
		if err := ctx.Err(); err != nil {
			return err
		}
		return w.addBytes(inTenant(tenant, storeFolder, fmt.Sprintf("%08d", pieces)), piece, 0)
	})
}

// AddSkillFolder adds the repository of a tenant's skill.
func (w *Writer) AddSkillFolder(ctx context.Context, tenant, dir string) error {
	return w.addTree(ctx, inTenant(tenant, skillFolder, filepath.Base(dir)), dir, true)
}

// AddSkillFile adds one file of the repository of a tenant's skill. Its path is below the skill's folder.
func (w *Writer) AddSkillFile(tenant, skill, path string, content []byte, mode fs.FileMode) error {
	return w.addBytes(inTenant(tenant, skillFolder, skill, path), content, mode)
}

// addBytes keeps only the executable bit of mode.
func (w *Writer) addBytes(name string, data []byte, mode fs.FileMode) error {
	if err := w.archive.WriteHeader(&tar.Header{Name: name, Mode: int64(0o600 | mode&0o100), Size: int64(len(data)), ModTime: w.created}); err != nil {
		return err
	}
	_, err := w.archive.Write(data)
	return err
}

// addTree adds a file or a folder, if there is one. A link to a file counts as that file.
// One to a folder is followed only at the top, since it may lead round in a circle.
func (w *Writer) addTree(ctx context.Context, name, from string, follow bool) error {
	info, err := os.Stat(from)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil || ctx.Err() != nil:
		return errors.Join(err, ctx.Err())
	case info.Mode().IsRegular():
		return w.addFile(name, from)
	case !info.IsDir() || !follow:
		return nil
	}
	// Git needs some folders even when they are empty.
	if err := w.archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: name + "/", Mode: 0o700, ModTime: w.created}); err != nil {
		return err
	}
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		if err == nil {
			err = w.addTree(ctx, path.Join(name, entry.Name()), filepath.Join(from, entry.Name()), entry.IsDir())
		}
	}
	return err
}

func (w *Writer) addFile(name, from string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if err := w.archive.WriteHeader(&tar.Header{Name: name, Mode: int64(0o600 | info.Mode()&0o100), Size: info.Size(), ModTime: info.ModTime()}); err != nil {
		return err
	}
	if _, err = io.CopyN(w.archive, file, info.Size()); errors.Is(err, io.EOF) {
		return fmt.Errorf("%s changed while it was read: try again", from)
	}
	return err
}
