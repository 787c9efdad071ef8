package model

import (
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/config"
	"github.com/knack/knack/core/internal/domain"
)

// Client asks the configured models. It is safe for concurrent use.
type Client struct {
	*shared
	estimating bool
	// supposed stands in for the allowed agent, in an estimate of what allowing it would cost.
	supposed config.Command
	// around is what [Client.Around] was given.
	around func(call func()) error

	mu   sync.Mutex
	used domain.Spend
}

// shared is what a client has in common with those made from it.
type shared struct {
	opts   Options
	ledger Ledger
	scrub  func(string) string
	clock  *clock
	budget *budget
	chats  map[Stage]*chat
	// embeddings is nil unless they are configured.
	embeddings *embeddings
	// allowedPacer paces the calls to the allowed agent.
	allowedPacer *pacer
}

// New returns a client. It does no I/O.
func New(opts Options) *Client {
	cfg, clock := opts.Config, newClock(opts.Now)
	s := &shared{
		opts:   opts,
		ledger: opts.Ledger,
		scrub:  scrubber(opts),
		clock:  clock,
		budget: &budget{ledger: opts.Ledger, most: cfg.DailyTokens, quota: opts.Quota, clock: clock},
		chats:  map[Stage]*chat{},
	}
	pacers := pacers{}
	s.allowedPacer = pacers.of(cfg.Agents.Edit.Over(cfg.LLM))
	for stage, own := range map[Stage]struct {
		config.Model
		section string
	}{
		Split:  {cfg.Agents.Split, "llm_agents.split"},
		Judge:  {cfg.Agents.Split, "llm_agents.split"},
		Write:  {cfg.Agents.Edit, "llm_agents.edit"},
		Rerank: {},
	} {
		if own.BaseURL == "" && own.APIKey == "" {
			own.section = "llm" // hints name the section that has the endpoint and its key
		}
		m := own.Over(cfg.LLM)
		if !m.Configured() || stage == Split && reflect.ValueOf(own.Model).IsZero() {
			continue
		}
		s.chats[stage] = &chat{target: newTarget(m, pacers)}
		if m.Command != "" {
			s.chats[stage].backend = &program{programs[m.Command], m, opts.Getenv, s.scrub, "change llm.command"}
		} else {
			s.chats[stage].backend = newEndpoint(m, own.section, s.scrub, clock)
		}
	}
	if e := cfg.Embedding; e.BaseURL != "" {
		m := config.Model{
			BaseURL: e.BaseURL, Name: e.Name, APIKey: e.APIKey,
			RequestTimeout: cfg.LLM.RequestTimeout, ConnectTimeout: cfg.LLM.ConnectTimeout,
		}
		s.embeddings = &embeddings{target: newTarget(m, pacers), endpoint: newEndpoint(m, "embedding", s.scrub, clock), dim: e.Dim}
	}
	return &Client{shared: s}
}

// chatFor returns the model that serves the stage now, or nil.
func (c *Client) chatFor(stage Stage) *chat {
	switch {
	case c == nil:
		return nil
	case stage == Write && c.chats[Write] == nil:
		return c.allowedChat()
	}
	return c.chats[stage]
}

// Serves reports whether a model is configured or allowed for the stage.
func (c *Client) Serves(stage Stage) bool { return c.chatFor(stage) != nil }

// Name says which model serves the stage, or is empty if none does. It holds no key.
func (c *Client) Name(stage Stage) string {
	if m := c.chatFor(stage); m != nil {
		return m.name()
	}
	return ""
}

// Distinct returns the stages that have a model, grouped by identical model settings.
func (c *Client) Distinct() [][]Stage {
	var groups [][]Stage
	var models []config.Model
	for _, stage := range []Stage{Write, Split, Judge, Rerank} {
		m := c.chatFor(stage)
		if m == nil {
			continue
		}
		i := slices.IndexFunc(models, func(other config.Model) bool { return reflect.DeepEqual(other, m.Model) })
		if i < 0 {
			i, groups, models = len(groups), append(groups, nil), append(models, m.Model)
		}
		groups[i] = append(groups[i], stage)
	}
	return groups
}

// Estimating returns a client that sends nothing and writes nothing. Where it
// would make a call, it counts one and returns [ErrNotAsked].
func (c *Client) Estimating() *Client { return &Client{shared: c.shared, estimating: true} }

// Counting returns a client that makes calls, and whose [Client.Used] starts at nothing.
func (c *Client) Counting() *Client { return &Client{shared: c.shared} }

// Around has each later call of [Client.Ask] made through wrap. If wrap fails, Ask returns its error, and neither uses nor keeps
// the reply. The client must not be in use.
func (c *Client) Around(wrap func(call func()) error) { c.around = wrap }

// Used returns what this client spent or, if it is estimating, would spend.
func (c *Client) Used() domain.Spend {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.used
}

func (c *Client) count(spent domain.Spend) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.used = c.used.Plus(spent)
}

// Today returns what all clients spent today, with what calls in flight may yet spend.
func (c *Client) Today() (domain.Spend, error) { return c.LastDays(1) }

// LastDays returns what was spent in the n days that end with today.
func (c *Client) LastDays(n int) (domain.Spend, error) {
	var sum domain.Spend
	year, month, today := c.clock.now().Date()
	for back := range n {
		spent, err := c.ledger.Spent(day(time.Date(year, month, today-back, 0, 0, 0, 0, time.UTC)))
		if err != nil {
			return sum, err
		}
		sum = sum.Plus(spent)
	}
	return sum, nil
}

// DailyTokens returns the cap.
func (c *Client) DailyTokens() int { return c.budget.limit() }
