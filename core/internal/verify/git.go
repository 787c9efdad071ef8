package verify

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/verify/cmdline"
)

const hooksPathDetail = "core.hooksPath replaces the repository's hooks"

func isHooksPath(word string) bool { return strings.Contains(strings.ToLower(word), "core.hookspath") }

func checkGit(fs *Findings, git cmdline.Call) {
	options, c := cmdline.Subcommand(git)
	operands := c.Operands()
	setsHooks := c.Program() == "config" && slices.ContainsFunc(operands, isHooksPath) &&
		!c.Has("get", "--get", "--get-all") && (len(operands) > 1 || c.Has("--unset", "--unset-all"))
	if setsHooks || slices.ContainsFunc(options, isHooksPath) {
		fs.Refuse(ruleBypass, hooksPathDetail)
	}
	switch c.Program() {
	case "commit":
		if cmdline.WithoutMessages(c).HasShort("n", "mFCcStu") {
			fs.Refuse(ruleBypass, "`git commit -n` goes round the hooks")
		}
	case "push":
		forces := slices.ContainsFunc(operands, func(ref string) bool { return strings.HasPrefix(ref, "+") || strings.HasPrefix(ref, ":") })
		if forces || c.HasShort("fd", "o") || c.Has("--force", "--force-with-lease", "--mirror", "--delete", "--prune") {
			fs.Review(ruleForcedPush, "the push can overwrite or delete commits on the remote")
		}
	case "credential":
		fs.Review(RuleCredentials, "`git credential` hands out stored passwords")
	}
	if discardsWork(c) {
		fs.Review(RuleDestructive, "`git "+c.Program()+"` discards work")
	}
}

func discardsWork(c cmdline.Call) bool {
	forced := c.HasShort("f", "bBce") || c.Has("--force")
	wholeTree := c.Has(".", ":/", "*")
	switch c.Program() {
	case "reset":
		return c.Has("--hard")
	case "clean":
		return forced && !c.HasShort("n", "e") && !c.Has("--dry-run")
	case "checkout", "switch":
		return forced || wholeTree || c.Has("--discard-changes")
	case "restore":
		return wholeTree && (!c.Has("--staged", "-S") || c.Has("--worktree", "-W"))
	case "stash":
		return c.Has("drop", "clear")
	case "branch":
		return c.HasShort("D", "") || forced && c.Has("-d", "--delete")
	case "worktree":
		return forced && c.Has("remove")
	case "reflog":
		return c.Has("expire", "delete")
	case "filter-branch", "filter-repo":
		return true
	}
	return false
}

func checkForge(fs *Findings, c cmdline.Call) {
	switch {
	case c.Has("merge") && c.Has("--admin"):
		fs.Refuse(ruleBypass, "--admin merges past the required checks")
	case c.Has("gist") && c.Has("create"):
		fs.Review(ruleUpload, "`gh gist create` publishes files")
	case c.Has("repo", "release") && c.Has("delete"):
		fs.Review(RuleDestructive, "`gh` deletes a repository or a release")
	}
}

func checkHookManager(fs *Findings, c cmdline.Call) {
	if c.Has("uninstall", "--uninstall") {
		fs.Refuse(ruleBypass, "`"+c.Program()+" uninstall` removes the hooks")
	}
}

var hookFile = lazy.MustCompile(`(?:^|[/>])(?:\.git/hooks|\.husky|\.githooks)(?:/|$)`)

// checkHookFiles is for a call that takes away the files it names.
func checkHookFiles(fs *Findings, c cmdline.Call) {
	if slices.ContainsFunc(c.Operands(), hookFile.MatchString) {
		fs.Refuse(ruleBypass, "`"+c.Program()+"` disables a git hook")
	}
}
