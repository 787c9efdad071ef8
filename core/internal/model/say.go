package model

import (
	"context"
	"fmt"
	"strings"
)

// Say sends a person's own prompt to the model configured under llm, and returns its reply as text, without any thinking.
// Nothing is cached. Asked is false if llm names no model.
func (c *Client) Say(ctx context.Context, prompt string) (reply string, asked bool, err error) {
	const stage = Rerank // the one that no setting overrides
	if !c.Serves(stage) {
		return "", false, nil
	}
	m := c.chats[stage]
	q := question{system: "Do as the user asks.", prompt: c.scrub(prompt), limit: m.MaxTokens}
	if q.limit == 0 {
		q.limit = 2*defaultMaxOutput + thinkingRoom(defaultMaxOutput)
	}
	a, err := c.put(ctx, m, q, defaultMaxOutput)
	if err != nil {
		return "", true, err
	}
	reply = strings.TrimSpace(a.text)
	if start, end := thinkingStart.FindStringIndex(reply), thinkingEnd.FindStringIndex(reply); end != nil && (start == nil || start[0] == 0) {
		reply = strings.TrimSpace(reply[end[1]:])
	}
	if a.cutOff || reply == "" {
		return "", true, fmt.Errorf("%s: %w: it was empty or cut off\nhint: raise llm.max_tokens", m.name(), ErrBadReply)
	}
	return reply, true, nil
}
