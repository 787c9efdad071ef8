package cli

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/shell"
)

func newRoot() *cobra.Command {
	return (&app{streams: &streams{}, getenv: func(string) string { return "" }}).root()
}

func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	for _, sub := range cmd.Commands() {
		visit(sub)
		eachCommand(sub, visit)
	}
}

func TestEachCommandHasExamplesThatItAccepts(t *testing.T) {
	call := regexp.MustCompile(`\bknack ([^|>#\n]*)`)
	described := map[string]bool{}
	eachCommand(newRoot(), func(cmd *cobra.Command) {
		described[strings.TrimPrefix(cmd.CommandPath(), "knack ")] = true
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for _, line := range call.FindAllStringSubmatch(cmd.Example, -1) {
			words, err := shell.Fields(line[1], func(string) string { return "" })
			if err != nil {
				t.Fatalf("%q: %v", line[0], err)
			}
			found, rest, err := newRoot().Find(words)
			for _, check := range []func() error{
				func() error { return found.ParseFlags(rest) },
				func() error { return found.ValidateArgs(found.Flags().Args()) },
				func() error { return found.ValidateRequiredFlags() },
				func() error { return found.ValidateFlagGroups() },
			} {
				if err == nil {
					err = check()
				}
			}
			if err != nil {
				t.Errorf("%q: %v", line[0], err)
			}
		}
	})
	for path := range examples {
		if !described[path] {
			t.Errorf("there is an example of %q, and no such command", path)
		}
	}
}

func TestHelpSaysSession(t *testing.T) {
	eachCommand(newRoot(), func(cmd *cobra.Command) {
		if help := cmd.Short + cmd.Long + cmd.UsageString(); strings.Contains(strings.ToLower(help), "trajector") {
			t.Errorf("the help of %s says trajectory", cmd.CommandPath())
		}
	})
}
