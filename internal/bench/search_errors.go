//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/pgtest"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// The target: of so many error lines, so many find their session first.
const drawnLines, leastFound = 60, 59

var (
	readsAsError = regexp.MustCompile(`(?i)\b(?:error|fatal|panic|failed|exception|cannot|not found|no such|denied|undefined)\b`)
	colourCode   = regexp.MustCompile(`(?:\x1b|\^\[)\[[0-9;]*[A-Za-z]`)
	folders      = regexp.MustCompile(`(?:[\w.@~-]*/)+`)
	number       = regexp.MustCompile(`\b\d+`)
	// anyParticular matches paths, numbers and marks, by which two sightings of one error may differ.
	anyParticular = regexp.MustCompile(`\S*/\S*|\S+\.\w+:|\PL`)
)

// benchErrorLines searches the logs for error lines that each seed draws from them. It does so on Badger, and then on
// PostgreSQL if the environment names a server on this machine.
func benchErrorLines(binary, logs string, args []string) error {
	var seeds []uint64
	for _, arg := range args {
		seed, err := strconv.ParseUint(arg, 10, 64)
		if err != nil {
			return fmt.Errorf("the seed %q is not a number", arg)
		}
		seeds = append(seeds, seed)
	}
	err := benchErrorLinesOn(binary, "", logs, seeds)
	if server := os.Getenv(pgtest.Variable); server != "" {
		err = errors.Join(err, benchErrorLinesOn(binary, server, logs, seeds))
	}
	return err
}

// searched is a knack, and the database of its hub if it has one.
type searched struct {
	knack
	database string
}

func benchErrorLinesOn(binary, server, logs string, seeds []uint64) (err error) {
	k, store, postmaster := searched{knack: knack{binary: binary}}, "Badger", 0
	if k.home, err = os.MkdirTemp("", "knack-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(k.home)) }()
	if server != "" {
		var drop func() error
		if k.database, drop, err = pgtest.Create(server); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, drop()) }()
		if postmaster, err = postmasterOf(server); err != nil {
			return err
		}
		store = "PostgreSQL"
	}
	if _, _, err := k.execIn(k.database, "learn", "--no-install", logs); err != nil {
		return err
	}
	before := familyCPU(postmaster)
	_, process, err := k.execIn(k.database, "search", "reindex")
	if err != nil {
		return err
	}
	indexing := hubCPU{process.UserTime() + process.SystemTime(), familyCPU(postmaster) - before}
	all, err := k.printed(k.database)
	if err != nil {
		return err
	}
	fmt.Printf("Error lines from %d sessions, on %s. To index a session, knack + PostgreSQL took %v of CPU time.\n", len(all), store, indexing.each(max(1, len(all))))
	for _, seed := range seeds {
		err = errors.Join(err, k.reportErrorLines(all, seed))
	}
	return err
}

// errorLine is a line that one session printed, and no other.
type errorLine struct{ session, text string }

// printed holds what each session's commands printed, by the session's agent and ID. Each line has single spaces and no colours.
type printed map[string]string

func squeezed(text string) string {
	return strings.Join(strings.Fields(colourCode.ReplaceAllString(text, "")), " ")
}

func (k knack) printed(database string) (all printed, err error) {
	ctx := context.Background()
	env := map[string]string{"HOME": k.home, "KNACK_DATABASE_URL": database}
	hub, err := core.Open(ctx, core.Options{Getenv: func(name string) string { return env[name] }})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, hub.Close()) }()
	sessions, err := hub.Queries().Trajectories(ctx)
	all = printed{}
	for _, s := range sessions {
		content, err := hub.Queries().Trajectory(ctx, s.Agent+"/"+s.ID)
		if err != nil {
			return nil, err
		}
		var lines []string
		for _, e := range content.Events {
			if e.Type == adapter.CommandEvent {
				for line := range strings.Lines(e.Output.String()) {
					lines = append(lines, squeezed(line))
				}
			}
		}
		all[s.Agent+"/"+s.ID] = strings.Join(lines, "\n")
	}
	return all, err
}

// draw takes error lines by chance, each from another session.
func (p printed) draw(seed uint64) (drawn []errorLine, _ error) {
	const shortest, longest = 30, 200 // bytes
	random := rand.New(rand.NewPCG(seed, 0))
	sessions := slices.Sorted(maps.Keys(p))
	for _, i := range random.Perm(len(sessions)) {
		lines := slices.DeleteFunc(strings.Split(p[sessions[i]], "\n"), func(line string) bool {
			return len(line) < shortest || len(line) > longest || !readsAsError.MatchString(line)
		})
		if len(lines) == 0 {
			continue
		}
		line := errorLine{sessions[i], lines[random.IntN(len(lines))]}
		if !slices.ContainsFunc(sessions, func(other string) bool { return other != line.session && strings.Contains(p[other], line.text) }) {
			drawn = append(drawn, line)
		}
		if len(drawn) == drawnLines {
			return drawn, nil
		}
	}
	return nil, fmt.Errorf("the logs gave only %d error lines that one session printed", len(drawn))
}

// altered returns a line as another machine might print it: with other folders and other numbers.
func altered(line string) string {
	return number.ReplaceAllStringFunc(folders.ReplaceAllString(line, "/srv/ci/build/"), func(n string) string { return "7" + n + "3" })
}

func (k searched) firstHit(query string) (first client.TrajectoryHit, _ error) {
	var found client.SearchResult[client.TrajectoryHit]
	stdout, _, err := k.execIn(k.database, "search", "traj", "--json", "--", query)
	if err != nil {
		return first, err
	}
	if err := json.Unmarshal(stdout, &found); err != nil || len(found.Results) == 0 {
		return first, err
	}
	return found.Results[0], nil
}

// reportErrorLines pastes drawn lines into a search, as they are and altered.
func (k searched) reportErrorLines(p printed, seed uint64) error {
	lines, err := p.draw(seed)
	if err != nil {
		return err
	}
	shape := func(text string) string { return squeezed(anyParticular.ReplaceAllString(squeezed(text), "")) }
	var found, failures, cures, changed, sameSession, sameError int
	for _, line := range lines {
		hit, err := k.firstHit(line.text)
		if err != nil {
			return err
		}
		if hit.Agent+"/"+hit.ID == line.session && strings.Contains(squeezed(hit.Match), line.text) {
			found++
		} else {
			fmt.Fprintf(os.Stderr, "missed: %s\n  gave: %s\n", line.text, squeezed(hit.Match))
		}
		failures, cures = failures+min(1, len(hit.FailedCommand)), cures+min(1, len(hit.Fix))
		if altered(line.text) == line.text {
			continue
		}
		if hit, err = k.firstHit(altered(line.text)); err != nil {
			return err
		}
		switch changed++; {
		case hit.Agent+"/"+hit.ID == line.session:
			sameSession++
		case strings.Contains(shape(hit.Match), shape(line.text)):
			sameError++
		default:
			fmt.Fprintf(os.Stderr, "missed: %s\n  gave: %s\n", altered(line.text), squeezed(hit.Match))
		}
	}
	fmt.Printf("Seed %d: %d of %d error lines found their session first, with the line in the match. %d were in failed commands, %d with a cure.\n",
		seed, found, len(lines), failures, cures)
	fmt.Printf("  %d had folders or numbers to change. Then %d found their session first, and %d another with the same error.\n", changed, sameSession, sameError)
	if found < leastFound {
		return fmt.Errorf("with seed %d, fewer than %d lines found their session", seed, leastFound)
	}
	return nil
}
