package config

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/knack/knack/core/internal/atomicfile"
)

// LastGood keeps the settings that last loaded, for the commands that must work while the file has a mistake.
// It is the path of config.yaml.
type LastGood string

func (g LastGood) dir() string { return filepath.Join(filepath.Dir(string(g)), "last-good-config") }

// textFile holds the file as it was written, so the value of a ${VAR} never reaches the disk.
func (g LastGood) textFile() string { return filepath.Join(g.dir(), "config.yaml") }

// skillDirFile holds the skills' folder, which must be found even if the variable that named it is not set.
func (g LastGood) skillDirFile() string { return filepath.Join(g.dir(), "skill_dir") }

// Keep records the file, which has just loaded as cfg.
func (g LastGood) Keep(cfg Config) error {
	text, err := os.ReadFile(string(g))
	if errors.Is(err, fs.ErrNotExist) {
		return g.Discard()
	} else if err != nil {
		return err
	}
	if err := os.MkdirAll(g.dir(), 0o700); err != nil {
		return err
	}
	if err := writeIfChanged(g.skillDirFile(), []byte(cfg.SkillDir)); err != nil {
		return err
	}
	return writeIfChanged(g.textFile(), text)
}

// Discard deletes what was kept.
func (g LastGood) Discard() error { return os.RemoveAll(g.dir()) }

func writeIfChanged(path string, data []byte) error {
	if saved, err := os.ReadFile(path); err == nil && bytes.Equal(saved, data) {
		return nil
	}
	return atomicfile.Write(path, data, 0o600)
}

// Load returns the settings to use in place of a file that does not load, and a phrase that says which they are.
func (g LastGood) Load(getenv func(string) string) (cfg Config, which string) {
	text, err := os.ReadFile(g.textFile())
	if err != nil {
		text, _ = os.ReadFile(string(g)) // an unreadable file gives the defaults
		cfg, _ = g.salvage(text, getenv)
		if _, err := os.Stat(cfg.SkillDir); err != nil {
			cfg.SkillDir = "" // no skill was ever put there
		}
		return withoutModels(cfg), "the settings that can be read, and the defaults for the rest"
	}
	cfg, whole := g.salvage(text, getenv)
	if dir, err := os.ReadFile(g.skillDirFile()); err == nil {
		cfg.SkillDir = string(dir)
	}
	if !whole {
		cfg = withoutModels(cfg)
	}
	return cfg, "the last good settings"
}

// salvage reads the keys that have no mistake, and reports whether that is all of them.
func (g LastGood) salvage(text []byte, getenv func(string) string) (_ Config, whole bool) {
	l := loader{path: string(g), getenv: getenv, cfg: Default()}
	if l.load(text) == nil {
		return l.cfg, true
	}
	l.cfg, l.skipMistakes = Default(), true
	if l.load(text) != nil {
		// The YAML is malformed, but the line that says where the skills are may be sound.
		for line := range bytes.Lines(text) {
			if bytes.HasPrefix(line, []byte("skill_dir:")) {
				_ = l.load(line)
			}
		}
	}
	return l.cfg, false
}

// withoutModels turns all models off. It is for partly read settings, which may lack a mask pattern, so that nothing is sent
// unmasked.
func withoutModels(cfg Config) Config {
	cfg.LLM, cfg.Agents, cfg.Embedding, cfg.Search = Model{}, Agents{}, Embedding{}, Search{}
	return cfg
}
