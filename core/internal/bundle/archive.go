package bundle

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/knack/knack/core/internal/domain"
)

// The limits of an archive.
const (
	// MaxSize bounds the archive, and also the sum of its unpacked files.
	MaxSize = 64 << 20
	// MaxFileSize bounds one unpacked file.
	MaxFileSize = 16 << 20
	// MaxEntries bounds the number of files and folders.
	MaxEntries = 20_000

	maxPathLength = 512
)

// Files maps slash-separated paths to their content.
type Files = map[string][]byte

// Unzip returns the files of a zip archive that cannot be trusted. It refuses
// the whole of one that is damaged, is over a limit, holds anything but files
// and folders, or has a path that leaves its folder or clashes with another.
func Unzip(data []byte) (Files, error) {
	files, _, err := unzip(data)
	return files, err
}

// ExecutableEntries returns the paths that have the executable bit in an archive which [Unzip] has accepted.
func ExecutableEntries(data []byte) (paths []string) {
	if archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err == nil {
		for _, entry := range archive.File {
			if mode := entry.Mode(); mode.IsRegular() && mode&0o100 != 0 {
				paths = append(paths, entry.Name)
			}
		}
	}
	return paths
}

func unzip(data []byte) (files Files, comment string, err error) {
	if len(data) > MaxSize {
		return nil, "", fmt.Errorf("the archive is too large: the limit is %d MiB", MaxSize>>20)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	switch {
	case err == nil || errors.Is(err, zip.ErrInsecurePath): // checkEntries names the path
	case bytes.HasPrefix(data, []byte("PK")):
		return nil, "", fmt.Errorf("the archive is truncated or damaged: %w", err)
	default:
		return nil, "", errors.New("it is not a zip archive")
	}
	if err := checkEntries(archive.File); err != nil {
		return nil, "", err
	}
	files = Files{}
	for _, entry := range archive.File {
		if entry.Mode().IsDir() {
			continue
		}
		if files[entry.Name], err = unpack(entry); err != nil {
			return nil, "", fmt.Errorf("%q is changed or damaged: %w", entry.Name, err)
		}
	}
	return files, archive.Comment, nil
}

// unpack relies on archive/zip to fail once an entry outgrows the size that it declares.
func unpack(entry *zip.File) ([]byte, error) {
	r, err := entry.Open()
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(r)
	return content, errors.Join(err, r.Close())
}

func checkEntries(entries []*zip.File) error {
	if len(entries) > MaxEntries {
		return fmt.Errorf("the archive has too many entries: %d, and the limit is %d", len(entries), MaxEntries)
	}
	var total uint64
	files := map[string]string{}
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name, "/")
		if err := checkPath(name); err != nil {
			return err
		}
		switch kind := entry.Mode().Type(); {
		case kind&fs.ModeSymlink != 0:
			return fmt.Errorf("%q is a link, and an archive may hold only files", name)
		case kind == fs.ModeDir:
			continue
		case kind != 0:
			return fmt.Errorf("%q is a device or a pipe, and an archive may hold only files", name)
		case entry.Flags&1 != 0:
			return fmt.Errorf("%q is encrypted", name)
		case entry.UncompressedSize64 > MaxFileSize:
			return fmt.Errorf("%q is too large: the limit for a file is %d MiB", name, MaxFileSize>>20)
		case files[fold(name)] != "":
			return fmt.Errorf("%q is in the archive twice, the first time as %q", name, files[fold(name)])
		}
		if total += entry.UncompressedSize64; total > MaxSize {
			return fmt.Errorf("the archive is too large once unpacked: the limit is %d MiB", MaxSize>>20)
		}
		files[fold(name)] = name
	}
	for _, entry := range entries {
		for folder := path.Dir(fold(entry.Name)); folder != "."; folder = path.Dir(folder) {
			if file, clash := files[folder]; clash {
				return fmt.Errorf("%q is both a file and a folder", file)
			}
		}
	}
	return nil
}

// fold normalises a path, so that paths which some file system treats as the same are equal.
func fold(name string) string { return norm.NFC.String(strings.ToLower(name)) }

// checkPath gives the same answer on every platform.
func checkPath(name string) error {
	if len(name) > maxPathLength {
		return fmt.Errorf("path %.40q… is too long: the limit is %d bytes", name, maxPathLength)
	}
	if !fs.ValidPath(name) || strings.ContainsAny(name, `\:`) ||
		slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return strings.Trim(part, ". ") == "" }) {
		return fmt.Errorf("path %q could escape the archive's folder", name)
	}
	if strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("path %q holds a control character", name)
	}
	return nil
}

// Zip returns an archive that [Unzip] accepts. Its bytes depend only on the files and on which
// are executable: they are sorted, share one date, and are not compressed,
// since a compressor's output changes with its version.
func Zip(files Files, executable ...string) ([]byte, error) { return zipWith(files, executable, "") }

func zipWith(files Files, executable domain.Executables, comment string) ([]byte, error) {
	const (
		version     = 20
		utf8Names   = 1 << 11
		january1980 = 1<<5 | 1
	)
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		content := files[name]
		header := &zip.FileHeader{
			Name: name, Method: zip.Store, Flags: utf8Names, CreatorVersion: version, ReaderVersion: version,
			ModifiedDate: january1980, //nolint:staticcheck,nolintlint // CreateRaw reads no other date; not every staticcheck minds
			CRC32:        crc32.ChecksumIEEE(content), CompressedSize64: uint64(len(content)), UncompressedSize64: uint64(len(content)),
		}
		header.SetMode(executable.Mode(name))
		entry, err := w.CreateRaw(header)
		if err == nil {
			_, err = entry.Write(content)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := errors.Join(w.SetComment(comment), w.Close()); err != nil {
		return nil, err
	}
	if _, err := Unzip(out.Bytes()); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}
