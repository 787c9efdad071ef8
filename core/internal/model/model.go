// Package model talks to language and embedding models, through an
// OpenAI-compatible endpoint or an agent's program, within a daily cap on tokens.
package model

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/knack/knack/core/internal/config"
	"github.com/knack/knack/core/internal/domain"
)

// Stage is a job that a model can do.
type Stage string

// The stages. llm_agents.split serves Split and Judge, and llm_agents.edit serves Write, each
// overriding llm. Split is served only if llm_agents.split is set. Rerank uses llm.
const (
	Split  Stage = "split"
	Write  Stage = "write"
	Judge  Stage = "judge"
	Rerank Stage = "rerank"
)

// Errors to match with [errors.Is].
var (
	ErrCap      = errors.New("the daily cap on tokens is reached")
	ErrOverflow = errors.New("the request is too long for the model")
	// ErrBadReply is for one request that got no usable reply, though others may: the reply has no
	// JSON, was cut off, filtered or refused, is only thinking or an error, or was not accepted.
	ErrBadReply = errors.New("the model gave no usable reply")
	// ErrNotAsked is what an estimating client returns in place of making a call.
	ErrNotAsked = errors.New("the model was not asked")
)

// Request is a question whose answer is JSON.
type Request struct {
	Stage          Stage
	System, Prompt string
	// Schema is a JSON Schema of the reply that OpenAI's strict mode takes, or nil.
	Schema json.RawMessage
	// MaxOutput is the number of tokens that the answer needs, thinking aside.
	MaxOutput int
	// Attempts is the most replies to ask for until one is accepted. 0 means three.
	Attempts int
}

// Ledger keeps what was spent on each day, and accepted replies.
type Ledger interface {
	Spent(day string) (domain.Spend, error)
	// Spend adds to a day, unless its tokens would then be more than limit. It is atomic, and durable when it returns.
	Spend(day string, change domain.Spend, limit int) (before domain.Spend, added bool, _ error)
	Reply(key string) (reply string, ok bool, err error)
	KeepReply(key, reply string, now time.Time) error
}

// Options configure a client.
type Options struct {
	// Quota, if set, returns a cap on a day's tokens that applies beside that of the settings, or 0.
	Quota  func() (int, error)
	Config config.Config
	Ledger Ledger
	// Scrub masks secrets. All text that is sent passes through it.
	Scrub func(string) string
	// Getenv gives the PATH on which an agent's program is found, and that program's environment.
	Getenv func(string) string
	// Allowed, if set, returns the agent that the person has allowed to write skills, or none. It
	// serves Write unless the settings name a model for that. It is asked each time, since the answer may change.
	Allowed func() Agent
	// BeforeCall, if set, is called before each call to a model, and must not wait.
	BeforeCall func()
	// Now defaults to [time.Now].
	Now func() time.Time
}
