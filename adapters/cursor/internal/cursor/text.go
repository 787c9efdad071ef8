package cursor

import (
	"slices"
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/sdk/adapter"
)

// readText cuts the text form into blocks, each from a line that opens one to the next.
func (t *transcript) readText(in *adapter.Source) {
	var block []string
	// Messages are set apart by an empty line, so a bare "user:" elsewhere is only text.
	apart := true
	for r := range in.Records() {
		line := r.Data.Text()
		if escaped.HasPrefix(line, "[Tool call] ", "[Tool result]", "[Thinking]") ||
			apart && (line == "user:" || line == "assistant:" || escaped.HasPrefix(line, "Turn ended: ")) {
			// Only the next message ends a prompt, which may quote a transcript.
			if len(block) == 0 || block[0] != "user:" || line[0] != '[' {
				t.block(block)
				block = block[:0]
			}
		}
		block, apart = append(block, string(line)), line == ""
	}
	t.block(block)
}

func (t *transcript) block(lines []string) {
	if len(lines) == 0 {
		return
	}
	body := escaped.TrimEnd(adapter.Text(strings.Join(lines[1:], `\n`)))
	switch call, isCall := strings.CutPrefix(lines[0], "[Tool call] "); {
	case lines[0] == "user:":
		t.user(body)
	case lines[0] == "assistant:":
		t.reply(body)
	case strings.HasPrefix(lines[0], "Turn ended: aborted"), strings.HasPrefix(lines[0], "Turn ended: error: "+userAborted):
		t.interrupt()
	case isCall:
		// A tool that takes one string has it straight after its name.
		if patch, ok := strings.CutPrefix(call, "ApplyPatch*** "); ok {
			t.call("ApplyPatch", adapter.Scan(`"*** `+patch+`\n`+string(body)+`\n"`))
		} else {
			t.call(adapter.Text(call).String(), arguments(body))
		}
	}
}

// arguments makes an object of lines such as "  path: a.go". A value of several
// lines is written as it is, so after one that is code only a known name starts another.
func arguments(text adapter.Text) adapter.Value {
	code := []string{"command", "contents", "old_string", "new_string"}
	known := append([]string{"path", "file_path", "description", "explanation", "working_directory",
		"block_until_ms", "is_background", "required_permissions", "timeout", "replace_all"}, code...)
	var names, members []string
	for _, line := range escaped.Lines(text) {
		rest, indented := strings.CutPrefix(string(line), "  ")
		name, value, named := strings.Cut(rest, ": ")
		inCode := len(names) > 0 && slices.Contains(code, names[len(names)-1])
		switch {
		case indented && named && !strings.ContainsAny(name, ` \`) && !slices.Contains(names, name) && (!inCode || slices.Contains(known, name)):
			names, members = append(names, name), append(members, `"`+name+`":"`+value)
		case len(members) > 0:
			members[len(members)-1] += `\n` + string(line)
		}
	}
	if len(members) == 0 {
		return adapter.Scan("{}")
	}
	return adapter.Scan("{" + strings.Join(members, `",`) + `"}`)
}
