package adapterset

import (
	"context"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/fault"

	"github.com/knack/knack/core/internal/dropin"
	"github.com/knack/knack/sdk/client"
)

// Adapter describes the adapter with this name, or the one in the dropped-in file with this name. A dropped-in adapter is
// preferred to the built-in that it would replace.
func (svc *Service) Adapter(_ context.Context, name string) (client.Adapter, error) {
	l, err := svc.findAdapter(name)
	if err != nil {
		return client.Adapter{}, err
	}
	trajectories, err := svc.store.Catalogue()
	return svc.describeAdapter(l, trajectories), err
}

func (svc *Service) findAdapter(name string) (loaded, error) {
	all, err := svc.adapters()
	if err != nil {
		return loaded{}, err
	}
	for _, fits := range []func(loaded) bool{
		func(l loaded) bool { return l.droppedIn() && l.name() == name && l.Adapter != nil },
		func(l loaded) bool { return l.droppedIn() && l.name() == name },
		func(l loaded) bool { return l.path == "" && l.name() == name },
		func(l loaded) bool { return l.droppedIn() && l.file() == strings.TrimSuffix(name, ".wasm")+".wasm" },
	} {
		if i := slices.IndexFunc(all, fits); i >= 0 {
			return all[i], nil
		}
	}
	return loaded{}, fault.NotFound("no adapter is named %q\nhint: `knack adapter list` shows the adapters", name)
}

// AddAdapter copies an adapter into the adapters folder, over any earlier
// version of it. A file that does not load is refused, and changes nothing.
func (svc *Service) AddAdapter(ctx context.Context, req client.AddAdapterRequest) (client.Adapter, error) {
	if err := svc.home.OnThisMachine("add adapters"); err != nil {
		return client.Adapter{}, err
	}
	if err := fault.CheckPath(req.Path); err != nil {
		return client.Adapter{}, err
	}
	wasm, err := dropin.Read(req.Path)
	if err != nil {
		return client.Adapter{}, fault.Invalid("%s was not added: %v\nhint: name an adapter's .wasm file", req.Path, err)
	}
	a, err := LoadModule(ctx, svc.host, wasm)
	if err != nil {
		return client.Adapter{}, fault.Invalid("%s was not added: %v", req.Path, err)
	}
	defer svc.home.LockHere()()
	name := a.Manifest.Name
	file := name + ".wasm"
	if earlier, err := svc.findAdapter(name); err == nil && earlier.droppedIn() && earlier.name() == name {
		file = earlier.file()
	} else if other, err := svc.findAdapter(file); err == nil {
		return client.Adapter{}, fault.Invalid("%s holds the adapter %s\nhint: rename that file, or run `knack adapter remove %[2]s`", other.path, other.name())
	}
	if err := svc.loader.change(func() error { return svc.loader.home.Put(file, wasm) }); err != nil {
		return client.Adapter{}, err
	}
	return svc.Adapter(ctx, file)
}

// RemoveAdapter deletes a dropped-in adapter and any trust in it. The sessions that it read stay, and the next pass removes
// what it installed.
func (svc *Service) RemoveAdapter(_ context.Context, name string) (client.Adapter, error) {
	l, err := svc.changeAdapter(name, func(l loaded) error {
		// Trust is recorded by name, so keep the record if it may belong to another file with the same adapter name.
		if other, _ := svc.findAdapter(l.name()); l.trust != client.AdapterUntrusted && other.path == l.path {
			if err := svc.setPin(l, nil); err != nil {
				return err
			}
		}
		return svc.loader.change(func() error { return svc.loader.home.Remove(l.file()) })
	})
	if err != nil {
		return client.Adapter{}, err
	}
	return svc.describeAdapter(l, nil), nil
}

// TrustAdapter grants a dropped-in adapter all that it asks for, while its file has the hash in the request.
func (svc *Service) TrustAdapter(ctx context.Context, req client.TrustAdapterRequest) (client.Adapter, error) {
	l, err := svc.changeAdapter(req.Name, func(l loaded) error {
		switch {
		case l.broken:
			return fault.Invalid("%s cannot be trusted, since it does not load: %v", l.file(), l.err)
		case req.SHA256 != l.hash:
			return fault.Invalid("%s has the SHA-256 %s, not %q\nhint: `knack adapter info %s` shows what it asks for now", l.file(), l.hash, req.SHA256, req.Name)
		}
		return svc.setPin(l, &dropin.Pin{SHA256: l.hash, Manifest: l.whole.Manifest})
	})
	if err != nil {
		return client.Adapter{}, err
	}
	return svc.Adapter(ctx, l.file())
}

// DistrustAdapter withdraws trust from a dropped-in adapter, which keeps only the permissions of an untrusted one.
func (svc *Service) DistrustAdapter(ctx context.Context, name string) (client.Adapter, error) {
	l, err := svc.changeAdapter(name, func(l loaded) error { return svc.setPin(l, nil) })
	if err != nil {
		return client.Adapter{}, err
	}
	return svc.Adapter(ctx, l.file())
}

func (svc *Service) setPin(l loaded, pin *dropin.Pin) error {
	return svc.loader.change(func() error { return svc.loader.home.SetPin(l.name(), pin) })
}

// changeAdapter acts on a dropped-in adapter between passes.
func (svc *Service) changeAdapter(name string, act func(loaded) error) (loaded, error) {
	if err := svc.home.OnThisMachine("change adapters"); err != nil {
		return loaded{}, err
	}
	defer svc.home.LockHere()()
	l, err := svc.findAdapter(name)
	if err != nil {
		return l, err
	} else if !l.droppedIn() {
		return l, fault.Invalid("%s is built in, and this is only for a dropped-in adapter", name)
	}
	return l, act(l)
}
