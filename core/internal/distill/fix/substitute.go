package fix

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/remedy"
	"github.com/knack/knack/core/internal/distill/threshold"
)

// substitutes returns the different commands that tried the failed one's job soon after it, up to the first that did it.
func substitutes(failed *observe.Step, later []*observe.Step, cause string) []trial {
	missing := isMissing(failed, cause)
	var found []trial
	working := map[*observe.Call]bool{}
	for _, s := range later {
		if s.Reads() != failed.Reads() || s.Asks() || s.Edits() || s.DoesLessThan(failed) {
			continue
		}
		if working[s.Call] = true; len(working) > threshold.SubstituteWithin {
			break
		}
		r := remedy.Remedy{Kind: remedy.Substitute, Name: remedy.FirstKey(s)}
		if isVersionOf(failed.Program(), s.Program()) {
			r.Name = s.Program() // whatever script it runs
		}
		if s.Head == failed.Head || ranWith(failed, s) || s.Call.Has(cause) || !sameJob(failed, s, missing) ||
			slices.ContainsFunc(found, func(t trial) bool { return t.Remedy == r }) {
			continue
		}
		// What takes the place of a missing program has done its job if it ran, and may well find faults.
		if (missing && isConclusive(s)) || (s.Call.Changes == failed.Call.Changes && s.Proven()) {
			if found = append(found, trial{r, s, !s.Call.Refuted()}); s.Proven() {
				break
			}
		}
	}
	return found
}

// ranWith reports whether a step's command was part of the failed call too, and so is the rest of that work.
func ranWith(failed, s *observe.Step) bool {
	return slices.ContainsFunc(failed.Call.Steps, func(other *observe.Step) bool { return other.Head == s.Head })
}

// sameJob reports whether a step can stand in for a failed one: it does the same kind of task, or is run on the same things.
func sameJob(failed, s *observe.Step, missing bool) bool {
	if s.Inspects() != failed.Inspects() || s.Sends() != failed.Sends() || hasOtherTarget(failed, s) {
		return false
	}
	task, other := failed.Task(), s.Task()
	sameProgram := failed.Program() == s.Program()
	switch {
	case strings.HasSuffix(failed.Head, " "+s.Head), isVersionOf(failed.Program(), s.Program()) && missing:
		return true
	case task == other && task != observe.Tool && task != observe.Commit && (sameProgram || mayRunSameTool(failed, s)):
		return true
	case task != other && task.Checks() && other.Checks() && (task == observe.Test || other == observe.Test):
		return false // tests and linters are run side by side and look alike, but neither stands in for the other
	}
	shared, fewest := remedy.SharedWords(failed, s)
	return threshold.Reaches(shared, max(1, fewest), threshold.SubstituteAlike) &&
		(sameProgram || shared >= threshold.SubstituteWords || (task == other && shared == fewest))
}

// mayRunSameTool reports whether one of two different programs may run what the other does, as a task runner or a script may.
// Otherwise they are for different parts of the project, even if both test or both format. An interpreter names what it runs.
func mayRunSameTool(failed, s *observe.Step) bool {
	delegates := func(s *observe.Step) bool {
		return observe.RunsTasks(s.Program()) || strings.Contains(s.Words[0].Text, "/") || slices.ContainsFunc(strings.Fields(s.Head), observe.Launches)
	}
	return (!observe.IsInterpreter(failed.Program()) || s.Task() == observe.Setup) && (delegates(failed) || delegates(s) || s.Task() == observe.Setup)
}

// isVersionOf reports whether two programs differ only in a version, as python and python3 do.
func isVersionOf(a, b string) bool {
	return a != b && strings.TrimRight(a, "0123456789.") == strings.TrimRight(b, "0123456789.")
}

// isOtherVersion reports whether the fix is to run another version of the same program.
func (f fix) isOtherVersion() bool {
	return f.Kind == remedy.Substitute && isVersionOf(f.cured[0].Program(), f.Name)
}
