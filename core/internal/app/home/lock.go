package home

import "context"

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
	return func() {
		release()
		h.writing.Unlock()
	}, nil
}

// LockHere is [Home.Lock] for a change to this machine's files alone, which need not wait for other processes.
func (h *Home) LockHere() (unlock func()) {
	h.writing.Lock()
	return h.writing.Unlock
}
