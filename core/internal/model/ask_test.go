package model

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/core/internal/config"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/internal/modeltest"
)

func TestFindJSON(t *testing.T) {
	const quoting = `{"text":"strip <think> and </think>"}`
	for text, want := range map[string]any{
		" " + done + "\n":                               done,
		"```json\n" + done + "\n```":                    done,
		"See [1], or {this}: " + done + " or {}.":       done,
		`<think>{"a": "a longer draft"}</think>` + done: done,
		`so {"a": [ maybe</think>` + done:               done,
		"[" + done + "]":                                "[" + done + "]",
		quoting:                                         quoting,
		"Here: " + quoting:                              quoting,
		"<think>" + done + "</think>\n":                 errOnlyThinking,
		"<think>perhaps " + done:                        errOnlyThinking,
		"":                                              errNoJSON,
		"I cannot help with that.":                      errNoJSON,
		`{"items": [` + done + `, {"ok"`:                errNoJSON,
		`{"items": [` + done + `,]}`:                    errNoJSON,
		`{'items': []}`:                                 errNoJSON,
	} {
		var got any
		if reply, err := FindJSON(text); err != nil {
			got = err
		} else {
			got = reply
		}
		if got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestBadReplies(t *testing.T) {
	for want, reply := range map[string]modeltest.Reply{
		"cut off":       {Text: `{"items": [` + done, CutOff: true},
		"only thinking": modeltest.Say("<think>Hm.</think>"),
		"no valid JSON": modeltest.Say("Certainly!"),
	} {
		r := newRig(t, reply, reply, reply, modeltest.Say(done))
		_, err := r.ask(simple)
		requireFault(t, err, ErrBadReply, want)
		requests := r.requireRequests(3)
		if prompt := requests[2].Prompt; !strings.HasPrefix(prompt, simple.Prompt) || strings.Count(prompt, want) != 1 {
			t.Errorf("the last prompt is %q", prompt)
		}
		if grew := limitOf(t, requests[1]) > limitOf(t, requests[0]); grew != (want != "no valid JSON") {
			t.Errorf("%s: the limit grew: %t", want, grew)
		}
		r.mustAsk(simple)
	}
}

func TestRefusedRepliesAreExplainedAndNotCached(t *testing.T) {
	r := newRig(t, modeltest.Say(`{"score":0}`), modeltest.Say(`{"score":11}`), modeltest.Say(`{"score":"8"}`), modeltest.Say(done))
	var lasts []bool
	err := r.Ask(t.Context(), simple, func(reply []byte, last bool) error {
		lasts = append(lasts, last)
		return errors.New("not from 1 to 10: " + string(reply))
	})
	requireFault(t, err, ErrBadReply, `{"score":"8"}`)
	if prompt := r.requireRequests(3)[1].Prompt; !strings.Contains(prompt, `not from 1 to 10: {"score":0}`) || !slices.Equal(lasts, []bool{false, false, true}) {
		t.Errorf("last was %v, and the second prompt %q", lasts, prompt)
	}
	r.mustAsk(simple)
}

func TestCache(t *testing.T) {
	r := newRig(t, modeltest.Say("Hm."))
	r.server.Handle(func(modeltest.Request) modeltest.Reply { return modeltest.Say("Sure: " + done) })
	r.mustAsk(simple)
	r.restart(func(c *config.Config) { c.DailyTokens = 0 }).mustAsk(simple)
	if r.requireRequests(2); r.Used() != (domain.Spend{Cached: 1}) {
		t.Errorf("used %+v", r.Used())
	}

	var lasts []bool
	err := r.restart(func(c *config.Config) { c.DailyTokens = 1e6 }).Ask(t.Context(), simple, func(_ []byte, last bool) error {
		if lasts = append(lasts, last); last {
			return errors.New("out of date")
		}
		return nil
	})
	if r.requireRequests(3); err != nil || !slices.Equal(lasts, []bool{true, false}) {
		t.Errorf("after a cached reply was refused: %v, %v", lasts, err)
	}
	r.restart(func(c *config.Config) { c.LLM.Name = "large" }).mustAsk(simple)
	r.requireRequests(4)
}

func TestEstimating(t *testing.T) {
	r := newRig(t, modeltest.Reply{Text: done, Input: 5, Output: 2})
	r.mustAsk(simple)
	asking := r.Client
	r.Client = r.Estimating()
	r.mustAsk(simple)
	_, chatErr := r.ask(Request{Stage: Judge, Prompt: strings.Repeat("word ", 100), MaxOutput: 30})
	_, embedErr := r.Embedder().Embed(t.Context(), []string{"word"})
	if !errors.Is(chatErr, ErrNotAsked) || !errors.Is(embedErr, ErrNotAsked) {
		t.Errorf("got %v and %v", chatErr, embedErr)
	}
	if used := r.Used(); used.Calls != 2 || used.Cached != 1 || used.Input < 100 || used.Output != 30 {
		t.Errorf("the estimate is %+v", used)
	}
	if r.requireRequests(1); r.spentToday() != 7 || asking.Used().Tokens() != 7 || asking.Counting().Used().Calls != 0 {
		t.Errorf("spent %d, and used %+v", r.spentToday(), asking.Used())
	}
}

func TestNoSecretIsSent(t *testing.T) {
	r := newRig(t, modeltest.Say(done), modeltest.Say(done))
	const secrets = "hunter2 " + testKey
	req := Request{Stage: Write, System: secrets, Prompt: secrets, Schema: json.RawMessage(`{"enum":["` + secrets + `"]}`)}
	refusals := []error{errors.New(secrets), nil}
	err := r.Ask(t.Context(), req, func([]byte, bool) (err error) {
		err, refusals = refusals[0], refusals[1:]
		return err
	})
	if _, embedErr := r.Embedder().Embed(t.Context(), []string{secrets}); err != nil || embedErr != nil {
		t.Fatal(err, embedErr)
	}
	for _, request := range r.requireRequests(3) {
		if strings.Contains(request.Body, "hunter2") || strings.Contains(request.Body, testKey) {
			t.Errorf("sent %s", request.Body)
		}
	}
}

func TestNoModelUnlessOneIsNamed(t *testing.T) {
	r := newRig(t).restart(func(c *config.Config) {
		c.LLM.BaseURL, c.Embedding.BaseURL, c.Agents.Edit.Command = "", "", config.Codex
	})
	if r.Serves(Split) || !r.Serves(Write) || r.Embedder() != nil {
		t.Errorf("the stages served are %v, and the embedder is %v", r.Distinct(), r.Embedder())
	}
	_, err := r.ask(Request{Stage: Split})
	requireFault(t, err, nil, "llm.base_url")
}

func TestTokens(t *testing.T) {
	for text, least := range map[string]int{"": 0, "run the tests before you push": 6, "先运行测试再推送": 8, "テストを実行する": 8, "9f2c41d7": 6} {
		if got := Tokens(text); got < least || got > 2*least {
			t.Errorf("Tokens(%q) = %d, want %d to %d", text, got, least, 2*least)
		}
	}
}

func TestSplitNeedsItsOwnSection(t *testing.T) {
	r := newRig(t)
	if r.Serves(Split) || !r.Serves(Judge) {
		t.Errorf("llm alone serves %v", r.Distinct())
	}
	if r.restart(func(c *config.Config) { c.Agents.Split.Name = "tiny" }); !r.Serves(Split) {
		t.Errorf("with llm_agents.split, the stages are %v", r.Distinct())
	}
}

func TestAttempts(t *testing.T) {
	for attempts, want := range map[int]int{0: 3, 1: 1, 2: 2} {
		r, req, lasts := newRig(t), simple, 0
		r.server.Handle(func(modeltest.Request) modeltest.Reply { return modeltest.Say(done) })
		req.Attempts = attempts
		err := r.Ask(t.Context(), req, func(_ []byte, last bool) error {
			if last {
				lasts++
			}
			return errors.New("not that")
		})
		requireFault(t, err, ErrBadReply, "not that")
		if r.requireRequests(want); lasts != 1 {
			t.Errorf("%d attempts had %d last ones", attempts, lasts)
		}
	}
}

func TestAnInputThatFillsTheRoomIsSent(t *testing.T) {
	const answer = 6000
	for _, tt := range []struct{ daily, maxContext, maxTokens, want int }{
		{daily: 200_000, want: 183_950},
		{daily: 30_000, want: 13_950},
		{daily: 30_000, maxTokens: 7000, want: 21_950},
		{daily: 200_000, maxContext: 64_000, want: 48_950},
		{daily: 30_000, maxContext: 64_000, want: 13_950},
		{daily: 17_000, maxContext: 16_000, want: 7950},
		{daily: 200_000, maxContext: 8000, want: 1950},
		{daily: 200_000, maxContext: 4000},
		{daily: 10_000},
	} {
		r := newRig(t, modeltest.Reply{Text: done, Input: 900, Output: 100}, modeltest.Say(done))
		r.mustAsk(simple)
		r.restart(func(c *config.Config) {
			c.DailyTokens, c.LLM.MaxContext, c.LLM.MaxTokens = tt.daily, tt.maxContext, tt.maxTokens
		})
		room, err := r.Room(Write, answer)
		if room != tt.want || err != nil {
			t.Errorf("%+v: got %d, %v", tt, room, err)
		}
		_, err = r.ask(Request{Stage: Write, Prompt: strings.Repeat("1", room), MaxOutput: answer})
		if (err == nil) != (room > 0) {
			t.Errorf("%+v: the call gave %v", tt, err)
		}
	}
}

func TestALongAnswerGetsMoreTimeAndOneTry(t *testing.T) {
	r := newRig(t)
	r.server.Handle(func(modeltest.Request) modeltest.Reply {
		r.expire()
		return modeltest.Reply{Hang: true}
	})
	_, err := r.ask(Request{Stage: Write, Prompt: "Write.", MaxOutput: 6000})
	requireFault(t, err, nil, "no reply within 15m")
	r.requireRequests(1)
}
