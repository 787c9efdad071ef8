//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/client"
)

const (
	pagesLogs, pagesProjects, pagesSkills = 10_000, 500, 1000
	longRun, longRunEvents                = "claude-code/run-0", 10_000
	pageRequests, mostPageTime            = 40, 100 * time.Millisecond
)

// benchPages times the web pages of a large hub, and fails if one misses the target of
// docs/figures.md. A home that is named is kept, and filled only the first time.
func benchPages(binary, home string) (err error) {
	if home == "" {
		if home, err = os.MkdirTemp("", "knack-bench"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(home)) }()
	}
	if home, err = filepath.Abs(home); err != nil {
		return err
	}
	k := knack{binary, home}
	if _, missing := os.Stat(k.dir("store")); missing != nil {
		if err := k.learnManyProjects(); err != nil {
			return err
		}
	}
	secret, _, err := k.exec("token", "create", fmt.Sprint("bench-", time.Now().Unix()), "--role", "admin")
	if err != nil {
		return err
	}
	token := strings.TrimSpace(string(secret))
	return k.serving(pagesLogs, func(_ int, base string) error {
		paths, err := pagePaths(client.New(base, nil).WithToken(token))
		if err != nil {
			return err
		}
		return timePages(base, token, paths)
	})
}

func (k knack) learnManyProjects() error {
	logs := filepath.Join(k.home, "logs")
	for n := range pagesLogs {
		s := pagesSession(n)
		write := s.WriteClaudeCode
		if n/pagesProjects%2 == 1 {
			write = s.WriteCodex
		}
		if err := write(logs); err != nil {
			return err
		}
	}
	if _, err := k.learn(logs); err != nil {
		return err
	}
	return os.RemoveAll(logs)
}

// pagesSession finds fixes for the two skills of its project. The first is the long one.
func pagesSession(n int) logtest.Session {
	project := fmt.Sprint("shop", n%pagesProjects)
	var script strings.Builder
	fmt.Fprintf(&script, `> Check that the totals of invoice %[1]d still add up.
		@read src/%[2]s/part%[1]d.py
		def total(lines): return sum(line.net for line in lines)
		! ./scripts/test.sh
		FileNotFoundError: [Errno 2] No such file or directory: '/var/lib/%[2]s/rates.json'
		$ RATES_FILE=tests/%[2]s.json ./scripts/test.sh
		Ran 12 tests
		! ./bin/ledger export
		error: the ledger's region is missing, pass --region
		$ ./bin/ledger export --region eu
		Exported 40 invoices
		! git commit -m "Round the totals"
		error: the commit lacks a sign-off, use --signoff
		$ git commit --signoff -m "Round the totals"
		1 file changed
		< The totals add up.
`, n, project)
	for step := 0; n == 0 && step < longRunEvents; step += 10 {
		fmt.Fprintf(&script, "> Now look into the rounding of order %d.\n", step)
		for part := range 6 {
			fmt.Fprintf(&script, "$ grep -n total src/order%d/part%d.py\n%s", step, part, strings.Repeat("12: def total(lines): return sum(line.net for line in lines)\n", 12))
		}
		fmt.Fprintf(&script, "! python3 -m orders %[1]d\nValueError: order %[1]d has no currency\n@edit src/orders.py\n-net = 0\n+net = %[1]d\n< It is mended.\n", step)
	}
	return logtest.Session{
		ID: fmt.Sprint("run-", n), Cwd: "/srv/knack-bench/" + project, Remote: "https://git.example.com/acme/" + project + ".git",
		Day: n * 300 / pagesLogs, Script: script.String(),
	}
}

// pagePaths checks the hub's size, and returns the pages to time.
func pagePaths(c *client.Client) ([]string, error) {
	ctx := context.Background()
	skills, err := c.Skills(ctx)
	if err != nil {
		return nil, err
	}
	long, err := c.Trajectory(ctx, longRun)
	if err != nil {
		return nil, err
	}
	if len(skills) < pagesSkills || len(long.Events) < longRunEvents {
		return nil, fmt.Errorf("the hub is too small: it has %d skills, and %s has %d events", len(skills), longRun, len(long.Events))
	}
	fmt.Printf("Pages of a hub with %d skills and %d trajectories, one of %d events; %d processors\n\n", len(skills), pagesLogs, len(long.Events), runtime.GOMAXPROCS(0))
	// The first skill cites the long trajectory.
	skill, late := "/skills/"+skills[0].Name, url.QueryEscape(long.Events[len(long.Events)-150].ID)
	return []string{
		"/", "/skills", "/skills?q=ledger+region", skill, skill + "/history", "/review",
		"/trajectories", "/trajectories?q=invoice+totals", "/trajectories/" + longRun, "/trajectories/" + longRun + "?event=" + late,
		"/adapters", "/admin",
	}, nil
}

func timePages(base, token string, paths []string) (missed error) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "page\tfirst\tmedian\tp95")
	for _, path := range paths {
		times, err := timePage(base+path, token)
		if err != nil {
			missed = errors.Join(missed, fmt.Errorf("%s: %w", path, err))
			continue
		}
		first, later := times[0], slices.Sorted(slices.Values(times[1:]))
		median, p95 := later[len(later)/2], later[len(later)*95/100-1]
		fmt.Fprintf(table, "%s\t%.0f ms\t%.0f ms\t%.0f ms\n", path, 1e3*first.Seconds(), 1e3*median.Seconds(), 1e3*p95.Seconds())
		if p95 >= mostPageTime {
			missed = errors.Join(missed, fmt.Errorf("%s takes %v or more", path, mostPageTime))
		}
	}
	return errors.Join(table.Flush(), missed)
}

// timePage returns the time to the last byte of a first request, and of those after it.
func timePage(address, token string) ([]time.Duration, error) {
	req, err := http.NewRequestWithContext(context.Background(), http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+token)
	times := make([]time.Duration, 1+pageRequests)
	for i := range times {
		start := time.Now()
		resp, err := http.DefaultTransport.RoundTrip(req) // a client would follow a redirect, and time the login page
		if err != nil {
			return nil, err
		}
		_, err = io.Copy(io.Discard, resp.Body)
		if err = errors.Join(err, resp.Body.Close()); err != nil {
			return nil, err
		}
		if times[i] = time.Since(start); resp.StatusCode != http.StatusOK {
			return nil, errors.New(resp.Status)
		}
	}
	return times, nil
}
