package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// loader walks one file.
type loader struct {
	path   string
	getenv func(string) string
	cfg    Config
	values []value // in the order of the file
	// skipMistakes passes over a key that is unknown or has a bad value.
	skipMistakes bool
}

// isIdle reports whether a key that the file sets has no effect.
func (l *loader) isIdle(key string) bool { return schema[key] != usedKey || l.cfg.idle(key) }

func (l *loader) errorAt(line int, err error) error {
	return fmt.Errorf("%s:%d: %w", l.path, line, err)
}

func (l *loader) load(data []byte) error {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return fmt.Errorf("%s: %w", l.path, err)
	}
	for i, line := range bytes.Split(data, []byte("\n")) {
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return l.errorAt(i+1, errors.New("not UTF-8 text; save the file as UTF-8"))
		}
	}
	documents := yaml.NewDecoder(bytes.NewReader(data))
	for first := true; ; first = false {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%w%s", l.syntaxError(err), unseenCause(data))
		}
		root := document.Content[0]
		if !first && !isNull(root) {
			return l.errorAt(document.Line, errors.New("a second YAML document; remove the --- line"))
		}
		if err := l.section("", root); err != nil {
			return err
		}
	}
}

// unseen matches a tab in the indentation, or a no-break space where YAML needs a plain one.
var unseen = regexp.MustCompile(`(?m)^ *\t|(?:^|[:-]) *\x{A0}`)

// unseenCause names white space that looks right in an editor, and that YAML does not take.
func unseenCause(data []byte) string {
	at := unseen.FindIndex(data)
	if at == nil {
		return ""
	}
	return fmt.Sprintf("\nhint: line %d has a tab or a no-break space, where YAML needs plain spaces", 1+bytes.Count(data[:at[0]], []byte("\n")))
}

var yamlError = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

func (l *loader) syntaxError(err error) error {
	place, message := l.path, err.Error()
	if m := yamlError.FindStringSubmatch(message); m != nil {
		message = message[len(m[0]):]
		if m[1] != "" {
			place += ":" + m[1]
		} else if !strings.Contains(message, "anchor") { // the library leaves out line 1
			place += ":1"
		}
	}
	return fmt.Errorf("%s: invalid YAML: %s", place, message)
}

func (l *loader) section(name string, node *yaml.Node) error {
	entries, err := l.entries(name, node, map[*yaml.Node]bool{})
	if err != nil {
		return err
	}
	for _, e := range entries {
		path, before := join(name, e.key.Value), l.cfg
		switch kind := schema[path]; {
		case kind == unknownKey:
			err = l.errorAt(e.key.Line, unknown(name, e.key.Value))
		case isNull(e.value):
		case kind == sectionKey:
			err = l.section(path, e.value)
		case kind == unusedKey:
			l.values = append(l.values, value{l, path, e.value})
		default:
			l.values = append(l.values, value{l, path, e.value})
			err = settings[path](&l.cfg, value{l, path, e.value})
		}
		if err != nil && l.skipMistakes {
			l.cfg = before
		} else if err != nil {
			return err
		}
	}
	return nil
}

type entry struct{ key, value *yaml.Node }

// entries returns the keys of a mapping, and those that it takes from others with "<<". Taken records the mappings visited so
// far: true if finished, and false if still in progress, which means a cycle.
func (l *loader) entries(section string, node *yaml.Node, taken map[*yaml.Node]bool) ([]entry, error) {
	done, met := taken[node]
	if done || isNull(node) {
		return nil, nil
	}
	if taken[node] = false; node.Kind != yaml.MappingNode || met {
		return nil, l.errorAt(node.Line, errors.New(strings.TrimPrefix(section+`: want lines of "key: value"`, ": ")))
	}
	var entries []entry
	var bases []*yaml.Node
	find := func(key *yaml.Node) int {
		return slices.IndexFunc(entries, func(e entry) bool { return e.key.Value == key.Value })
	}
	for pair := range slices.Chunk(node.Content, 2) {
		e := entry{pair[0], resolve(pair[1])}
		switch earlier := find(e.key); {
		case earlier >= 0:
			return nil, l.errorAt(e.key.Line, fmt.Errorf("%s is already set on line %d", join(section, e.key.Value), entries[earlier].key.Line))
		case e.key.Tag != "!!merge":
			entries = append(entries, e)
		case e.value.Kind == yaml.SequenceNode:
			bases = append(bases, e.value.Content...)
		default:
			bases = append(bases, e.value)
		}
	}
	for _, base := range bases {
		inherited, err := l.entries(section, resolve(base), taken)
		if err != nil {
			return nil, err
		}
		entries = append(entries, slices.DeleteFunc(inherited, func(e entry) bool { return find(e.key) >= 0 })...)
	}
	taken[node] = true
	return entries, nil
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }
