package verify

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/verify/cmdline"
	"github.com/knack/knack/core/internal/verify/vocab"
)

var (

	// lookers change nothing, whatever they name.
	lookers = vocab.SetOf("ls stat cat head tail diff wc jq yq")
	// proseWords tell an error message in a code span from a command.
	proseWords = vocab.SetOf("is are was not cannot the a an of failed must")
	shipWords  = vocab.SetOf("deploy publish push release apply upload migrate helm")

	wipeWords  = vocab.SetOf("drop wipe nuke destroy truncate flushall flushdb dropdb")
	emptyWords = vocab.SetOf("reset purge flush clear delete erase fresh recreate")
	dataWords  = vocab.SetOf("db database databases data ecto migrate schema table tables volumes bucket manage")
	// What is named by these can be made again.
	scratchWords = vocab.SetOf("test testing cache caches")

	unaskedFlag = lazy.MustCompile(`^--?(?:auto-?approve(?:=true)?|accept-data-loss|force-reset|no-confirm-changeset|require-approval=never)$`)
)

// checkTarget goes by names, in any program, since what a project's own task does cannot be seen.
func checkTarget(fs *Findings, c cmdline.Call) {
	program := c.Program()
	if quoters[program] || lookers[program] || vocab.AnyIn(c.Words, proseWords) || strings.HasSuffix(program, ":") {
		return
	}
	if program == "git" && !c.Has("push") {
		return
	}
	all := vocab.NameParts(slices.Concat(c.Env, c.Words))
	task := vocab.NameParts(append(c.Operands(), program))
	if vocab.AnyIn(all, vocab.ProductionWords) && len(c.Words) > 0 && (!vocab.AnyIn(task, vocab.BuildWords) || vocab.AnyIn(all, shipWords)) {
		fs.Review(RuleProduction, "the command is aimed at production")
	}
	runsTests := slices.ContainsFunc(c.Words, testRunner.MatchString)
	wipes := vocab.AnyIn(task, wipeWords) || vocab.AnyIn(task, emptyWords) && vocab.AnyIn(task, dataWords)
	if wipes && !runsTests && !vocab.AnyIn(all, scratchWords) && !dataLoss.MatchString(program+" "+strings.Join(c.Args(), " ")) {
		fs.Review(RuleDestructive, "the command is named for dropping or wiping data")
	}
	if slices.ContainsFunc(c.Args(), unaskedFlag.MatchString) || c.Has("--require-approval") && c.Has("never") ||
		program == "pulumi" && c.Has("--yes", "-y", "--skip-preview") {
		fs.Review(RuleDestructive, "the command changes infrastructure or data without showing its plan first")
	}
}
