package cursor

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/adapters/internal/harness"
	"github.com/knack/knack/sdk/adapter"
)

// user takes a message in which Cursor has put what it adds before what was typed.
func (t *transcript) user(text adapter.Text) {
	added, query, found := escaped.Cut(text, "<user_query>")
	if !found {
		return
	}
	if end := strings.LastIndex(string(query), "</user_query>"); end >= 0 {
		query = query[:end]
	}
	t.turn, t.calls = t.turn+1, 0
	stamp, _ := escaped.Element(added, "timestamp")
	t.time = parseTime(stamp.String())
	t.header.Time = cmp.Or(t.header.Time, t.time)

	// A sub-agent's prompts are written by its parent's model.
	if query = harness.Sent(query); query != "" && t.header.Parent == "" {
		t.add(adapter.Event{Type: adapter.PromptEvent, Text: query}, "")
	}
	attached, _ := escaped.Element(added, "manually_attached_skills")
	for i, skill := range strings.Split(string(attached), `\nSkill Name: `)[1:] {
		name, body := escaped.CutLine(adapter.Text(skill))
		e := adapter.Event{Type: adapter.SkillEvent, Name: name.String()}
		if marker, ok := adapter.FindMarker(body); ok {
			e.Name, e.Side, e.SHA, e.Text = marker.Name, marker.Side, marker.SHA, body
		}
		t.add(e, strconv.Itoa(i))
	}
}

// parseTime reads "Monday, Mar 2, 2026, 3:04 PM (UTC+5:30)", and returns "" for anything else.
func parseTime(stamp string) string {
	clock, zone, found := strings.Cut(strings.TrimSuffix(stamp, ")"), " (UTC")
	local, err := time.Parse("Monday, Jan 2, 2006, 3:04 PM", strings.ReplaceAll(clock, "\u202f", " "))
	if !found || err != nil {
		return ""
	}
	hours, minutes, _ := strings.Cut(zone, ":")
	offset, err := time.ParseDuration(cmp.Or(hours, "0") + "h" + cmp.Or(minutes, "0") + "m")
	if err != nil {
		return ""
	}
	return adapter.UnixMilli(local.Add(-offset).UnixMilli())
}

func (t *transcript) reply(text adapter.Text) {
	// This stands at the end for each piece of reasoning that was withheld.
	for more := true; more; {
		var rest string
		rest, more = strings.CutSuffix(string(escaped.TrimSpace(text)), "[REDACTED]")
		text = adapter.Text(rest)
	}
	if text != "" && !escaped.HasPrefix(text, "[Oversize transcript blob omitted: ") {
		t.add(adapter.Event{Type: adapter.ReplyEvent, Text: text}, "")
	}
}

// userAborted is the error with which some versions end a turn that the person stopped.
const userAborted = "User aborted request"

func (t *transcript) interrupt() { t.add(adapter.Event{Type: adapter.InterruptEvent}, "") }
