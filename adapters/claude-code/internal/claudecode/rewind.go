package claudecode

import (
	"strings"

	"github.com/knack/knack/sdk/adapter"
)

// Each row names the one before it as its parent. After a rewind the new prompt
// names a row from before an earlier prompt, and the log keeps both branches.

// chain follows the rows of the main conversation.
type chain struct {
	// leadIn holds the latest row that ends a turn, and the rows since. A prompt that is typed now, or again after a rewind, has one as its parent.
	leadIn []string
	// branch is the row from which those rows descend, if that is not the row before them in the log.
	branch string
	// linked says that the log's rows have parents at all.
	linked bool
}

// longestLeadIn bounds the cursor of a log with many rows between two turns.
const longestLeadIn = 8

func parseChain(state map[string]string) chain {
	return chain{strings.Fields(state[keyLeadIn]), state[keyBranch], state[keyLinked] != ""}
}

func (c *chain) save(state map[string]string) {
	state[keyLeadIn], state[keyBranch] = strings.Join(c.leadIn, " "), c.branch
	if c.linked {
		state[keyLinked] = "yes"
	}
}

// follows reports whether a row's parent is the latest row.
func (c *chain) follows(parent string) bool {
	return len(c.leadIn) > 0 && c.leadIn[len(c.leadIn)-1] == parent
}

// work takes a row that belongs to a turn: a prompt, the model's answer or a tool's result.
func (c *chain) work(r row) {
	if !r.sidechain {
		c.leadIn, c.branch = append(c.leadIn[:0], r.id), ""
		c.linked = c.linked || r.Get("parentUuid").Text() != ""
	}
}

// aside takes any other row, such as a notice or a command that never reaches the model.
func (c *chain) aside(r row) {
	if r.sidechain {
		return
	}
	if parent := r.Get("parentUuid").String(); !c.follows(parent) {
		c.branch = parent
	}
	if len(c.leadIn) >= longestLeadIn {
		c.leadIn = append(c.leadIn[:1], c.leadIn[2:]...)
	}
	c.leadIn = append(c.leadIn, r.id)
}

// beginTurn takes the row of a typed prompt. If the prompt comes after a rewind, it returns the value for its Follows.
func (p *parser) beginTurn(r row) (follows string) {
	if r.sidechain {
		return ""
	}
	parent, marks := r.Get("parentUuid").String(), p.chain.leadIn
	from := parent
	if p.chain.follows(parent) {
		from = p.chain.branch
	}
	// A prompt with no parent is the first again. A row that is only written again rewinds nothing.
	if (from != "" || (parent == "" && p.chain.linked)) && p.turns.Since("own "+r.id) == 0 {
		if follows = p.turns.Rewind(p.turns.Since(from), r.run.ID); follows != "" {
			marks = []string{from}
		}
	}
	p.turns.Begin(append([]string{parent, "own " + r.id}, marks...)...)
	return follows
}

// sender says what sent a row's prompt, if it was not Claude Code's terminal, its desktop app or its extension for an editor.
func sender(r row) adapter.Actor {
	switch entry := r.Get("entrypoint").String(); {
	case entry == "sdk-cli", entry == "mcp", strings.HasSuffix(entry, "github-action"),
		(entry == "" || entry == "cli") && r.Get("promptSource").Text() == "sdk":
		return adapter.ByScript
	case strings.HasPrefix(entry, "sdk-"):
		return adapter.BySDK
	}
	return ""
}
