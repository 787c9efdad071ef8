//go:build unix

// Command bench measures a knack binary. docs/figures.md explains its figures.
package main

import (
	"fmt"
	"math"
	"os"
	"strconv"
)

const synopsis = `usage: bench learn KNACK LOGS CCUSAGE
       bench scale KNACK LOGS [DIR]
       bench growth KNACK LOGS
       [BENCH_DIR=DIR] bench search KNACK LOGS [EARLIER-KNACK]
       bench errors KNACK LOGS SEED...
       bench redaction LOGS
       bench pages KNACK [HOME]
       bench tokens KNACK LOGS...
       bench xskill KNACK LOGS XSKILL
       bench eval KNACK CORPUS KEY REPLIES [PROJECT...]
       bench daemon|hint KNACK
       bench team KNACK MEMBERS...`

func main() {
	if err := dispatch(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// benchmark is one sub-command, which takes from least to most arguments.
type benchmark struct {
	least, most int
	run         func(args []string) error
}

const unlimited = math.MaxInt

var benchmarks = map[string]benchmark{
	"tokens": {2, unlimited, func(a []string) error { return benchTokens(a[0], a[1:]) }},
	"eval": {4, unlimited, func(a []string) error {
		return benchEval(evaluation{binary: a[0], corpus: a[1], replies: a[3]}, a[2], a[4:])
	}},
	"xskill":    {3, 3, func(a []string) error { return benchXskill(a[0], a[1], a[2]) }},
	"redaction": {1, 1, func(a []string) error { return benchRedaction(a[0]) }},
	"daemon":    {1, 1, func(a []string) error { return benchDaemon(a[0]) }},
	"hint":      {1, 1, func(a []string) error { return benchHint(a[0]) }},
	"pages":     {1, 2, func(a []string) error { return benchPages(a[0], optional(a, 1)) }},
	"team":      {2, unlimited, func(a []string) error { return benchTeam(a[0], sizesOf(a[1:])) }},
	"learn":     {3, 3, func(a []string) error { return benchLearn(a[0], a[1], a[2]) }},
	"scale":     {2, 3, func(a []string) error { return benchScale(a[0], a[1], optional(a, 2)) }},
	"growth":    {2, 2, func(a []string) error { return benchGrowth(a[0], a[1]) }},
	"search":    {2, 3, func(a []string) error { return benchSearch(a[0], a[1], optional(a, 2)) }},
	"errors":    {3, unlimited, func(a []string) error { return benchErrorLines(a[0], a[1], a[2:]) }},
}

func optional(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}

func dispatch(args []string) error {
	b, known := benchmarks[optional(args, 0)]
	if !known || len(args)-1 < b.least || len(args)-1 > b.most {
		fmt.Fprintln(os.Stderr, synopsis)
		os.Exit(2)
	}
	return b.run(args[1:])
}

// sizesOf reads numbers of members, and exits if one is not such a number.
func sizesOf(args []string) []int {
	sizes := make([]int, len(args))
	for i, arg := range args {
		var err error
		if sizes[i], err = strconv.Atoi(arg); err != nil || sizes[i] < 1 {
			fmt.Fprintf(os.Stderr, "bench: %q is not a number of members\n", arg)
			os.Exit(2)
		}
	}
	return sizes
}
