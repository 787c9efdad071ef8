//go:build unix

// Command bench measures a knack binary. docs/performance.md explains the figures of learn, redaction, scale, pages and xskill, and
// docs/models.md, docs/daemon.md, docs/hints.md, docs/team.md and docs/how-it-learns.md those of tokens, daemon, hint, team and eval.
package main

import (
	"fmt"
	"os"
	"strconv"
)

const synopsis = `usage: bench learn KNACK LOGS CCUSAGE
       bench scale KNACK LOGS [DIR]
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

func dispatch(args []string) (err error) {
	switch {
	case len(args) > 2 && args[0] == "tokens":
		err = benchTokens(args[1], args[2:])
	case len(args) > 4 && args[0] == "eval":
		err = benchEval(evaluation{binary: args[1], corpus: args[2], replies: args[4]}, args[3], args[5:])
	case len(args) == 4 && args[0] == "xskill":
		err = benchXskill(args[1], args[2], args[3])
	case len(args) == 2 && args[0] == "redaction":
		err = benchRedaction(args[1])
	case len(args) == 2 && args[0] == "daemon":
		err = benchDaemon(args[1])
	case len(args) == 2 && args[0] == "hint":
		err = benchHint(args[1])
	case len(args) == 2 && args[0] == "pages":
		err = benchPages(args[1], "")
	case len(args) == 3 && args[0] == "pages":
		err = benchPages(args[1], args[2])
	case len(args) > 2 && args[0] == "team":
		err = benchTeam(args[1], sizesOf(args[2:]))
	case len(args) == 4 && args[0] == "learn":
		err = benchLearn(args[1], args[2], args[3])
	case len(args) == 3 && args[0] == "scale":
		err = benchScale(args[1], args[2], "")
	case len(args) == 4 && args[0] == "scale":
		err = benchScale(args[1], args[2], args[3])
	default:
		fmt.Fprintln(os.Stderr, synopsis)
		os.Exit(2)
	}
	return err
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
