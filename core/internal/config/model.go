package config

import (
	"cmp"
	"encoding/json"
	"time"
)

// Model says how to reach a model. A field at its zero value is not set.
type Model struct {
	// At most one of Command and BaseURL is set. With neither there is no model.
	Command Command
	BaseURL string
	Name    string
	APIKey  string
	// MaxTokens bounds the output of a call, thinking included, and MaxTokensKey is the request's field for it.
	MaxTokens    int
	MaxTokensKey MaxTokensKey
	MaxContext   int
	Temperature  *float64
	// ExtraBody is merged into each request.
	ExtraBody      map[string]json.RawMessage
	RequestTimeout time.Duration
	ConnectTimeout time.Duration
	RateLimit      RateLimit
}

// Command is the name of an agent's program that can serve as a model.
type Command string

// MaxTokensKey is a name for a request's limit on output.
type MaxTokensKey string

// The names. OpenAI's reasoning models take only the second, and many other servers only the first.
const (
	MaxTokens           MaxTokensKey = "max_tokens"
	MaxCompletionTokens MaxTokensKey = "max_completion_tokens"
)

// RateLimit paces the calls to a model.
type RateLimit struct {
	// RPM and TPM are requests and tokens a minute. Burst requests may start at once.
	RPM, TPM, Burst int
	MaxInflight     int
}

// Agents holds each stage's overrides of [Config.LLM].
type Agents struct {
	Split, Edit Model
}

// Embedding says how to reach an embedding model.
type Embedding struct {
	BaseURL, Name, APIKey string
	// Dim is the size that vectors must have, or 0 for whatever the model gives.
	Dim int
}

// Search says how results are ranked.
type Search struct {
	Rerank bool
}

// Configured reports whether m names an endpoint or a program.
func (m Model) Configured() bool { return m.Command != "" || m.BaseURL != "" }

// Over returns m with what it leaves unset taken from base.
func (m Model) Over(base Model) Model {
	if !m.Configured() {
		m.Command, m.BaseURL = base.Command, base.BaseURL
	}
	// A key goes only to the endpoint that it was written for.
	if !base.Configured() || m.BaseURL == base.BaseURL {
		m.APIKey = cmp.Or(m.APIKey, base.APIKey)
	}
	if !base.Configured() || m.Command == base.Command {
		m.Name = cmp.Or(m.Name, base.Name)
	}
	if m.ExtraBody == nil {
		m.ExtraBody = base.ExtraBody
	}
	m.MaxTokens = cmp.Or(m.MaxTokens, base.MaxTokens)
	m.MaxTokensKey = cmp.Or(m.MaxTokensKey, base.MaxTokensKey)
	m.MaxContext = cmp.Or(m.MaxContext, base.MaxContext)
	m.Temperature = cmp.Or(m.Temperature, base.Temperature)
	m.RequestTimeout = cmp.Or(m.RequestTimeout, base.RequestTimeout)
	m.ConnectTimeout = cmp.Or(m.ConnectTimeout, base.ConnectTimeout)
	m.RateLimit.RPM = cmp.Or(m.RateLimit.RPM, base.RateLimit.RPM)
	m.RateLimit.TPM = cmp.Or(m.RateLimit.TPM, base.RateLimit.TPM)
	m.RateLimit.Burst = cmp.Or(m.RateLimit.Burst, base.RateLimit.Burst)
	m.RateLimit.MaxInflight = cmp.Or(m.RateLimit.MaxInflight, base.RateLimit.MaxInflight)
	return m
}
