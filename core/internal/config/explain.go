package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Setting is a key with the value that is in force.
type Setting struct {
	Key, Value string
	// Line is where the file sets it, and 0 for a default. Variables are those that its value refers to.
	Line      int
	Variables []string
	// Idle says that the file sets it to no effect.
	Idle bool
}

// defaults returns the values of the keys that have one without a file.
func defaults() map[string]any {
	d := Default()
	return map[string]any{
		"install.mode": d.Install.Mode, "ingest.settle_seconds": d.Ingest.Settle.Seconds(),
		"llm.daily_tokens": d.DailyTokens, "search.rerank": d.Search.Rerank, "mine.auto_prune": d.Mine.AutoPrune,
		"watcher.poll_interval": d.Watcher.Poll.Seconds(), "watcher.edit_settle_seconds": d.Watcher.EditSettle.Seconds(),
		"canary.enabled": d.Canary.Enabled, "canary.probability": d.Canary.Probability, "canary.rotate_interval": d.Canary.Rotate.Seconds(),
		"canary.min_samples": d.Canary.MinSamples, "canary.max_samples": d.Canary.MaxSamples, "canary.max_days_hold": int(d.Canary.MaxHold / day),
	}
}

// Explain returns, by key, what the file at path sets and the defaults of the rest. It shows no value that may be a secret.
func Explain(path string, getenv func(string) string) ([]Setting, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, loadError{fmt.Errorf("read config: %w", err)}
	}
	l := loader{path: path, getenv: getenv, cfg: Default()}
	if err := l.load(data); err != nil {
		return nil, loadError{err}
	}
	all := map[string]Setting{}
	for key, value := range defaults() {
		all[key] = Setting{Key: key, Value: fmt.Sprint(value)}
	}
	for _, v := range l.values {
		all[v.key] = Setting{Key: v.key, Value: v.shown(), Line: v.node.Line, Variables: variablesIn(v.node), Idle: l.isIdle(v.key)}
	}
	return slices.SortedFunc(maps.Values(all), func(a, b Setting) int { return strings.Compare(a.Key, b.Key) }), nil
}

// shown returns a value as the person may see it. A mask pattern often is the very secret that it masks.
func (v value) shown() string {
	switch {
	case schema[v.key] != usedKey, strings.HasSuffix(v.key, ".api_key"), v.node.Kind == yaml.MappingNode:
		return "(set)"
	case v.node.Kind == yaml.SequenceNode:
		return fmt.Sprintf("(a list of %d)", len(v.node.Content))
	case v.key == "skill_dir":
		return v.loader.cfg.SkillDir
	}
	text, _ := v.text() // loading has refused a value that cannot be read
	return text
}

func variablesIn(node *yaml.Node) (names []string) {
	for _, found := range reference.FindAllString(node.Value, -1) {
		names = append(names, strings.Trim(found, "${}"))
	}
	for _, child := range node.Content {
		names = append(names, variablesIn(child)...)
	}
	return names
}
