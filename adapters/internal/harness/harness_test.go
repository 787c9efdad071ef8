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
		"<house_style>\nIMPORTANT: you must name the branch.\n</house_style>",
		"<output_instructions>\nAnswer in a table.\n</output_instructions>",
		"<hook_output>\nlint passed\n</hook_output>",
		"<shell_history>\nls\n</shell_history>",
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

func TestWhatThePersonPastedInTagsStays(t *testing.T) {
	const prompt, added = "Why does this fail?", "<system-reminder>\nBe brief.\n</system-reminder>"
	for _, name := range []string{"error_log", "stack-trace", "TEST_OUTPUT", "system_log", "error_context", "agent_output", "my_instructions", "log"} {
		pasted := "<" + name + ">\nno rule to make target\nUse --help for more.\n</" + name + ">"
		for _, want := range []string{pasted, pasted + "\n\n" + prompt, prompt + "\n" + pasted, pasted + "\n" + prompt + "\n" + pasted} {
			for _, text := range []string{want, added + "\n" + want, want + "\n" + added, "<user_query>\n" + want + "\n</user_query>"} {
				if got := typed(text); got != want {
					t.Errorf("%q gives %q, want %q", text, got, want)
				}
			}
		}
		if got, want := typed(pasted+"\n"+added+"\n"+prompt), pasted+"\n"+prompt; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnUnknownNameIsJudgedByItsCompany(t *testing.T) {
	const data, orders = "<last_quarter>\n1,2,3\n</last_quarter>", "<house_style>\nNever use tabs.\n</house_style>"
	for text, want := range map[string]string{
		data:                 "",
		data + "\nPlot it.":  data + "\nPlot it.",
		"Plot it.\n" + data:  "Plot it.\n" + data,
		orders + "\nFix it.": "Fix it.",

		"<task>Plot it.</task>\n" + data:        "<task>Plot it.</task>\n" + data,
		"<user_query>" + data + "</user_query>": data,
		data + "<user_query>Hi.</user_query>":   "Hi.",

		orders + "\nApply the house style.":      orders + "\nApply the house style.",
		"Keep to this:\n" + orders:               "Keep to this:\n" + orders,
		"See:\n<build_info>1.2</build_info>":     "See:\n<build_info>1.2</build_info>",
		"See:\n<system_prompt>a</system_prompt>": "See:",
	} {
		if got := typed(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
	if got := Sent(adapter.Escape(data)).String(); got != data {
		t.Errorf("an element that a person sent became %q", got)
	}
	parts := adapter.Scan(`[{"text":"` + string(adapter.Escape(data)) + `"},{"text":"Plot it."}]`)
	if got := TypedParts(parts); got != "Plot it." {
		t.Errorf("an element in a part of its own gives %q", got)
	}
}
