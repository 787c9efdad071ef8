package core_test

import (
	"crypto/rand"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aead.dev/minisign"

	"github.com/knack/knack/core"
	"github.com/knack/knack/core/internal/bundle"
	"github.com/knack/knack/sdk/client"
)

func notesSkill(body string) bundle.Files {
	return bundle.Files{"SKILL.md": []byte("---\nname: notes\ndescription: Use for release notes\n---\n" + body + "\n")}
}

func TestImportChecksSignatures(t *testing.T) {
	hub := openHub(t, tempDir(t))
	public, private, err := minisign.GenerateKey(rand.Reader)
	must(t, err)
	pack := func(body string) []byte {
		data, err := bundle.Write([]bundle.Skill{{Name: "notes", Files: notesSkill(body)}})
		must(t, err)
		return data
	}
	signed, err := bundle.Sign(pack("Run `make notes`."), private)
	must(t, err)
	want := func(req client.ImportRequest, signature client.Signature, change client.ImportChange) {
		t.Helper()
		result, err := hub.Transfer().Import(t.Context(), req)
		if must(t, err); result.Signature != signature || result.Skills[0].Change != change {
			t.Errorf("got %v and %v, want %v and %s", result.Signature, result.Skills, signature, change)
		}
	}
	id := bundle.KeyID(public.ID())
	want(client.ImportRequest{Archive: signed, DryRun: true}, client.Signature{Trust: client.UnknownSigner, Key: id}, client.ImportAdded)

	key, err := public.MarshalText()
	must(t, err)
	must(t, os.Mkdir(filepath.Join(hub.Dir(), "trusted-keys"), 0o700))
	must(t, os.WriteFile(filepath.Join(hub.Dir(), "trusted-keys", "release.pub"), key, 0o600))
	want(client.ImportRequest{Archive: signed}, client.Signature{Trust: client.TrustedSigner, Key: id, Signer: "release"}, client.ImportAdded)
	changed := pack("Run `make other`.")
	want(client.ImportRequest{Archive: changed}, client.Signature{Trust: client.Unsigned}, client.ImportInReview)

	// The signature of one bundle, put in another.
	files, err := bundle.Unzip(signed)
	must(t, err)
	others, err := bundle.Unzip(changed)
	must(t, err)
	maps.Copy(files, others)
	forged, err := bundle.Zip(files)
	must(t, err)
	for reason, req := range map[string]client.ImportRequest{
		"changed after it was signed": {Archive: forged},
		"truncated":                   {Archive: signed[:len(signed)/2]},
		"changed since it was shown":  {Archive: signed, Expect: "sha256:00"},
		"either a source or":          {},
	} {
		if _, err := hub.Transfer().Import(t.Context(), req); !errors.Is(err, core.ErrInvalid) || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want a refusal with %q", err, reason)
		}
	}
}

func TestImportTakesASkillFile(t *testing.T) {
	hub := openHub(t, tempDir(t))
	archive, err := bundle.Zip(bundle.Files{"notes/SKILL.md": notesSkill("Run `make notes`.")["SKILL.md"], "__MACOSX/notes/._SKILL.md": {0}})
	must(t, err)
	_, err = hub.Transfer().Import(t.Context(), client.ImportRequest{Archive: archive, Name: "notes.skill"})
	must(t, err)
	v, err := hub.Queries().Skill(t.Context(), "notes", "main")
	if must(t, err); !strings.Contains(v.Text, "make notes") {
		t.Errorf("got %q", v.Text)
	}
}

func TestImportNeverRepeatsAPassword(t *testing.T) {
	hub := openHub(t, tempDir(t))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer server.Close()
	for _, user := range []string{"me:hunter2@", "hunter2@", "hunter2:x@"} {
		_, err := hub.Transfer().Import(t.Context(), client.ImportRequest{Source: strings.Replace(server.URL, "//", "//"+user, 1) + "/skills.git"})
		if err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "502") {
			t.Errorf("got %v", err)
		}
	}
}

func TestARejectedLessonStaysOutOfLaterImports(t *testing.T) {
	hub := openHub(t, tempDir(t))
	importLines := func(lines ...string) {
		t.Helper()
		s := bundle.Skill{Name: "notes", Files: notesSkill("- " + strings.Join(lines, "\n- "))}
		for _, line := range lines {
			s.Lessons = append(s.Lessons, client.PortableLesson{ID: line, Kind: "rule", Text: line, Sessions: 2})
		}
		archive, err := bundle.Write([]bundle.Skill{s})
		must(t, err)
		_, err = hub.Transfer().Import(t.Context(), client.ImportRequest{Archive: archive})
		must(t, err)
	}
	want := func(body string) {
		t.Helper()
		v, err := hub.Queries().Skill(t.Context(), "notes", "main")
		if must(t, err); v.Text != string(notesSkill(body)["SKILL.md"]) {
			t.Fatalf("got %q, want the body %q", v.Text, body)
		}
	}
	importLines("Be brief.", "Name the author.")
	lessons, err := hub.Lessons(t.Context())
	must(t, err)
	_, err = hub.Decisions().RejectLesson(t.Context(), lessons[0].ID, "")
	must(t, err)
	want("- Name the author.")
	importLines("Be brief.", "Name the author.", "Link each change.")
	want("- Name the author.\n- Link each change.")
	_, err = hub.Decisions().RestoreLesson(t.Context(), lessons[0].ID)
	must(t, err)
	want("- Be brief.\n- Name the author.\n- Link each change.")
}
