package verify

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/runnable"
	"github.com/knack/knack/core/internal/skillmd"
)

// The limits of the Agent Skills specification, in characters.
const (
	longestName          = 64
	longestDescription   = 1024
	longestCompatibility = 500
)

// Skill checks that a revision is safe, valid by the Agent Skills specification,
// and loadable by every agent from a folder called name. It leaves the
// revision's lessons to [Lesson]. In a skill that someone else wrote, it checks only
// what has changed since the skill passed [Foreign].
func Skill(name string, rev domain.Revision) Findings {
	var found Findings
	var originalDoc *skillmd.Doc
	originals := arrived(rev.Provenance)
	if doc, err := skillmd.Parse([]byte(originals[domain.SkillFile])); err == nil {
		originalDoc = &doc
	}
	checkStructure(&found, name, rev.Files, originalDoc)
	for _, file := range slices.Sorted(maps.Keys(rev.Files)) {
		if original, came := originals[file]; isNestedSkill(file) && (!came || !sameKeys(rev.Files[file], []byte(original))) {
			found.Refuse(ruleFilePath, Cite(file)+" would be loaded as another skill")
		}
		if content := rev.Files[file]; originals != nil {
			found.Add(inFile(file, checkChanges(file, content, originals[file]))...)
		} else if !isMedia(file, content) {
			found.Add(inFile(file, FileSafety(file, string(content)))...)
		}
	}
	return found
}

// isNestedSkill reports whether a file is a SKILL.md other than the skill's own. Some agents load it as a skill too.
func isNestedSkill(file string) bool {
	return file != domain.SkillFile && strings.EqualFold(path.Base(file), domain.SkillFile)
}

// sameKeys reports whether two versions of a SKILL.md have the same frontmatter, apart from the name and the description.
func sameKeys(a, b []byte) bool {
	one, errA := skillmd.Parse(a)
	other, errB := skillmd.Parse(b)
	return bytes.Equal(a, b) || errA == nil && errB == nil && reflect.DeepEqual(one.Extra, other.Extra)
}

// checkStructure checks a skill's frontmatter and paths. Original is the SKILL.md as someone else wrote it, or nil.
func checkStructure(found *Findings, name string, files map[string][]byte, original *skillmd.Doc) {
	if file, ok := files[domain.SkillFile]; ok {
		checkDoc(found, name, file, original)
	} else {
		found.Refuse(ruleFormat, "there is no "+domain.SkillFile)
	}
	folded := map[string]bool{}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if problem := pathProblem(file, folded); problem != "" {
			found.Refuse(ruleFilePath, Cite(file)+" "+problem)
		}
	}
}

// inFile puts a file's name before each finding.
func inFile(name string, found Findings) Findings {
	for i := range found {
		found[i].Detail = Cite(name) + ": " + found[i].Detail
	}
	return found
}

var shellScript = lazy.MustCompile(`^#!.*\b(?:ba|z|da|k)?sh\b`)

// FileSafety does not hold a script to the rules for what is loaded as a
// prompt: its $1 is its own.
func FileSafety(name, text string) Findings {
	switch ext := strings.ToLower(path.Ext(name)); {
	case name == runnable.File:
		return Runnable(text)
	case ext == ".sh" || ext == ".bash" || ext == ".zsh" || ext != ".md" && shellScript.MatchString(text):
		return append(content(text), Command(text)...)
	case ext != ".md" && strings.HasPrefix(name, "scripts/"):
		return content(text)
	}
	return Safety(text)
}

// unportable matches what Windows cannot have in a path.
var unportable = lazy.MustCompile(`(?i)[\\:*?"<>|\x00-\x1f]|[. ](?:/|$)|(?:^|/)(?:con|prn|aux|nul|com\d|lpt\d)(?:[./]|$)`)

// pathProblem also records the path in folded, to find those that differ only in case.
func pathProblem(file string, folded map[string]bool) string {
	lower := strings.ToLower(file)
	seen := folded[lower]
	folded[lower] = true
	switch {
	case !fs.ValidPath(file) || file == ".":
		return "is not a path inside the skill's folder"
	case unportable.MatchString(file) || strings.ContainsFunc(file, skillmd.Invisible):
		return "is not a valid path on every system"
	case slices.Contains(strings.Split(lower, "/"), ".git"):
		return "would be part of a git repository's own files"
	case strings.HasPrefix(file, ".") && strings.Contains(file, "/"):
		return "is in a hidden folder, where agents look for settings and plugins"
	case seen:
		return "differs from another path only in case"
	}
	return ""
}

var skillName = lazy.MustCompile(`^[a-z0-9]+(?:-[a-z0-9]+)*$`)

func checkDoc(found *Findings, name string, file []byte, original *skillmd.Doc) {
	if !skillName.MatchString(name) || len(name) > longestName {
		found.Refuse(ruleFormat, "the name "+Cite(name)+" is not 1 to 64 lower-case letters, digits and single hyphens")
	}
	if bytes.HasPrefix(file, []byte("\ufeff")) {
		found.Refuse(ruleFormat, domain.SkillFile+" starts with a byte order mark")
	}
	doc, err := skillmd.Parse(file)
	if err != nil {
		found.Refuse(ruleFormat, domain.SkillFile+" cannot be read: "+Cite(err.Error()))
		return
	}
	if doc.Name != name {
		found.Refuse(ruleFormat, "the name in the frontmatter, "+Cite(doc.Name)+", is not the folder's")
	}
	checkDescription(found, doc.Description, file, original)
	for _, key := range slices.Sorted(maps.Keys(doc.Extra)) {
		if original != nil {
			if _, arrived := original.Extra[key]; arrived || harmlessKeys[key] {
				continue
			}
		}
		checkKey(found, key, doc.Extra[key])
	}
	if isStub(doc.Body) {
		found.Refuse(ruleStub, "the body tells the agent nothing")
	}
}

func checkDescription(found *Findings, description string, file []byte, original *skillmd.Doc) {
	arrived := original != nil && description != "" && description == original.Description
	if !isText(description, longestDescription) && !arrived {
		found.Refuse(ruleFormat, "the description must have 1 to 1024 characters")
	}
	if strings.ContainsAny(description, "<>") {
		found.Refuse(ruleFormat, "the description has < or > in it")
	}
	// YAML's escapes could hide from the check of the file what the agent is shown.
	if !bytes.Contains(file, []byte(description)) && !arrived {
		for _, f := range Safety(description) {
			f.Detail = "description: " + f.Detail
			found.Add(f)
		}
	}
}

func checkKey(found *Findings, key string, value any) {
	switch key {
	case "hooks", "allowed-tools":
		found.Refuse(RuleCapabilities, key+" in the frontmatter lets commands run without approval")
	case "license":
		if _, ok := value.(string); !ok {
			found.Refuse(ruleFormat, "license must be a string")
		}
	case "compatibility":
		if text, _ := value.(string); !isText(text, longestCompatibility) {
			found.Refuse(ruleFormat, "compatibility must be a string of 1 to 500 characters")
		}
	case "metadata":
		if !isStringMap(value) {
			found.Refuse(ruleFormat, "metadata must map strings to strings")
		}
	default:
		found.Refuse(ruleFormat, "the frontmatter has the unknown key "+Cite(key))
	}
}

func isText(s string, longest int) bool {
	return strings.TrimSpace(s) != "" && utf8.RuneCountInString(s) <= longest
}

func isStringMap(value any) bool {
	entries, ok := value.(map[string]any)
	for _, entry := range entries {
		if _, isString := entry.(string); !isString {
			return false
		}
	}
	return ok
}

var filler = lazy.MustCompile(`(?i)^(?:#+ |<!--|[^\pL\pN]*$|[^\pL\pN]*(?:todo|tbd|wip|stub|placeholder|coming soon|to be written|lorem ipsum)(?:[^\pL\pN]*$|:| dolor))`)

// isStub reports whether a body has only headings, comments and promises.
func isStub(body string) bool {
	for line := range strings.Lines(body) {
		if !filler.MatchString(strings.TrimSpace(line)) {
			return false
		}
	}
	return true
}
