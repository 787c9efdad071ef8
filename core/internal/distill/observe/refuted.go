package observe

import (
	"sort"
	"strings"

	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/lazy"
)

// refutes matches a reply that rejects what the agent has just done.
var refutes = lazy.MustCompile(`(?i)^\W*(?:no\W+|nope\W+|wait\W+|stop\W+)*(?:(?:that|this)(?:'s| is| was) (?:wrong|incorrect|not (?:right|correct|it|the|a fix|how))|wrong\b|` +
	`(?:don'?t|do not|never) do (?:that|this)|(?:undo|revert) (?:that|this)|(?:that|this) (?:didn'?t|did not|doesn'?t|does not) (?:fix|work|help))`)

// Refuted reports whether the person's next words, soon after the call, say that it was wrong.
func (c *Call) Refuted() bool { return c.refuted }

func (c *Call) isRefuted() bool {
	prompts := c.Session.Prompts
	next := sort.Search(len(prompts), func(i int) bool { return prompts[i].After > c.Index })
	for next < len(prompts) && !prompts[next].counts() {
		next++
	}
	return next < len(prompts) && prompts[next].After <= c.Index+threshold.RefutedWithin && c.Session.Calls[prompts[next].After-1].Changes == c.Changes &&
		refutes.MatchString(strings.ReplaceAll(prompts[next].Text, "’", "'"))
}
