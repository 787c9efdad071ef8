package install

import (
	"testing"

	"github.com/knack/knack/core/internal/gittest"
)

func TestReincludedSkillsStayOutOfGitStatus(t *testing.T) {
	for name, ignores := range map[string]map[string]string{
		"all below":         {".gitignore": ".a/*\n!.a/skills/\n!.a/skills/**\n"},
		"each entry":        {".gitignore": "!/.a/skills/*\r\n"},
		"at any depth":      {".gitignore": "!**/skills/**\n"},
		"by name":           {".gitignore": "!b[u]ild\n!*.md\n!.conf.yml\n"},
		"an allow list":     {".gitignore": "*\n!*/\n!*.md\n!.gitignore\n"},
		"a deeper file":     {".a/.gitignore": "*\n!.gitignore\n!skills\n!skills/**\n"},
		"the team's beside": {".a/skills/.gitignore": "!*\n"},
		"only the folder":   {".gitignore": ".a/*\n!.a/skills/\n"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, linker("a"), reader())
			shop := m.path("shop")
			gittest.Init(t, shop)
			for path, text := range ignores {
				m.write("shop/"+path, text)
			}
			gittest.Run(t, shop, "add", ".")
			gittest.Run(t, shop, "commit", "-m", "Share skills")
			before := m.snapshot(false)

			m.install(m.skill("build", "v1"), m.skill("deploy", "v1", "references/a.md", ".gitignore"))
			m.wantText("shop/.a/skills/build/SKILL.md", "Body v1")
			m.wantText("shop/.notes/build.md", "Body v1")
			m.equal("", gittest.Run(t, shop, "status", "--porcelain", "-uall"))
			m.equal(name == "only the folder", linksTo(m.path("shop/.a/skills/build"), m.path("knack/rendered/build")))

			m.write("shop/.a/skills/build/notes.md", "Mine.")
			edits := m.open().Edits()
			if len(edits) != 1 || edits[0].Files[ignoreFile] != nil {
				t.Fatalf("want one edit, without knack's .gitignore; got %+v", edits)
			}
			m.must(m.open().Absorb(edits[0]))
			m.uninstall()
			m.equal(before, m.snapshot(false))
		})
	}
}
