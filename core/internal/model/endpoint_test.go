package model

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knack/knack/core/internal/config"
	"github.com/knack/knack/internal/modeltest"
)

func status(code int, retryAfter, body string) modeltest.Reply {
	return modeltest.Reply{Status: code, Header: http.Header{"Retry-After": {retryAfter}}, Body: body}
}

func TestLastingFaults(t *testing.T) {
	const s = time.Second
	for name, tt := range map[string]struct {
		reply modeltest.Reply
		waits []time.Duration
		want  string
		paid  bool
	}{
		"401":                {reply: modeltest.Fail(401, "bad key "+testKey[:10]+"***"), want: "llm.api_key"},
		"403":                {reply: modeltest.Fail(403, testKey+" is banned"), want: "[REDACTED] is banned"},
		"404":                {reply: modeltest.Fail(404, "no such model"), want: "llm.model"},
		"400":                {reply: status(400, "", `{"error":"odd field"}`), want: "Bad Request: odd field"},
		"redirect":           {reply: modeltest.Reply{Status: 307, Header: http.Header{"Location": {"/v1/embeddings"}}}, want: "llm.base_url"},
		"no credit":          {reply: status(429, "", `{"error":{"code":"insufficient_quota"}}`), want: "add credit"},
		"429":                {reply: status(429, "", ""), waits: []time.Duration{5 * s, 10 * s, 20 * s}, want: "tried 4 times"},
		"429 with seconds":   {reply: status(429, "7", ""), waits: []time.Duration{7 * s, 7 * s, 7 * s}, want: "rate_limit"},
		"429 with a date":    {reply: status(429, "Sun, 01 Mar 2026 12:00:30 GMT", ""), waits: []time.Duration{30 * s, 0, 0}, want: "HTTP 429"},
		"429 for an hour":    {reply: status(429, "3600", ""), want: "a wait of 1h"},
		"500":                {reply: status(500, "", "out of memory"), waits: []time.Duration{s, 2 * s, 4 * s}, want: "out of memory"},
		"504":                {reply: status(504, "", ""), waits: []time.Duration{s, 2 * s, 4 * s}, want: "HTTP 504", paid: true},
		"dropped":            {reply: modeltest.Reply{Drop: true}, waits: []time.Duration{s, 2 * s, 4 * s}, want: "connection broke", paid: true},
		"hang":               {reply: modeltest.Reply{Hang: true}, want: "no reply within 3m", paid: true},
		"error in a success": {reply: status(200, "", `{"error":{"message":"no entry","code":403}}`), want: "no entry"},
		"web page":           {reply: status(200, "", "<html>"), want: "not that of an OpenAI-compatible", paid: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.server.Handle(func(modeltest.Request) modeltest.Reply {
				if tt.reply.Hang {
					r.expire()
				}
				return tt.reply
			})
			_, err := r.ask(simple)
			requireFault(t, err, nil, tt.want, "small at "+r.server.URL)
			r.requireRequests(len(tt.waits) + 1)
			if !slices.Equal(r.waits, tt.waits) {
				t.Errorf("waited %v, want %v", r.waits, tt.waits)
			}
			if spent := r.spentToday(); (spent > 0) != tt.paid || spent != r.Used().Tokens() {
				t.Errorf("the ledger has %d tokens and the client %d; want some: %t", spent, r.Used().Tokens(), tt.paid)
			}
		})
	}
}

func TestPassingFaults(t *testing.T) {
	r := newRig(t, modeltest.Fail(429, ""), modeltest.Reply{Drop: true}, modeltest.Fail(503, ""), modeltest.Say(done))
	r.mustAsk(simple)
	r.requireRequests(4)
}

func TestServerIsDown(t *testing.T) {
	r := newRig(t)
	r.server.Close()
	_, err := r.ask(simple)
	requireFault(t, err, nil, "cannot connect", "start the server")
	if r.spentToday() != 0 || r.waits != nil {
		t.Errorf("spent %d and waited %v", r.spentToday(), r.waits)
	}
}

func TestCancelEndsACall(t *testing.T) {
	r := newRig(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r.server.Handle(func(modeltest.Request) modeltest.Reply {
		cancel()
		return modeltest.Reply{Hang: true}
	})
	if err := r.Ask(ctx, simple, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	r.requireRequests(1)
}

func withSchema(prompt string) Request {
	return Request{Stage: Write, Prompt: prompt, Schema: json.RawMessage(`{"type":"object","required":["ok"]}`)}
}

func TestOverflow(t *testing.T) {
	for _, reply := range []modeltest.Reply{
		status(400, "", `{"error":{"message":"Shorten it.","code":"context_length_exceeded"}}`),
		modeltest.Fail(400, "request (9000 tokens) exceeds the available context size (4096 tokens)"),
		modeltest.Fail(500, "Context size has been exceeded."),
		status(400, "", `{"object":"error","message":"This model's maximum context length is 4096 tokens; lower max_completion_tokens"}`),
		modeltest.Fail(400, "The prompt (length 9000) is longer than the maximum model length of 4096"),
		status(413, "", ""),
	} {
		r := newRig(t, reply)
		_, err := r.ask(withSchema("long"))
		requireFault(t, err, ErrOverflow, "llm.max_context")
		r.requireRequests(1)
	}
}

func TestMaxContext(t *testing.T) {
	r := newRig(t, modeltest.Say(done)).restart(func(c *config.Config) { c.LLM.MaxContext = 500 })
	_, err := r.ask(Request{Stage: Write, Prompt: strings.Repeat("word ", 300), MaxOutput: 100})
	requireFault(t, err, ErrOverflow, "is 500")
	r.mustAsk(simple)
	if limit := limitOf(t, r.requireRequests(1)[0]); limit < simple.MaxOutput || limit >= 500 {
		t.Errorf("the limit on output is %d", limit)
	}
}

func limitOf(t *testing.T, request modeltest.Request) int {
	t.Helper()
	var body struct {
		Limit int `json:"max_tokens"`
	}
	if err := json.Unmarshal([]byte(request.Body), &body); err != nil {
		t.Fatal(err)
	}
	return body.Limit
}

func TestRefusedSchemaIsPutInWords(t *testing.T) {
	r := newRig(t, modeltest.Fail(400, "unknown field"), modeltest.Say(done), modeltest.Say(done))
	r.mustAsk(withSchema("one"))
	r.mustAsk(withSchema("two"))
	for i, request := range r.requireRequests(3) {
		if (request.Schema != nil) != (i == 0) || strings.Contains(request.System, `"required"`) != (i > 0) {
			t.Errorf("request %d is %s", i, request.Body)
		}
	}
}

func TestAnotherRefusalKeepsSchemas(t *testing.T) {
	r := newRig(t, modeltest.Fail(400, "filtered"), modeltest.Fail(400, "filtered"), modeltest.Say(done))
	_, err := r.ask(withSchema("one"))
	requireFault(t, err, nil, "filtered")
	r.mustAsk(withSchema("two"))
	if last := r.requireRequests(3)[2]; last.Schema == nil {
		t.Errorf("no schema in %s", last.Body)
	}
}

func TestMaxTokensKey(t *testing.T) {
	refusal := modeltest.Fail(400, "max_tokens is not supported; use max_completion_tokens")
	r := newRig(t, refusal, modeltest.Say(done), refusal)
	r.mustAsk(simple)
	if body := r.requireRequests(2)[1].Body; !strings.Contains(body, `"max_completion_tokens":2100`) || strings.Contains(body, "max_tokens") {
		t.Errorf("the second request is %s", body)
	}
	_, err := r.restart(func(c *config.Config) { c.LLM.MaxTokensKey = config.MaxTokens }).ask(Request{Stage: Write, Prompt: "again"})
	requireFault(t, err, nil, "llm.max_tokens_key")
}

func TestSettingsReachTheServer(t *testing.T) {
	r := newRig(t, modeltest.Say(done), modeltest.Say(done)).restart(func(c *config.Config) {
		c.Agents.Split = config.Model{Name: "gpt-5", MaxTokens: 77, Temperature: new(0.0), ExtraBody: map[string]json.RawMessage{"seed": []byte("1")}}
	})
	r.mustAsk(Request{Stage: Judge, Prompt: "p"})
	r.mustAsk(Request{Stage: Write, Prompt: "p"})
	requests := r.requireRequests(2)
	for i, want := range []string{
		`{"max_tokens":77,"messages":[{"role":"user","content":"p"}],"model":"gpt-5","seed":1,"stream":false,"temperature":0}`,
		`{"max_tokens":3000,"messages":[{"role":"user","content":"p"}],"model":"small","stream":false}`,
	} {
		if got := requests[i]; got.Body != want || got.Authorization != "Bearer "+testKey {
			t.Errorf("got %s with %q\nwant %s", got.Body, got.Authorization, want)
		}
	}
}

func TestAStagesOwnEndpointGetsNoOtherKey(t *testing.T) {
	other := modeltest.New(t, modeltest.Fail(401, ""))
	_, err := newRig(t).restart(func(c *config.Config) { c.Agents.Edit.BaseURL = other.URL }).ask(simple)
	requireFault(t, err, nil, "llm_agents.edit.api_key")
	if sent := other.Requests()[0].Authorization; sent != "" {
		t.Errorf("sent %q", sent)
	}
}

func TestRateLimit(t *testing.T) {
	for limit, want := range map[config.RateLimit][]time.Duration{
		{}:                  nil,
		{RPM: 30, Burst: 2}: {2 * time.Second, 2 * time.Second},
		{TPM: 300}:          {20 * time.Second},
	} {
		r := newRig(t)
		p := pacers{}.of(config.Model{RateLimit: limit})
		for range 4 {
			if err := p.enter(t.Context(), r.clock, 100); err != nil {
				t.Fatal(err)
			}
			p.leave()
		}
		if !slices.Equal(r.waits, want) {
			t.Errorf("%+v: waited %v, want %v", limit, r.waits, want)
		}
	}
}
