package intake

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/verify"
)

func TestSkillsAsPeopleSaveThem(t *testing.T) {
	const plain = "---\nname: notes\ndescription: Write notes\n---\nRun it.\n"
	head := func(lines string) string { return "---\n" + lines + "\n---\nRun it.\n" }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for name, c := range map[string]struct{ file, want string }{
		"plain":       {plain, plain},
		"BOM, CRLF":   {"\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"), plain},
		"UTF-16":      {utf16, plain},
		"blank first": {"\n" + strings.TrimSpace(plain), strings.TrimSpace(plain)},
		"installed":   {strings.Replace(plain, "Run", "<!-- knack:skill=notes side=main sha=0123abc -->\nRun", 1), plain},
		"emoji":       {plain + "⚠\ufe0f Mind.\n", plain + "⚠\ufe0f Mind.\n"},
		"colon":       {head("name: notes\ndescription: Use when: it's late,\n  or: early"), head("name: notes\ndescription: \"Use when: it's late, or: early\"")},
		"quote first": {head("name: notes\ndescription: \"ship\" means: release"), head(`name: notes` + "\n" + `description: "\"ship\" means: release"`)},
		"folded":      {head("name: notes\ndescription: >\n  Write\n  notes"), head("name: notes\ndescription: >\n  Write\n  notes")},
		"title":       {head("name: Café Notes\ndescription: For <files>"), head("name: cafe-notes\ndescription: \"For ‹files›\"")},
		"web page":    {head("name:\u00a0notes\ndescription: Write notes"), head("name: notes\ndescription: \"Write notes\"")},
		"no name":     {head("description: 2024"), head("name: my-folder\ndescription: \"2024\"")},
		"metadata": {
			head("name: notes\ndescription: a: b\nversion: 1.10\nhooks: {Stop: x}\nmetadata:\n  tags: [a, 2]\n  day: 2026-05-01\n  why: so: there\n  draft: true"),
			head("name: notes\ndescription: \"a: b\"\nhooks: {Stop: x}\nmetadata:\n    day: \"2026-05-01\"\n    draft: \"true\"\n    tags: \"a, 2\"\n    why: \"so: there\"\nversion: 1.10"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := Read("My Folder", List(map[string][]byte{"SKILL.md": []byte(c.file)}))
			if diff := cmp.Diff(c.want, string(s.Files[domain.SkillFile])); diff != "" || s.Err != nil {
				t.Fatalf("%v\n%s", s.Err, diff)
			}
			if findings := verify.Foreign(s.Name, s.Files).Refusals(); len(findings) > 0 {
				t.Error(findings)
			}
			if again := Read("other", List(s.Files)); !cmp.Equal(again.Files, s.Files) {
				t.Errorf("a second reading gives %s", again.Files)
			}
		})
	}
}

func TestFind(t *testing.T) {
	skill := func(name, body string) []byte { return []byte("---\nname: " + name + "\ndescription: d\n---\n" + body) }
	skills, err := Find("top", List(map[string][]byte{
		"SKILL.md": skill("outer", "x"), "logo.png": {0x89, 0}, ".gitignore": nil, ".env": nil, ".env.example": nil, "scripts/__pycache__/a.pyc": nil,
		"skills/a/skill.md": skill("a", "x"), "skills/a/notes.txt": nil,
		"skills/b/SKILL.md": skill("b", "x"), ".agents/skills/b/SKILL.md": skill("b", "x"), "plugins/more/b/SKILL.md": skill("b", "y"),
		"skills/a/assets/skills/starter/SKILL.md": skill("starter", "x"), "template/SKILL.md": skill("template", "x"), "skills/bare/d/SKILL.md": skill("d", "x"),
		"node_modules/c/SKILL.md": skill("c", "x"), "skills/bare/SKILL.md": []byte("# Bare\n"),
	}))
	if err != nil {
		t.Fatal(err)
	}
	type found struct {
		Path         string
		Files, Notes int
		Refused      bool
	}
	var got []found
	for _, s := range skills {
		got = append(got, found{s.Path, len(s.Files), len(s.Notes), s.Err != nil})
	}
	want := []found{{"skills/a", 3, 0, false}, {"skills/b", 1, 0, false}, {"plugins/more/b", 1, 0, false}, {"skills/bare", 1, 0, true}, {"skills/bare/d", 1, 0, false}, {".", 4, 1, false}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAHugeFrontmatterIsRefused(t *testing.T) {
	file := "---\nname: a\n" + strings.Repeat("b: c\n", 20_000) + "---\n"
	if s := Read("a", List(map[string][]byte{"SKILL.md": []byte(file)})); s.Err == nil || !strings.Contains(s.Err.Error(), "over 64 KiB") {
		t.Errorf("got %v", s.Err)
	}
}
