package model

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/config"
)

// Agent is an agent's program on this machine.
type Agent struct {
	Command config.Command
	// Folders hold the program and its runtime. They go before PATH, since a daemon's may lack them.
	Folders []string
}

// Adapter names the adapter that reads the agent's logs.
func (a Agent) Adapter() string { return programs[a.Command].adapter }

// Commands returns the names of the programs that can serve as a model, sorted.
func Commands() []config.Command { return slices.Sorted(maps.Keys(programs)) }

// FindAgents returns those of [Commands] that are in the folders of path. It runs none.
func FindAgents(path string) []Agent {
	var found []Agent
	for _, command := range Commands() {
		program, ok := lookPath(path, string(command))
		if !ok {
			continue
		}
		agent := Agent{Command: command, Folders: []string{filepath.Dir(program)}}
		if runtime, ok := lookPath(path, "node"); ok { // an agent that npm installed starts with it
			agent.Folders = slices.Compact(append(agent.Folders, filepath.Dir(runtime)))
		}
		found = append(found, agent)
	}
	return found
}

// Supposing returns an estimating client that acts as if the person had allowed the agent.
func (c *Client) Supposing(agent config.Command) *Client {
	return &Client{shared: c.shared, estimating: true, supposed: agent}
}

// UsesAllowed reports whether it is the allowed agent that serves Write.
func (c *Client) UsesAllowed() bool { return c.chats[Write] == nil && c.Serves(Write) }

// allowedChat returns nil if no agent is allowed.
func (c *Client) allowedChat() *chat {
	agent := Agent{Command: c.supposed}
	if agent.Command == "" && c.opts.Allowed != nil {
		agent = c.opts.Allowed()
	}
	how, known := programs[agent.Command]
	if !known {
		return nil
	}
	// The limits under llm apply to the allowed agent. The model name there was meant for another backend, so it is dropped.
	m := config.Model{Command: agent.Command}.Over(c.opts.Config.Agents.Edit.Over(c.opts.Config.LLM))
	m.Name = ""
	getenv := func(name string) string {
		if name != "PATH" {
			return c.opts.Getenv(name)
		}
		return strings.Join(slices.Concat(agent.Folders, filepath.SplitList(c.opts.Getenv(name))), string(filepath.ListSeparator))
	}
	otherwise := "run `knack writer " + string(agent.Command) + "` if it has moved, or `knack writer off`"
	return &chat{target{m, c.allowedPacer}, &program{how, m, getenv, c.scrub, otherwise}}
}
