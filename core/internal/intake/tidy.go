package intake

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/repo/repotext"
	"github.com/knack/knack/core/internal/skillmd"
)

// The limits of the Agent Skills specification, in characters.
const (
	longestName          = 64
	longestCompatibility = 500
)

// decode returns a text file as UTF-8, with no byte order mark and with Unix line ends.
func decode(content []byte) (text []byte, ok bool) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return nil, false
	}
	return []byte(strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(string(text))), true
}

var notInName = lazy.MustCompile(`[^a-z0-9]+`)

// slug returns the valid name that is nearest to name, which may be none.
func slug(name string) string {
	unaccented := strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36f {
			return -1
		}
		return r
	}, norm.NFD.String(strings.ToLower(name)))
	name = strings.Trim(notInName.ReplaceAllString(unaccented, "-"), "-")
	return strings.TrimRight(name[:min(len(name), longestName)], "-")
}

// tidy mends a frontmatter that agents could not read. Any other stays as it is, to the byte.
func (s *Skill) tidy() error {
	file, marker := skillmd.CutMarker(s.Files[domain.SkillFile])
	if s.Exported = repotext.IsExportedVersion(marker.SHA); s.Exported {
		file = []byte(repotext.WithoutTags(string(file)))
		s.Holds = append(s.Holds, "it was exported to a repository, where anyone with a branch may have changed it")
	}
	file = bytes.TrimLeft(file, " \t\n")
	keys, body, err := frontmatter(string(file))
	if err != nil {
		return fmt.Errorf("%s: %w", domain.SkillFile, err)
	}
	given := textOf(keys["name"])
	if s.Name = cmp.Or(slug(given), s.Name); s.Name == "" {
		return fmt.Errorf("the name %q has no letter from a to z; give it one that has", given)
	} else if given != "" && given != s.Name {
		s.Notes = append(s.Notes, fmt.Sprintf("its name was %q", given))
	}
	doc := skillmd.Doc{Name: s.Name, Description: s.description(textOf(keys["description"])), Body: body, Extra: s.extra(keys)}
	if was, err := skillmd.Parse(file); err != nil || !sameHead(was, doc) {
		if file, err = skillmd.Render(doc); err != nil {
			return err
		}
		if _, err = skillmd.Parse(file); err != nil {
			return fmt.Errorf("%s cannot be tidied: %w; write its frontmatter as plain YAML, with no aliases", domain.SkillFile, err)
		}
	}
	s.Files[domain.SkillFile] = file
	return nil
}

func sameHead(a, b skillmd.Doc) bool {
	extraA, errA := json.Marshal(a.Extra)
	extraB, errB := json.Marshal(b.Extra)
	return a.Name == b.Name && strings.TrimSpace(a.Description) == b.Description && errA == nil && errB == nil && bytes.Equal(extraA, extraB)
}

func (s *Skill) description(text string) string {
	if strings.ContainsAny(text, "<>") {
		text = strings.NewReplacer("<", "‹", ">", "›").Replace(text)
		s.Notes = append(s.Notes, "its description has ‹ and › in the place of < and >")
	}
	return text
}

// extra returns the other keys. Those of the specification get the types that it wants, and the rest stay as they are.
func (s *Skill) extra(keys map[string]yaml.Node) map[string]any {
	extra, metadata := map[string]any{}, map[string]quoted{}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		node, text := keys[key], textOf(keys[key])
		var entries map[string]yaml.Node
		switch {
		case key == "name" || key == "description":
		case key != "license" && key != "compatibility" && key != "metadata":
			extra[key] = verbatim{node}
		case text == "":
		case key == "license" || (key == "compatibility" && utf8.RuneCountInString(text) <= longestCompatibility):
			extra[key] = text
		case key == "metadata" && node.Decode(&entries) == nil:
			for name, value := range entries {
				metadata[name] = quoted(textOf(value))
			}
		default:
			metadata[key] = cmp.Or(metadata[key], quoted(text))
			s.Notes = append(s.Notes, key+" in its frontmatter is now metadata, which agents do not act on")
		}
	}
	if manual := textOf(keys["disable-model-invocation"]); manual != "" && manual != "false" {
		s.Holds = append(s.Holds, "its author meant it to be started only by a person, and not every agent heeds disable-model-invocation")
	}
	s.Frozen = metadata["frozen"] == "true" || textOf(keys["frozen"]) == "true"
	if len(metadata) > 0 {
		extra["metadata"] = metadata
	}
	if len(extra) == 0 {
		return nil
	}
	return extra
}

// verbatim is a value that is written as it was typed, and compared by what it means.
type verbatim struct{ node yaml.Node }

func (v verbatim) MarshalYAML() (any, error) { return &v.node, nil }

func (v verbatim) MarshalJSON() ([]byte, error) {
	var value any
	if err := v.node.Decode(&value); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

// quoted is a string that no reader of YAML can take for a date or a number.
type quoted string

func (q quoted) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: string(q)}, nil
}

// textOf returns a value as it was typed, so that 1.10 stays 1.10. A list or a map comes on one line.
func textOf(node yaml.Node) string {
	var parts []string
	for _, child := range node.Content {
		parts = append(parts, textOf(*child))
	}
	switch {
	case node.Kind == yaml.AliasNode && node.Alias.Kind == yaml.ScalarNode:
		return node.Alias.Value
	case node.Kind == yaml.SequenceNode:
		return strings.Join(parts, ", ")
	case node.Kind == yaml.MappingNode:
		var pairs []string
		for pair := range slices.Chunk(parts, 2) {
			pairs = append(pairs, strings.Join(pair, ": "))
		}
		return "{" + strings.Join(pairs, ", ") + "}"
	case node.Tag == "!!null":
		return ""
	}
	return strings.TrimSpace(node.Value)
}

var (
	fenced = lazy.MustCompile(`(?s)^---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|$)`)
	// entry matches a key with a value on its line, and the indented lines that go on with that.
	entry = lazy.MustCompile(`(?m)^([\w-]+):[ \t]+([^\s|>].*(?:\n[ \t]+\S.*)*)|^([ \t]+[\w-]+):[ \t]+([^\s|>].*)`)
)

// frontmatter splits a file. A value that is not valid YAML, as with an unquoted colon, is taken for plain text.
func frontmatter(file string) (keys map[string]yaml.Node, body string, err error) {
	m := fenced.FindStringSubmatch(file)
	if m == nil {
		return nil, "", errors.New("it must start with a name and a description between two lines of ---")
	}
	if err := skillmd.CheckFrontmatterSize(len(m[1])); err != nil {
		return nil, "", err
	}
	// With a line for the opening fence, YAML's line numbers are those of the file.
	front := "\n" + m[1]
	if err = yaml.Unmarshal([]byte(front), &keys); err != nil {
		keys, front = nil, strings.ReplaceAll(front, "\u00a0", " ") // as when it was copied from a web page
		if yaml.Unmarshal([]byte(entry.ReplaceAllStringFunc(front, quoteIfInvalid)), &keys) != nil {
			return nil, "", err
		}
	}
	return keys, file[len(m[0]):], nil
}

func quoteIfInvalid(text string) string {
	m := entry.FindStringSubmatch(text)
	key := strings.ReplaceAll(m[1]+m[3], "\t", "  ")
	if yaml.Unmarshal([]byte("key: "+m[2]+m[4]), new(yaml.Node)) == nil {
		return key + ": " + m[2] + m[4]
	}
	return key + ": '" + strings.ReplaceAll(strings.Join(strings.Fields(m[2]+m[4]), " "), "'", "''") + "'"
}
