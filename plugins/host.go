// Package plugins runs adapters in a WebAssembly sandbox.
//
// A guest gets no files, network, environment or real clock, and is stopped
// when it passes its [Limits]. All that it returns is validated.
package plugins

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/knack/knack/plugins/internal/meter"
	"github.com/knack/knack/sdk/adapter"
)

// Limits bound one call of a guest. A zero field takes its default.
type Limits struct {
	// Memory is in bytes. The default is 512 MiB.
	Memory int
	// Time is for one operation or one source, and grows by a tenth for each
	// megabyte of input. The default is 10 seconds.
	Time time.Duration
	// Output is in bytes, and grows by four for each byte of input. The default is 16 MiB.
	Output int
}

// Host loads adapters. It is safe for concurrent use.
type Host struct {
	runtime  wazero.Runtime
	cacheDir string
	limits   Limits
	// sweptDay is the day, counted from 1970, on which old replies were last dropped.
	sweptDay atomic.Int64
}

// NewHost returns a host that keeps compiled code, descriptions and replies in
// cacheDir, which may be deleted while no host uses it.
func NewHost(ctx context.Context, cacheDir string, limits Limits) (*Host, error) {
	const pageSize = 64 << 10
	limits = Limits{
		Memory: cmp.Or(limits.Memory, 512<<20),
		Time:   cmp.Or(limits.Time, 10*time.Second),
		Output: cmp.Or(limits.Output, 16<<20),
	}
	cache, err := wazero.NewCompilationCacheWithDir(cacheDir)
	if err != nil {
		return nil, fmt.Errorf("open the adapter cache: %w", err)
	}
	rt := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().
		WithMemoryLimitPages(uint32(min(limits.Memory/pageSize, 1<<16))).
		WithCompilationCache(cache))
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, rt); err != nil {
		return nil, errors.Join(err, rt.Close(ctx))
	}
	return &Host{runtime: rt, cacheDir: cacheDir, limits: limits}, nil
}

// Close frees the adapters' code. No call may be in progress, and all parsers must be closed.
func (h *Host) Close(ctx context.Context) error { return h.runtime.Close(ctx) }

// Adapter is a loaded adapter. It is compiled when it is first run.
type Adapter struct {
	Manifest adapter.Manifest
	// Revision changes whenever what it makes of a log may have. It is the manifest's
	// version, with the module's hash unless the adapter was loaded with its description.
	Revision string

	confined bool
	*code
}

// code is what an adapter shares with its confined form.
type code struct {
	host *Host
	read func() ([]byte, error)

	compiling sync.Mutex
	compiled  wazero.CompiledModule
	sum       [sha256.Size]byte // once it has been asked for
}

// Load returns the adapter in wasm. Its description is taken from the cache, or by running it.
func (h *Host) Load(ctx context.Context, wasm []byte) (*Adapter, error) {
	a := &Adapter{code: &code{host: h, read: func() ([]byte, error) { return wasm, nil }}}
	sum := sha256.Sum256(wasm)
	description, err := a.describe(ctx, hex.EncodeToString(sum[:]))
	if err != nil {
		return nil, err
	}
	if a.Manifest, err = readManifest(description); err != nil {
		return nil, err
	}
	a.Revision = a.Manifest.Version + "+" + hex.EncodeToString(sum[:8])
	return a, nil
}

// LoadDescribed returns an adapter whose reply to describe is known. Its module is read when it is first run.
func (h *Host) LoadDescribed(description []byte, read func() ([]byte, error)) (*Adapter, error) {
	manifest, err := readManifest(description)
	if err != nil {
		return nil, err
	}
	return &Adapter{Manifest: manifest, Revision: manifest.Version, code: &code{host: h, read: read}}, nil
}

func (a *Adapter) describe(ctx context.Context, hash string) ([]byte, error) {
	cached := filepath.Join(a.host.cacheDir, hash+".json")
	if description, err := os.ReadFile(cached); err == nil && json.Valid(description) {
		return description, nil
	}
	description, err := a.call(ctx, "describe", nil)
	if err != nil {
		return nil, err
	}
	_ = os.WriteFile(cached, description, 0o600) // without the cache we only describe again
	return description, nil
}

func (a *Adapter) compile(ctx context.Context) (wazero.CompiledModule, error) {
	a.compiling.Lock()
	defer a.compiling.Unlock()
	if a.compiled == nil {
		wasm, err := a.read()
		if err != nil {
			return nil, err
		}
		compiled, err := a.host.compile(ctx, wasm)
		if err != nil {
			return nil, fmt.Errorf("not a WebAssembly module that knack can run: %w", err)
		}
		a.compiled = compiled
	}
	return a.compiled, nil
}

func (h *Host) compile(ctx context.Context, wasm []byte) (wazero.CompiledModule, error) {
	metered, err := meter.Instrument(wasm)
	if err != nil {
		return nil, err
	}
	compiled, err := h.runtime.CompileModule(experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0)), metered)
	if err != nil {
		return nil, err
	}
	for _, f := range compiled.ImportedFunctions() {
		if module, name, _ := f.Import(); module != wasi_snapshot_preview1.ModuleName {
			return nil, errors.Join(fmt.Errorf("it imports %.80q, and an adapter may import only WASI preview 1", module+"."+name), compiled.Close(ctx))
		}
	}
	return compiled, nil
}
