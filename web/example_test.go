package web_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"net"
	"os"
	"sync"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
	"github.com/knack/knack/web"
)

// This is `knack serve` in a home of its own, and a client of it.
func ExampleServe() {
	ctx, stop := context.WithCancel(context.Background())
	home, err := os.MkdirTemp("", "knack-example-")
	if err != nil {
		log.Panic(err)
	}
	defer func() { _ = os.RemoveAll(home) }()
	env := map[string]string{"HOME": home, "USERPROFILE": home}
	hub, err := core.Open(ctx, core.Options{Getenv: func(name string) string { return env[name] }})
	if err != nil {
		log.Panic(err)
	}
	defer func() { _ = hub.Close() }()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Panic(err)
	}

	logger := slog.New(slog.DiscardHandler)
	var daemon sync.WaitGroup
	daemon.Go(func() { hub.Watch(ctx, logger) })
	daemon.Go(func() {
		if err := web.Serve(ctx, hub, listener, web.Options{Logger: logger}); err != nil {
			log.Print(err)
		}
	})
	defer daemon.Wait()
	defer stop()

	token, err := hub.CreateToken(ctx, client.TokenRequest{Name: "dashboard", Role: client.Reader})
	if err != nil {
		log.Panic(err)
	}
	c := client.New("http://"+listener.Addr().String(), nil).WithToken(token.Secret)
	skills, err := c.Skills(ctx)
	fmt.Println(len(skills), err)
	_, err = c.Tokens(ctx)
	fmt.Println(err)
	// Output:
	// 0 <nil>
	// this needs the admin role, and the token dashboard has the reader role
}
