package cli

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/socket"
	"github.com/knack/knack/sdk/client"
	"github.com/knack/knack/web"
)

// connected calls use with a client of the hub that the environment names. That is the daemon's, or
// one opened here, or for reads alone that of a command which waits for a model.
func (a *app) connected(ctx context.Context, getenv func(string) string, use func(*client.Client) error) error {
	a.running = true
	opts := core.Options{Getenv: getenv, Warn: a.warn, UseLastGoodConfig: a.despiteConfig, DryRun: a.dryRun}
	hub, err := a.reach(ctx, opts, socket.Daemon, socket.Reads)
	if holder, ok := errors.AsType[served](err); ok {
		hub, err = readingFrom(holder, func() (link, error) { return a.reach(ctx, opts, socket.Daemon) }), nil
	}
	if err != nil {
		return err
	}
	c, err := a.library(ctx, hub.client().WithTenant(a.tenant))
	if err == nil {
		err = use(c)
	}
	return errors.Join(err, hub.close())
}

// link is a way to a hub.
type link struct {
	http.RoundTripper
	close func() error
}

func (l link) client() *client.Client {
	return client.New("http://knack", &http.Client{Transport: l.RoundTripper})
}

// reach links to the daemon, or opens the hub here. If another of the sockets answers first, the error is a [served].
func (a *app) reach(ctx context.Context, opts core.Options, sockets ...socket.Socket) (link, error) {
	reads := newReadServer()
	if !opts.InDatabase() {
		opts.BeforeModelCall = reads.want
	}
	hub, err := unlessAnswered(ctx, opts, core.Open, sockets...)
	if daemon, ok := errors.AsType[served](err); ok && daemon.socket == socket.Daemon {
		if daemon.outdated() {
			a.warn("config.yaml has changed since the daemon started, and has no effect until you restart that")
		}
		if a.usesProfile && !a.dryRun {
			if err := core.RememberProfile(opts); err != nil {
				return link{}, err
			}
		}
		return daemon.link(), nil
	} else if err != nil {
		return link{}, err
	}
	stopReads := reads.start(ctx, hub)
	transport, stop := web.Transport(ctx, hub)
	return link{transport, func() error {
		stopReads()
		return errors.Join(stop(), hub.Close())
	}}, nil
}

// served is the error of opening a hub that another process holds, and serves on a socket.
type served struct {
	dir    string
	socket socket.Socket
}

func (s served) Error() string {
	return "a daemon already runs for " + s.dir + "\nhint: commands use it as it is; `knack service remove` stops one that is a service"
}

func (s served) link() link {
	transport := &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return s.socket.Dial(ctx, s.dir) }}
	return link{transport, func() error {
		transport.CloseIdleConnections()
		return nil
	}}
}

// call calls use with a client of the daemon.
func (s served) call(use func(*client.Client) error) error {
	daemon := s.link()
	return errors.Join(use(daemon.client()), daemon.close())
}

func (s served) outdated() bool {
	config, err := os.Stat(filepath.Join(s.dir, "config.yaml"))
	if err != nil {
		return false
	}
	started, err := os.Stat(socket.Daemon.Path(s.dir))
	return err == nil && config.ModTime().After(started.ModTime())
}

// openUnlessServed opens the hub. If a daemon holds it, or takes it during the wait, the error is a [served].
func openUnlessServed(ctx context.Context, opts core.Options) (*core.Hub, error) {
	return unlessServed(ctx, opts, core.Open)
}

// unlessServed is [openUnlessServed] for any function that waits for the home's lock.
func unlessServed[T any](ctx context.Context, opts core.Options, take func(context.Context, core.Options) (T, error)) (T, error) {
	return unlessAnswered(ctx, opts, take, socket.Daemon)
}

// unlessAnswered calls take, and gives that up with a [served] once one of the sockets answers.
func unlessAnswered[T any](ctx context.Context, opts core.Options, take func(context.Context, core.Options) (T, error), sockets ...socket.Socket) (none T, _ error) {
	if opts.InDatabase() { // a daemon in the same folder may serve another library
		return take(ctx, opts)
	}
	dir, err := opts.Dir()
	if err != nil {
		return none, err
	}
	for _, s := range sockets {
		if answers, err := s.Answers(ctx, dir); err != nil {
			return none, err
		} else if answers {
			return none, served{dir, s}
		}
	}
	waiting, giveUp := context.WithCancelCause(ctx)
	var lookout sync.WaitGroup
	lookout.Go(func() {
		for {
			select {
			case <-waiting.Done():
				return
			case <-time.After(50 * time.Millisecond):
			}
			for _, s := range sockets {
				if answers, _ := s.Answers(waiting, dir); answers {
					giveUp(served{dir, s})
				}
			}
		}
	})
	taken, err := take(waiting, opts)
	giveUp(err)
	lookout.Wait()
	if daemon, ok := errors.AsType[served](context.Cause(waiting)); ok && err != nil {
		return none, daemon
	}
	return taken, err
}
