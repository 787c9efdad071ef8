//go:build unix

package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing/fstest"
	"text/tabwriter"
	"time"

	"github.com/knack/knack/sdk/client"
)

const mb = 1e6

// benchLearn times knack and ccusage in turn on the same logs, and reports the median of several rounds.
func benchLearn(binary, logs, ccusage string) (err error) {
	const rounds = 5
	size, err := sizeOf(logs)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "knack-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	first := knack{binary, filepath.Join(scratch, "first")}
	cold, err := first.learn(logs)
	if err != nil {
		return err
	}
	if cold.Trajectories == 0 {
		return fmt.Errorf("%s holds no logs that knack can read", logs)
	}
	if err := first.checkInstallsAtHome(); err != nil {
		return err
	}
	var totals, warm, again [rounds]run
	for i := range rounds {
		k := knack{binary, filepath.Join(scratch, strconv.Itoa(i))}
		if err := k.takeCache(first); err != nil {
			return err
		}
		if totals[i], err = totalTokens(ccusage, k.home+"-ccusage", logs); err != nil {
			return err
		}
		if err := linkLogs(k.home, logs); err != nil {
			return err
		}
		if warm[i], err = k.learnWith(); err != nil {
			return err
		}
		if again[i], err = learnAgain(k); err != nil {
			return err
		}
	}
	stored, err := sizeOf(first.dir("store"))
	if err != nil {
		return err
	}
	demo, _, err := knack{binary, filepath.Join(scratch, "demo")}.timed("demo")
	if err != nil {
		return err
	}

	fmt.Printf("%.0f MB, %d trajectories, %d skills, %d warnings; %d processors; the store takes %.1f MB\n\n",
		float64(size)/mb, cold.Trajectories, len(cold.Skills), len(cold.Skipped), runtime.GOMAXPROCS(0), float64(stored)/mb)
	yardstick := median(totals[:])
	return report("ccusage's", yardstick.wall,
		row{name: "ccusage", run: yardstick},
		row{name: "first, adapters not yet compiled", run: cold},
		row{name: "first, adapters compiled", run: median(warm[:]), limit: 5 * yardstick.wall},
		row{name: "second, with nothing new", run: median(again[:]), limit: yardstick.wall / 4},
		row{name: "first demo", run: demo, limit: 10 * time.Second})
}

// linkLogs puts the logs where Claude Code keeps them in a home, and where both programs look.
func linkLogs(home, logs string) error {
	if err := os.MkdirAll(filepath.Join(home, ".claude"), 0o700); err != nil {
		return err
	}
	return os.Symlink(logs, filepath.Join(home, ".claude", "projects"))
}

func (k knack) projects() (projects []client.ProjectSummary, _ error) {
	stdout, _, err := k.exec("project", "list", "--json")
	if err != nil {
		return nil, err
	}
	return projects, json.Unmarshal(stdout, &projects)
}

// checkInstallsAtHome fails if the logs name a checkout of this machine, since skills would be installed into it.
func (k knack) checkInstallsAtHome() error {
	projects, err := k.projects()
	for _, p := range projects {
		if len(p.Checkouts) > 0 {
			return fmt.Errorf("the benchmark would install skills into %s\nhint: give it logs from another machine", p.Checkouts[0])
		}
	}
	return err
}

// addCheckouts gives each project that has a remote an empty checkout, and installs its skills there.
func (k knack) addCheckouts() error {
	projects, err := k.projects()
	if err != nil {
		return err
	}
	for i, p := range projects {
		if len(p.Remotes) == 0 {
			continue
		}
		dir := filepath.Join(k.home, "src", strconv.Itoa(i))
		err := os.CopyFS(filepath.Join(dir, ".git"), fstest.MapFS{
			"HEAD":   {Data: []byte("ref: refs/heads/main\n")},
			"config": {Data: []byte("[remote \"origin\"]\n\turl = https://" + p.Remotes[0] + "\n")},
		})
		if err != nil {
			return err
		}
		if _, _, err := k.exec("registry", "add", dir); err != nil {
			return err
		}
	}
	learnt, err := k.learnWith()
	if err == nil && !slices.ContainsFunc(learnt.Install.Writes, func(w client.Write) bool { return strings.Contains(w.Path, "/src/") }) {
		err = errors.New("no skill was installed in a checkout")
	}
	return err
}

// totalTokens runs ccusage.
func totalTokens(ccusage, home, logs string) (run, error) {
	if err := linkLogs(home, logs); err != nil {
		return run{}, err
	}
	r, stdout, err := knack{ccusage, home}.timed("claude", "daily", "--json", "--offline")
	if err != nil {
		return run{}, err
	}
	var totals struct{ Daily []struct{} }
	if err := json.Unmarshal(stdout, &totals); err != nil || len(totals.Daily) == 0 {
		return run{}, fmt.Errorf("ccusage found no usage in %s", logs)
	}
	return r, nil
}

func median(runs []run) run {
	return slices.SortedFunc(slices.Values(runs), func(a, b run) int { return cmp.Compare(a.wall, b.wall) })[len(runs)/2]
}

// row is a run and its targets, each of which may be zero.
type row struct {
	name string
	run
	limit  time.Duration
	memory int64
}

// report prints the rows, each time also as a multiple of the unit, and fails if one misses a target.
func report(unitName string, unit time.Duration, rows ...row) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "run\ttime\ttimes %s\tCPU time\tpeak memory\n", unitName)
	var missed []error
	for _, r := range rows {
		fmt.Fprintf(table, "%s\t%.2f s\t%.2f\t%.2f s\t%.0f MB\n", r.name, r.wall.Seconds(), r.wall.Seconds()/unit.Seconds(), r.cpu.Seconds(), float64(r.peak)/mb)
		if r.limit > 0 && r.wall > r.limit {
			missed = append(missed, fmt.Errorf("%q took over %.2f s", r.name, r.limit.Seconds()))
		}
		if r.memory > 0 && r.peak > r.memory {
			missed = append(missed, fmt.Errorf("%q took over %.0f MB", r.name, float64(r.memory)/mb))
		}
	}
	return errors.Join(append(missed, table.Flush())...)
}

// learnAgain times a pass with nothing new, with each project's skills installed. It fails if that changes anything.
func learnAgain(k knack) (run, error) {
	if err := k.addCheckouts(); err != nil {
		return run{}, err
	}
	before, err := k.state()
	if err != nil {
		return run{}, err
	}
	again, err := k.learnWith()
	if err != nil {
		return run{}, err
	}
	after, err := k.state()
	switch {
	case err != nil:
		return run{}, err
	case again.New > 0 || len(again.Skills) > 0:
		return run{}, fmt.Errorf("the second run found %d new trajectories and changed %d skills", again.New, len(again.Skills))
	case !maps.Equal(before, after):
		return run{}, errors.New("the second run reported no change, but changed a trajectory, a skill or a file")
	}
	return again, nil
}

func sizeOf(dir string) (size int64, err error) {
	// The slash makes the walk follow dir if it is a link.
	err = filepath.WalkDir(dir+"/", func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			size += info.Size()
		}
		return err
	})
	return size, err
}
