package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/knack/knack/cmd/knack/internal/demo"
	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
	"github.com/knack/knack/web"
)

func (a *app) demoCommand() *cobra.Command {
	var keep, serve bool
	var port uint16
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Learn from sample logs in a scratch home, and touch nothing of yours",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("port") && !serve {
				return errors.New("--port needs --serve")
			}
			return a.inSample(keep, func(home demo.Home) error {
				if serve {
					return a.serveDemo(cmd.Context(), home, port, keep)
				}
				return a.demo(cmd.Context(), home, keep)
			})
		},
	}
	cmd.Flags().BoolVar(&keep, "keep", false, "keep the scratch home")
	cmd.Flags().BoolVar(&serve, "serve", false, "add a team's made-up logs, and serve the web UI on 127.0.0.1 until interrupted")
	cmd.Flags().Uint16Var(&port, "port", 0, "the port for --serve; 0 takes a free one")
	return cmd
}

// inSample calls use with a scratch home that holds the sample.
func (a *app) inSample(keep bool, use func(demo.Home) error) (err error) {
	a.running = true
	dir, err := os.MkdirTemp("", "knack-demo-")
	if err != nil {
		return fmt.Errorf("make a scratch home: %w", err)
	}
	if !keep {
		defer func() { err = errors.Join(err, demo.Remove(dir)) }()
	}
	home, err := demo.Unpack(dir)
	if err != nil {
		return err
	}
	return use(home)
}

// serveDemo fills home and serves it until ctx ends.
func (a *app) serveDemo(ctx context.Context, home demo.Home, port uint16, keep bool) (err error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(int(port))))
	if err != nil {
		return fmt.Errorf("%w\nhint: choose another --port, or leave it out for a free one", err)
	}
	defer func() { _ = listener.Close() }() // if it was served, it is closed already
	fmt.Fprintln(a.err, "Learning from five weeks of a team's logs. They are made up; nothing of yours is read or changed.")
	if err := home.Prepare(); err != nil {
		return err
	}
	hub, err := core.Open(ctx, core.Options{Getenv: home.Getenv, Warn: a.warn})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, hub.Close()) }()

	// The made-up members need the hub to be serving, but the link is shown only once all is there.
	group, ctx := errgroup.WithContext(ctx)
	links := make(chan string, 1)
	logger := slog.New(slog.NewTextHandler(a.err, &slog.HandlerOptions{Level: slog.LevelWarn}))
	group.Go(func() error {
		return web.Serve(ctx, hub, listener, web.Options{Logger: logger, Ready: func(link string) { links <- link }})
	})
	group.Go(func() error {
		var link string
		select {
		case link = <-links:
		case <-ctx.Done():
			return ctx.Err()
		}
		owner, stop := web.Connect(ctx, hub)
		if err := errors.Join(home.Fill(ctx, owner, client.New("http://"+listener.Addr().String(), nil), time.Now()), stop()); err != nil {
			return err
		}
		fate := "removes"
		if keep {
			fate = "keeps"
		}
		fmt.Fprintf(a.err, "The link works once. For another: knack open --home %q\nCtrl-C stops the demo, and %s that folder.\n", hub.Dir(), fate)
		if err := a.sayLink(link); err != nil {
			return err
		}
		if a.outTerminal && !a.json {
			a.browse(link)
		}
		return nil
	})
	return group.Wait()
}

func (a *app) demo(ctx context.Context, home demo.Home, keep bool) error {
	var story demo.Story
	err := a.connected(ctx, home.Getenv, func(c *client.Client) (err error) {
		show, erase := a.progressLine("Compiling the adapters, which takes a few seconds")
		defer erase()
		story, err = home.Tell(ctx, c, show)
		return err
	})
	if err != nil {
		return err
	}
	if keep {
		story.Kept = filepath.Join(string(home), ".knack")
	}
	a.warnOf(story.Learn.Skipped)
	a.warnOf(story.Learn.Install.Problems)
	return a.report(story, func() { a.sayStory(story) })
}

func (s *streams) sayStory(story demo.Story) {
	var logs []string
	for _, agent := range story.Agents {
		logs = append(logs, fmt.Sprintf("%s %d", agent.Title, agent.Trajectories))
	}
	s.say("This is `knack learn` on sample logs. Nothing of yours is read or changed.\n" +
		"Afterwards, `knack learn --dry-run` shows what it would make of your own logs.")
	if story.Kept != "" {
		s.say("The scratch home is kept. To see the evidence: KNACK_HOME=%s knack skill why %s", story.Kept, story.Skill)
	}
	s.say("\n1. It read %s: %s.", count(story.Learn.Trajectories, "session"), strings.Join(logs, ", "))

	fix := story.Fix
	s.say("\n2. %s hit the same failure in %s, and found the fix anew each time:\n", fix.Agent, count(fix.Sessions, "session"))
	s.say("     failed  $ %s\n             %s\n     passed  $ %s", fix.Failed, fix.Cause, fix.Passed)

	s.say("\n3. knack wrote that down as a skill, with no model and no API key:\n")
	for line := range strings.Lines(story.Text) {
		for _, row := range fold(strings.TrimSpace(line), 72) {
			s.say("     %s", strings.TrimSpace("| "+row))
		}
	}
	for _, other := range story.Learn.Skills {
		if other.Name != story.Skill {
			s.say("\n   It also wrote %s, with %s.", other.Name, count(other.Lessons, "lesson"))
		}
	}

	s.say("\n4. What %s found now reaches every agent. It was just read back from the checkout:\n", fix.Agent)
	for _, agent := range story.Agents {
		s.say("     %-12s %s", agent.Title, agent.Reads)
	}

	s.say("\n5. Would it have helped? knack replayed the sessions in order, each with only the\n" +
		"   fixes known before it began. A fix is known once its failure has come twice.\n")
	for line := range strings.SplitSeq(verdicts, "\n") {
		s.say("   %s", line)
	}
	s.say("\n%s", headline(story.Learn.Backtest))
}

// fold breaks a line between words into rows of about width bytes, and indents all but the first.
func fold(line string, width int) []string {
	words := strings.Split(line, " ")
	rows := []string{words[0]}
	for _, word := range words[1:] {
		if last := &rows[len(rows)-1]; len(*last)+1+len(word) <= width {
			*last += " " + word
		} else {
			rows = append(rows, "  "+word)
		}
	}
	return rows
}
