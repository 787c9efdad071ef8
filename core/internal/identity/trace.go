// Package identity decides which trajectories are copies of one another and
// which belong to one project. It does no I/O, and the order in which
// trajectories arrived makes no difference to it.
package identity

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/parallel"
	"github.com/knack/knack/sdk/adapter"
)

var (
	talksToRemote = lazy.MustCompile(`\bgit (?:push|pull|fetch|remote)\b`)
	namesAnother  = lazy.MustCompile(`\b(?:clone|submodule)\s|://`)
	printedRemote = lazy.MustCompile(`(?m)^(?:To|From|origin)\s+(\S+)`)
)

// Trace finds the traces in all of a trajectory's events.
func Trace(t domain.Trajectory, events []domain.Event) domain.Traces {
	traces := domain.Traces{Marks: make([]byte, 0, 8*len(events))}
	remotes, touched, listed := map[string]bool{}, fileSet{}, fileSet{}
	root := slashed(t.Cwd)
	elsewhere := make([]bool, len(events))
	parallel.For(len(events), func(i int) { elsewhere[i] = ranElsewhere(t.Cwd, events[i]) })
	var naming sync.WaitGroup
	naming.Go(func() {
		for i, e := range events {
			if !elsewhere[i] && e.Status != adapter.Failed {
				touched.addNamed(root, e.Path+" "+e.Input+" "+e.Command)
			}
		}
	})
	for i, e := range events {
		traces.Marks = binary.BigEndian.AppendUint64(traces.Marks, mark(t.Agent, e))
		if elsewhere[i] {
			continue
		}
		if strings.Contains(e.Command, "git ") && talksToRemote.MatchString(e.Command) && !namesAnother.MatchString(e.Command) {
			for _, m := range printedRemote.FindAllStringSubmatch(e.Output, -1) {
				remotes[Remote(m[1])] = true
			}
		}
		listed.addListed(root, e.Output)
	}
	naming.Wait()
	delete(remotes, "")
	traces.Remotes = slices.Sorted(maps.Keys(remotes))
	traces.Paths, traces.Listed = slices.Sorted(maps.Keys(touched)), slices.Sorted(maps.Keys(listed))
	return traces
}

var changesFolder = lazy.MustCompile(`\b(?:cd|pushd|(?:git|make|go) -C)\s+("[^"]*"|'[^']*'|[^\s;&|)]+)`)

// ranElsewhere reports whether e may have run in another folder than root. What
// it shows may then be another project's, even if that folder lies below root.
func ranElsewhere(root string, e domain.Event) bool {
	if e.Cwd != "" && e.Cwd != root && folderKey(e.Cwd) != folderKey(root) {
		return true
	}
	if !strings.Contains(e.Command, "cd") && !strings.Contains(e.Command, "pushd") && !strings.Contains(e.Command, " -C") {
		return false
	}
	return slices.ContainsFunc(changesFolder.FindAllStringSubmatch(e.Command, -1), func(m []string) bool {
		return folderKey(strings.Trim(m[1], `"'`)) != folderKey(root)
	})
}

// mark returns a hash that is the same for an event and its copies. It is 0 for an event without a time, whose ID may be a mere
// counter.
func mark(agent string, e domain.Event) uint64 {
	if e.Time.IsZero() {
		return 0
	}
	var h xxhash.Digest
	h.ResetWithSeed(uint64(e.Time.UnixNano()))
	for _, part := range []string{agent, "\x00", string(e.Type), "\x00", e.ID, "\x00", e.Text, e.Command} {
		_, _ = h.WriteString(part) // it cannot fail
	}
	return h.Sum64()
}
