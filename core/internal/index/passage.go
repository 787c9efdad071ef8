package index

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

// PassageVersion changes when [Passage] does, so that kept passages are made again.
const PassageVersion = 2

// GistBytes is about what the smallest embedding models read.
const GistBytes = 1000

// Passage sums up an atom's events: its prompts, the end of its last reply, its
// error lines, its commands and the files that it edited. Text is for matching
// words. Gist is shorter, for a model to read.
func Passage(events []domain.Event) (text, gist string) {
	prompts, failures := excerpt{room: 1500, each: 900}, excerpt{room: 600, each: 160}
	commands, paths := excerpt{room: 900, each: 120}, excerpt{room: 300, each: 80}
	var reply string
	for _, e := range events {
		switch e.Type {
		case adapter.PromptEvent:
			prompts.add(e.Text)
		case adapter.ReplyEvent:
			reply = e.Text
		case adapter.EditEvent:
			paths.add(lastElements(e.Path))
		case adapter.CommandEvent:
			commands.add(e.Command)
			for _, line := range errorLines(e) {
				failures.add(line)
			}
		}
	}
	reply = squeeze(tail(reply, 600))
	text = lines(prompts.String(), reply, failures.String(), commands.String(), paths.String())
	gist = lines(Clip(prompts.String(), 500), tail(reply, 300), Clip(failures.String(), 150), commands.String())
	return text, Clip(gist, GistBytes)
}

// excerpt gathers the starts of distinct texts until its room is used up.
type excerpt struct {
	room, each int
	items      []string
}

func (x *excerpt) add(text string) {
	const shortest = 20 // bytes; a smaller scrap says nothing
	if x.room < shortest {
		return
	}
	item := Clip(squeeze(Clip(text, 4*x.each)), min(x.each, x.room))
	if item != "" && !slices.Contains(x.items, item) {
		x.items, x.room = append(x.items, item), x.room-len(item)
	}
}

func (x *excerpt) String() string { return lines(x.items...) }

var errorSigns = []string{"error", "fatal", "panic:", "fail", "--- fail", "exception", "cannot ", "not found", "no such ", "denied", "undefined"}

// errorLines returns the first lines that tell of a failure, or else a failed
// command's last. A pipe hides a failure, so the output of any command counts
// where a line starts with a sign of one.
func errorLines(e domain.Event) []string {
	const most = 3
	shows := strings.HasPrefix
	if e.Status == adapter.Failed {
		shows = strings.Contains
	}
	var found []string
	var last string
	for line := range strings.Lines(e.Output) {
		if line = strings.TrimRight(line, " \t\r\n"); line == "" {
			continue
		}
		last = line
		lower := strings.ToLower(Clip(line, 200))
		if slices.ContainsFunc(errorSigns, func(sign string) bool { return shows(lower, sign) }) {
			if found = append(found, line); len(found) == most {
				break
			}
		}
	}
	if found == nil && e.Status == adapter.Failed {
		return []string{last}
	}
	return found
}

// lastElements returns a file's name with its folder's, since the rest of a path is much the same for all.
func lastElements(path string) string {
	name := strings.LastIndexAny(path, `/\`)
	return path[strings.LastIndexAny(path[:max(0, name)], `/\`)+1:]
}

func lines(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), "\n")
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// Clip returns the whole characters in the first n bytes of text.
func Clip(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n]
}

func tail(text string, n int) string {
	start := max(0, len(text)-n)
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	return text[start:]
}
