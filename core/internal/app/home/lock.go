package home

import (
	"context"
	"path/filepath"

	"github.com/knack/knack/core/internal/fault"
)

// Lock waits until nothing else changes the home, in this process or another. Each operation that changes anything holds it.
func (h *Home) Lock(ctx context.Context) (unlock func(), _ error) {
	h.writing.Lock()
	if h.Database == nil {
		return h.writing.Unlock, nil
	}
	release, err := h.Database.Lock(ctx)
	if err != nil {
		h.writing.Unlock()
		return nil, err
	}
	unlock = func() {
		release()
		h.writing.Unlock()
	}
	if err := h.matchMasks(); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// matchMasks keeps a command that has another machine's settings from storing what the hub masks. Only the settings of a
// serving process can take a pattern away.
func (h *Home) matchMasks() error {
	masks := h.Masks()
	if h.Top.Serving.Load() {
		return masks.DropRemoved()
	} else if n := masks.Removed(); n > 0 {
		return fault.Invalid("%s lacks %d of the hub's ingest.mask_patterns, so nothing was changed\n"+
			"hint: use the config.yaml of the hub's processes; to remove a pattern, restart `knack serve` without it", filepath.Join(h.Top.Dir, "config.yaml"), n)
	}
	return nil
}

// LockHere is [Home.Lock] for a change to this machine's files alone, which need not wait for other processes.
func (h *Home) LockHere() (unlock func()) {
	h.writing.Lock()
	return h.writing.Unlock
}

// TakeModelTurn makes the caller, who holds the lock, the only one who calls a model for the home's projects. If another is, end
// is nil. End is told whether calls are left, and then asks for another pass.
func (h *Home) TakeModelTurn(ctx context.Context) (end func(more bool), err error) {
	if !h.calling.TryLock() {
		return nil, nil
	}
	release := func(more bool) {
		if more {
			h.Cues.WantPass()
		}
	}
	if h.Database != nil {
		if release, err = h.Database.TakeModelTurn(ctx); release == nil {
			h.calling.Unlock()
			return nil, err
		}
	}
	return func(more bool) {
		release(more)
		h.calling.Unlock()
	}, nil
}

// AwaitModel waits for a pass of this process that is calling a model.
func (h *Home) AwaitModel() (done func()) {
	h.calling.Lock()
	return h.calling.Unlock
}
