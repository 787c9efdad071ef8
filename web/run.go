package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/knack/knack/internal/linger"
)

const (
	// requestGrace is how long requests in progress may go on once the listener is closed.
	requestGrace = 20 * time.Second
	// answerGrace is how long those that are then cancelled have to say so.
	answerGrace = time.Second
	// silenceGrace is how long a connection that has sent nothing is waited for. Browsers open some in advance.
	silenceGrace = 250 * time.Millisecond
)

// run serves app until ctx ends or the listener fails, and then waits for the requests in progress to be answered.
func run(ctx context.Context, app *fiber.App, listener net.Listener, stopAPI func()) error {
	impatient, cancel := linger.After(ctx, silenceGrace)
	defer cancel()
	closing := &closingListener{Listener: listener, impatient: impatient}
	served := make(chan error, 1)
	go func() { served <- app.Listener(closing) }()
	defer stopAPI()
	select {
	case err := <-served:
		_ = listener.Close() // it has failed already
		return fmt.Errorf("serve on %s: %w", listener.Addr(), cmp.Or(err, net.ErrClosed))
	case <-ctx.Done():
	}
	// Fiber cannot shut down a server that has yet to start, so the listener is closed first.
	err := closing.Close()
	err = errors.Join(err, <-served)
	_ = app.ShutdownWithTimeout(requestGrace + answerGrace) // a client that lingers is left behind, and the gate keeps it from the hub
	return err
}

// closingListener makes up for two faults of Fiber's shutdown. That waits for no request if the listener was closed already,
// and it does wait for a connection that has never sent one.
type closingListener struct {
	net.Listener
	// impatient ends when such connections are to be closed.
	impatient context.Context
	once      sync.Once
}

func (l *closingListener) Close() (err error) {
	l.once.Do(func() { err = l.Listener.Close() })
	return err
}

func (l *closingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	watched := &watchedConn{conn, context.AfterFunc(l.impatient, func() { _ = conn.Close() })} // nothing was to be answered
	if secure, ok := conn.(*tls.Conn); ok {
		return struct {
			*watchedConn
			tlsState
		}{watched, secure}, nil
	}
	return watched, nil
}

// tlsState is how Fiber tells that a connection has TLS.
type tlsState interface {
	Handshake() error
	ConnectionState() tls.ConnectionState
}

// watchedConn calls spare once it has been heard from, or is closed.
type watchedConn struct {
	net.Conn
	spare func() bool
}

func (c *watchedConn) Read(p []byte) (int, error) {
	defer c.spare()
	return c.Conn.Read(p)
}

func (c *watchedConn) Close() error {
	c.spare()
	return c.Conn.Close()
}
