package config

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"strings"
)

// A setter stores the value of a key.
type setter func(*Config, value) error

// settings holds the keys that have a meaning, by dotted path. A key that is
// added here overrides its entry in xskillKeys.
var settings = withModels(withCanary(map[string]setter{
	"skill_dir": func(c *Config, v value) (err error) {
		c.SkillDir, err = v.path()
		return err
	},
	"ingest.mask_patterns": func(c *Config, v value) (err error) {
		c.Ingest.MaskPatterns, err = v.list(func(pattern string) error {
			_, err := regexp.Compile(pattern)
			return err
		})
		return err
	},
	"install.mode": func(c *Config, v value) (err error) {
		c.Install.Mode, err = oneOf(v, Link, Copy)
		return err
	},
	"llm.daily_tokens":   func(c *Config, v value) error { return into(&c.DailyTokens, v.count) },
	"embedding.base_url": func(c *Config, v value) error { return into(&c.Embedding.BaseURL, v.url) },
	"embedding.model":    func(c *Config, v value) error { return into(&c.Embedding.Name, v.text) },
	"embedding.api_key":  func(c *Config, v value) error { return into(&c.Embedding.APIKey, v.apiKey) },
	"embedding.dim":      func(c *Config, v value) error { return into(&c.Embedding.Dim, v.count) },
	"embedding.api": func(_ *Config, v value) error {
		_, err := oneOf(v, "openai")
		return err
	},
	"search.rerank":         func(c *Config, v value) error { return into(&c.Search.Rerank, v.flag) },
	"ingest.settle_seconds": func(c *Config, v value) error { return into(&c.Ingest.Settle, v.seconds) },
	"watcher.poll_interval": func(c *Config, v value) (err error) {
		if c.Watcher.Poll, err = v.seconds(); err == nil && c.Watcher.Poll == 0 {
			return v.errorf("want more than 0 seconds")
		}
		return err
	},
	"watcher.edit_settle_seconds": func(c *Config, v value) error { return into(&c.Watcher.EditSettle, v.seconds) },
}))

func into[T any](field *T, read func() (T, error)) (err error) {
	*field, err = read()
	return err
}

// xskillKeys are the keys of xskill's config.yaml, by section. Nothing below
// one of them is checked.
var xskillKeys = map[string]string{
	"":            "interests pricing server agent_worker task_graph recommend skillhub llm_skill",
	"llm_agents":  "cluster",
	"canary":      "scope_top_n total_samples jam_threshold min_jam_age_sec jam_plateau_sec",
	"watcher":     "poll_interval full_reconcile_interval max_concurrent",
	"ingest":      "settle_seconds",
	"skill_opt":   "enabled n_cases runs_per_case max_iters max_llm_calls train_frac",
	"team.server": "traj_root skill_slots ranked_slots allow_anonymous_user privacy_mode",
	"dashboard":   "enabled public password admins admin_password",
}

// keyKind says what a dotted path names.
type keyKind int

const (
	unknownKey keyKind = iota
	sectionKey
	unusedKey
	usedKey
)

var schema = func() map[string]keyKind {
	kinds := map[string]keyKind{}
	for section, keys := range xskillKeys {
		for key := range strings.FieldsSeq(keys) {
			kinds[join(section, key)] = unusedKey
		}
	}
	for key := range settings {
		kinds[key] = usedKey
	}
	for key := range maps.Clone(kinds) {
		for i, c := range key {
			if c == '.' {
				kinds[key[:i]] = sectionKey
			}
		}
	}
	return kinds
}()

func join(section, key string) string {
	if section == "" {
		return key
	}
	return section + "." + key
}

// unknown returns the error for a key that the section does not have.
func unknown(section, key string) error {
	path := join(section, key)
	best, least := "", math.MaxInt
	for candidate := range schema {
		cost := 2 * distance(strings.ToLower(path), candidate)
		if strings.HasSuffix("."+candidate, "."+key) { // right key, wrong section
			cost = min(cost, 3)
		}
		if cost < least || cost == least && candidate < best {
			best, least = candidate, cost
		}
	}
	return fmt.Errorf("unknown key %q; the nearest is %q", path, best)
}

// distance counts the insertions, deletions and replacements that turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
