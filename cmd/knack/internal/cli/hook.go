package cli

import (
	"context"
	"os/signal"
	"syscall"
	"time"

	"github.com/knack/knack/core"
)

// hookPatience is the longest that an agent is kept waiting.
const hookPatience = time.Second

const hookHelp = `Answer an agent's hook, whose payload is on stdin

As a session starts it gives the brief. Before a command it blocks or advises,
and after one it gives the known fix.

Usage:
  knack hook AGENT [--home folder]

"knack setup" registers it. On any fault it prints nothing, and exits with 0.
To see why a hint is missing, try "knack hint".`

// hook runs `knack hook AGENT [--home DIR]`. Agents take a complaint or an exit
// code for a verdict on their command, so it has neither, and is no cobra command.
func (a *app) hook(ctx context.Context, args []string) {
	if len(args) == 1 && (args[0] == "--help" || args[0] == "-h") {
		a.say("%s", hookHelp)
		return
	}
	if len(args) == 3 && args[1] == "--home" {
		a.setHome(args[2])
	} else if len(args) != 1 {
		return
	}
	signal.Ignore(syscall.SIGPIPE)
	ctx, done := context.WithTimeout(ctx, hookPatience)
	go func() {
		defer done()
		defer func() { _ = recover() }()
		if reply, err := core.Hook(core.Options{Getenv: a.getenv}, args[0], a.in); err == nil && len(reply) > 0 {
			_, _ = a.out.Write(reply)
		}
	}()
	<-ctx.Done()
}

// setHome makes dir stand for $KNACK_HOME.
func (a *app) setHome(dir string) {
	getenv := a.getenv
	a.getenv = func(name string) string {
		if name == "KNACK_HOME" {
			return dir
		}
		return getenv(name)
	}
}
