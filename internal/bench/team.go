//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

const (
	teamProjects = 20
	// Each member syncs once in each teamRound, twelve times as often as a daemon does, and with a new session each time.
	teamRound, teamRounds = 5 * time.Second, 8
	mostSyncTime          = 200 * time.Millisecond
	// teamPatience is how long past the last round a hub has to answer every sync and learn from it.
	teamPatience = time.Minute
)

// benchTeam measures a hub under teams of the given sizes, each on a new hub, until one is too large.
// It fails if the first misses the target of docs/figures.md.
func benchTeam(binary string, sizes []int) error {
	fmt.Printf("Members who each upload a session and sync every %v, %d times; %d processors\n\n", teamRound, teamRounds, runtime.GOMAXPROCS(0))
	const row = "%-9v%-7v%-8v%-9v%-9v%-9v%-14v%-11v%-10v%v\n"
	fmt.Printf(row, "members", "syncs", "errors", "median", "p95", "slowest", "skills taken", "behind by", "CPU time", "memory")
	for i, size := range sizes {
		r, err := runTeam(binary, size)
		if err != nil {
			return err
		}
		slices.Sort(r.times)
		at := func(share float64) time.Duration {
			return r.times[int(share*float64(len(r.times)-1))].Round(time.Millisecond)
		}
		behind := r.behind.Round(100 * time.Millisecond).String()
		if !r.caughtUp {
			behind = ">" + behind
		}
		fmt.Printf(row, size, len(r.times), r.errors, at(0.5), at(0.95), at(1), r.taken, behind, r.cpu.Round(time.Second), fmt.Sprintf("%.0f MB", float64(r.memory)/1e6))
		if i == 0 && (!r.caughtUp || r.errors > 0 || at(0.95) >= mostSyncTime || r.taken < size) {
			return errors.Join(errors.New("the hub does not keep up with its members"), r.first)
		} else if !r.caughtUp {
			fmt.Printf("\nThe hub had not caught up %v after the last round, so no larger team is tried.\n", teamPatience)
			break
		}
	}
	return nil
}

type teamRun struct {
	mu            sync.Mutex
	times         []time.Duration
	errors, taken int
	first         error
	// behind is how long the hub took to learn all after the last sync, or unless caughtUp, how long it was given.
	behind   time.Duration
	caughtUp bool
	cpu      time.Duration
	memory   int
}

func runTeam(binary string, size int) (r *teamRun, err error) {
	home, err := os.MkdirTemp("", "knack-bench")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(home)) }()
	k, ctx := knack{binary, home}, context.Background()
	secret, _, err := k.exec("token", "create", "admin", "--role", "admin")
	if err != nil {
		return nil, err
	}
	r = &teamRun{}
	return r, k.serving(0, func(pid int, url string) error {
		admin := client.New(url, nil).WithToken(strings.TrimSpace(string(secret)))
		if _, err := admin.SetTeam(ctx, client.TeamSettings{Approval: new(false)}); err != nil {
			return err
		}
		members := make([]*client.Client, size)
		for n := range members {
			token, err := admin.CreateToken(ctx, client.TokenRequest{Name: fmt.Sprint("member", n)})
			if err != nil {
				return err
			}
			members[n] = client.New(url, &http.Client{Transport: &http.Transport{}}).WithToken(token.Secret)
		}
		ctx, cancel := context.WithTimeout(ctx, teamRounds*teamRound+teamPatience)
		defer cancel()
		var all sync.WaitGroup
		for n, c := range members {
			all.Go(func() { r.member(ctx, c, n) })
		}
		all.Wait()
		for ended := time.Now(); !r.caughtUp && ctx.Err() == nil; r.behind = time.Since(ended) {
			time.Sleep(100 * time.Millisecond)
			status, err := admin.Status(ctx)
			if err != nil && ctx.Err() == nil {
				return err
			}
			r.caughtUp = err == nil && status.Trajectories >= size*teamRounds-r.errors && status.Pending == 0
		}
		r.cpu, r.memory, _ = usage(pid) // only Linux tells
		return nil
	})
}

// member makes the two requests of a daemon's sync, at times that do not depend on the hub's speed.
func (r *teamRun) member(ctx context.Context, c *client.Client, n int) {
	project := fmt.Sprint("git.example.com/acme/shop", n%teamProjects)
	have := map[string]client.SkillRef{}
	due := time.Now().Add(rand.N(teamRound))
	for round := range teamRounds {
		upload := client.Upload{Parts: []client.UploadPart{madeUpSession(project, n, round)}}
		req := client.OfferRequest{Projects: []string{project}}
		for _, ref := range have {
			req.Have = append(req.Have, ref)
		}
		time.Sleep(time.Until(due))
		receipt, err := c.Upload(ctx, upload)
		if len(receipt.Refused) > 0 {
			err = errors.New(receipt.Refused[0].Reason)
		}
		offer, unoffered := c.Offer(ctx, req)
		for _, s := range offer.Skills {
			have[s.Name] = s.SkillRef
		}
		r.mu.Lock()
		r.times, r.taken = append(r.times, time.Since(due)), r.taken+len(offer.Skills)
		if err = cmp.Or(err, unoffered); err != nil {
			r.errors, r.first = r.errors+1, cmp.Or(r.first, err)
		}
		r.mu.Unlock()
		due = due.Add(teamRound)
	}
}

// madeUpSession has 23 events and about 25 kB, and finds one fix.
func madeUpSession(project string, member, day int) client.UploadPart {
	started := time.Date(2026, 3, 1+day, 9, 0, member, 0, time.UTC)
	dir := fmt.Sprintf("/home/member%d/shop", member)
	part := client.UploadPart{
		TrajectoryRef: client.TrajectoryRef{Agent: "codex", ID: fmt.Sprintf("run-%d-%d", member, day)}, Project: project, Cwd: dir, Checkout: dir, Started: started,
	}
	add := func(e adapter.Event) {
		e.Trajectory, e.ID = part.ID, fmt.Sprintf("%s-%d", part.ID, len(part.Events))
		e.Time = started.Add(time.Duration(len(part.Events)) * time.Second).Format(time.RFC3339)
		part.Events = append(part.Events, e)
	}
	run := func(status adapter.Status, command, output string) {
		add(adapter.Event{Type: adapter.CommandEvent, By: adapter.ByAgent, Status: status, Command: adapter.Escape(command), Output: adapter.Escape(output)})
	}
	add(adapter.Event{Type: adapter.PromptEvent, Text: adapter.Escape("Check the totals of invoice " + part.ID + ".")})
	for i := range 20 {
		run(adapter.OK, fmt.Sprintf("cat src/part%d.py", i), strings.Repeat("def total(lines): return sum(line.net for line in lines)\n", 18))
	}
	run(adapter.Failed, "./scripts/test.sh", "FileNotFoundError: [Errno 2] No such file or directory: '/var/lib/shop/rates.json'")
	run(adapter.OK, "SHOP_RATES_FILE=tests/rates.json ./scripts/test.sh", "Ran 2 tests\nOK")
	return part
}
