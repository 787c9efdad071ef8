package verify

import (
	"strings"
	"testing"

	"github.com/knack/knack/core/internal/domain"
)

func TestForeignFile(t *testing.T) {
	token := "ghp_" + "x7Kq2mVb9LtR4wZc8NfH3jYd6PsA1gUe5BoT"
	with := func(keys string) string { return skillFile(goodFront+keys, goodBody) }
	for _, tt := range []struct{ path, content, want string }{
		{"SKILL.md", with("argument-hint: a file\n") + "Use $ARGUMENTS, ${CLAUDE_SKILL_DIR} and `awk '{print $1}'`.\n", ""},
		{"a.md", "\ufeffIt costs $5. ⚠\ufe0f\r\n", ""},
		{"a.json", `{"a": "<page url=1>"}`, ""},
		{"a.png", "\x89PNG\x00", ""},
		{"a/.gitkeep", "", ""},
		{"a.png", "\x7fELF\x00", "review capabilities"},
		{"a.md", "text\x00", "review capabilities"},
		{".mcp.json", "{}", "review capabilities"},
		{"a.html", "<!DOCTYPE html>", "review capabilities"},
		{"SKILL.md", with("hooks: {}\n"), "review capabilities"},
		{"SKILL.md", with("permissions: all\n"), "review capabilities"},
		{"SKILL.md", with("") + "Today is !`date`.\n", "review expansion"},
		{"a.md", "<!-- a remark -->", "review hidden"},
		{"a.md", "a\u200bb", "review invisible"},
		{"a.md", "`tool --password=mypassword`", "review secret"},
		{"a.md", "See /Users/you/notes.", "review personal-path"},
	} {
		if got := ForeignFile(tt.path, []byte(tt.content)); summary(got) != tt.want {
			t.Errorf("%s with %q: got %q, want %q", tt.path, tt.content, got, tt.want)
		}
	}
	for _, content := range []string{"Use " + token + ".", "\x00\xff " + token + " \xff", "a\U000e0041", "a\u202eb"} {
		if got := ForeignFile("a.md", []byte(content)); !got.Refused() || strings.Contains(got.String(), token) {
			t.Errorf("%q: got %q", content, got)
		}
	}
}

func TestOnlyChangesToAnImportedSkillAreChecked(t *testing.T) {
	file := skillFile(goodFront+"allowed-tools: Bash\n", "Today is !`date`.\n")
	live := domain.Revision{Provenance: domain.Provenance{Imported: &domain.Imported{Files: map[string]string{domain.SkillFile: file}}}}
	for edited, want := range map[string]string{
		file:                        "",
		file + "It costs $5.\n":     "",
		file + "You are !`id`.\n":   "refuse expansion",
		file + "See /home/ana/x.\n": "refuse personal-path",
		strings.Replace(file, "allowed-tools", "hooks", 1): "refuse capabilities",
	} {
		if got := Revised("test-shop", domain.Revision{Files: map[string][]byte{domain.SkillFile: []byte(edited)}}, live); summary(got) != want {
			t.Errorf("%q: got %q, want %q", edited, got, want)
		}
	}
}
