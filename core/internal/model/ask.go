package model

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/knack/knack/core/internal/domain"
)

const (
	defaultAttempts  = 3
	defaultMaxOutput = 1000
)

// thinkingRoom returns the tokens allowed for thinking before an answer of the given size, unless max_tokens is set. The caller
// doubles it after a reply that is cut off.
func thinkingRoom(answer int) int { return max(2000, answer*3/2) }

// chat is the model that serves a stage.
type chat struct {
	target
	backend backend
}

// A backend is an endpoint or a program. Its complete method makes one call, and its errors are of type *fault. It leaves the
// usage at zero if that is unknown.
type backend interface {
	complete(context.Context, question) (answer, error)
	// overhead is the tokens that it may add to the input.
	overhead() int
}

// question is a request that has been scrubbed.
type question struct {
	system, prompt string
	schema         json.RawMessage
	limit          int // on output tokens
}

// schemaInWords returns q with its schema in the instructions, for a model that cannot enforce a schema.
func (q question) schemaInWords() question {
	if q.schema != nil {
		q.system, q.schema = q.system+"\n\nAnswer with JSON that fits this schema:\n"+string(q.schema), nil
	}
	return q
}

type answer struct {
	text   string
	cutOff bool
	usage  usage
}

var errCutOff = errors.New("it was cut off at the limit on output")

// Ask finds the JSON in the model's reply and gives it to accept. If there is
// none, or accept returns an error, it asks again and says what was wrong, up to
// req.Attempts in all; last is true on the final one.
//
// An accepted reply is cached by content. A cached reply goes to accept with
// last true, and the model is asked if that refuses it.
func (c *Client) Ask(ctx context.Context, req Request, accept func(reply []byte, last bool) error) error {
	m := c.chatFor(req.Stage)
	if m == nil {
		return notServed(req.Stage)
	}
	req = c.prepare(req)
	key, err := m.cacheKey(req)
	if err != nil {
		return err
	}
	if cached, ok, err := c.ledger.Reply(key); err != nil {
		return err
	} else if ok && accept([]byte(cached), true) == nil {
		c.count(domain.Spend{Cached: 1})
		return nil
	}
	reply, err := c.converse(ctx, m, req, accept)
	if err != nil {
		return err
	}
	return c.ledger.KeepReply(key, reply, c.clock.now())
}

func notServed(stage Stage) error {
	return fmt.Errorf("no model is set for %s\nhint: set llm.base_url or llm.command in config.yaml", stage)
}

// Room returns the most input, by [Tokens], that a call made now can have if its
// answer needs maxOutput tokens. Input is a request's System, Prompt and Schema
// together. The room is bound by max_context and by what is left of today's cap.
// It is 0 if they leave none, and [Client.Ask] then says which is in the way.
func (c *Client) Room(stage Stage, maxOutput int) (tokens int, err error) {
	m := c.chatFor(stage)
	if m == nil {
		return 0, notServed(stage)
	}
	spent, err := c.Today()
	if err != nil {
		return 0, fmt.Errorf("read today's spending: %w", err)
	}
	maxOutput = cmp.Or(maxOutput, defaultMaxOutput)
	limit, left := cmp.Or(m.MaxTokens, maxOutput+thinkingRoom(maxOutput)), c.DailyTokens()-spent.Tokens()
	tokens = left - limit
	if m.MaxContext > 0 {
		// In a small context, allow less for thinking so that the input can have half.
		inContext := m.MaxContext - min(limit, max(maxOutput, m.MaxContext/2))
		if left >= m.MaxContext || inContext < tokens { // no call reserves more than the context
			tokens = inContext
		}
	}
	return max(0, tokens-m.backend.overhead()), nil
}

func (c *Client) prepare(req Request) Request {
	req.System, req.Prompt, req.Schema = c.scrub(req.System), c.scrub(req.Prompt), scrubStrings(req.Schema, c.scrub)
	req.MaxOutput = cmp.Or(req.MaxOutput, defaultMaxOutput)
	return req
}

func (m *chat) cacheKey(req Request) (string, error) {
	content, err := json.Marshal([]any{m.Command, m.BaseURL, m.Name, m.Temperature, m.ExtraBody, req.System, req.Prompt, req.Schema})
	if err != nil {
		return "", fmt.Errorf("encode the request: %w", err)
	}
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:]), nil
}

// converse returns the first reply that accept takes.
func (c *Client) converse(ctx context.Context, m *chat, req Request, accept func([]byte, bool) error) (string, error) {
	q, room := question{system: req.System, prompt: req.Prompt, schema: req.Schema}, thinkingRoom(req.MaxOutput)
	attempts := cmp.Or(max(req.Attempts, 0), defaultAttempts)
	for attempt := 1; ; attempt++ {
		q.limit = cmp.Or(m.MaxTokens, req.MaxOutput+room)
		a, err := c.put(ctx, m, q, req.MaxOutput)
		if err != nil {
			return "", err
		}
		reply, wrong := findJSON(a)
		if wrong == nil {
			if wrong = accept([]byte(reply), attempt == attempts); wrong == nil {
				return reply, nil
			}
		}
		why, hint := excerpt(c.scrub(wrong.Error()), 1000), "try again, or set llm.model to a stronger model"
		if errors.Is(wrong, errCutOff) || errors.Is(wrong, errOnlyThinking) {
			room, hint = 2*room, "raise llm.max_tokens, or turn the model's thinking off with llm.extra_body"
		}
		if attempt == attempts {
			tries := ""
			if attempts > 1 {
				tries = fmt.Sprintf(" in %d attempts", attempts)
			}
			return "", fmt.Errorf("%s: %w%s: %s\nhint: %s", m.name(), ErrBadReply, tries, why, hint)
		}
		q.prompt = req.Prompt + "\n\nYour last reply could not be used: " + why + "\nAnswer again, briefly and with JSON alone."
		if errors.Is(wrong, errNoJSON) && q.schema != nil {
			q.system = question{system: req.System, schema: req.Schema}.schemaInWords().system // the server may ignore schemas
		}
	}
}

// put asks one question, whose answer needs the given number of tokens.
func (c *Client) put(ctx context.Context, m *chat, q question, needed int) (a answer, err error) {
	input := Tokens(q.system) + Tokens(q.prompt) + Tokens(string(q.schema)) + m.backend.overhead()
	needed = min(needed, q.limit)
	if m.MaxContext > 0 {
		if input+needed > m.MaxContext {
			return a, fmt.Errorf("%s: %w: it needs about %d tokens, and llm.max_context is %d\nhint: raise llm.max_context if the model takes more",
				m.name(), ErrOverflow, input+needed, m.MaxContext)
		}
		q.limit = min(q.limit, m.MaxContext-input)
	}
	if c.estimating {
		c.count(usage{input, needed}.spend())
		return a, ErrNotAsked
	}
	send := func(ctx context.Context) (_ usage, err error) {
		if a, err = m.backend.complete(ctx, q); err != nil {
			return a.usage, err
		}
		output := min(Tokens(a.text), q.limit)
		if a.cutOff {
			output = q.limit
		}
		return usage{cmp.Or(max(a.usage.input, 0), input), cmp.Or(max(a.usage.output, 0), output)}, nil
	}
	call := func() { err = c.call(ctx, m.target, usage{input, q.limit}, send) }
	if c.around == nil {
		call()
	} else if err := c.around(call); err != nil {
		return answer{}, err
	}
	return a, err
}

// Probe makes one small call to the model that serves a stage, bypassing the cache.
func (c *Client) Probe(ctx context.Context, stage Stage) error {
	req := Request{
		System:    "You answer with JSON.",
		Prompt:    `Answer with {"ok": true}`,
		Schema:    json.RawMessage(`{"type":"object","properties":{"ok":{"type":"boolean"}},"required":["ok"],"additionalProperties":false}`),
		MaxOutput: 20,
	}
	m := c.chatFor(stage)
	if m == nil {
		return notServed(stage)
	}
	_, err := c.converse(ctx, m, req, func([]byte, bool) error { return nil })
	return err
}
