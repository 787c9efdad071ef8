// Package config reads config.yaml.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"
)

// Config is what config.yaml can set.
type Config struct {
	// SkillDir is the folder of the skills' repositories as an absolute path,
	// or empty for the default.
	SkillDir string
	Ingest   Ingest
	Install  Install
	LLM      Model
	Agents   Agents
	// DailyTokens is the most that all models together may take in and give out in a day.
	DailyTokens int
	Embedding   Embedding
	Search      Search
	Canary      Canary
	Mine        Mine
	Watcher     Watcher
}

// Ingest says how logs are read.
type Ingest struct {
	// MaskPatterns are valid RE2 expressions for text to redact.
	MaskPatterns []string
	// Settle is how long a log must stay unchanged before the daemon reads it.
	Settle time.Duration
}

// Watcher says when a change to a file is acted on.
type Watcher struct {
	// EditSettle is how long a hand edit of an installed skill must stay unchanged before it is committed.
	EditSettle time.Duration
	// Poll is how often the daemon checks for changes that it was not notified of.
	Poll time.Duration
}

// Install says how skills reach the agents.
type Install struct {
	Mode InstallMode
}

// InstallMode is a way to put a skill into an agent's folder.
type InstallMode string

// The modes.
const (
	Link InstallMode = "link"
	Copy InstallMode = "copy"
)

// Default returns the settings that apply without a file.
func Default() Config {
	return Config{
		Install:     Install{Mode: Link},
		DailyTokens: 200_000,
		Canary:      defaultCanary,
		Watcher:     Watcher{EditSettle: 3 * time.Minute, Poll: time.Minute},
		Ingest:      Ingest{Settle: 2 * time.Minute},
	}
}

// ErrInvalid matches each error of [Load].
var ErrInvalid = errors.New("invalid settings")

type loadError struct{ error }

func (e loadError) Unwrap() []error { return []error{ErrInvalid, e.error} }

// Load reads the file at path, which need not exist. It looks up each ${VAR},
// and the home folder for a "~", with getenv.
func Load(path string, getenv func(string) string) (cfg Config, warnings []string, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Default(), nil, nil
	} else if err != nil {
		return Config{}, nil, loadError{fmt.Errorf("read config: %w", err)}
	}
	l := loader{path: path, getenv: getenv, cfg: Default()}
	if err := l.load(data); err != nil {
		return Config{}, nil, loadError{err}
	}
	var unused []string
	for _, v := range l.values {
		if l.isIdle(v.key) {
			unused = append(unused, v.key)
		}
	}
	if len(unused) > 0 {
		warnings = append(warnings, fmt.Sprintf("%s: these keys have no effect in knack: %s", path, strings.Join(unused, ", ")))
	}
	return l.cfg, warnings, nil
}
