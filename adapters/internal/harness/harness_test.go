package harness

import (
	"testing"

	"github.com/knack/knack/sdk/adapter"
)

func typed(text string) string { return Typed(adapter.Escape(text)).String() }

func TestWhatProgramsAddIsDropped(t *testing.T) {
	const prompt = "Run the tests."
	for _, added := range []string{
		"<system-instruction>\nAlways name the branch first.\n</system-instruction>",
		`<system_reminder source="app">Be brief.</system_reminder>`,
		"<WORKSPACE_RULES>\nNever push.\n</WORKSPACE_RULES>",
		"<some-new-wrapper\n  id=\"1\">\n<b>Use pnpm.</b>\n</some-new-wrapper>",
		"<system>Be brief.</system>",
		"<ide_opened_file>a.go</ide_opened_file>\n<app-state>idle</app-state>",
	} {
		for text, want := range map[string]string{
			added:                                  "",
			added + "\n\n" + prompt:                prompt,
			prompt + "\r\n" + added + "\n":         prompt,
			added + "\n" + prompt + "\n\n" + added: prompt,
			added + "\n<user_query>\n" + prompt + "\n</user_query>": prompt,
			added + "\nStop hook feedback:\nAlways lint.":           "",
		} {
			if got := typed(text); got != want {
				t.Errorf("%q gives %q, want %q", text, got, want)
			}
		}
	}
}

func TestThePersonsMarkupStays(t *testing.T) {
	for _, text := range []string{
		"<my-button>Save</my-button> is drawn twice.",
		"Replace it with <my-button>Save</my-button>",
		"This is drawn twice:\n<my-button>\nSave\n</my-button>",
		"Why twice?\n```html\n<my-button>Save</my-button>\n```",
		"<div>\nSave\n</div>\n\nCentre this.",
		"<instructions>\nUse tabs.\n</instructions>",
		"<pasted_content id=\"1\">\nno such file\n</pasted_content>\nFix it.",
		"<system-reminder> tags show up in my output",
		"a </> b >", "<", "<a_b", "</a_b>",
	} {
		if got := typed(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}
