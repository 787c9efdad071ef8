package config

import (
	"maps"
	"slices"
	"strings"
)

// Commands are the values of llm.command. Package model says how each is run.
const (
	Claude   Command = "claude"
	Codex    Command = "codex"
	OpenCode Command = "opencode"
)

// modelSections holds the sections that take modelSettings.
var modelSections = map[string]func(*Config) *Model{
	"llm":              func(c *Config) *Model { return &c.LLM },
	"llm_agents.split": func(c *Config) *Model { return &c.Agents.Split },
	"llm_agents.edit":  func(c *Config) *Model { return &c.Agents.Edit },
}

var modelSettings = map[string]func(*Model, value) error{
	"command": func(m *Model, v value) (err error) {
		if m.Command, err = oneOf(v, Claude, Codex, OpenCode); err != nil {
			return err
		}
		return m.oneWay(v)
	},
	"base_url": func(m *Model, v value) (err error) {
		if m.BaseURL, err = v.url(); err != nil {
			return err
		}
		return m.oneWay(v)
	},
	"max_tokens_key": func(m *Model, v value) (err error) {
		m.MaxTokensKey, err = oneOf(v, MaxTokens, MaxCompletionTokens)
		return err
	},
	"temperature": func(m *Model, v value) error {
		temperature, err := v.number()
		m.Temperature = &temperature
		return err
	},
	"extra_body": func(m *Model, v value) (err error) {
		m.ExtraBody, err = v.object()
		// With these, a call could give out more than was reserved for it.
		for _, key := range []string{"model", "messages", "stream", "n", "best_of", "n_predict", string(MaxTokens), string(MaxCompletionTokens)} {
			if _, ok := m.ExtraBody[key]; ok {
				return v.errorf("%s is knack's to set; remove it", key)
			}
		}
		return err
	},
	"model":                    func(m *Model, v value) error { return into(&m.Name, v.text) },
	"api_key":                  func(m *Model, v value) error { return into(&m.APIKey, v.apiKey) },
	"max_tokens":               func(m *Model, v value) error { return into(&m.MaxTokens, v.count) },
	"max_context":              func(m *Model, v value) error { return into(&m.MaxContext, v.count) },
	"request_timeout":          func(m *Model, v value) error { return into(&m.RequestTimeout, v.seconds) },
	"connect_timeout":          func(m *Model, v value) error { return into(&m.ConnectTimeout, v.seconds) },
	"rate_limit.rpm":           func(m *Model, v value) error { return into(&m.RateLimit.RPM, v.count) },
	"rate_limit.tpm":           func(m *Model, v value) error { return into(&m.RateLimit.TPM, v.count) },
	"rate_limit.request_burst": func(m *Model, v value) error { return into(&m.RateLimit.Burst, v.count) },
	"rate_limit.max_inflight":  func(m *Model, v value) error { return into(&m.RateLimit.MaxInflight, v.count) },
}

// endpointKeys are the modelSettings that mean nothing to a command.
var endpointKeys = []string{"api_key", "temperature", "extra_body", "connect_timeout", "max_tokens_key"}

// limitKeys also apply to an agent that the person allows to write, which the file does not name.
var limitKeys = []string{"llm.request_timeout", "llm.max_tokens", "llm.max_context"}

// withModels returns others and the keys of each of modelSections.
func withModels(others map[string]setter) map[string]setter {
	all := maps.Clone(others)
	for section, model := range modelSections {
		for key, set := range modelSettings {
			all[join(section, key)] = func(c *Config, v value) error { return set(model(c), v) }
		}
	}
	return all
}

func (m *Model) oneWay(v value) error {
	if m.Command != "" && m.BaseURL != "" {
		return v.errorf("set command or base_url, not both")
	}
	return nil
}

// idle reports whether a key that has a meaning is left without effect by the rest of the file.
func (c *Config) idle(path string) bool {
	if strings.HasPrefix(path, "embedding.") {
		return c.Embedding.BaseURL == ""
	}
	if slices.Contains(limitKeys, path) {
		return false
	}
	if path == "search.rerank" {
		return c.Search.Rerank && !c.LLM.Configured()
	}
	for section, model := range modelSections {
		key, ok := strings.CutPrefix(path, section+".")
		if !ok || modelSettings[key] == nil {
			continue
		}
		users := []Model{*model(c)}
		if section == "llm" {
			users = append(users, c.Agents.Split, c.Agents.Edit)
		}
		return !slices.ContainsFunc(users, func(m Model) bool {
			m = m.Over(c.LLM)
			return m.BaseURL != "" || m.Command != "" && !slices.Contains(endpointKeys, key)
		})
	}
	return false
}
