//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/knack/knack/sdk/client"
)

// evaluation scores both writers against a key. docs/figures.md explains it.
type evaluation struct {
	binary, corpus string
	// replies is the folder with a PROJECT.json for each reply. The requests, and the lines for a judge, are written there too.
	replies string
}

// benchEval scores the named projects of a key, or all of them.
func benchEval(e evaluation, keyFile string, names []string) (err error) {
	key, err := readKey(keyFile)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(key))
	}
	scratch, err := os.MkdirTemp("", "knack-eval")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if err := os.MkdirAll(e.replies, 0o700); err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "project\twriter\tlessons found\tnoise\tlive lines\twaiting\trefused")
	var details strings.Builder
	totals := map[string]score{}
	for i, name := range names {
		project, listed := key[name]
		if !listed {
			return fmt.Errorf("%s lists no project %q", keyFile, name)
		}
		scores, err := e.project(knack{e.binary, filepath.Join(scratch, fmt.Sprint(i))}, name, project)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		for _, writer := range []string{builtin, written} {
			s, scored := scores[writer]
			if !scored {
				fmt.Fprintf(table, "%s\t%s\t%s\t\t\t\t\n", name, writer, map[bool]string{true: "no logs", false: "no reply"}[len(scores) == 0])
				continue
			}
			fmt.Fprintf(table, "%s\t%s\t%s\n", name, writer, s)
			totals[writer] = totals[writer].plus(s)
			for _, what := range s.missed {
				fmt.Fprintf(&details, "%s, %s, missed: %s\n", name, writer, what)
			}
			for _, what := range s.noise {
				fmt.Fprintf(&details, "%s, %s, noise: %s\n", name, writer, what)
			}
		}
	}
	if len(totals) == 0 {
		return fmt.Errorf("%s has none of the folders that %s lists", e.corpus, keyFile)
	}
	for _, writer := range slices.Sorted(maps.Keys(totals)) {
		fmt.Fprintf(table, "all\t%s\t%s\n", writer, totals[writer])
	}
	fmt.Printf("%s\nThe requests, and each writer's lines with their evidence, are in %s.\n\n", details.String(), e.replies)
	return table.Flush()
}

// The writers.
const builtin, written = "built-in", "model"

// project learns one project alone, and scores it before and after its reply. It has no score if its logs are absent.
func (e evaluation) project(k knack, name string, key projectKey) (map[string]score, error) {
	var logs []string
	for _, folder := range key.Folders {
		logs = append(logs, filepath.Join(e.corpus, folder))
		if _, err := os.Stat(logs[len(logs)-1]); errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
	}
	if _, err := k.learnFrom(logs); err != nil {
		return nil, err
	}
	id, err := k.largestProject()
	if err != nil {
		return nil, err
	}
	file := func(suffix string) string { return filepath.Join(e.replies, name+suffix) }
	dossier, err := ask[client.Dossier](k, "dossier", id)
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(file(".request.txt"), []byte(dossier.Request), 0o600); err != nil {
		return nil, err
	}
	mined, err := k.score(key, file(".built-in.txt"))
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(file(".json")); errors.Is(err, fs.ErrNotExist) {
		return map[string]score{builtin: mined}, nil
	}
	proposed, err := ask[client.Proposed](k, "propose", id, file(".json"))
	if err != nil {
		return nil, err
	}
	replied, err := k.score(key, file(".model.txt"))
	replied.refused = len(proposed.Refused)
	return map[string]score{builtin: mined, written: replied}, err
}

// largestProject returns the ID of the project with the most sessions.
func (k knack) largestProject() (string, error) {
	trajectories, err := ask[[]client.Trajectory](k, "traj", "list")
	counts, largest := map[string]int{}, ""
	for _, t := range trajectories {
		if t.Project == "" {
			continue
		}
		if counts[t.Project]++; counts[t.Project] > counts[largest] {
			largest = t.Project
		}
	}
	return largest, err
}

// ask runs a command for its result in JSON.
func ask[T any](k knack, args ...string) (result T, _ error) {
	stdout, _, err := k.exec(append(args, "--json")...)
	if err != nil {
		return result, err
	}
	return result, json.Unmarshal(stdout, &result)
}
