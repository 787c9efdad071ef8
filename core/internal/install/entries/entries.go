// Package entries manages a few values in someone else's JSON, TOML or YAML
// file. It edits the text, so all else stays byte for byte, and taking the
// values out again gives back the original. A parser confirms each edit.
package entries

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/knack/knack/sdk/adapter"
)

// Entry is a value in a file, and what putting it there took.
type Entry struct {
	Key []string `json:"key"`
	// Item says that Value is one item of a list at Key.
	Item  bool `json:"item,omitempty"`
	Value any  `json:"value"`
	// Made is how many of the containers around the value were made for it.
	Made int `json:"made,omitempty"`
	// Opened says that a line break was added to make room.
	Opened bool `json:"opened,omitempty"`
}

// Name is the entry's key as people write it.
func (e Entry) Name() string { return strings.Join(e.Key, ".") }

// depth counts the containers around the value, the whole file among them.
func (e Entry) depth() int {
	if e.Item {
		return len(e.Key) + 1
	}
	return len(e.Key)
}

// A place is the value at key, or an item of the list there.
type place struct {
	key   []string
	index int // negative unless it is an item
}

// A syntax edits text that it has decoded. What it returns is checked.
type syntax interface {
	decode(text string) (object, error)
	// insert adds e, whose Made is set, and sets its Opened.
	insert(text string, e *Entry) (string, error)
	replace(text string, at place, value any) (string, error)
	// remove undoes Opened if the container is left empty.
	remove(text string, at place, opened bool) (string, error)
}

var syntaxes = map[adapter.Syntax]syntax{adapter.JSON: jsonSyntax{}, adapter.TOML: tomlSyntax{}, adapter.YAML: yamlSyntax{}}

const byteOrderMark = "\ufeff"

var errLayout = errors.New("it is laid out in a way that knack cannot edit safely")

// Document is a settings file. An edit that fails leaves it as it was.
type Document struct {
	syntax     syntax
	mark, text string
	root       object
}

// Parse reads a file, which may be blank.
func Parse(language adapter.Syntax, data []byte) (*Document, error) {
	d := &Document{syntax: syntaxes[language]}
	if d.syntax == nil {
		return nil, fmt.Errorf("unknown syntax %q", language)
	}
	d.text = strings.TrimPrefix(string(data), byteOrderMark)
	d.mark = string(data[:len(data)-len(d.text)])
	var err error
	if d.root, err = d.syntax.decode(d.text); err != nil {
		return nil, fmt.Errorf("it is not valid %s (%w)", strings.ToUpper(string(language)), err)
	}
	return d, nil
}

// Bytes returns the file as it is now.
func (d *Document) Bytes() []byte { return []byte(d.mark + d.text) }

// Has reports whether e is there. Keys that were added to its objects do not count against it.
func (d *Document) Has(e Entry) bool {
	_, _, ok := d.find(e)
	return ok
}

// Index returns the place of an item in its list, and whether it is there.
func (d *Document) Index(e Entry) (int, bool) {
	at, _, ok := d.find(e)
	return at.index, ok
}

// Keys returns the keys of the object at key, in order.
func (d *Document) Keys(key []string) []string {
	value, found := descend(d.root, key)
	members, _ := value.(object)
	if found < len(key) {
		return nil
	}
	return slices.Sorted(maps.Keys(members))
}

// Values returns what is in e's place: the value at its key, or the items of its list.
func (d *Document) Values(e Entry) []any {
	value, found := descend(d.root, e.Key)
	if found < len(e.Key) {
		return nil
	}
	if !e.Item {
		return []any{value}
	}
	items, _ := value.([]any)
	return items
}

func (d *Document) find(e Entry) (place, any, bool) {
	for i, value := range d.Values(e) {
		if covers(value, e.Value) {
			if !e.Item {
				i = -1
			}
			return place{e.Key, i}, value, true
		}
	}
	return place{}, nil, false
}

// Add puts e in a place that is free, and returns what [Document.Remove] needs.
func (d *Document) Add(e Entry) (Entry, error) {
	holder, found := descend(d.root, e.Key)
	_, isObject := holder.(object)
	_, isList := holder.([]any)
	if holder != nil && (found < len(e.Key) && !isObject || found == len(e.Key) && !isList) {
		return e, fmt.Errorf("its %q is not of the kind that the agent expects", strings.Join(e.Key[:found], "."))
	}
	if e.Made = e.depth() - 1 - found; d.syntax == (jsonSyntax{}) && strings.TrimSpace(d.text) == "" {
		e.Made++
	}
	text, err := d.syntax.insert(d.text, &e)
	if err == nil {
		err = d.accept(text, nil, &e)
	}
	return e, err
}

// Replace gives an entry that is there a new value, and keeps the keys that were added to it.
func (d *Document) Replace(old Entry, value any) (Entry, error) {
	at, current, _ := d.find(old)
	next := old
	next.Value = value
	text, err := d.syntax.replace(d.text, at, carryOver(current, old.Value, value))
	if err == nil {
		err = d.accept(text, &old, &next)
	}
	return next, err
}

// Remove takes out an entry that is there, with the containers that were made for it and hold nothing else.
func (d *Document) Remove(e Entry) error {
	at, _, _ := d.find(e)
	made := e.Made
	for ; made > 0 && len(at.key) > 0; made-- {
		outer := place{at.key, -1}
		if at.index < 0 {
			outer.key = at.key[:len(at.key)-1]
		}
		if holder, _ := descend(d.root, outer.key); size(holder) > 1 {
			break
		}
		at = outer
	}
	text, err := d.syntax.remove(d.text, at, e.Opened && made == 0)
	if err != nil {
		return err
	}
	return d.accept(text, &e, nil)
}

// accept takes text if it differs from the document only by these entries, either of which may be nil.
func (d *Document) accept(text string, removed, added *Entry) error {
	root, err := d.syntax.decode(text)
	if err != nil {
		return errLayout
	}
	next := &Document{syntax: d.syntax, mark: d.mark, text: text, root: root}
	e := removed
	if added != nil {
		if e = added; !next.Has(*added) {
			return errLayout
		}
	}
	if !reflect.DeepEqual(d.apartFrom(removed, e.Key), next.apartFrom(added, e.Key)) {
		return errLayout
	}
	*d = *next
	return nil
}

// apartFrom returns the content without e, if that is not nil, and without empty containers along key.
func (d *Document) apartFrom(e *Entry, key []string) any {
	return rewrite(d.root, key, func(value any) any {
		if e == nil {
			return value
		}
		if at, _, _ := d.find(*e); e.Item {
			items, _ := value.([]any)
			return slices.Delete(slices.Clone(items), at.index, at.index+1)
		}
		return nil
	})
}

func lineBreak(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
