package plugins

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// An adapter has no clock and no other input, so it always gives one request the same reply. Replies to emit are cached,
// since to load and start an adapter takes longer than the rest of a pass that has nothing new.
//
// A reply may repeat the skills in its request. So it is encrypted with a hash of that request, and once a skill has been
// erased, nobody can read the replies that held it.

const (
	replySuffix = ".reply"
	// replyLife is how long a cached reply is kept.
	replyLife = 30 * 24 * time.Hour
)

// callCached is [Adapter.call], unless the cache has the reply.
func (a *Adapter) callCached(ctx context.Context, operation string, input []byte) ([]byte, error) {
	module, err := a.moduleSum()
	if err != nil {
		return nil, err
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%x %v %s %s", module, a.host.limits, operation, input))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	box, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(a.host.cacheDir, fmt.Sprintf("%x%s", sha256.Sum256(key[:]), replySuffix))
	if sealed, err := os.ReadFile(path); err == nil {
		if reply, err := box.Open(nil, nil, sealed, nil); err == nil {
			return reply, nil
		}
	}
	reply, err := a.call(ctx, operation, input)
	if err == nil {
		a.host.dropOldReplies()
		_ = os.WriteFile(path, box.Seal(nil, nil, reply, nil), 0o600) // without the cache we only ask again
	}
	return reply, err
}

// moduleSum returns the hash of the adapter's module.
func (c *code) moduleSum() ([sha256.Size]byte, error) {
	c.compiling.Lock()
	defer c.compiling.Unlock()
	if c.sum == [sha256.Size]byte{} {
		wasm, err := c.read()
		if err != nil {
			return c.sum, err
		}
		c.sum = sha256.Sum256(wasm)
	}
	return c.sum, nil
}

// dropOldReplies looks through the cache at most once a day. It reports no failure, which only leaves small files behind.
func (h *Host) dropOldReplies() {
	if today := time.Now().Unix() / (24 * 60 * 60); h.sweptDay.Swap(today) == today {
		return
	}
	entries, _ := os.ReadDir(h.cacheDir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), replySuffix) && time.Since(info.ModTime()) > replyLife {
			_ = os.Remove(filepath.Join(h.cacheDir, entry.Name()))
		}
	}
}
