//go:build unix

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/knack/knack/internal/logtest"
)

const (
	daemonLogs, daemonProjects = 10_000, 100
	daemonSettle               = 2 * time.Second
	// idleTime spans one of the daemon's polls.
	idleTime = time.Minute

	mostCPU, mostMemory, mostDelay = 0.01, 150e6, 5 * time.Second
)

// benchDaemon measures a daemon over made-up logs, and fails if it misses a target of docs/figures.md.
func benchDaemon(binary string) (err error) {
	if runtime.GOOS != "linux" {
		fmt.Println("The daemon is measured only on Linux.")
		return nil
	}
	home, err := os.MkdirTemp("", "knack-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(home)) }()
	b := daemonBench{knack: knack{binary, home}, table: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	if err := b.populate(); err != nil {
		return err
	}
	fmt.Printf("A daemon over %d logs of %d projects; %d processors\n\n", daemonLogs, daemonProjects, runtime.GOMAXPROCS(0))
	err = b.serving(daemonLogs, func(pid int, _ string) error { return b.idle("idle after its first pass", pid) })
	if err == nil {
		err = b.serving(daemonLogs, func(pid int, _ string) error {
			return errors.Join(b.idle("idle after a restart", pid), b.delay(pid))
		})
	}
	return errors.Join(err, b.table.Flush(), b.missed)
}

type daemonBench struct {
	knack
	table  *tabwriter.Writer
	missed error
}

func (b *daemonBench) checkout(n int) string {
	return filepath.Join(b.home, "work", fmt.Sprint("shop", n%daemonProjects))
}

func (b *daemonBench) session(n int, prompt string) logtest.Session {
	return logtest.Session{ID: fmt.Sprint("run-", n), Cwd: b.checkout(n), Day: n / daemonProjects, Script: fmt.Sprintf(`> %s
		@read src/part%d.py
		def total(lines): return sum(line.net for line in lines)
		! ./scripts/test.sh
		FileNotFoundError: [Errno 2] No such file or directory: '/var/lib/shop/rates.json'
		$ SHOP_RATES_FILE=tests/rates.json ./scripts/test.sh
		Ran %d tests
		< The totals add up.`, prompt, n, n%50)}
}

// populate writes the logs, half of them each agent's, and lets them settle.
func (b *daemonBench) populate() error {
	for n := range daemonProjects {
		if err := logtest.Checkout(b.checkout(n), fmt.Sprintf("https://git.example.com/acme/shop%d.git", n)); err != nil {
			return err
		}
	}
	for n := range daemonLogs {
		s := b.session(n, fmt.Sprintf("Check that the totals of invoice %d still add up.", n))
		write, dir := s.WriteClaudeCode, ".claude"
		if n/daemonProjects%2 == 1 {
			write, dir = s.WriteCodex, ".codex"
		}
		if err := write(filepath.Join(b.home, dir)); err != nil {
			return err
		}
	}
	time.Sleep(daemonSettle)
	if err := os.Mkdir(b.dir(""), 0o700); err != nil {
		return err
	}
	return os.WriteFile(b.dir("config.yaml"), fmt.Appendf(nil, "ingest: {settle_seconds: %g}\n", daemonSettle.Seconds()), 0o600)
}

// serving starts a daemon, and calls measure once it listens, and a pass has left it with so many trajectories.
func (k knack) serving(trajectories int, measure func(pid int, url string) error, env ...string) error {
	cmd := exec.Command(k.binary, "serve", "--port", "0", "--json", "--drain", "0s")
	cmd.Dir, cmd.Env = k.home, append([]string{"HOME=" + k.home}, env...)
	stderr, err := cmd.StderrPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	log, passed, address := bufio.NewScanner(stderr), false, ""
	for (!passed || address == "") && log.Scan() {
		var record struct {
			Level, Msg, Address string
			Trajectories        int
		}
		if json.Unmarshal(log.Bytes(), &record) != nil || record.Level == "ERROR" {
			break
		}
		passed = passed || (record.Msg == "pass" && record.Trajectories >= trajectories)
		address = cmp.Or(address, record.Address)
	}
	if !passed {
		return errors.Join(fmt.Errorf("the daemon made no first pass: %s", log.Text()), cmd.Process.Kill(), cmd.Wait())
	}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		for log.Scan() { // a full pipe would stop the daemon
		}
	}()
	err = errors.Join(measure(cmd.Process.Pid, "http://"+address), cmd.Process.Signal(syscall.SIGTERM))
	<-drained
	return errors.Join(err, cmd.Wait())
}

func (b *daemonBench) idle(name string, pid int) error {
	const tidying = 5 * time.Second // what follows a pass is not idleness
	time.Sleep(tidying)
	before, _, err := usage(pid)
	if err != nil {
		return err
	}
	time.Sleep(idleTime)
	after, memory, err := usage(pid)
	if err != nil {
		return err
	}
	share := (after - before).Seconds() / idleTime.Seconds()
	fmt.Fprintf(b.table, "%s\t%.2f%% of a core, %.0f MB\n", name, 100*share, float64(memory)/1e6)
	if share >= mostCPU || memory >= mostMemory {
		b.missed = errors.Join(b.missed, fmt.Errorf("the daemon takes too much when %s", name))
	}
	return nil
}

// usage returns the CPU time that a process has taken, and its resident bytes.
func usage(pid int) (cpu time.Duration, memory int, err error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, 0, err
	}
	const tick = 10 * time.Millisecond
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	var user, system time.Duration
	var pages int
	_, err = fmt.Sscan(fields[11]+" "+fields[12]+" "+fields[21], &user, &system, &pages)
	return (user + system) * tick, pages * os.Getpagesize(), err
}

// delay times new logs from their settling to a search that finds them.
func (b *daemonBench) delay(pid int) error {
	var delays []string
	for i, word := range []string{"quokka", "narwhal", "axolotl"} {
		s := b.session(daemonLogs+i, "Rename the "+word+" ledger.")
		if err := s.WriteClaudeCode(filepath.Join(b.home, ".claude")); err != nil {
			return err
		}
		settled := time.Now().Add(daemonSettle)
		time.Sleep(daemonSettle)
		for found := false; !found; time.Sleep(100 * time.Millisecond) {
			hits, _, err := b.exec("search", "traj", word)
			if err != nil {
				return err
			}
			if found = bytes.Contains(hits, []byte(s.ID+".jsonl")); !found && time.Since(settled) > time.Minute {
				return errors.New("a new log was not found within a minute")
			}
		}
		delay := time.Since(settled)
		if delays = append(delays, fmt.Sprintf("%.1f s", delay.Seconds())); delay > mostDelay {
			b.missed = errors.Join(b.missed, errors.New("a new log took too long to become searchable"))
		}
	}
	_, memory, err := usage(pid)
	fmt.Fprintf(b.table, "from settled to searchable\t%s\nright after those searches\t%.0f MB\n", strings.Join(delays, ", "), float64(memory)/1e6)
	return err
}
