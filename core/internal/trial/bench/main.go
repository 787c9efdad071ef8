// Command bench simulates trials through the real decision code with the
// default settings, beside xskill's rule. docs/figures.md explains its figures.
package main

import (
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/knack/knack/core/internal/trial"
)

const trials = 10_000

func main() {
	fmt.Printf("%d simulated trials a row; scores from 1 to 10 with deviation %.0f\n\n", trials, deviation)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "staging is\tpromoted\tdiscarded\tinconclusive\tmedian scores\txskill promoted\txskill median")
	for _, w := range []world{worse, slightlyWorse, equal, better, worseButLucky, betterButUnlucky} {
		ours, theirs := w.simulate(trials, knack), w.simulate(trials, xskill)
		fmt.Fprintf(table, "%s\t%.1f%%\t%.1f%%\t%.1f%%\t%d\t%.1f%%\t%d\n", w.name,
			ours.percent[trial.Promote], ours.percent[trial.Discard], ours.percent[trial.Inconclusive], ours.median,
			theirs.percent[trial.Promote], theirs.median)
	}
	if err := table.Flush(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}
