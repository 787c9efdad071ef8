package opencode

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/knack/knack/adapters/internal/toolcall"
	"github.com/knack/knack/sdk/adapter"
)

func (w *writer) edits(m *message, c call, changes []toolcall.Change) {
	for i, changed := range changes {
		e := w.event(adapter.EditEvent, m, c.id+"-"+strconv.Itoa(i), c.start)
		e.Path, e.Diff = w.resolve(m, changed.Path), changed.Diff
		w.out.Add(e)
	}
}

// changes returns nothing for a tool that does not edit.
func (c call) changes() []toolcall.Change {
	switch c.tool {
	case "edit", "write", "multiedit":
		diff := hunks(c.metadata.Get("diff").Text())
		for _, file := range c.metadata.Get("files").Items() {
			diff += hunks(file.Get("patch").Text())
		}
		if diff == "" {
			diff = replacement(c.input)
		}
		return []toolcall.Change{{Path: cmp.Or(c.input.Get("filePath").String(), c.input.Get("path").String()), Diff: diff}}
	case "apply_patch", "patch":
		var changes []toolcall.Change
		for _, file := range c.metadata.Get("files").Items() {
			changes = append(changes, toolcall.Change{
				Path: cmp.Or(file.Get("movePath").String(), file.Get("filePath").String(), file.Get("file").String()),
				Diff: hunks(cmp.Or(file.Get("patch").Text(), file.Get("diff").Text())),
			})
		}
		if len(changes) == 0 {
			return toolcall.SplitPatch(c.input.Get("patchText").String())
		}
		return changes
	default:
		return nil
	}
}

// hunks drops the header of a unified diff, which names the file three times.
func hunks(diff adapter.Text) adapter.Text {
	if _, rest, ok := strings.Cut(string(diff), `\n@@ `); ok && strings.HasPrefix(string(diff), "Index: ") {
		return "@@ " + adapter.Text(rest)
	}
	return diff
}

// replacement makes a diff from the input of a call that recorded none.
func replacement(input adapter.Value) adapter.Text {
	diff := toolcall.Diff(input.Get("oldString").Text(), input.Get("newString").Text()+input.Get("content").Text())
	for _, edit := range input.Get("edits").Items() {
		diff += replacement(edit)
	}
	return diff
}
