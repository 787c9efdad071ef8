package entries

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// tomlSyntax keeps an entry as a table of its own, added at the end of the file, or else in the inline table that
// must hold it. It replaces and removes an entry however that is written.
type tomlSyntax struct{}

func (tomlSyntax) decode(text string) (object, error) {
	var root object
	err := toml.Unmarshal([]byte(text), &root)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		err = fmt.Errorf("line %d: %s", line, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return root, err
}

func (tomlSyntax) insert(text string, e *Entry) (string, error) {
	if e.Item {
		return "", errLayout
	}
	if inserted, ok := insertInline(text, e.Key, e.Value); ok {
		e.Made, e.Opened = 0, false
		return inserted, nil
	}
	eol := lineBreak(text)
	if e.Made, e.Opened = 0, text != "" && !strings.HasSuffix(text, "\n"); e.Opened {
		text += eol
	}
	if text != "" {
		text += eol
	}
	return text + tomlTable(e.Key, e.Value, eol), nil
}

func (t tomlSyntax) replace(text string, at place, value any) (string, error) {
	if before, after, ok := cutTable(text, at.key); ok {
		return before + tomlTable(at.key, value, lineBreak(text)) + after, nil
	}
	for _, p := range findPairs(text) {
		if slices.Equal(p.key, at.key) {
			return text[:p.value] + tomlValue(value) + text[p.end:], nil
		}
	}
	return t.insert(cutPairs(text, at.key), &Entry{Key: at.key, Value: value}) // it was written with dotted keys
}

func (tomlSyntax) remove(text string, at place, opened bool) (string, error) {
	before, after, ok := cutTable(text, at.key)
	if !ok {
		return cutPairs(text, at.key), nil
	}
	eol := lineBreak(text)
	if strings.HasSuffix(before, "\n"+eol) {
		before = strings.TrimSuffix(before, eol)
	}
	if opened && after == "" {
		before = strings.TrimSuffix(before, eol)
	}
	return before + after, nil
}

// cutTable returns the text before a table, and that after it without its
// sub-tables. Comments below a table's last value are not part of it.
func cutTable(text string, key []string) (before, after string, ok bool) {
	var kept, pending strings.Builder
	start, inside := -1, false
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		var header object
		if strings.HasPrefix(trimmed, "[") && toml.Unmarshal([]byte(trimmed), &header) == nil {
			_, found := descend(header, key)
			if inside = found == len(key); inside && start < 0 {
				start = kept.Len()
			}
		}
		switch {
		case !inside:
			kept.WriteString(pending.String() + line)
			pending.Reset()
		case trimmed == "" || trimmed[0] == '#':
			pending.WriteString(line)
		default:
			pending.Reset()
		}
	}
	if start < 0 {
		return "", "", false
	}
	return kept.String()[:start], kept.String()[start:] + pending.String(), true
}

func tomlKey(key []string) string {
	names := make([]string, len(key))
	for i, name := range key {
		names[i] = bareOrQuoted(name)
	}
	return strings.Join(names, ".")
}

func tomlTable(key []string, value any, eol string) string {
	table, _ := value.(object)
	return "[" + tomlKey(key) + "]" + eol + strings.Join(tomlPairs(table), eol) + eol
}

func tomlPairs(table object) []string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(table)) {
		pairs = append(pairs, bareOrQuoted(name)+" = "+tomlValue(table[name]))
	}
	return pairs
}

func tomlValue(value any) string {
	switch value := value.(type) {
	case object:
		return "{ " + strings.Join(tomlPairs(value), ", ") + " }"
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = tomlValue(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	return Encode(value) // JSON's strings, numbers and truth values are TOML's too
}

func bareOrQuoted(name string) string {
	if bare, _ := regexp.MatchString(`^[A-Za-z][\w-]*$`, name); bare {
		return name
	}
	return Encode(name)
}
