package home

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/config"
	"github.com/knack/knack/core/internal/postgres"
	"github.com/knack/knack/sdk/client"
)

// Settings returns the settings of config.yaml in knack's folder, with the defaults of those that it lacks.
func Settings(dir string, getenv func(string) string) ([]client.Setting, error) {
	all, err := config.Explain(filepath.Join(dir, "config.yaml"), getenv)
	inDatabase := getenv(postgres.Variable) != ""
	if !inDatabase && !slices.ContainsFunc(all, func(s config.Setting) bool { return s.Key == "skill_dir" }) {
		all = append(all, config.Setting{Key: "skill_dir", Value: filepath.Join(dir, "skill")})
	}
	settings := make([]client.Setting, len(all))
	for i, s := range all {
		source := client.DefaultSource
		if s.Line > 0 {
			source = fmt.Sprintf("config.yaml:%d", s.Line)
		}
		if len(s.Variables) > 0 {
			source += ", from $" + strings.Join(s.Variables, " and $")
		}
		if s.Idle || (inDatabase && s.Key == "skill_dir") {
			source += ", with no effect"
		}
		settings[i] = client.Setting{Key: s.Key, Value: s.Value, Source: source}
	}
	return settings, err
}
