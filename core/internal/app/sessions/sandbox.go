package sessions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/adapterset"
	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/ingest"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/plugins"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// Sandbox runs one adapter as a home would once it is trusted, but with no home,
// settings or store on disk. It is the Runner of package adaptertest.
type Sandbox struct {
	host     *plugins.Host
	adapter  *plugins.Adapter
	ingester *ingest.Ingester
}

// OpenSandbox loads the adapter in wasm, and keeps its compiled code in cacheDir.
func OpenSandbox(ctx context.Context, wasm []byte, cacheDir string) (*Sandbox, error) {
	host, err := plugins.NewHost(ctx, cacheDir, plugins.Limits{})
	if err != nil {
		return nil, err
	}
	s := &Sandbox{host: host}
	if err := s.load(ctx, wasm); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// load puts the adapter among the built-in ones, since those may claim its logs.
func (s *Sandbox) load(ctx context.Context, wasm []byte) (err error) {
	if s.adapter, err = adapterset.LoadModule(ctx, s.host, wasm); err != nil {
		return err
	}
	all, err := adapterset.LoadBuiltins(s.host)
	if err != nil {
		return err
	}
	for i := range all {
		if all[i].Manifest.Name == s.adapter.Manifest.Name {
			all[i] = s.adapter
		}
	}
	if !slices.Contains(all, s.adapter) {
		all = append(all, s.adapter)
	}
	redactor, err := redact.New(nil)
	if err != nil {
		return err
	}
	s.ingester = ingest.New(all, redactor)
	return nil
}

// Close frees the adapter's code.
func (s *Sandbox) Close() error { return s.host.Close(context.Background()) }

// Manifest returns the adapter's reply to describe.
func (s *Sandbox) Manifest() adapter.Manifest { return s.adapter.Manifest }

// Read is like [Service.Read], but reads on for as long as change, which may be nil,
// reports that it has changed the logs. It fails if the adapter had to be stopped.
func (s *Sandbox) Read(ctx context.Context, dir string, change func() (bool, error)) (client.Reading, error) {
	p := &Pass{State: pass.InMemory(&home.Home{}), svc: &Service{home: &home.Home{}}}
	for changed := true; changed; {
		search := s.ingester.AtPaths([]string{dir})
		report, err := s.ingester.Read(ctx, search.Logs, ingest.Options{Store: p.Store})
		if err != nil {
			return client.Reading{}, err
		}
		if err := report.Stopped[s.adapter.Manifest.Name]; err != nil {
			return client.Reading{}, err
		}
		p.skip(slices.Concat(search.Skipped, report.Skipped))
		if err := p.Identify(ctx); err != nil {
			return client.Reading{}, err
		}
		if change == nil {
			break
		}
		if changed, err = change(); err != nil {
			return client.Reading{}, err
		}
	}
	return p.reading()
}

// Emit plans the install of two sample skills in an empty home and checkout. It
// fails if a proposal is refused, or if a skill would not reach the agent.
func (s *Sandbox) Emit(ctx context.Context, scope adapter.Scope) error {
	dir, err := os.MkdirTemp("", "knack-emit-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	dir = place.Resolved(dir)
	installer, err := install.Open(install.Options{Dir: filepath.Join(dir, "knack"), Env: place.Env{Home: filepath.Join(dir, "home")}, Vet: adapterset.VetEmitted})
	if err != nil {
		return err
	}
	checkout := filepath.Join(dir, "checkout")
	if err := os.Mkdir(checkout, 0o700); err != nil {
		return err
	}
	var skills []install.Skill
	for _, side := range []domain.Branch{domain.Main, domain.Staging} {
		name := "sample-on-" + string(side)
		skills = append(skills, install.Skill{
			Name: name, Side: side, Commit: strings.Repeat("5a", 20), Checkouts: []string{checkout}, Personal: scope == adapter.UserScope,
			Files: map[string][]byte{"SKILL.md": []byte("---\nname: " + name + "\ndescription: 'Use when \"make\" fails: a/b, naïve'\n---\nRun `make test`.\n")},
		})
	}
	plan, err := installer.Plan(ctx, []install.Agent{{Manifest: s.adapter.Manifest, Emit: s.adapter.Emit}}, skills)
	if err == nil && len(plan.Problems) == 0 {
		plan, err = installer.Apply(plan)
	}
	if err != nil {
		return err
	}
	if len(plan.Problems) > 0 {
		return errors.New(cmp.Or(plan.Problems[0].Cause, plan.Problems[0].Reason))
	}
	for _, skill := range skills {
		if !slices.ContainsFunc(installer.Placements(), func(p install.Placement) bool { return p.Skill == skill.Name }) {
			return fmt.Errorf("the skill %s would not reach the agent: propose a link to it, or a file that holds its body", skill.Name)
		}
	}
	return nil
}
