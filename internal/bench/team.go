//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/internal/pgtest"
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

// benchTeam measures a hub under teams of the given sizes, each on a new hub, until one is too large. It does so on Badger, and
// then on PostgreSQL if the environment names a server on this machine. It fails if a first team misses the target of docs/figures.md.
func benchTeam(binary string, sizes []int) error {
	fmt.Printf("Members who each upload a session and sync every %v, %d times; %d processors\n", teamRound, teamRounds, runtime.GOMAXPROCS(0))
	fmt.Println("CPU times are knack's + PostgreSQL's. That of an upload includes learning from it.")
	err := benchTeamOn(binary, "", sizes)
	if server := os.Getenv(pgtest.Variable); server != "" {
		err = errors.Join(err, benchTeamOn(binary, server, sizes))
	}
	return err
}

func benchTeamOn(binary, server string, sizes []int) error {
	const row = "%-9v%-7v%-8v%-9v%-9v%-9v%-14v%-13v%-12v%-20v%-20v%v\n"
	store := "Badger"
	if server != "" {
		store = "PostgreSQL"
	}
	fmt.Printf("\nOn %s\n"+row, store, "members", "syncs", "errors", "median", "p95", "slowest", "skills taken", "most behind", "done after", "CPU for a sync", "for an upload", "memory")
	for i, size := range sizes {
		r, err := runTeam(binary, server, size)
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
		fmt.Printf(row, size, len(r.times), r.errors, at(0.5), at(0.95), at(1), r.taken, r.mostBehind.Round(time.Second), behind, r.perSync, r.perUpload, fmt.Sprintf("%.0f MB", float64(r.memory)/1e6))
		if i == 0 && (!r.caughtUp || r.mostBehind >= teamPatience || r.errors > 0 || at(0.95) >= mostSyncTime || r.taken < size) {
			return errors.Join(fmt.Errorf("on %s, the hub does not keep up with its members", store), r.first)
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
	// mostBehind is the longest that an upload waited to be learnt from, by the hub's metrics.
	mostBehind time.Duration
	// perSync is the cost of a sync that has nothing to send, and perUpload what an upload adds to that.
	perSync, perUpload hubCPU
	memory             int
}

// teamMember is a client, and the skills that it has taken.
type teamMember struct {
	*client.Client
	project string
	have    map[string]client.SkillRef
}

func runTeam(binary, server string, size int) (r *teamRun, err error) {
	home, err := os.MkdirTemp("", "knack-bench")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(home)) }()
	var meter hubMeter
	var database string
	if server != "" {
		var drop func() error
		if database, drop, err = pgtest.Create(server); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, drop()) }()
		if meter.postgres, err = postmasterOf(server); err != nil {
			return nil, err
		}
	}
	create := exec.Command(binary, "token", "create", "admin", "--role", "admin")
	create.Env = []string{"HOME=" + home, "KNACK_DATABASE_URL=" + database}
	secret, err := create.Output()
	if err != nil {
		return nil, fmt.Errorf("make a token: %w", err)
	}
	r = &teamRun{}
	return r, knack{binary: binary, home: home}.serving(0, func(pid int, url string) error {
		admin := client.New(url, nil).WithToken(strings.TrimSpace(string(secret)))
		members, err := makeTeam(admin, url, size)
		if meter.knack = pid; err != nil {
			return err
		}
		stop := r.followLag(url, strings.TrimSpace(string(secret)))
		return errors.Join(r.measure(admin, members, meter), stop())
	}, create.Env...)
}

func makeTeam(admin *client.Client, url string, size int) (members []teamMember, _ error) {
	ctx := context.Background()
	if _, err := admin.SetTeam(ctx, client.TeamSettings{Approval: new(false)}); err != nil {
		return nil, err
	}
	for n := range size {
		token, err := admin.CreateToken(ctx, client.TokenRequest{Name: fmt.Sprint("member", n)})
		if err != nil {
			return nil, err
		}
		c := client.New(url, &http.Client{Transport: &http.Transport{}}).WithToken(token.Secret)
		members = append(members, teamMember{c, fmt.Sprint("git.example.com/acme/shop", n%teamProjects), map[string]client.SkillRef{}})
	}
	return members, nil
}

func (r *teamRun) measure(admin *client.Client, members []teamMember, meter hubMeter) error {
	ctx, cancel := context.WithTimeout(context.Background(), teamRounds*teamRound+teamPatience)
	defer cancel()
	atStart := meter.read()
	var all sync.WaitGroup
	for n, m := range members {
		all.Go(func() { r.member(ctx, m, n) })
	}
	all.Wait()
	for ended := time.Now(); !r.caughtUp && ctx.Err() == nil; r.behind = time.Since(ended) {
		time.Sleep(250 * time.Millisecond)
		status, err := admin.Status(ctx)
		if err != nil && ctx.Err() == nil {
			return err
		}
		r.caughtUp = err == nil && status.Trajectories >= len(members)*teamRounds-r.errors && status.Pending == 0
	}
	_, r.memory, _ = usage(meter.knack) // only Linux tells
	atRest := meter.awaitRest()         // so that the search index is counted too
	for _, m := range members {
		if _, err := m.sync(context.Background()); err != nil {
			return err
		}
	}
	r.perSync = meter.read().minus(atRest).each(len(members))
	r.perUpload = atRest.minus(atStart).each(len(r.times)).minus(r.perSync)
	return nil
}

// followLag reads the hub's metrics twice a second, until stop is called.
func (r *teamRun) followLag(url, token string) (stop func() error) {
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() {
		var err error
		for ; err == nil && ctx.Err() == nil; time.Sleep(500 * time.Millisecond) {
			var lag time.Duration
			lag, err = readLag(url, token)
			r.mostBehind = max(r.mostBehind, lag)
		}
		ended <- err
	}()
	return func() error {
		cancel()
		return <-ended
	}
}

var lagMetric = regexp.MustCompile(`(?m)^knack_learning_behind_seconds\{tenant="default"\} (\S+)$`)

func readLag(url, token string) (time.Duration, error) {
	request, err := http.NewRequest(http.MethodGet, url+"/metrics", nil)
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	found := lagMetric.FindSubmatch(text)
	if found == nil {
		return 0, errors.Join(fmt.Errorf("the metrics do not say how far learning is behind: %s", response.Status), err)
	}
	seconds, err := strconv.ParseFloat(string(found[1]), 64)
	return time.Duration(seconds * float64(time.Second)), err
}

// sync asks for the member's skills, and returns how many it took.
func (m teamMember) sync(ctx context.Context) (int, error) {
	offer, err := m.Offer(ctx, client.OfferRequest{Projects: []string{m.project}, Have: slices.Collect(maps.Values(m.have))})
	for _, s := range offer.Skills {
		m.have[s.Name] = s.SkillRef
	}
	return len(offer.Skills), err
}

// member makes the two requests of a daemon's sync, at times that do not depend on the hub's speed.
func (r *teamRun) member(ctx context.Context, m teamMember, n int) {
	due := time.Now().Add(rand.N(teamRound))
	for round := range teamRounds {
		upload := client.Upload{Parts: []client.UploadPart{madeUpSession(m.project, n, round)}}
		time.Sleep(time.Until(due))
		receipt, err := m.Upload(ctx, upload)
		if len(receipt.Refused) > 0 {
			err = errors.New(receipt.Refused[0].Reason)
		}
		taken, unoffered := m.sync(ctx)
		r.mu.Lock()
		r.times, r.taken = append(r.times, time.Since(due)), r.taken+taken
		if err = cmp.Or(err, unoffered); err != nil {
			r.errors, r.first = r.errors+1, cmp.Or(r.first, err)
		}
		r.mu.Unlock()
		due = due.Add(teamRound)
	}
}

// madeUpSession has 23 events and about 25 kB, and finds one fix.
func madeUpSession(project string, member, day int) client.UploadPart {
	u := logtest.NewUpload(fmt.Sprintf("run-%d-%d", member, day), project, member, time.Date(2026, 3, 1+day, 9, 0, member, 0, time.UTC))
	for i := range 20 {
		u.Run(adapter.OK, fmt.Sprintf("cat src/part%d.py", i), strings.Repeat("def total(lines): return sum(line.net for line in lines)\n", 18))
	}
	u.Run(adapter.Failed, "./scripts/test.sh", "FileNotFoundError: [Errno 2] No such file or directory: '/var/lib/shop/rates.json'")
	u.Run(adapter.OK, "SHOP_RATES_FILE=tests/rates.json ./scripts/test.sh", "Ran 2 tests\nOK")
	return u.UploadPart
}
