package place

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/knack/knack/sdk/adapter"
)

// A profile is one setting of the variables that move agents' folders. People switch between several, and each must keep
// its logs and skills while knack runs in another. Each profile is a file of its own, so that recording one needs no lock.
type profile struct {
	// Variables holds the full paths of those that are set.
	Variables map[string]string `json:"variables"`
}

// RememberProfile records the folders that e's variables name for these agents. Later runs find them by [Env.ProfilesOf].
func (e Env) RememberProfile(agents []adapter.Manifest) error {
	if e.ProfileDir == "" {
		return nil
	}
	p := profile{Variables: map[string]string{}}
	for _, m := range agents {
		for _, name := range Variables(m) {
			if path, ok := e.Resolve(adapter.Path{"$" + name}, ""); ok {
				p.Variables[name] = path
			}
		}
	}
	data, err := json.Marshal(p)
	if err != nil {
		return err
	}
	sum := sha256.Sum256(data)
	path := filepath.Join(e.ProfileDir, fmt.Sprintf("%x.json", sum[:8]))
	if saved, _ := os.ReadFile(path); bytes.Equal(saved, data) {
		return nil
	}
	if err = os.MkdirAll(e.ProfileDir, 0o700); err == nil {
		err = os.WriteFile(path, data, 0o600)
	}
	if err != nil {
		return fmt.Errorf("record where the agents' folders are: %w", err)
	}
	return nil
}

// Profiles returns e, and then the environments of the profiles that were remembered.
func (e Env) Profiles() []Env {
	all := []Env{e}
	files, _ := os.ReadDir(e.ProfileDir) // there may be none yet
	for _, file := range files {
		var p profile
		// A file that was cut short is written again by the next run in its profile.
		if data, err := os.ReadFile(filepath.Join(e.ProfileDir, file.Name())); err == nil && json.Unmarshal(data, &p) == nil {
			all = append(all, Env{Home: e.Home, Getenv: func(name string) string { return p.Variables[name] }})
		}
	}
	return all
}

// ProfilesOf returns those of [Env.Profiles] in which one of the agent's home folders exists.
func (e Env) ProfilesOf(m adapter.Manifest) []Env {
	return slices.DeleteFunc(e.Profiles(), func(env Env) bool {
		return !slices.ContainsFunc(m.Homes, func(home adapter.Path) bool {
			path, ok := env.Resolve(home, "")
			return ok && exists(path)
		})
	})
}

// ResolveAll returns the different places that p names: the one in the first environment, and those that exist in the others.
func ResolveAll(envs []Env, p adapter.Path, checkout string) (paths []string) {
	for i, env := range envs {
		path, ok := env.Resolve(p, checkout)
		same := func(other string) bool { return other == path || Resolved(other) == Resolved(path) }
		if ok && !slices.ContainsFunc(paths, same) && (i == 0 || exists(path)) {
			paths = append(paths, path)
		}
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
