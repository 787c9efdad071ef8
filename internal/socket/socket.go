// Package socket is how commands reach the process that holds knack's home: by a Unix
// socket there, which only its owner can open. Windows has had these since version 10.
package socket

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"sync"
)

// longest is the most bytes that a socket's address may have on all systems.
const longest = 103

// Socket names one of a home's sockets.
type Socket string

const (
	// Daemon serves the whole API.
	Daemon Socket = "socket"
	// Reads serves the requests that change nothing, for a command that holds the home while it waits for a model.
	Reads Socket = "reads"
)

// Path returns where the socket of a knack home is.
func (s Socket) Path(home string) string { return filepath.Join(home, "run", string(s)) }

// Listen makes the socket, in place of one that a killed process left. The caller holds the home's lock.
func (s Socket) Listen(home string) (net.Listener, error) {
	path := s.Path(home)
	// The folder keeps others out until the socket has its own mode.
	if err := errors.Join(os.RemoveAll(path), os.MkdirAll(filepath.Dir(path), 0o700), os.Chmod(filepath.Dir(path), 0o700)); err != nil {
		return nil, err
	}
	inner, err := byShortName(path, func(name string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Name: name, Net: "unix"})
	})
	if err != nil {
		return nil, err
	}
	inner.SetUnlinkOnClose(false) // its name may be gone
	l := listener{inner, sync.OnceValue(func() error { return errors.Join(inner.Close(), os.Remove(path)) })}
	if runtime.GOOS != "windows" {
		if err := os.Chmod(path, 0o600); err != nil {
			return nil, errors.Join(err, l.Close())
		}
	}
	return l, nil
}

type listener struct {
	net.Listener
	close func() error
}

func (l listener) Close() error { return l.close() }

// Dial connects to the socket of a knack home.
func (s Socket) Dial(ctx context.Context, home string) (net.Conn, error) {
	return byShortName(s.Path(home), func(name string) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "unix", name) })
}

// Answers reports whether a process listens. It fails if one may, but cannot be reached.
func (s Socket) Answers(ctx context.Context, home string) (bool, error) {
	if _, err := os.Lstat(s.Path(home)); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	conn, err := s.Dial(ctx, home)
	switch {
	case err == nil:
		return true, conn.Close()
	case errors.Is(err, fs.ErrPermission), errors.Is(err, errTooLong):
		return false, fmt.Errorf("reach the daemon at %s: %w", s.Path(home), err)
	}
	return false, nil // a process that was killed left it
}

var errTooLong = errors.New("the path is too long for a socket")

// byShortName calls use with a name for path that fits a socket's address, through a passing link if need be.
func byShortName[T any](path string, use func(name string) (T, error)) (none T, err error) {
	if len(path) <= longest {
		return use(path)
	}
	base := os.TempDir()
	if len(base) > longest/2 && runtime.GOOS != "windows" {
		base = "/tmp"
	}
	dir, err := os.MkdirTemp(base, "knack")
	if err == nil {
		defer func() { _ = os.RemoveAll(dir) }() // what is left is only a link
		err = os.Symlink(filepath.Dir(path), filepath.Join(dir, "run"))
	}
	if err != nil {
		return none, fmt.Errorf("%w, and no link to it can be made: %w\nhint: set KNACK_HOME to a shorter path", errTooLong, err)
	}
	return use(filepath.Join(dir, "run", filepath.Base(path)))
}
