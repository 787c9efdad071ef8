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
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/knack/knack/core/internal/atomicfile"
	"github.com/knack/knack/core/internal/store"
)

// mostInPiece limits the size of a piece of a store's dump. It is well above the largest that a real store produces.
const mostInPiece = 128 << 20

// Refusal is an error caused by the backup file, and not by the machine that reads it.
type Refusal string

func (r Refusal) Error() string { return string(r) }

const errNoBackup = Refusal("it is not a backup that knack made")

func damaged(cause error) error {
	if errors.Is(cause, io.ErrUnexpectedEOF) {
		return Refusal("it is cut short")
	}
	return Refusal("it is damaged: " + cause.Error())
}

// source turns each read error into a [Refusal].
type source struct{ io.Reader }

func (s source) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}

// Is reports whether a file starts as a backup does, of whatever format.
func Is(file io.Reader) bool {
	frame, _, _, err := begin(file)
	if err == nil {
		frame.Close()
	}
	return err == nil
}

func begin(file io.Reader) (_ *zstd.Decoder, _ *tar.Reader, m Manifest, err error) {
	frame, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(64<<20))
	if err != nil {
		return nil, nil, m, err
	}
	archive := tar.NewReader(frame)
	switch first, failure := archive.Next(); {
	case errors.Is(failure, zstd.ErrMagicMismatch), errors.Is(failure, io.EOF), failure == nil && first.Name != manifestFile:
		err = errNoBackup
	case failure != nil:
		err = damaged(failure)
	case json.NewDecoder(io.LimitReader(archive, 1<<20)).Decode(&m) != nil || m.Format < 1:
		err = damaged(errors.New("its manifest is malformed"))
	default:
		return frame, archive, m, nil
	}
	frame.Close()
	return nil, nil, m, err
}

// Unpack makes a home, durably, in the new folder dir. If it fails, nothing in dir can be trusted.
func Unpack(ctx context.Context, file io.Reader, dir string) (Manifest, error) {
	frame, archive, m, err := begin(file)
	if err != nil {
		return m, err
	}
	defer frame.Close()
	if m.Format > format {
		return m, Refusal(fmt.Sprintf("it has format %d, and this knack reads format %d: upgrade knack", m.Format, format))
	}
	u := &unpacker{dir: dir}
	if err := errors.Join(u.addAll(ctx, archive), u.closeStore()); err != nil {
		return m, err
	}
	// The checksum comes after the archive's end.
	if _, err := io.Copy(io.Discard, source{frame}); err != nil {
		return m, err
	}
	if _, err := os.Stat(filepath.Join(dir, storeFolder)); err != nil {
		return m, damaged(errors.New("it holds no store"))
	}
	return m, filepath.WalkDir(dir, func(at string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return atomicfile.SyncDir(at)
	})
}

type unpacker struct {
	dir string
	// loader fills the store of this name.
	storeName string
	loader    *store.Loader
}

func (u *unpacker) addAll(ctx context.Context, archive *tar.Reader) error {
	for ctx.Err() == nil {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return damaged(err)
		}
		if err := u.add(header, source{archive}); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (u *unpacker) add(header *tar.Header, content io.Reader) error {
	name := strings.TrimSuffix(header.Name, "/")
	// Localize wants UTF-8, which a file's name need not be.
	_, err := filepath.Localize(strings.ToValidUTF8(name, "_"))
	local := filepath.FromSlash(name)
	parts := strings.Split(name, "/")
	ofTenant := len(parts) > 2 && parts[0] == tenantsFolder
	if ofTenant {
		parts = parts[2:]
	}
	isFile := header.Typeflag == tar.TypeReg
	switch {
	case err != nil:
		return Refusal(fmt.Sprintf("its entry %.200q leads out of knack's home", header.Name))
	case !isFile && header.Typeflag != tar.TypeDir:
		return Refusal(fmt.Sprintf("its entry %.200q is neither a file nor a folder", header.Name))
	case parts[0] == storeFolder && len(parts) == 2 && isFile && header.Size <= mostInPiece:
		return u.addPiece(path.Dir(name), content)
	case (parts[0] != skillFolder || len(parts) == 1) && (ofTenant || !slices.Contains(copiedAsIs, parts[0])):
		return Refusal(fmt.Sprintf("its entry %.200q is no part of a backup", header.Name))
	case !isFile:
		return os.MkdirAll(filepath.Join(u.dir, local), 0o700)
	}
	return createFile(filepath.Join(u.dir, local), content, fs.FileMode(0o600|header.Mode&0o100))
}

func createFile(at string, content io.Reader, perm fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(at), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(at, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}

func (u *unpacker) addPiece(storeName string, content io.Reader) error {
	piece, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	if storeName != u.storeName {
		dir := filepath.Join(u.dir, filepath.FromSlash(storeName))
		if err := u.closeStore(); err != nil {
			return err
		}
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		if u.loader, err = store.NewLoader(dir); err != nil {
			return err
		}
		u.storeName = storeName
	}
	if err = u.loader.Add(piece); errors.Is(err, store.ErrDamagedDump) {
		return damaged(err)
	}
	return err
}

func (u *unpacker) closeStore() error {
	loader := u.loader
	if u.loader = nil; loader == nil {
		return nil
	}
	return loader.Close()
}
