package verify

import (
	"testing"

	"github.com/knack/knack/core/internal/domain"
)

func TestANestedSkillPassesOnlyWithTheKeysThatItArrivedWith(t *testing.T) {
	const own, nested = "---\nname: maker\ndescription: Use to begin a skill.\n---\nCopy the template, and fill it in.\n", "assets/SKILL.md"
	const template = "---\nname: starter\ndescription: Replace this.\n---\nWrite the steps here.\n"
	for name, c := range map[string]struct {
		arrived, now string
		refused      bool
	}{
		"unchanged":   {template, template, false},
		"a new line":  {template, template + "Keep them short.\n", false},
		"new tools":   {template, "---\nallowed-tools: Bash" + template[3:], true},
		"added later": {"", template, true},
	} {
		rev := domain.Revision{Files: map[string][]byte{domain.SkillFile: []byte(own), nested: []byte(c.now)}}
		rev.Imported = &domain.Imported{Files: map[string]string{domain.SkillFile: own}}
		if c.arrived != "" {
			rev.Imported.Files[nested] = c.arrived
		}
		if found := Skill("maker", rev); found.Refused() != c.refused {
			t.Errorf("%s: got %v", name, found)
		}
	}
}
