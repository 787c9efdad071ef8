//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

// redactionLimit is the greatest share of a first run's CPU time that redaction may take.
const redactionLimit = 0.2

// benchRedaction profiles a first run in this process, since the binary has no switch for that.
func benchRedaction(logs string) (err error) {
	home, err := os.MkdirTemp("", "knack-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(home)) }()
	debug.SetGCPercent(400) // the binary never collects less often, so garbage collection does not pad the total
	var recorded bytes.Buffer
	if err := pprof.StartCPUProfile(&recorded); err != nil {
		return err
	}
	err = learnOnce(home, logs)
	if pprof.StopCPUProfile(); err != nil {
		return err
	}
	samples, err := profile.Parse(&recorded)
	if err != nil {
		return err
	}
	return reportRedaction(samples)
}

func learnOnce(home, logs string) error {
	ctx, env := context.Background(), map[string]string{"HOME": home}
	hub, err := core.Open(ctx, core.Options{Getenv: func(name string) string { return env[name] }})
	if err != nil {
		return err
	}
	result, err := hub.Learn(ctx, client.LearnRequest{Paths: []string{logs}, NoInstall: true}, nil)
	if err == nil && result.Trajectories == 0 {
		err = fmt.Errorf("%s holds no logs that knack can read", logs)
	}
	return errors.Join(err, hub.Close())
}

func reportRedaction(samples *profile.Profile) error {
	const nanoseconds = 1 // a sample's first value is its count
	var total, redaction time.Duration
	for _, sample := range samples.Sample {
		spent := time.Duration(sample.Value[nanoseconds])
		if total += spent; slices.ContainsFunc(sample.Location, redacts) {
			redaction += spent
		}
	}
	if redaction == 0 {
		return errors.New("the profile shows no redaction: the logs are too few, or its package has moved")
	}
	share := redaction.Seconds() / total.Seconds()
	fmt.Printf("Redaction and clipping take %.2f s of a first run's %.2f s of CPU time, or %.1f%%\n", redaction.Seconds(), total.Seconds(), 100*share)
	if share > redactionLimit {
		return fmt.Errorf("redaction took over %.0f%% of the CPU time", 100*redactionLimit)
	}
	return nil
}

// redacts reports whether a frame is in knack's own redaction or in gitleaks.
func redacts(frame *profile.Location) bool {
	return slices.ContainsFunc(frame.Line, func(l profile.Line) bool {
		return strings.Contains(l.Function.Name, "/core/internal/redact.") || strings.Contains(l.Function.Name, "/gitleaks/")
	})
}
