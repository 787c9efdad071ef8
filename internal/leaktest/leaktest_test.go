package leaktest_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/knack/knack/internal/leaktest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func pack(t *testing.T, kind string, content []byte) []byte {
	t.Helper()
	var out bytes.Buffer
	var w io.Writer
	var closer io.Closer
	switch kind {
	case "zstd":
		z, err := zstd.NewWriter(&out)
		must(t, err)
		w, closer = z, z
	case "zlib":
		z := zlib.NewWriter(&out)
		w, closer = z, z
	case "gzip":
		z := gzip.NewWriter(&out)
		w, closer = z, z
	case "zip":
		z := zip.NewWriter(&out)
		file, err := z.Create("a/file")
		must(t, err)
		w, closer = file, z
	case "base64":
		must(t, json.NewEncoder(&out).Encode(content))
		return out.Bytes()
	}
	_, err := w.Write(content)
	must(t, err)
	must(t, closer.Close())
	return out.Bytes()
}

func TestFindsATextInStreamsWithinStreams(t *testing.T) {
	kinds := []string{"zstd", "zlib", "gzip", "zip", "base64"}
	text := []byte(strings.Repeat("a needle in the hay, ", 40) + "a hayNeedle" + strings.Repeat(" in the hay", 400))
	amid := func(b []byte) []byte { return slices.Concat([]byte("key\x00"), b, []byte("\x01next key")) }
	for _, outer := range kinds {
		for _, inner := range kinds {
			data := amid(pack(t, outer, amid(pack(t, inner, text))))
			found := leaktest.Bytes(t, "data", data, "Hayneedle", "absent")
			if want := "data > " + outer + " > " + inner; !slices.Contains(found["Hayneedle"], want) || len(found) != 1 {
				t.Errorf("got %v, want one text, in %s", found, want)
			}
		}
	}
}

func TestSearchesNamesAndPaddedFiles(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "named"), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "log"), append([]byte("padded"), make([]byte, 1<<20)...), 0o600))
	found := leaktest.Dir(t, dir, "named", "padded", "absent")
	if !slices.Equal(found["named"], []string{"named (its name)"}) || !slices.Equal(found["padded"], []string{"log"}) || len(found) != 2 {
		t.Errorf("got %v", found)
	}
}
