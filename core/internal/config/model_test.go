package config

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestModelKeys(t *testing.T) {
	got, warnings, failure := load(t, `
llm:
  base_url: http://localhost:8080/v1/
  model: small
  api_key: " key-${TEAM} "
  max_tokens: 10_000
  max_tokens_key: max_completion_tokens
  max_context: 8192
  temperature: 0
  request_timeout: 1.5
  connect_timeout: 2
  extra_body: {thinking: {type: disabled}, user: "${TEAM}"}
  rate_limit: {rpm: 1, tpm: 2, request_burst: 3, max_inflight: 4}
  daily_tokens: 0
llm_agents: {split: {model: s}, edit: {command: codex}}
embedding: {base_url: "https://example.com", model: mini, api_key: e, dim: 384, api: openai}
search: {rerank: true}
`)
	want := Default()
	want.LLM = Model{
		BaseURL: "http://localhost:8080/v1", Name: "small", APIKey: "key-acme",
		MaxTokens: 10000, MaxTokensKey: MaxCompletionTokens, MaxContext: 8192, Temperature: new(0.0),
		RequestTimeout: 1500 * time.Millisecond, ConnectTimeout: 2 * time.Second,
		ExtraBody: map[string]json.RawMessage{"thinking": []byte(`{"type":"disabled"}`), "user": []byte(`"acme"`)},
		RateLimit: RateLimit{RPM: 1, TPM: 2, Burst: 3, MaxInflight: 4},
	}
	want.DailyTokens = 0
	want.Agents = Agents{Split: Model{Name: "s"}, Edit: Model{Command: Codex}}
	want.Embedding = Embedding{BaseURL: "https://example.com", Name: "mini", APIKey: "e", Dim: 384}
	want.Search.Rerank = true
	if diff := cmp.Diff(want, got); diff != "" || warnings+failure != "" {
		t.Errorf("%s%s\n%s", warnings, failure, diff)
	}
}

func TestOver(t *testing.T) {
	base := Model{BaseURL: "http://a", Name: "big", APIKey: "key", MaxContext: 9}
	for name, tt := range map[string]struct{ over, want Model }{
		"nothing":          {Model{}, base},
		"another model":    {Model{Name: "small"}, Model{BaseURL: "http://a", Name: "small", APIKey: "key", MaxContext: 9}},
		"another endpoint": {Model{BaseURL: "http://b"}, Model{BaseURL: "http://b", Name: "big", MaxContext: 9}},
		"a command":        {Model{Command: Claude}, Model{Command: Claude, MaxContext: 9}},
	} {
		if diff := cmp.Diff(tt.want, tt.over.Over(base)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestIdleModelKeys(t *testing.T) {
	for content, want := range map[string]string{
		"llm: {command: claude, model: m, temperature: 0}":              "llm.temperature",
		"llm: {api_key: k}\nllm_agents: {edit: {base_url: 'http://a'}}": "",
		"llm: {command: claude}\nllm_agents: {cluster: {model: c}}":     "llm_agents.cluster",
		"llm: {request_timeout: 900}":                                   "",
		"embedding: {model: m}\nsearch: {rerank: true}":                 "embedding.model, search.rerank",
	} {
		_, warnings, failure := load(t, content)
		if _, got, _ := strings.Cut(warnings, "in knack: "); got != want || failure != "" {
			t.Errorf("%q: got %q, %s; want %q", content, got, failure, want)
		}
	}
}

func TestModelErrors(t *testing.T) {
	for content, want := range map[string]string{
		"llm: {command: claude, base_url: 'http://a'}": "llm.base_url: set command or base_url, not both",
		"llm: {command: sh}":                           `llm.command: "sh" is not one of ["claude" "codex" "opencode"]`,
		"llm: {base_url: 'localhost:80'}":              "llm.base_url: want a URL that starts with http:// or https://",
		"llm: {base_url: 'http://u:secret@a'}":         "llm.base_url: want a URL with no password or query; a key goes in api_key",
		"llm: {api_key: '${UNSET}'}":                   "llm.api_key: the environment variable UNSET is not set",
		"llm: {daily_tokens: -1}":                      "llm.daily_tokens: want a number from 0 to 2147483647",
		"llm: {max_tokens: 1.5}":                       "llm.max_tokens: want a whole number",
		"llm: {extra_body: {n: 5}}":                    "llm.extra_body: n is knack's to set; remove it",
		"llm: {extra_body: [a]}":                       `llm.extra_body: want lines of "key: value"`,
		"search: {rerank: maybe}":                      `search.rerank: "maybe" is not one of ["true" "false"]`,
	} {
		if _, _, got := load(t, content); got != "DIR/config.yaml:1: "+want {
			t.Errorf("%q\n got %s\nwant %s", content, got, want)
		}
	}
}
