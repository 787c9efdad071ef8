package claudecode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/sdk/adapter"
)

func (p *parser) assistant(r row) {
	p.followFork(r, true)
	p.chain.work(r)
	message := r.Get("message")
	model := message.Get("model").String()
	if model == "<synthetic>" { // an API error or a filler, which no model wrote
		return
	}
	r.run.fill(&r.run.Model, model)
	content := message.Get("content")
	p.reply(r, r.id, content.Text())
	for i, block := range content.Items() {
		switch kind := block.Get("type").Text(); kind {
		case "text":
			p.reply(r, r.partID(i), block.Get("text").Text())
		case "tool_use":
			p.call(r, block)
		default:
			p.otherBlock(kind)
		}
	}
	p.usage(r, message)
}

// idleBlocks are the kinds of block that show no work on the person's machine.
var idleBlocks = []adapter.Text{
	"thinking", "redacted_thinking", "image", "document", "search_result", "tool_reference",
	"server_tool_use", "mcp_tool_use", "container_upload", "compaction", "fallback",
}

// otherBlock counts a block of a message as skipped, unless it is idle or the result of a tool that the API ran.
func (p *parser) otherBlock(kind adapter.Text) {
	if !slices.Contains(idleBlocks, kind) && !strings.HasSuffix(string(kind), "_tool_result") {
		p.out.Skip(`unknown block type "` + kind.String() + `"`)
	}
}

func (p *parser) reply(r row, id string, text adapter.Text) {
	if text = escaped.TrimSpace(text); text != "" && text != "(no content)" {
		e := r.event(adapter.ReplyEvent)
		e.ID, e.Text = id, text
		p.add(e)
	}
}

// usage reports a message's tokens under the message's ID. Each block of a
// message has its own row with the counts so far, so the last row wins.
func (p *parser) usage(r row, message adapter.Value) {
	usage := message.Get("usage")
	id := cmp.Or(message.Get("id").String(), r.id+"-usage")
	output := usage.Get("output_tokens")
	seen := id + " " + output.Raw()
	if !usage.Exists() || p.state[keyUsage] == seen {
		return
	}
	p.state[keyUsage] = seen
	e := r.event(adapter.UsageEvent)
	e.ID = id
	e.Tokens = adapter.Tokens{
		Input:  usage.Get("input_tokens").Int() + usage.Get("cache_creation_input_tokens").Int(),
		Cached: usage.Get("cache_read_input_tokens").Int(),
		Output: output.Int(),
	}
	p.add(e)
}
