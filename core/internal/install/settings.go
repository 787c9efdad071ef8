package install

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/install/yamllist"
	"github.com/knack/knack/core/internal/lists"
)

// setEntries makes knack's entries in a settings file those of w, which may be none.
func (r *reconciler) setEntries(path string, w want) {
	file, err := disk.ReadShared(path)
	if err != nil {
		r.leave(path, Fault(path, err))
		return
	}
	old := r.old[path]
	rec := record{purpose: w.purpose, Lists: map[string]yamllist.Claim{}, Created: old.Created || !file.Exists}
	text := file.Text
	var byHand []string
	for _, key := range lists.Union(lists.SortedKeys(w.lists), lists.SortedKeys(old.Lists)) {
		own := slices.Concat(r.entries(w.shadows, key), r.entries(path, key))
		before, _ := yamllist.Items(text, key)
		var claim yamllist.Claim
		text, claim, err = yamllist.Set(text, key, old.Lists[key], own, r.inherited(w.shadows, key))
		if err != nil {
			r.leave(path, Problem{Path: path, Reason: fmt.Sprintf(
				"knack leaves this file alone: %v; correct it, or %s", err, instruction(key, old.Lists[key].Items, own))})
			return
		}
		if after, _ := yamllist.Items(text, key); !slices.Equal(before, after) {
			byHand = append(byHand, instruction(key, before, after))
		}
		if len(claim.Items) > 0 {
			rec.Lists[key] = claim
		}
	}
	if bytes.Equal(text, file.Text) {
		if len(rec.Lists) > 0 {
			r.next[path] = rec
		}
		return
	}
	if reason := r.protection(path, file); reason != "" {
		r.leave(path, Problem{Path: path, Reason: reason + ", so knack does not edit it; " + strings.Join(byHand, ", and ")})
		return
	}
	if rec.Created && len(bytes.TrimSpace(text)) > 0 {
		// The person's comments outlive the entries, and an agent may refuse a file of comments.
		text = yamllist.WithMapping(text)
	}
	r.writeShared(path, file, text, rec, len(rec.Lists) > 0)
}

// writeShared adds the step that gives a shared file its new text, in which
// knack may still have lines. A file that knack created goes once it is blank.
func (r *reconciler) writeShared(path string, file disk.SharedFile, text []byte, rec record, hasLines bool) {
	write := func() error { return disk.WriteFile(path, text, file.Perm) }
	switch {
	case hasLines:
		r.change(Entry, path, rec, write)
	case rec.Created && len(bytes.TrimSpace(text)) == 0:
		r.remove(path, func() error { return disk.RemoveFile(path) })
	default:
		r.addStep(Update, path, rec.or(r.old[path]), write)
	}
}

// entries returns the files that knack wants listed at key in a settings file.
func (r *reconciler) entries(path, key string) []string {
	var files []string
	if w := r.goal.wants[path]; w != nil {
		files = slices.DeleteFunc(slices.Clone(w.lists[key]), func(file string) bool {
			_, installed := r.next[file]
			return !installed
		})
	}
	for _, item := range r.old[path].Lists[key].Items {
		if r.goal.holds(r.old[path]) || r.goal.holds(r.old[item]) {
			files = append(files, item)
		}
	}
	return files
}

// inherited returns the person's own items at key in a shadowed file, if there is one.
func (r *reconciler) inherited(path, key string) []string {
	if path == "" {
		return nil
	}
	file, err := disk.ReadShared(path)
	var items []string
	if err == nil {
		items, err = yamllist.Items(file.Text, key)
	}
	if err != nil {
		p := Problem{Path: path, Reason: fmt.Sprintf("its %q cannot be carried over to projects: %v; correct it", key, err)}
		if !slices.Contains(r.problems, p) {
			r.problems = append(r.problems, p)
		}
	}
	return slices.DeleteFunc(items, func(item string) bool { return slices.Contains(r.old[path].Lists[key].Items, item) })
}

// protection says why a settings file must not be edited, or nothing.
func (r *reconciler) protection(path string, file disk.SharedFile) string {
	if file.Perm&0o200 == 0 {
		return "this file is read-only"
	}
	if !file.Exists && r.checkouts.reincluded(path) {
		return "your .gitignore would have git list this file"
	}
	c, ok := r.checkouts.of(path)
	if !ok || r.opts.Tracked == nil {
		return ""
	}
	switch tracked, err := r.opts.Tracked(c.Root, path); {
	case tracked:
		return "git tracks this file"
	case err != nil && file.Exists:
		return fmt.Sprintf("git may track this file (%v)", err)
	}
	return ""
}

// instruction tells the person how to change a list by hand.
func instruction(key string, before, after []string) string {
	var parts []string
	if added := missingFrom(before, after); len(added) > 0 {
		parts = append(parts, fmt.Sprintf("add `%s` yourself", yamllist.Line(key, added)))
	}
	if removed := missingFrom(after, before); len(removed) > 0 {
		parts = append(parts, fmt.Sprintf("take %s out of `%s` yourself", strings.Join(removed, " and "), key))
	}
	if len(parts) == 0 {
		return fmt.Sprintf("see that `%s` lists %s", key, strings.Join(after, " and "))
	}
	return strings.Join(parts, ", and ")
}

func missingFrom(list, items []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(list, item) })
}
