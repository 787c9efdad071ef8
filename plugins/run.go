package plugins

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/sys"

	"github.com/knack/knack/plugins/internal/meter"
)

// ErrStopped is in the error of a call that the adapter did not finish.
var ErrStopped = errors.New("was stopped")

func (a *Adapter) named(err error) error {
	return fmt.Errorf("adapter %s %w: %w", a.Manifest.Name, ErrStopped, err)
}

// call runs an operation whose input and output are small.
func (a *Adapter) call(ctx context.Context, operation string, input []byte) ([]byte, error) {
	module, err := a.compile(ctx)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	allowance := newAllowance(a.host.limits, stop)
	defer allowance.release()
	allowance.grow(len(input))
	var output bytes.Buffer
	err = a.run(ctx, module, operation, bytes.NewReader(input), writerFunc(func(p []byte) (int, error) {
		if err := allowance.spend(len(p)); err != nil {
			return 0, err
		}
		return output.Write(p)
	}))
	return output.Bytes(), err
}

// run runs a fresh instance to its end. Cancelling ctx stops it, with the cause as the error.
func (a *Adapter) run(ctx context.Context, module wazero.CompiledModule, operation string, stdin io.Reader, stdout io.Writer) error {
	var stderr firstWords
	ctx, release := withMemory(ctx, a.host.limits.Memory)
	defer release()
	var clock fakeClock
	// The default configuration has no mounts or environment, and a fake date.
	instance, err := a.host.runtime.InstantiateModule(ctx, module, wazero.NewModuleConfig().WithStartFunctions().
		WithName("").WithArgs("adapter", operation).WithStdin(stdin).WithStdout(stdout).WithStderr(&stderr).
		WithNanotime(clock.read, 1).WithNanosleep(clock.sleep))
	if err != nil {
		return fmt.Errorf("it cannot be started: %w", err)
	}
	defer func() { _ = instance.Close(ctx) }() // it holds only memory
	start := instance.ExportedFunction("_start")
	if start == nil {
		return errors.New("it is not a WASI command: it exports no _start")
	}
	power := instance.ExportedGlobal(meter.Switch).(api.MutableGlobal)
	defer context.AfterFunc(ctx, func() { power.Set(meter.Off) })()
	_, err = start.Call(ctx)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return a.explain(err, string(stderr))
}

// explain words how an instance ended. Nearly every fault is the same trap, so the reason comes from stderr.
func (a *Adapter) explain(err error, stderr string) error {
	exit, exited := errors.AsType[*sys.ExitError](err)
	var reason string
	switch {
	case err == nil || (exited && exit.ExitCode() == 0):
		return nil
	case strings.Contains(stderr, "out of memory"):
		return fmt.Errorf("it ran out of its %d MiB of memory", a.host.limits.Memory>>20)
	case exited:
		reason = fmt.Sprintf("it exited with code %d", exit.ExitCode())
	default:
		reason = "it crashed: " + firstLine(err.Error())
	}
	if said := firstLine(stderr); said != "" {
		reason += fmt.Sprintf(" after saying %q", said)
	}
	return errors.New(reason)
}

func firstLine(s string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(s), "\n")
	return line
}

// fakeClock is a guest's monotonic clock, in nanoseconds. It all but stands still, and a sleep moves it at once.
// wazero's own gains a millisecond at each reading. Go's collector reads it most, so a Go guest would soon conclude that it
// spends too much time collecting, stop doing so, and run out of memory.
type fakeClock int64

func (c *fakeClock) read() int64 {
	*c++
	return int64(*c)
}

func (c *fakeClock) sleep(ns int64) { *c += fakeClock(ns) }

// firstWords keeps the start of a guest's stderr, where a panic gives its reason.
type firstWords []byte

func (w *firstWords) Write(p []byte) (int, error) {
	const kept = 512
	*w = append(*w, p[:min(len(p), kept-len(*w))]...)
	return len(p), nil
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
