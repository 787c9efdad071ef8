package agentmemory_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/knack/knack/core/internal/agentmemory"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/sdk/adapter"
)

func fileWith(t *testing.T, content string) agentmemory.File {
	t.Helper()
	home := t.TempDir()
	dir := filepath.Join(home, "-srv-caf--shop", "memory")
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "a.md"), []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
	agent := adapter.Manifest{Name: "jotter", Memories: []adapter.Memory{{Path: adapter.Path{"~"}, Glob: "*/memory/*.md", FolderName: true}}}
	return agentmemory.Find(place.Env{Home: home}, []adapter.Manifest{agent})[0]
}

func notesOf(t *testing.T, content string, masks ...string) []domain.Memory {
	t.Helper()
	r, badMask := redact.New(masks)
	sections, err := fileWith(t, content).Read()
	if err = errors.Join(err, badMask); err != nil {
		t.Fatal(err)
	}
	return sections[0].Notes("/srv/shop", r)
}

func TestFilesAsSavedGiveTheSameNotes(t *testing.T) {
	const text = "# Café\n\n- First item\n  - with a detail\n1. Second item\n\nA paragraph.\n\n```sh\n# no heading\n- no item\n```\n"
	want := []string{"First item\n  - with a detail", "Second item", "A paragraph.\n\n```sh\n# no heading\n- no item\n```"}
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	plain := notesOf(t, text)
	for name, content := range map[string]string{"plain": text, "CRLF": crlf, "BOM": "\ufeff" + crlf, "UTF-16LE": little, "UTF-16BE": big, "CR": strings.ReplaceAll(text, "\n", "\r")} {
		notes := notesOf(t, content)
		if !slices.EqualFunc(notes, want, func(m domain.Memory, text string) bool { return m.Text == text && m.Heading == "Café" }) {
			t.Fatalf("%s: got %+v", name, notes)
		}
		if !slices.EqualFunc(notes, plain, func(a, b domain.Memory) bool { return a.ID == b.ID }) {
			t.Errorf("%s: the IDs differ", name)
		}
	}
}

func TestHugeFilesAreBounded(t *testing.T) {
	for _, rest := range []string{strings.Repeat("- one more item\n", 200_000), strings.Repeat("a long paragraph\n", 200_000), strings.Repeat("x ", 1<<20)} {
		notes, size := notesOf(t, "- The first item\n\n"+rest), 0
		for _, m := range notes {
			size += len(m.Text)
		}
		if len(notes) == 0 || notes[0].Text != "The first item" || size > 10_000 {
			t.Errorf("got %d notes of %d bytes", len(notes), size)
		}
	}
}

func TestBinaryFileIsRefused(t *testing.T) {
	if _, err := fileWith(t, "PK\x03\x04\x00\x00").Read(); !errors.Is(err, agentmemory.ErrNotText) {
		t.Errorf("got %v", err)
	}
}

func TestMaskKeepsANotesID(t *testing.T) {
	const text = "The licence is ACME-1234 for now.\n"
	if plain, masked := notesOf(t, text)[0], notesOf(t, text, `ACME-\d+`)[0]; plain.ID != masked.ID || strings.Contains(masked.Text, "1234") {
		t.Errorf("got %+v, and then %+v", plain, masked)
	}
}

func TestFolderNameMatchesOnlyItsOwnFolder(t *testing.T) {
	got := fileWith(t, "").Folders([]string{"/srv/café/shop", "/srv/cafe/shop", "/srv/café", "/srv/café/shop/api"})
	if !slices.Equal(got, []string{"/srv/café/shop"}) {
		t.Errorf("got %q", got)
	}
}

func TestKnacksOwnTextIsNoNote(t *testing.T) {
	for _, own := range []string{
		"- An exported line. <!-- knack 0a1b2c3d4e5f -->\n",
		"<!-- knack:rules:start -->\n- An exported rule.\n",
		"<!-- knack:skill=test-shop side=main sha=5e5e -->\n# Test shop\n- A skill's line.\n",
		"<!-- knack:dossier -->\nWrite the skills.\n",
		`- {"skills": [{"lessons": [{"text": "A reply's line.", "evidence": []}]}]}`,
	} {
		if notes := notesOf(t, "- The agent's own note\n"+own); len(notes) != 1 || notes[0].Text != "The agent's own note" {
			t.Errorf("with %q, got %+v", own, notes)
		}
	}
}
