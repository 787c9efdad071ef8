package adapterset

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/plugins"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

func (l loaded) droppedIn() bool { return l.trust != "" }

func (l loaded) file() string { return filepath.Base(l.path) }

func (l loaded) name() string {
	if l.whole == nil {
		return strings.TrimSuffix(l.file(), ".wasm")
	}
	return l.whole.Manifest.Name
}

// WorkingAdapters returns the adapters in use, and a problem for each adapter file that was not loaded.
func (svc *Service) WorkingAdapters() (working []*plugins.Adapter, broken []client.Problem, err error) {
	all, err := svc.adapters()
	for _, l := range all {
		if l.Adapter != nil {
			working = append(working, l.Adapter)
		}
		if l.err != nil {
			broken = append(broken, client.Problem{Path: l.path, Reason: "this adapter was not loaded: " + l.problem()})
		}
	}
	return working, broken, err
}

func (l loaded) problem() string {
	if l.err == nil {
		return ""
	}
	problem := strings.ReplaceAll(l.err.Error(), "\n", "; ")
	if l.Adapter != nil {
		problem += "; the last good version of " + l.file() + " stays in use"
	}
	return problem
}

// Present reports whether an agent's home folder exists, or one of its trajectories does.
func (svc *Service) Present(m adapter.Manifest, trajectories []domain.Trajectory) bool {
	return HasHome(svc.home.Env, m) || slices.ContainsFunc(trajectories, func(t domain.Trajectory) bool { return t.Agent == m.Name && t.Member == "" })
}

// HasHome reports whether any of an agent's home folders exists, in any profile.
func HasHome(env place.Env, m adapter.Manifest) bool { return len(env.ProfilesOf(m)) > 0 }

// RememberProfile records where env's variables put the trusted agents' folders. Dir is knack's home.
func RememberProfile(env place.Env, dir string) error {
	manifests, err := TrustedManifests(dir)
	if err != nil {
		return err
	}
	return env.RememberProfile(manifests)
}

// Adapters lists the adapters, the built-in ones first.
func (svc *Service) Adapters(context.Context) ([]client.Adapter, error) {
	trajectories, err := svc.store.Catalogue()
	if err != nil {
		return nil, err
	}
	return svc.DescribeAdapters(trajectories)
}

// DescribeAdapters is [Service.Adapters] for a caller that has already read the trajectories.
func (svc *Service) DescribeAdapters(trajectories []domain.Trajectory) ([]client.Adapter, error) {
	all, err := svc.adapters()
	list := make([]client.Adapter, len(all))
	for i, l := range all {
		list[i] = svc.describeAdapter(l, trajectories)
	}
	return list, err
}

func (svc *Service) describeAdapter(l loaded, trajectories []domain.Trajectory) client.Adapter {
	a := client.Adapter{
		Name: l.name(), Builtin: l.path == "", Error: l.problem(),
		Active: l.Adapter != nil, SHA256: l.hash, Trust: l.trust, Replaces: l.replaces,
	}
	if l.droppedIn() {
		a.File = l.file()
	}
	if l.whole != nil {
		m := l.whole.Manifest
		a.Title, a.Version, a.Present = cmp.Or(m.Title, m.Name), m.Version, svc.Present(m, trajectories)
		a.Variables, a.Grants = place.Variables(m), l.grants()
	}
	return a
}

// adaptersForTenants returns the adapters that work. It leaves out load errors, which only the machine's owner may see.
func (svc *Service) adaptersForTenants() (working []loaded, err error) {
	all, err := svc.adapters()
	for _, l := range all {
		if l.err = nil; l.Adapter != nil {
			working = append(working, l)
		}
	}
	return working, err
}
