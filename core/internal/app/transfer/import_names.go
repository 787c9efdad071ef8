package transfer

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/intake"
	"github.com/knack/knack/core/internal/skillmd"
)

// originOf returns a hash of the place that a skill is read from. It is empty for an archive, whose place says nothing.
func (src *importSource) originOf(s intake.Skill) string {
	if src.location == "" {
		return ""
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(path.Join(src.location, s.Path))))
}

// nameApart numbers each skill whose name belongs to a different skill, here or earlier in the source.
// A skill that was numbered before gets the same name again.
func (p *Pass) nameApart(src *importSource) error {
	given := map[string]bool{}
	for i, s := range src.skills {
		if s.Err != nil {
			continue
		}
		name, err := p.nameFor(src, s, given)
		if err != nil {
			return err
		}
		if given[name] = true; name != s.Name {
			src.skills[i] = s.Renamed(name)
		}
	}
	return nil
}

// nameFor returns the name of the skill here that s is a version of, or else the first name that is free.
func (p *Pass) nameFor(src *importSource, s intake.Skill, given map[string]bool) (string, error) {
	for n := 1; ; n++ {
		name := intake.Numbered(s.Name, n)
		local := p.Shelf.Skills[name]
		if given[name] || n > 1 && slices.ContainsFunc(src.skills, func(other intake.Skill) bool { return other.Name == name }) {
			continue
		}
		if len(local) == 0 {
			return name, nil
		}
		if same, err := p.isVersionOf(src, s, local); same || err != nil {
			return name, err
		}
	}
}

// isVersionOf reports whether s is a version of a local skill, and not another skill that has its name.
func (p *Pass) isVersionOf(src *importSource, s intake.Skill, local skillset.Skill) (bool, error) {
	current := local.Current()
	if s.Project != "" && current.Project != "" {
		project, err := p.ProjectKnownAs(s.Project)
		return project.WasKnownAs(current.Project), err
	}
	ours := []string{string(current.Files[domain.SkillFile])}
	if was := current.Imported; was != nil {
		cameFrom := func(other intake.Skill) bool { return was.Origin != "" && was.Origin == src.originOf(other) }
		switch {
		case cameFrom(s):
			return true, nil
		case slices.ContainsFunc(src.skills, cameFrom):
			return false, nil
		case was.Signer != "" && was.Signer == src.signature.Signer:
			return true, nil
		}
		ours = append(ours, was.Files[domain.SkillFile])
	}
	theirs := append([]intake.Version{{Files: s.Files}}, s.Past...)
	return slices.ContainsFunc(ours, func(our string) bool {
		a, _ := skillmd.Parse([]byte(our)) // a file that does not parse is like no other
		return slices.ContainsFunc(theirs, func(v intake.Version) bool {
			b, _ := skillmd.Parse(v.Files[domain.SkillFile])
			return alike(a, b, src.location == "")
		})
	}), nil
}

// alike reports whether two texts are versions of one skill. They are if most lines of the longer are in the other.
// With the same description, it takes only most lines of the shorter, or the same words for the most part.
// An archive has no place to know a skill by, so there half of the shorter's words will do.
func alike(a, b skillmd.Doc, inArchive bool) bool {
	ours, theirs := contentLines(a.Body), contentLines(b.Body)
	shared, fewer, more := overlap(ours, theirs)
	if a.Description != b.Description {
		return 2*shared > more
	}
	if 2*shared > fewer {
		return true
	}
	shared, fewer, more = overlap(wordsOf(ours), wordsOf(theirs))
	return shared > 0 && (5*shared >= 3*more || inArchive && 2*shared >= fewer)
}

// overlap returns how many items two sets share, and the sizes of the smaller and the larger.
func overlap(a, b map[string]bool) (shared, fewer, more int) {
	return len(a) + len(b) - len(domain.Union(a, b)), min(len(a), len(b)), max(len(a), len(b))
}

// contentLines returns a text's lines, without headings and fences.
func contentLines(text string) map[string]bool {
	lines := map[string]bool{}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !strings.HasPrefix(line, "```") {
			lines[line] = true
		}
	}
	return lines
}

func wordsOf(lines map[string]bool) map[string]bool {
	words := map[string]bool{}
	for line := range lines {
		for word := range strings.FieldsFuncSeq(strings.ToLower(line), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			words[word] = true
		}
	}
	return words
}
