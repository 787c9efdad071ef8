package adapterset

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/knack/knack/adapters/builtin"
	"github.com/knack/knack/core/internal/dropin"
	"github.com/knack/knack/core/internal/install/setup"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/plugins"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// loaded is a built-in adapter, or the result of loading a dropped-in file.
type loaded struct {
	// Adapter is limited to the permissions that it was granted. It is nil if the adapter is not in use.
	*plugins.Adapter
	// whole is the adapter with all the permissions that it asks for. It is nil if no version of the file has loaded.
	whole *plugins.Adapter
	// err says why the file is not in use. Its last good version may still be in use.
	err error

	// These are unset for a built-in.
	path, hash string
	trust      client.AdapterTrust
	// broken says that the file does not load, and replaces that it has a built-in's name.
	broken, replaces bool
}

// adapterLoader loads the adapters, and reloads them when their files change, since a daemon keeps its home open.
type adapterLoader struct {
	host *plugins.Host
	home dropin.Home
	// readOnly leaves the copies of the last good versions as they are, since another process may be writing them.
	readOnly bool

	mu       sync.Mutex
	stamp    string
	all      []loaded
	builtins []loaded
	// modules caches the modules of the last load by hash, so that none is compiled twice.
	modules map[string]module
}

type module struct {
	*plugins.Adapter
	hash string
	err  error
}

// current returns the adapters in the order in which they are offered a log.
func (l *adapterLoader) current(ctx context.Context) ([]loaded, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.builtins == nil {
		builtins, err := LoadBuiltins(l.host)
		if err != nil {
			return nil, err
		}
		for _, a := range builtins {
			l.builtins = append(l.builtins, loaded{Adapter: a, whole: a})
		}
	}
	if stamp := l.home.Stamp(); stamp != l.stamp {
		l.all, l.stamp = arrange(l.builtins, l.loadFiles(ctx)), stamp
	}
	return l.all, nil
}

// change runs alter, which modifies adapter files, and forces a reload. Modification times may be too coarse to show the
// change.
func (l *adapterLoader) change(alter func() error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stamp = ""
	return alter()
}

// LoadBuiltins loads the built-in adapters into host.
func LoadBuiltins(host *plugins.Host) ([]*plugins.Adapter, error) {
	builtins, err := builtin.All()
	if err != nil {
		return nil, err
	}
	all := make([]*plugins.Adapter, len(builtins))
	for i, b := range builtins {
		if all[i], err = host.LoadDescribed(b.Description, b.WASM); err != nil {
			return nil, fmt.Errorf("load a built-in adapter: %w", err)
		}
	}
	return all, nil
}

// LoadModule loads an adapter. It refuses one that asks for setup changes which even a trusted adapter may not make.
func LoadModule(ctx context.Context, host *plugins.Host, wasm []byte) (*plugins.Adapter, error) {
	a, err := host.Load(ctx, wasm)
	if err != nil {
		return nil, err
	}
	if err := setup.Check(a.Manifest); err != nil {
		return nil, err
	}
	return a, nil
}

func (l *adapterLoader) loadFiles(ctx context.Context) (all []loaded) {
	files, err := l.home.Files()
	if err != nil {
		return []loaded{{path: l.home.Folder(), err: err, broken: true}}
	}
	if !l.readOnly {
		_ = l.home.Prune(files) // a leftover copy is never used, so a failure is harmless
	}
	pins, pinsErr := l.home.Pins()
	before := l.modules
	l.modules = map[string]module{}
	load := func(wasm []byte, err error) module {
		if err != nil {
			return module{err: err}
		}
		hash := dropin.Hash(wasm)
		m, known := before[hash]
		if !known || m.err != nil { // retry a failed load, since the cause may have been temporary
			m.hash = hash
			m.Adapter, m.err = LoadModule(ctx, l.host, wasm)
		}
		l.modules[hash] = m
		return m
	}
	for _, file := range files {
		d := loaded{path: l.home.Path(file), trust: client.AdapterUntrusted}
		wasm, err := dropin.Read(d.path)
		m := load(wasm, err)
		if m.err != nil {
			d.err, d.broken = m.err, true
			m = load(l.home.LastGood(file))
		} else if !l.readOnly {
			_ = l.home.Keep(file, wasm) // a full disk must not stop an adapter that loads
		}
		if m.err == nil {
			d.whole, d.hash = m.Adapter, m.hash
			if pin, pinned := pins[m.Manifest.Name]; pin.SHA256 == m.hash {
				d.trust = client.AdapterTrusted
			} else if pinned {
				d.trust = client.AdapterChanged
			}
		}
		all = append(all, d)
	}
	if pinsErr != nil {
		all = append(all, loaded{path: l.home.PinsPath(), err: pinsErr, broken: true})
	}
	return all
}

// arrange gives each name to one adapter: a trusted file, else a built-in, else the first file.
func arrange(builtins, files []loaded) []loaded {
	all := slices.Clone(builtins)
	for _, d := range files {
		if d.whole == nil {
			all = append(all, d)
			continue
		}
		name := d.whole.Manifest.Name
		named := func(l loaded) bool { return l.whole != nil && l.whole.Manifest.Name == name }
		holder := slices.IndexFunc(files, func(l loaded) bool { return named(l) && l.trust == client.AdapterTrusted })
		if holder < 0 {
			holder = slices.IndexFunc(files, named)
		}
		original := slices.IndexFunc(builtins, named)
		d.replaces = original >= 0
		switch {
		case files[holder].path != d.path:
			d.err = errors.Join(d.err, fmt.Errorf("%s is already named %s: remove one of the two", files[holder].file(), name))
		case d.trust == client.AdapterTrusted:
			if d.Adapter = d.whole; d.replaces {
				all[original] = d
				continue
			}
		case d.replaces:
			d.err = errors.Join(d.err, fmt.Errorf("it would replace the built-in %s, and waits for `knack adapter trust %[1]s`", name))
		default:
			d.Adapter = d.whole.Confined()
		}
		all = append(all, d)
	}
	return all
}

// Stamp returns a value that changes whenever an adapter's file or the trust in it does.
func (svc *Service) Stamp() string { return svc.loader.home.Stamp() }

// Recompile calls emptyCache to delete the compiled code, and makes each dropped-in adapter load again.
func (svc *Service) Recompile(emptyCache func() error) error {
	return svc.loader.change(func() error {
		svc.loader.modules = nil
		return emptyCache()
	})
}

// VetEmitted refuses an unsafe file that an adapter proposes.
func VetEmitted(text string) error {
	if findings := verify.Safety(text); findings.Refused() {
		return errors.New(findings.String())
	}
	return nil
}

// TrustedManifests returns the manifests of the adapters that may edit settings: the built-in ones, and those trusted in dir.
func TrustedManifests(dir string) ([]adapter.Manifest, error) {
	return trustedManifests(dir, func(builtin.Adapter) bool { return false })
}

// TrustedManifest returns the one of [TrustedManifests] that has a name. It decodes no other built-in one, since a hook has little time.
func TrustedManifest(dir, name string) (adapter.Manifest, error) {
	manifests, err := trustedManifests(dir, func(a builtin.Adapter) bool { return a.Name != name })
	i := slices.IndexFunc(manifests, func(m adapter.Manifest) bool { return m.Name == name })
	if err != nil || i < 0 {
		return adapter.Manifest{}, cmp.Or(err, fmt.Errorf("no built-in or trusted adapter is named %q", name))
	}
	return manifests[i], nil
}

func trustedManifests(dir string, skip func(builtin.Adapter) bool) ([]adapter.Manifest, error) {
	builtins, err := builtin.All()
	builtins = slices.DeleteFunc(builtins, skip)
	manifests := make([]adapter.Manifest, len(builtins))
	for i := 0; i < len(builtins) && err == nil; i++ {
		err = json.Unmarshal(builtins[i].Description, &manifests[i])
	}
	if err != nil {
		return nil, err
	}
	trusted, _ := dropin.Home(dir).Trusted() // if the record is unreadable, none is trusted; the list of adapters reports that
	for _, m := range trusted {
		manifests = append(slices.DeleteFunc(manifests, func(other adapter.Manifest) bool { return other.Name == m.Name }), m)
	}
	return manifests, nil
}
