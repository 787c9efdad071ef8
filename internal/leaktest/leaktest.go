// Package leaktest searches every byte of a folder or an archive for texts that must not be there.
//
// It asks no store what it holds, so it also sees what was deleted and still lies in a file. It unpacks each zstd,
// zlib, gzip, zip and base64 stream that starts anywhere in the bytes, and searches that in turn. This covers
// Badger's tables and logs, git's objects, backups and bundles. Letter case is ignored, since indexes drop it.
//
// It misses a text that is only there in pieces: a word that an index has split, or a git delta.
// So a test should also show that a harmless text of the same shape is found.
package leaktest

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// Found maps each text that was found to where it was, such as "store/000001.sst > zstd".
type Found map[string][]string

// Dir searches the names and contents of all files below dir. It reads a link's target, and does not follow it.
func Dir(t testing.TB, dir string, texts ...string) Found {
	t.Helper()
	s := newSearch(t, texts)
	defer s.zstd.Close()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		var content []byte
		switch {
		case err != nil:
		case entry.Type().IsRegular():
			content, err = os.ReadFile(path)
		case entry.Type() == fs.ModeSymlink:
			var target string
			target, err = os.Readlink(path)
			content = []byte(target)
		}
		if errors.Is(err, fs.ErrNotExist) && path != dir {
			return nil // an open store deleted it meanwhile
		}
		name, _ := filepath.Rel(dir, path)
		name = filepath.ToSlash(name)
		s.match(name+" (its name)", []byte(name))
		s.search(name, content, 0)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return s.found
}

// Bytes searches data, such as an archive or the body of a request. Name stands for it in the result.
func Bytes(t testing.TB, name string, data []byte, texts ...string) Found {
	t.Helper()
	s := newSearch(t, texts)
	defer s.zstd.Close()
	s.search(name, data, 0)
	return s.found
}

type search struct {
	// needles are filed by their first two bytes, so that thousands take one pass.
	needles [][]needle
	found   Found
	zstd    *zstd.Decoder
}

type needle struct {
	text  string
	lower []byte
}

func newSearch(t testing.TB, texts []string) *search {
	t.Helper()
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(64<<20))
	if err != nil {
		t.Fatal(err)
	}
	s := &search{make([][]needle, 1<<16), Found{}, decoder}
	for _, text := range texts {
		if len(text) < 2 {
			t.Fatalf("%q is too short to search for", text)
		}
		lower := lowerCase([]byte(text))
		start := binary.BigEndian.Uint16(lower)
		s.needles[start] = append(s.needles[start], needle{text, lower})
	}
	return s
}

func (s *search) match(place string, data []byte) {
	data = lowerCase(data)
	for at := range len(data) - 1 {
		for _, n := range s.needles[binary.BigEndian.Uint16(data[at:])] {
			if bytes.HasPrefix(data[at:], n.lower) && !slices.Contains(s.found[n.text], place) {
				s.found[n.text] = append(s.found[n.text], place)
			}
		}
	}
}

// lowerCase changes only ASCII letters, so that it is quick and keeps bytes that are not UTF-8.
func lowerCase(data []byte) []byte {
	data = bytes.Clone(data)
	for i, c := range data {
		if 'A' <= c && c <= 'Z' {
			data[i] = c + 'a' - 'A'
		}
	}
	return data
}

func (s *search) search(place string, data []byte, depth int) {
	const deepest = 5
	data = withoutPadding(data)
	if s.match(place, data); depth == deepest {
		return
	}
	for at := range data {
		if kind, stream := s.streamAt(data[at:]); stream != nil {
			// What follows a stream reads as damage, and a stream that is cut short still counts.
			content, _ := io.ReadAll(stream)
			s.search(place+" > "+kind, content, depth+1)
		}
	}
	if decoded := base64Runs(data); len(decoded) > 0 {
		s.search(place+" > base64", decoded, depth+1)
	}
}

// withoutPadding drops the zeros that fill the many megabytes which an open store reserves.
func withoutPadding(data []byte) []byte {
	var zeros [4096]byte
	for len(data) > 2*len(zeros) && bytes.HasSuffix(data, zeros[:]) && bytes.HasSuffix(data[:len(data)-len(zeros)], zeros[:]) {
		data = data[:len(data)-len(zeros)]
	}
	return data
}

// streamAt returns a reader of the compressed stream that data starts with, or nil.
func (s *search) streamAt(data []byte) (kind string, stream io.Reader) {
	const zipHeader = 30
	switch {
	case len(data) < 8:
	case string(data[:4]) == "\x28\xb5\x2f\xfd":
		if s.zstd.Reset(bytes.NewReader(data)) == nil {
			return "zstd", s.zstd
		}
	case data[0] == 0x78 && binary.BigEndian.Uint16(data)%31 == 0:
		if r, err := zlib.NewReader(bytes.NewReader(data)); err == nil {
			return "zlib", r
		}
	case string(data[:3]) == "\x1f\x8b\x08":
		if r, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
			return "gzip", r
		}
	case string(data[:4]) == "PK\x03\x04" && len(data) > zipHeader:
		name, extra := binary.LittleEndian.Uint16(data[26:]), binary.LittleEndian.Uint16(data[28:])
		return "zip", flate.NewReader(bytes.NewReader(data[min(len(data), zipHeader+int(name)+int(extra)):]))
	}
	return "", nil
}

// base64Runs decodes each run of base64's characters, which is how JSON holds bytes.
func base64Runs(data []byte) (decoded []byte) {
	const shortest = 12
	start := 0
	for at := 0; at <= len(data); at++ {
		if at < len(data) && isBase64(data[at]) {
			continue
		}
		if at-start >= shortest {
			decoded, _ = base64.RawStdEncoding.AppendDecode(decoded, data[start:at]) // a stray last character loses nothing
		}
		start = at + 1
	}
	return decoded
}

func isBase64(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '+' || c == '/'
}
