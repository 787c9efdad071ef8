// Command run starts a PostgreSQL server, runs `go test` against it, and stops it.
//
// Usage: run BIN ARGUMENTS...
//
// BIN is the folder of PostgreSQL's programs, and the arguments are those of `go test`. It fails if no test ran,
// and with $POSTGRES_REQUIRED also if one was skipped.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"github.com/knack/knack/internal/pgtest"
)

func main() {
	if len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "usage: run BIN ARGUMENTS...")
		os.Exit(2)
	}
	if err := run(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(bin string, args []string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server, err := pgtest.NewServer(bin)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Remove()) }()
	tests := exec.CommandContext(ctx, "go", append([]string{"test", "-json"}, args...)...)
	tests.Env, tests.Stderr = append(os.Environ(), pgtest.Variable+"="+server.URL, pgtest.BinVariable+"="+bin), os.Stderr
	events, err := tests.StdoutPipe()
	if err != nil {
		return err
	}
	if err := tests.Start(); err != nil {
		return err
	}
	err = report(events, os.Stdout, os.Getenv("POSTGRES_REQUIRED") != "")
	_, _ = io.Copy(io.Discard, events) // or the tests would block after an event that was not understood
	return errors.Join(err, tests.Wait())
}

// report prints a line for each test that passed, and all the output of the others.
func report(events io.Reader, out io.Writer, required bool) error {
	type test struct{ Package, Test string }
	output, passed, skipped := map[test]string{}, 0, []string{}
	for decoder := json.NewDecoder(events); decoder.More(); {
		var e struct {
			test
			Action, Output string
			Elapsed        float64
		}
		if err := decoder.Decode(&e); err != nil {
			return fmt.Errorf("read the output of go test: %w", err)
		}
		switch e.Action {
		case "build-output":
			fmt.Fprint(out, e.Output)
		case "output":
			output[e.test] += e.Output
		case "pass":
			if delete(output, e.test); e.Test != "" && !strings.Contains(e.Test, "/") {
				passed++
				fmt.Fprintf(out, "ok  \t%s\t%.1fs\n", e.Test, e.Elapsed)
			}
		case "skip", "fail":
			if e.Action == "skip" && e.Test != "" {
				skipped = append(skipped, e.Test)
			}
			for of, text := range output { // a package that panics or times out leaves its tests unfinished
				if of == e.test || (e.Test == "" && of.Package == e.Package) {
					fmt.Fprint(out, text)
					delete(output, of)
				}
			}
		}
	}
	switch {
	case required && len(skipped) > 0:
		return fmt.Errorf("POSTGRES_REQUIRED forbids skipping a test, and these were skipped: %s", strings.Join(skipped, ", "))
	case passed == 0:
		return errors.New("no test passed")
	}
	return nil
}
