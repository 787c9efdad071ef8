package observe

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/lazy"
)

var (
	// dryRun matches a flag, a variable or a task that asks for a dry run, and is not set to false.
	dryRun = lazy.MustCompile(`(?i)^(?:[\w:-]*[-_:])?(?:dry[-_]?run|what-?if)(?:=(?:1|true|yes|client|server|all))?$|[-:]dry$`)
	// rehearsalFlags make any program say or check what it would do, and not do it.
	rehearsalFlags = Set(`--check --co --collect-only --just-print --list --list-tests --listTests --no-act --no-run --noop --pretend
		--recon --showConfig --simulate --syntax-check -list`)
	// rehearsalLetters holds the short flag for a dry run, by program or by sub-command. To other programs it means something else.
	rehearsalLetters = map[string]string{
		"make": "n", "gmake": "n", "just": "n", "ninja": "n", "rake": "n", "rsync": "n", "snakemake": "n", "bash": "n", "sh": "n", "zsh": "n",
		"git add": "n", "git clean": "n", "git push": "n", "go build": "n", "go generate": "n", "go install": "n", "go run": "n", "go test": "n",
		"mise run": "n", "cargo publish": "n", "apt": "s", "apt-get": "s", "ansible-playbook": "C", "gradle": "m", "gradlew": "m",
	}
	// rehearsalCommands are the sub-commands that are another one's dry run.
	rehearsalCommands = Set(`cdk:synth helm:template pulumi:preview terraform:plan terragrunt:plan tofu:plan`)
	shortFlags        = lazy.MustCompile(`^-[a-zA-Z]{1,4}$`)
)

// Rehearses reports whether the step is a dry run: it says or checks what it would do, and does none of it.
func (s *Step) Rehearses() bool {
	s.rehearsing.Do(func() { s.rehearses = s.isDryRun() })
	return s.rehearses
}

func (s *Step) isDryRun() bool {
	if slices.ContainsFunc(s.Env, func(v shell.Variable) bool { return dryRun.MatchString(v.Name + "=" + v.Value.Text) }) {
		return true
	}
	previous, letter := s.Program(), rehearsalLetters[s.Program()]
	for _, w := range s.Words[1:] {
		if rehearsalFlags[w.Text] || rehearsalCommands[previous+":"+w.Text] || (dryRun.MatchString(w.Text) && !strings.HasPrefix(w.Text, "--no-")) {
			return true
		}
		if isFlag(w.Text) {
			// Go's flags are words with one dash, so -run is not three letters.
			if letter != "" && (w.Text == "-"+letter || (s.Program() != "go" && shortFlags.MatchString(w.Text) && strings.Contains(w.Text, letter))) {
				return true
			}
			continue
		}
		if other := rehearsalLetters[previous+" "+w.Text]; other != "" {
			letter = other
		} else if IsInterpreter(previous) {
			letter = "" // the flags that follow are the script's
		}
		previous = w.Text
	}
	return false
}

// DoesLessThan reports whether the step only looks or rehearses, where the other one acts. That it passes then proves nothing of the other.
func (s *Step) DoesLessThan(other *Step) bool {
	looks := func(s *Step) bool { return s.Reads() || s.Inspects() }
	return (looks(s) && !looks(other)) || (s.Rehearses() && !other.Rehearses())
}
