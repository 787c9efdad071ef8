package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/knack/knack/core"
	"github.com/knack/knack/web"
)

// address is where the daemon listens, the names that it answers to, and what it offers there.
type address struct {
	host  string
	port  uint16
	names []string
	// skillTools offers the runnable skills as tools at /mcp.
	skillTools bool
	// publishIndex offers the skills to anyone who can reach the address.
	publishIndex bool
	// tlsCert and tlsKey are files, or both empty.
	tlsCert, tlsKey string
	rateLimit       uint32
	// drain is nil unless its flag is given.
	drain *time.Duration
}

func (at *address) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&at.host, "host", "127.0.0.1", "the address to listen on")
	cmd.Flags().Uint16Var(&at.port, "port", 8000, "the port to listen on; 0 takes a free one")
	cmd.Flags().StringArrayVar(&at.names, "allow-host", nil, "a `name` to answer to beside localhost and IP addresses, such as a proxy's")
	cmd.Flags().BoolVar(&at.skillTools, "skill-tools", false, "at /mcp, also offer each runnable skill as a tool of its own")
	cmd.Flags().BoolVar(&at.publishIndex, "publish-index", false, "publish the projects' live skills, with no token, for 'npx skills add URL'")
	cmd.Flags().StringVar(&at.tlsCert, "tls-cert", "", "serve HTTPS with the PEM certificate chain in this `file`")
	cmd.Flags().StringVar(&at.tlsKey, "tls-key", "", "the `file` of the certificate's PEM key")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	cmd.Flags().Uint32Var(&at.rateLimit, "rate-limit", web.DefaultRateLimit, "let each token, and each address without one, make `N` requests a minute; 0 is no limit")
	cmd.Flags().Func("drain", "once told to stop, take requests for this `span` while readiness fails (default 5s with PostgreSQL, or else 0s)", func(value string) error {
		span, err := time.ParseDuration(value)
		if at.drain = &span; err != nil || span < 0 {
			return errors.New("give a span such as 10s")
		}
		return nil
	})
}

// certificate returns the one that the flags name, or nil.
func (at address) certificate() (*certificate, error) {
	if at.tlsCert == "" && at.tlsKey == "" {
		return nil, nil
	}
	return loadCertificate(at.tlsCert, at.tlsKey)
}

// url is how a browser on this machine reaches a daemon that is bound to an address.
func (at address) url(bound net.Addr, cert *certificate) string {
	scheme, host := "http", at.host
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	if cert != nil {
		scheme = "https"
		leaf := cert.current.Leaf
		names := slices.Concat([]string{host}, leaf.DNSNames, at.names)
		for _, ip := range leaf.IPAddresses {
			names = append(names, ip.String())
		}
		if i := slices.IndexFunc(names, func(name string) bool { return !strings.Contains(name, "*") && leaf.VerifyHostname(name) == nil }); i >= 0 {
			host = names[i]
		}
	}
	_, port, _ := net.SplitHostPort(bound.String())
	return scheme + "://" + net.JoinHostPort(host, port)
}

func (a *app) serveCommand() *cobra.Command {
	var at address
	var noLink bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Keep learning from logs as they settle, and serve the web UI and the API",
		Long: `Keep learning from logs as they settle, and serve the web UI and the API.

Each pass is that of "knack learn" with no terminal: it installs unless that is
paused, and leaves a model's large backlog for "knack learn --yes". The other
commands work as ever while it runs. It prints a link that signs a browser in,
once; "knack open" gives another. Its log goes to stderr. Both are JSON with --json.

With $KNACK_DATABASE_URL it serves the hub in that PostgreSQL database, as any
number of processes may do at once, and learns only from members' uploads.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), at, noLink) },
	}
	at.addFlags(cmd)
	cmd.Flags().BoolVar(&noLink, "no-link", false, "print no login link, for when others may read stdout, as in a service's log")
	return cmd
}

func (a *app) serve(ctx context.Context, at address, noLink bool) error {
	a.running = true
	logger := slog.New(slog.NewTextHandler(a.err, nil))
	if a.json {
		logger = slog.New(slog.NewJSONHandler(a.err, nil))
	}
	for again := true; again; {
		restored := errors.New("a backup was restored")
		serving, stop := context.WithCancelCause(ctx)
		err := a.serveHome(serving, &at, noLink, logger, func() { stop(restored) })
		if stop(nil); err != nil {
			return err
		}
		if again = errors.Is(context.Cause(serving), restored) && ctx.Err() == nil; again {
			logger.Info("opening the restored home")
		}
	}
	logger.Info("stopped")
	return nil
}

// serveHome opens the hub, and serves it until ctx ends. It sets the address's port to the one that it got.
func (a *app) serveHome(ctx context.Context, at *address, noLink bool, logger *slog.Logger, reopen func()) (err error) {
	cert, err := at.certificate()
	if err != nil {
		return err
	}
	hub, err := openUnlessServed(ctx, core.Options{Getenv: a.getenv, Warn: func(message string) { logger.Warn(message) }, Reopen: reopen})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, hub.Close()) }()
	listener, err := net.Listen("tcp", net.JoinHostPort(at.host, strconv.Itoa(int(at.port))))
	if err != nil {
		return fmt.Errorf("%w\nhint: choose another address with --port or --host", err)
	}
	at.port = listener.Addr().(*net.TCPAddr).AddrPort().Port()
	opts := web.Options{Hosts: append(at.names, at.host), Logger: logger, SkillTools: at.skillTools, PublishIndex: at.publishIndex, RateLimit: cmp.Or(int(at.rateLimit), -1)}
	opts.URL = at.url(listener.Addr(), cert)
	if at.drain != nil {
		opts.Drain = *at.drain
	} else if hub.InDatabase() {
		opts.Drain = 5 * time.Second
	}
	opts.Ready = func(link string) {
		if noLink {
			logger.Info("`knack open` signs a browser in")
		} else if err := a.sayLink(link); err != nil {
			logger.Warn("the login link was not printed", "error", err, "hint", "`knack open` gives another")
		}
	}
	if cert == nil {
		warnIfExposed(logger, listener.Addr())
	} else {
		listener, opts.Hosts = tls.NewListener(listener, cert.config(logger)), append(opts.Hosts, cert.current.Leaf.DNSNames...)
	}

	ctx, stop := context.WithCancel(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer stop()
	watching.Go(func() { hub.Watch(ctx, logger) })
	return web.Serve(ctx, hub, listener, opts)
}

func warnIfExposed(logger *slog.Logger, at net.Addr) {
	if tcp, ok := at.(*net.TCPAddr); ok && !tcp.IP.IsLoopback() {
		logger.Warn("listening beyond this machine without TLS: tokens and sessions cross the network in the clear",
			"hint", "give --tls-cert and --tls-key, or listen on 127.0.0.1 behind a proxy that has TLS")
	}
}
