//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// benchSearch times whole search processes on the logs and on ten times the logs, and those of an earlier knack if one is given.
// If BENCH_DIR names a folder, the homes are kept there for the next run.
func benchSearch(binary, logs, earlier string) (err error) {
	scratch := os.Getenv("BENCH_DIR")
	if scratch == "" {
		if scratch, err = os.MkdirTemp("", "knack-bench"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	}
	transcripts, err := transcriptsIn(logs)
	if err != nil {
		return err
	}
	many := filepath.Join(scratch, "many")
	if err := writeCopies(many, transcripts); err != nil {
		return err
	}
	homes := []knack{{binary, filepath.Join(scratch, "once")}, {binary, filepath.Join(scratch, "tenfold")}}
	names, sources := []string{"the logs", "ten times the logs"}, []string{logs, many}
	if earlier != "" {
		homes, names, sources = append(homes, knack{earlier, filepath.Join(scratch, "earlier")}), append(names, "the logs, by the earlier knack"), append(sources, logs)
	}
	for i, k := range homes {
		if err := k.prepareSearch(names[i], sources[i]); err != nil {
			return err
		}
	}
	return timeSearches(homes, names)
}

// prepareSearch learns from the logs and searches once, which builds the index.
func (k knack) prepareSearch(name, logs string) error {
	learnt, err := k.learn(logs)
	if err != nil {
		return err
	}
	first, _, err := k.timed("search", "traj", "test")
	if err != nil {
		return err
	}
	fmt.Printf("%s: %d sessions. The first learn took %.1f s (CPU %.1f s), and the first search %.1f s (CPU %.1f s) and %d MB.\n",
		name, learnt.Trajectories, learnt.wall.Seconds(), learnt.cpu.Seconds(), first.wall.Seconds(), first.cpu.Seconds(), first.peak/mb)
	if info, err := os.Stat(k.dir("index/sessions.db")); err == nil { // an earlier knack has none
		fmt.Printf("  The index takes %d MB.\n", info.Size()/mb)
	}
	return nil
}

// timeSearches runs each query in all homes in turn, since a machine's speed drifts. It prints the medians of each kind of query.
func timeSearches(homes []knack, names []string) error {
	kinds, queries, err := queriesToTime(homes[0])
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "queries\thome\ttime\tCPU time\ttimes the first\tin CPU time")
	var missed []error
	for n, kind := range kinds {
		walls, cpus := make([][]time.Duration, len(homes)), make([][]time.Duration, len(homes))
		for _, query := range slices.Repeat(queries[n], 3) {
			for i, k := range homes {
				r, _, err := k.timed("search", "traj", "--json", "--", query)
				if err != nil {
					return err
				}
				walls[i], cpus[i] = append(walls[i], r.wall), append(cpus[i], r.cpu)
			}
		}
		for i, name := range names {
			wall, cpu := medianSeconds(walls[i]), medianSeconds(cpus[i])
			ratio := wall / medianSeconds(walls[0])
			fmt.Fprintf(table, "%s\t%s\t%.0f ms\t%.0f ms\t%.2f\t%.2f\n", kind, name, 1000*wall, 1000*cpu, ratio, cpu/medianSeconds(cpus[0]))
			if i == 1 && ratio > 2 {
				missed = append(missed, fmt.Errorf("%s took over twice as long on ten times the logs", kind))
			} else if i == 2 && ratio < 1 {
				missed = append(missed, fmt.Errorf("%s took longer than with the earlier knack", kind))
			}
		}
	}
	return errors.Join(append(missed, table.Flush())...)
}

func medianSeconds(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds()
}

// queriesToTime returns a few queries of each kind.
func queriesToTime(k knack) (kinds []string, queries [][]string, _ error) {
	const each = 5
	all, err := k.printed("")
	if err != nil {
		return nil, nil, err
	}
	lines, err := all.draw(1)
	if err != nil {
		return nil, nil, err
	}
	var exact, others, pastes []string
	for i := range each {
		exact, others = append(exact, lines[i].text), append(others, altered(lines[each+i].text))
		output := all[lines[2*each+i].session]
		pastes = append(pastes, around(output, lines[2*each+i].text))
	}
	words := []string{
		"make the slow tests run in parallel", "why does the release fail to sign", "remove the unused config option",
		"fix the linter's warnings", "add a flag to show the version",
	}
	common := []string{"test", "error", "no such file or directory", "go test", "git status"}
	return []string{"error lines", "altered error lines", "pastes of 1 KB", "tasks", "common words"}, [][]string{exact, others, pastes, words, common}, nil
}

// around returns the kilobyte of an output that has a line in its middle.
func around(output, line string) string {
	at := strings.Index(output, line)
	return strings.ReplaceAll(strings.ToValidUTF8(output[max(0, at-500):min(len(output), at+500)], ""), "\x00", "")
}
