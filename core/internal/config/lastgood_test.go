package config_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/knack/knack/core/internal/config"
)

func TestLastGood(t *testing.T) {
	const endpoint = "llm: {base_url: 'http://localhost:1', model: m}\n"
	for name, c := range map[string]struct {
		good, now        string
		skillDir, models bool
		mode             config.InstallMode
	}{
		"a misspelt key":          {good: "skill_dir: library\ninstall: {mode: copy}\n" + endpoint, now: "skil_dir: x", skillDir: true, models: true, mode: config.Copy},
		"an unset variable":       {good: "skill_dir: ${DIR}\n" + endpoint, now: "skill_dir: ${DIR}\n", skillDir: true, mode: config.Link},
		"none kept, a bad value":  {now: "canary: {enabled: maybe}\nskill_dir: library\ninstall: {mode: copy}\n" + endpoint, skillDir: true, mode: config.Copy},
		"none kept, bad YAML":     {now: "install: [\nskill_dir: library\n", skillDir: true, mode: config.Link},
		"none kept, a new folder": {now: "skill_dir: unused\ninstall: {mode: cpy}\n", mode: config.Link},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			path, library := filepath.Join(dir, "config.yaml"), filepath.Join(dir, "library")
			must := func(err error) {
				if t.Helper(); err != nil {
					t.Fatal(err)
				}
			}
			must(os.Mkdir(library, 0o700))
			if c.good != "" {
				must(os.WriteFile(path, []byte(c.good), 0o600))
				cfg, _, err := config.Load(path, func(string) string { return library })
				must(err)
				must(config.LastGood(path).Keep(cfg))
			}
			must(os.WriteFile(path, []byte(c.now), 0o600))
			cfg, _ := config.LastGood(path).Load(func(string) string { return "" })
			if (cfg.SkillDir == library) != c.skillDir || !c.skillDir && cfg.SkillDir != "" || cfg.Install.Mode != c.mode || (cfg.LLM.BaseURL != "") != c.models {
				t.Errorf("got %+v", cfg)
			}
		})
	}
}

func TestSpellingsOfTrueAndFalse(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.yaml")
	for text, want := range map[string]bool{"TRUE": true, "True": true, "yes": true, "On": true, "y": true, "FALSE": false, "No": false, "off": false} {
		if err := os.WriteFile(path, []byte("canary: {enabled: "+text+"}"), 0o600); err != nil {
			t.Fatal(err)
		}
		if cfg, _, err := config.Load(path, os.Getenv); err != nil || cfg.Canary.Enabled != want {
			t.Errorf("%s: got %v, %v", text, cfg.Canary.Enabled, err)
		}
	}
}
