package sessions

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/app/adapterset"
	"github.com/knack/knack/core/internal/drift"
	"github.com/knack/knack/core/internal/ingest"
	"github.com/knack/knack/core/internal/install/setup"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// Drift reports, after [Pass.Ingest] has searched the agents' folders, each agent whose sessions are being missed or that does
// not run knack's hook. It leaves out the logs that could not be read, which Ingest has reported.
func (p *Pass) Drift() ([]client.Finding, error) {
	if len(p.inHomes.Places) == 0 {
		return nil, nil
	}
	return p.judgeAgents(p.newestLogs(), false)
}

// ExamineAgents is [Pass.Drift] for a dry run that has read nothing. It reads each agent's newest logs
// itself, and also reports those that cannot be read and the agents that have none yet.
func (p *Pass) ExamineAgents(ctx context.Context) ([]client.Finding, error) {
	const largest = 64 << 20 // a dry run keeps what it reads in memory
	if p.Home.IsTenant() {
		return nil, nil
	}
	in, _, err := p.svc.NewIngester()
	if err != nil {
		return nil, err
	}
	p.inHomes = in.InHomes(p.Home.Env)
	newest := p.newestLogs()
	var sample ingest.Search
	for _, logs := range newest {
		for _, log := range logs {
			if log.size <= largest {
				sample.Logs = append(sample.Logs, log.Log)
			}
		}
	}
	if err := p.read(ctx, in, map[string]bool{}, sample); err != nil {
		return nil, err
	}
	return p.judgeAgents(newest, true)
}

type datedLog struct {
	ingest.Log
	size    int64
	changed time.Time
}

// newestLogs returns the newest logs of each agent, the newest first.
func (p *Pass) newestLogs() map[string][]datedLog {
	byAgent := map[string][]datedLog{}
	for _, log := range p.inHomes.Logs {
		size, changed := log.Stat()
		byAgent[log.Agent()] = append(byAgent[log.Agent()], datedLog{log, size, changed})
	}
	for agent, logs := range byAgent {
		slices.SortFunc(logs, func(a, b datedLog) int { return cmp.Or(b.changed.Compare(a.changed), cmp.Compare(b.Path, a.Path)) })
		byAgent[agent] = logs[:min(len(logs), drift.Newest)]
	}
	return byAgent
}

func (p *Pass) judgeAgents(newest map[string][]datedLog, thorough bool) ([]client.Finding, error) {
	adapters, _, err := p.svc.adapterset.WorkingAdapters()
	if err != nil {
		return nil, err
	}
	isRead, err := p.readPaths()
	if err != nil {
		return nil, err
	}
	var findings []client.Finding
	for _, a := range adapters {
		m := a.Manifest
		logs, err := p.describeLogs(newest[m.Name])
		if err != nil {
			return nil, err
		}
		note := func(sign drift.Sign, found bool) bool {
			if found {
				findings = append(findings, client.Finding{Part: "agents", Health: client.HealthNote, Detail: m.Name + ": " + sign.Cause, Hint: sign.Hint})
			}
			return found
		}
		if places := p.placesOf(m.Name); len(places) > 0 {
			noted := thorough && note(drift.Unreadable(logs)) || note(drift.InFormat(logs)) ||
				note(drift.InPlace(homesOf(p.Home.Env, m), logs, isRead, time.Now()))
			if thorough && !noted && len(logs) == 0 && adapterset.HasHome(p.Home.Env, m) {
				findings = append(findings, client.Finding{Part: "agents", Health: client.HealthOK, Detail: m.Name + " has no logs yet in " + strings.Join(places, " or ")})
			}
		}
		note(p.hookTrouble(m, logs))
	}
	return findings, nil
}

func (p *Pass) describeLogs(logs []datedLog) ([]drift.Log, error) {
	described := make([]drift.Log, len(logs))
	for i, log := range logs {
		source, _, err := p.Store.Sources.Get(log.Path)
		if err != nil {
			return nil, err
		}
		skipped, _, err := p.Store.Skipped().Get(log.Path)
		if err != nil {
			return nil, err
		}
		described[i] = drift.Log{Yield: source.Yield, Skipped: skipped, Path: log.Path, Changed: log.changed, Database: log.IsDatabase()}
	}
	return described, nil
}

// readPaths returns a test of whether a path is a log that was found, or one that the person has registered.
func (p *Pass) readPaths() (func(path string) bool, error) {
	registry, err := p.Store.Registry.All()
	known := map[string]bool{}
	for _, log := range p.inHomes.Logs {
		known[log.Path] = true
	}
	for path := range registry {
		known[place.Resolved(path)] = true
	}
	return func(path string) bool { return known[path] }, err
}

func (p *Pass) placesOf(agent string) (paths []string) {
	for _, at := range p.inHomes.Places {
		if at.Agent == agent {
			paths = append(paths, at.Path)
		}
	}
	return paths
}

func homesOf(env place.Env, m adapter.Manifest) (homes []string) {
	for _, home := range m.Homes {
		if path, ok := env.Resolve(home, ""); ok {
			homes = append(homes, place.Resolved(path))
		}
	}
	return homes
}

// hookTrouble reports why an agent does not run knack's hook, in any profile in which that is registered.
func (p *Pass) hookTrouble(m adapter.Manifest, logs []drift.Log) (drift.Sign, bool) {
	anywhere := false
	for _, env := range p.Home.Env.Profiles() {
		hook, registered := setup.FindHook(p.Home.Dir, env, m)
		if !registered {
			continue
		}
		anywhere = true
		if refused, ok := hook.Refused(env, m.Setup.Refusals, p.svc.installer.Checkouts()); ok {
			return drift.Sign{Cause: "it does not run knack's hook, and so misses briefs, blocks or hints: in " + refused.Path + ", " + refused.Cause, Hint: refused.Hint}, true
		}
	}
	if !anywhere {
		return drift.Sign{}, false
	}
	return drift.InHook(logs)
}
