//go:build unix

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/knack/knack/sdk/client"
)

// benchGrowth compares what one more session costs in a small project and in a large one. Both are made of the transcripts in the
// folder that has the most, copied as often as it takes. The sessions that are added are in neither.
func benchGrowth(binary, logs string) (err error) {
	const small, large, spare = 100, 3000, 9
	scratch, err := os.MkdirTemp("", "knack-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	transcripts, err := transcriptsIn(logs)
	if err != nil {
		return err
	}
	if transcripts = inFullestFolder(transcripts); len(transcripts) <= spare {
		return fmt.Errorf("no folder in %s holds more than %d transcripts", logs, spare)
	}
	added, rest := transcripts[:spare], transcripts[spare:]
	homes := [2]knack{{binary, filepath.Join(scratch, "small")}, {binary, filepath.Join(scratch, "large")}}
	var sizes [2]int
	for i, size := range []int{small, large} {
		if sizes[i], err = homes[i].learnCopies(rest, size); err != nil {
			return err
		}
	}
	// The homes take turns, since a machine's speed drifts.
	var runs [2][]run
	for _, path := range added {
		for i, k := range homes {
			r, err := k.learn(path)
			if err != nil {
				return err
			}
			size, err := k.mostSessions()
			if err != nil {
				return err
			}
			if size > sizes[i] { // it may have gone to another project
				runs[i], sizes[i] = append(runs[i], r), size
			}
		}
	}
	var rows []row
	for i := range homes {
		if len(runs[i]) == 0 {
			return errors.New("none of the added sessions went to the largest project")
		}
		slices.SortFunc(runs[i], func(a, b run) int { return cmp.Compare(a.cpu, b.cpu) })
		rows = append(rows, row{name: fmt.Sprintf("one more session, in a project of %d (median of %d)", sizes[i], len(runs[i])), run: runs[i][len(runs[i])/2]})
	}
	err = report("the first", rows[0].wall, rows...)
	fmt.Printf("\nThe large project takes %.1f times the CPU time of the small one. The aim is at most 2.\n", rows[1].cpu.Seconds()/rows[0].cpu.Seconds())
	return err
}

func inFullestFolder(paths []string) (fullest []string) {
	byFolder := map[string][]string{}
	for _, path := range paths {
		dir := filepath.Dir(path)
		if byFolder[dir] = append(byFolder[dir], path); len(byFolder[dir]) > len(fullest) {
			fullest = byFolder[dir]
		}
	}
	return fullest
}

// learnCopies learns from n copies of the transcripts in all, and returns the size of the largest project.
func (k knack) learnCopies(transcripts []string, n int) (int, error) {
	dir := k.home + "-logs"
	err := os.MkdirAll(dir, 0o700)
	for i := 0; i < n && err == nil; i++ {
		var content []byte
		if content, err = os.ReadFile(transcripts[i%len(transcripts)]); err == nil {
			err = os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".jsonl")), earlier(content, i/len(transcripts)), 0o600)
		}
	}
	if err == nil {
		_, err = k.learn(dir)
	}
	if err := errors.Join(err, os.RemoveAll(dir)); err != nil {
		return 0, err
	}
	return k.mostSessions()
}

func (k knack) mostSessions() (int, error) {
	projects, err := k.projects()
	if err != nil || len(projects) == 0 {
		return 0, err
	}
	return slices.MaxFunc(projects, func(a, b client.ProjectSummary) int { return a.Sessions - b.Sessions }).Sessions, nil
}
