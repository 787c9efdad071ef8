package home

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/sdk/adapter"
)

// Locate returns the person's environment and knack's folder, which it creates if needed.
func Locate(getenv func(string) string) (env place.Env, dir string, err error) {
	variable := "HOME"
	if runtime.GOOS == "windows" {
		variable = "USERPROFILE"
	}
	home := getenv(variable)
	if !filepath.IsAbs(home) {
		return env, "", fmt.Errorf("$%s is %q: set it to the full path of your home folder", variable, home)
	}
	env = place.Env{Home: place.Resolved(home), Getenv: getenv}
	dir, ok := env.Resolve(adapter.Path{"$KNACK_HOME"}, "")
	if !ok {
		dir, err = filepath.Abs(cmp.Or(getenv("KNACK_HOME"), filepath.Join(home, ".knack")))
	}
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return env, "", fmt.Errorf("make knack's folder: %w\nhint: set KNACK_HOME to a folder that you can write to", err)
	}
	dir = place.Resolved(dir)
	env.ProfileDir = filepath.Join(dir, "profiles")
	closeToOthers(dir, env.Home)
	return env, dir, nil
}
