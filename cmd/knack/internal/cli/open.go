package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/socket"
	"github.com/knack/knack/sdk/client"
	"github.com/knack/knack/web"
)

func (a *app) openCommand() *cobra.Command {
	var onlyPrint bool
	var address string
	cmd := &cobra.Command{
		Use:   "open",
		Short: "Open the daemon's web UI in a browser, signed in",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.open(cmd.Context(), address, onlyPrint) },
	}
	cmd.Flags().BoolVar(&onlyPrint, "print", false, "print the link, and start no browser")
	cmd.Flags().Func("url", "the `address` at which a browser finds the hub, such as a load balancer's", func(value string) error {
		u, err := url.Parse(value)
		if err != nil || (u.Scheme != "https" && u.Scheme != "http") || u.Host == "" || u.Scheme+"://"+u.Host != strings.TrimSuffix(value, "/") {
			return errors.New("give one such as https://knack.example.com")
		}
		address = u.Scheme + "://" + u.Host
		return nil
	})
	return cmd
}

func (a *app) open(ctx context.Context, address string, onlyPrint bool) error {
	a.running = true
	opts, ask := core.Options{Getenv: a.getenv, Warn: a.warn}, linkFromDaemon
	if opts.InDatabase() {
		ask = linkFromDatabase
	}
	link, err := ask(ctx, opts, address)
	if err == nil {
		err = a.sayLink(link)
	}
	if err == nil && !onlyPrint {
		a.browse(link)
	}
	return err
}

func linkFromDaemon(ctx context.Context, opts core.Options, address string) (string, error) {
	dir, err := opts.Dir()
	if err != nil {
		return "", err
	}
	if answers, err := socket.Daemon.Answers(ctx, dir); err != nil {
		return "", err
	} else if !answers {
		return "", fmt.Errorf("no daemon runs for %s\nhint: start one with `knack serve`, or `knack service install` to keep one running", dir)
	}
	var link client.LoginLink
	err = served{dir, socket.Daemon}.call(func(c *client.Client) (err error) {
		link, err = c.LoginLink(ctx)
		return err
	})
	if i := strings.LastIndex(link.URL, "/login?"); i >= 0 && address != "" {
		return address + link.URL[i:], err
	}
	return link.URL, err
}

func linkFromDatabase(ctx context.Context, opts core.Options, address string) (string, error) {
	if address == "" {
		return "", errors.New("a hub in PostgreSQL does not know the address at which a browser finds it\nhint: give that, as in `knack open --url https://knack.example.com`")
	}
	hub, err := core.Open(ctx, opts)
	if err != nil {
		return "", err
	}
	link, err := web.LoginLink(ctx, hub, address)
	return link.URL, errors.Join(err, hub.Close())
}

// sayLink prints a login link on one line, and at once, since the command may run on.
func (a *app) sayLink(link string) error {
	if a.json {
		return json.NewEncoder(a.unheld).Encode(struct {
			URL string `json:"url"`
		}{link})
	}
	_, err := fmt.Fprintln(a.unheld, link)
	return err
}

// browse opens a link that has been printed, if there is a browser to open it in.
func (a *app) browse(link string) {
	// An opener soon ends, but a browser itself runs until it is closed, and is left to.
	const patience = time.Second
	for _, words := range browsers(runtime.GOOS, a.getenv, link) {
		browser := exec.Command(words[0], words[1:]...)
		err := browser.Start()
		if err == nil {
			ended := make(chan error, 1)
			go func() { ended <- browser.Wait() }()
			select {
			case err = <-ended:
			case <-time.After(patience):
			}
		}
		if err == nil {
			return
		}
		a.warn(fmt.Sprintf("%s did not open the link: %v", words[0], err))
	}
}

// browsers returns the commands that may open a link, in the order to try them.
// $BROWSER is by custom a list like $PATH, in which %s stands for the link.
func browsers(goos string, getenv func(string) string, link string) (commands [][]string) {
	for _, entry := range filepath.SplitList(getenv("BROWSER")) {
		words := strings.Fields(entry)
		if _, err := exec.LookPath(entry); err == nil {
			words = []string{entry} // its path may have spaces
		}
		if len(words) == 0 {
			continue
		}
		if i := slices.IndexFunc(words[1:], func(word string) bool { return strings.Contains(word, "%s") }); i >= 0 {
			words[i+1] = strings.ReplaceAll(words[i+1], "%s", link)
		} else {
			words = append(words, link)
		}
		commands = append(commands, words)
	}
	switch {
	case len(commands) > 0:
		return commands
	case goos == "darwin":
		return [][]string{{"open", link}}
	case goos == "windows":
		return [][]string{{"rundll32", "url.dll,FileProtocolHandler", link}}
	case getenv("DISPLAY") != "" || getenv("WAYLAND_DISPLAY") != "":
		return [][]string{{"xdg-open", link}}
	}
	return nil
}
