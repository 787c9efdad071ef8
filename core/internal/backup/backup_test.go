package backup

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// pack returns a backup of some format, with empty entries.
func pack(t *testing.T, format int, entries ...tar.Header) []byte {
	var file bytes.Buffer
	frame, err := zstd.NewWriter(&file)
	must(t, err)
	w := &Writer{frame: frame, archive: tar.NewWriter(frame)}
	must(t, w.addBytes(manifestFile, fmt.Appendf(nil, `{"format":%d}`, format), 0))
	for _, entry := range entries {
		must(t, w.archive.WriteHeader(&entry))
	}
	must(t, w.Close())
	return file.Bytes()
}

func TestBadFilesAreRefused(t *testing.T) {
	whole, err := os.ReadFile("../../../testdata/formats/1/backup.tar.zst")
	must(t, err)
	flipped := func(at int) []byte {
		file := bytes.Clone(whole)
		file[at] ^= 0x10
		return file
	}
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"empty":            {nil, "not a backup"},
		"text":             {[]byte("some other file"), "not a backup"},
		"halved":           {whole[:len(whole)/2], "cut short"},
		"a byte short":     {whole[:len(whole)-1], "cut short"},
		"a bit flipped":    {flipped(len(whole) / 2), "it"},
		"wrong checksum":   {flipped(len(whole) - 1), "damaged"},
		"newer":            {pack(t, format+1), "upgrade knack"},
		"no store":         {pack(t, format), "no store"},
		"climbing":         {pack(t, format, tar.Header{Name: "skill/../../out"}), "leads out"},
		"absolute":         {pack(t, format, tar.Header{Name: "/skill/out"}), "leads out"},
		"link":             {pack(t, format, tar.Header{Name: "skill/a", Typeflag: tar.TypeSymlink, Linkname: ".."}), "neither a file"},
		"the ledger":       {pack(t, format, tar.Header{Name: "installed.json"}), "no part"},
		"Latin-1 passes":   {pack(t, format, tar.Header{Name: "adapters/caf\xe9"}), "no store"},
		"a tenant's trust": {pack(t, format, tar.Header{Name: "tenants/a/signing.key"}), "no part"},
	} {
		outer := t.TempDir()
		_, err := Unpack(t.Context(), bytes.NewReader(c.file), filepath.Join(outer, "home"))
		if refusal, ok := errors.AsType[Refusal](err); !ok || !strings.Contains(string(refusal), c.want) {
			t.Errorf("%s: got %v, want a refusal with %q", name, err, c.want)
		}
		if exists(filepath.Join(outer, "out")) {
			t.Errorf("%s: a file was written outside", name)
		}
	}
}

// A rename is atomic, so a kill leaves the state between two of them.
func TestARestoreIsFinishedFromEachStep(t *testing.T) {
	for done := 0; ; done++ {
		home := t.TempDir()
		swap := Swap(home)
		dir, err := swap.Stage()
		must(t, err)
		before, after := []string{"store", "skill", "config.yaml"}, []string{"store", "skill", "tenants"}
		for i := range before {
			must(t, errors.Join(os.WriteFile(filepath.Join(home, before[i]), []byte("old"), 0o600), os.WriteFile(filepath.Join(dir, after[i]), []byte("new"), 0o600)))
		}
		kept, err := swap.Commit(true, time.Now())
		must(t, err)

		left, killed := done, errors.New("killed")
		_, err = swap.finish(func(from, to string) error {
			if left--; left < 0 {
				return killed
			}
			return move(from, to)
		})
		if restored, err := swap.Finish(); !restored || err != nil {
			t.Fatalf("after %d renames: got %v, %v", done, restored, err)
		}
		for i := range before {
			old, _ := os.ReadFile(filepath.Join(kept, before[i]))
			if now, _ := os.ReadFile(filepath.Join(home, after[i])); string(old) != "old" || string(now) != "new" || exists(filepath.Join(home, "config.yaml")) {
				t.Errorf("after %d renames: the kept %s is %q, and the home's %s is %q", done, before[i], old, after[i], now)
			}
		}
		if !errors.Is(err, killed) {
			return
		}
	}
}

func TestARestoreThatWasNotCommittedIsForgotten(t *testing.T) {
	home := t.TempDir()
	dir, err := Swap(home).Stage()
	must(t, errors.Join(err, os.Mkdir(filepath.Join(dir, "store"), 0o700)))
	restored, err := Swap(home).Finish()
	if left, _ := os.ReadDir(home); restored || err != nil || len(left) > 0 {
		t.Errorf("got %v, %v, and the home has %v", restored, err, left)
	}
}
