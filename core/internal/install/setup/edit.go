package setup

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/install/entries"
)

func textSum(text []byte) string { return fmt.Sprintf("%x", sha256.Sum256(text)) }

func describe(e entries.Entry) string { return e.Name() + ": " + entries.Encode(e.Value) }

// setWhole works out the text of a plugin or a skill, and returns notes on what it leaves alone.
func (step *step) setWhole(held, wanted registration) []string {
	step.Action = install.Write
	switch text := step.was.Text; {
	case !step.was.Exists || slices.Contains(held.Sums, textSum(text)):
		if step.text = []byte(wanted.code); wanted.code != "" {
			step.Lines, step.next.Sums = []string{"+ " + wanted.purpose}, []string{textSum(step.text)}
		}
	case wanted.code == "":
		step.next = held
		return []string{"you edited this file, so it stays; delete it yourself"}
	case string(text) != wanted.code:
		step.next = held
		return []string{"this file is not as knack writes it, so it is left alone; delete it to get knack's"}
	}
	return nil
}

// setEntries works out a settings file's text, and returns notes on what it leaves alone.
func (step *step) setEntries(held, wanted registration) (notes []string, err error) {
	step.next.Syntax, step.next.Entries = cmp.Or(wanted.Syntax, held.Syntax), nil
	doc, err := entries.Parse(step.next.Syntax, step.was.Text)
	if err != nil {
		return nil, err
	}
	stale := slices.Clone(held.Entries)
	for _, e := range inPersonsSpelling(doc, wanted.Entries, held.Entries) {
		samePlace := func(old entries.Entry) bool { return wanted.succeeds(e, old) }
		i := slices.IndexFunc(stale, func(old entries.Entry) bool { return samePlace(old) && doc.Has(old) })
		switch {
		case i >= 0 && describe(stale[i]) == describe(e):
			e = stale[i]
		case i >= 0:
			step.Lines = append(step.Lines, "- "+describe(stale[i]), "+ "+describe(e))
			e, err = doc.Replace(stale[i], e.Value)
		case doc.Has(e):
			continue // the person's own, and as good
		case taken(doc, e, held.Program, wanted.Program):
			if runs(e.Value, wanted.Program) {
				notes = append(notes, fmt.Sprintf("the entry at %s is yours, so it is left alone; remove it to get knack's", e.Name()))
			}
			// An entry of knack's that was edited is remembered, to be named on uninstalling.
			if i = slices.IndexFunc(stale, samePlace); i < 0 || !runs(doc.Values(e), held.Program) {
				continue
			}
			e, step.next.Program = stale[i], held.Program
		default:
			stale = slices.DeleteFunc(stale, samePlace) // the person has removed them
			step.Lines = append(step.Lines, "+ "+describe(e))
			e, err = doc.Add(e)
		}
		if err != nil {
			return nil, err
		}
		if step.next.Entries = append(step.next.Entries, e); i >= 0 {
			stale = slices.Delete(stale, i, i+1)
		}
	}
	for _, e := range slices.Backward(stale) {
		if doc.Has(e) {
			step.Lines = append(step.Lines, "- "+describe(e))
			if err := doc.Remove(e); err != nil {
				return nil, err
			}
		} else if wanted.empty() && runs(doc.Values(e), held.Program) {
			notes = append(notes, fmt.Sprintf("you edited knack's entry at %s, so it stays; remove it yourself", e.Name()))
			step.next = step.next.and(registration{Agents: held.Agents, Source: held.Source, Program: held.Program, Entries: []entries.Entry{e}})
		}
	}
	step.text = doc.Bytes()
	return notes, nil
}

// inPersonsSpelling returns the wanted entries. If the file runs the hook by a name for all of the person's machines,
// the entries that knack adds beside that one use the same name, so that the file still works on the others.
func inPersonsSpelling(doc *entries.Document, wanted, held []entries.Entry) []entries.Entry {
	portableHook := func(e entries.Entry) (foundLauncher, bool) {
		found := launchersIn(doc.Values(e))
		if i := slices.IndexFunc(found, func(f foundLauncher) bool { return f.portable() && f.line != "" }); i >= 0 {
			return found[i], true
		}
		return foundLauncher{}, false
	}
	first := slices.IndexFunc(wanted, func(e entries.Entry) bool { _, has := portableHook(e); return has })
	if first < 0 {
		return wanted
	}
	theirs, _ := portableHook(wanted[first])
	wanted = slices.Clone(wanted)
	for i, e := range wanted {
		_, has := portableHook(e)
		if e.Value = theirs.respell(e.Value); !has || slices.ContainsFunc(held, func(old entries.Entry) bool { return describe(old) == describe(e) }) {
			wanted[i] = e
		}
	}
	return wanted
}

// succeeds reports whether e, one of r's entries, takes the place of old. An item that r still has is succeeded only by itself.
func (r registration) succeeds(e, old entries.Entry) bool {
	isOld := func(e entries.Entry) bool { return describe(e) == describe(old) }
	return slices.Equal(old.Key, e.Key) && old.Item == e.Item && (isOld(e) || !slices.ContainsFunc(r.Entries, isOld))
}

// taken reports whether e's key has a value, or its list an item that runs one of the programs, or knack by a portable name.
func taken(doc *entries.Document, e entries.Entry, programs ...string) bool {
	values := doc.Values(e)
	return !e.Item && len(values) > 0 || slices.ContainsFunc(launchersIn(values), foundLauncher.portable) ||
		slices.ContainsFunc(programs, func(program string) bool { return runs(values, program) })
}

// runs reports whether a value has the program as a word of its own, or a line for a shell that runs its hook.
func runs(value any, program string) bool {
	text, line := entries.Encode(value), entries.Encode(shellWord(program)+" hook ")
	return program != "" && (strings.Contains(text, entries.Encode(program)) || strings.Contains(text, line[1:len(line)-1]))
}

// byHand tells the person how to do what knack could not.
func byHand(held, wanted registration) string {
	verb, list := "add", wanted.Entries
	if wanted.empty() {
		verb, list = "take out", held.Entries
	}
	if len(list) == 0 {
		return "delete it yourself"
	}
	described := make([]string, len(list))
	for i, e := range list {
		if e.Item {
			e.Value = []any{e.Value}
		}
		described[i] = "`" + describe(e) + "`"
	}
	return verb + " " + strings.Join(described, " and ") + " yourself"
}

func (r registration) intactAt(path string) bool {
	file, err := disk.ReadShared(path)
	if err != nil || r.Syntax == "" {
		return slices.Contains(r.Sums, textSum(file.Text))
	}
	doc, err := entries.Parse(r.Syntax, file.Text)
	return err == nil && !slices.ContainsFunc(r.Entries, func(e entries.Entry) bool { return !doc.Has(e) })
}
