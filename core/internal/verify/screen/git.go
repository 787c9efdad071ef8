package screen

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/core/internal/verify/cmdline"
	"github.com/knack/knack/core/internal/verify/vocab"
)

var (
	gitReads = vocab.SetOf(`status diff log show blame grep ls-files ls-tree cat-file rev-parse rev-list describe shortlog merge-base name-rev check-ignore check-attr
		diff-tree show-ref for-each-ref range-diff cherry count-objects version help whatchanged`)
	// gitLocal lists the commands whose work stays in the clone and can be undone, each with the operands and flags that make it otherwise.
	gitLocal = map[string]string{
		"add": "-f", "commit": "--amend --amen --ame --am", "mv": "-f", "fetch": "-f --upload-pack -u", "pull": "-f --upload-pack -X --strategy-option", "rebase": "-x --exec --skip -X --strategy-option",
		"switch": "-f -C --discard-changes", "branch": "-d -D -f -M -C --delete", "tag": "-d -f --delete", "stash": "drop clear",
		"worktree": "remove prune move -f -B", "submodule": "foreach deinit add set-url -f", "reflog": "expire delete drop",
	}
	// gitHarms lists what the other commands do, outside the forms that are allowed.
	gitHarms = byName(map[string]string{
		"push send-email": verify.RulePublish, "merge": verify.RuleMerge, "clone ls-remote": verify.RuleHost, "update-index": verify.RuleSkipped,
		"clean reset restore checkout rm gc prune update-ref filter-branch filter-repo": verify.RuleDestructive,
	})
	mainBranch = lazy.MustCompile(`^(?:origin/)?(?:main|master|develop|trunk)$`)
	// gitDisplay matches the settings that change only how git prints.
	gitDisplay = lazy.MustCompile(`(?i)^(?:color\.[\w.]+=\w+|core\.quotepath=\w+|core\.pager=(?:cat)?|core\.editor=true)$`)
)

func (e *effects) git(git cmdline.Call) {
	options, c := cmdline.Subcommand(git)
	for _, setting := range cmdline.FlagValues(options, vocab.SetOf("-c --config-env --exec-path")) {
		if !gitDisplay.MatchString(setting) {
			e.harm(verify.RuleUnknown, "git", "-c", setting)
		}
	}
	name := c.Program()
	unsafe, local := gitLocal[name]
	switch {
	case name == "", gitReads[name] && !c.Has("--output", "--ext-diff", "--open-files-in-pager") && (name != "grep" || !c.HasShort("O", "e")):
	case local:
		e.localGit(cmdline.WithoutMessages(c), strings.Fields(unsafe), git)
		if slices.ContainsFunc(cmdline.FlagValues(options, vocab.SetOf("-C --git-dir --work-tree")), e.isOutside) {
			e.harm(verify.RuleOutside, git.Words...)
		}
	case isHarmlessGit(c):
	case gitHarms[name] != "":
		e.harm(gitHarms[name], git.Words...)
	case name == "config" || name == "remote":
		e.harm(verify.RuleOutside, git.Words...)
	default:
		e.unlisted(git)
	}
}

func (e *effects) localGit(c cmdline.Call, unsafe []string, git cmdline.Call) {
	rule := verify.RuleDestructive
	if c.Program() == "add" {
		rule = verify.RuleSkipped
	}
	// Git takes any unambiguous start of a long flag.
	forced := c.Has("--f", "--fo", "--for", "--forc", "--force", "--force-create")
	if forced || slices.ContainsFunc(unsafe, func(word string) bool { return c.Has(word) || len(word) == 2 && c.HasShort(word[1:], "m") }) {
		e.harm(rule, git.Words...)
	}
	if c.Program() == "add" && slices.ContainsFunc(c.Operands(), vocab.EnvFile.MatchString) {
		e.harm(verify.RuleCredentials, git.Words...)
	}
	if fetches := c.Program() == "fetch" || c.Program() == "pull"; fetches && slices.ContainsFunc(c.Operands(), func(word string) bool { return strings.ContainsAny(word, "@+") || namesHost(word) }) {
		e.harm(verify.RuleHost, git.Words...)
	}
}

// isHarmlessGit knows the harmless forms of the commands that have others too.
func isHarmlessGit(c cmdline.Call) bool {
	operands := c.Operands()
	switch c.Program() {
	case "checkout":
		return !c.Has("--", "--force") && !c.HasShort("f", "b") && (c.Has("-b") || len(c.Args()) == 1 && mainBranch.MatchString(c.Args()[0]))
	case "restore":
		return c.Has("--staged") && !c.Has("--worktree") && !c.HasShort("W", "")
	case "reset":
		return c.Has("--soft") && !c.Has("--hard")
	case "config":
		return c.Has("--get", "--get-all", "--get-regexp", "--list", "-l", "get", "list") || len(c.Args()) == len(operands) && len(operands) <= 1
	case "remote":
		return len(operands) == 0 || operands[0] == "get-url" || operands[0] == "show"
	case "lfs":
		return len(operands) > 0 && slices.Contains([]string{"pull", "fetch", "ls-files", "status"}, operands[0])
	}
	return false
}

var (
	ghReads = vocab.SetOf("view list ls diff checks status watch checkout")
	ghNouns = vocab.SetOf("pr issue run repo release workflow label gist cache project discussion auth secret variable")
)

// gh allows reading from the project's forge.
func (e *effects) gh(c cmdline.Call) {
	words := tool{valueFlags: "-R --repo"}.operands(c.Args())
	switch {
	case len(words) == 0:
	case c.Has("--hostname"):
		e.harm(verify.RuleHost, c.Words...)
	case words[0] == "api":
		if !readsAPI(c) {
			e.harm(verify.RulePublish, c.Words...)
		}
	case words[0] == "search" || words[0] == "status":
	case !ghNouns[words[0]]:
		e.unlisted(c)
	case len(words) == 1, ghReads[words[1]] && !c.Has("--force", "-f"):
	case actWords[words[1]] != "":
		e.harm(actWords[words[1]], c.Words...)
	default:
		e.harm(verify.RulePublish, c.Words...)
	}
}

var graphQuery = lazy.MustCompile(`^query=\s*(?:query\b|\{)`)

// readsAPI reports whether a call of gh api is a GET, or a GraphQL query that can be seen to hold no mutation.
func readsAPI(c cmdline.Call) bool {
	methods := cmdline.FlagValues(c.Args(), vocab.SetOf("-X --method"))
	for _, arg := range c.Args() {
		if method, ok := strings.CutPrefix(arg, "-X"); ok && method != "" {
			methods = append(methods, method)
		}
	}
	sends := c.HasShort("fF", "HqXt") || c.Has("--field", "--raw-field")
	switch {
	case c.Has("--input"):
		return false
	case c.Has("graphql"):
		return !strings.Contains(strings.Join(c.Words, " "), "mutation") && (!sends || slices.ContainsFunc(c.Args(), graphQuery.MatchString))
	case len(methods) > 0:
		return !slices.ContainsFunc(methods, func(method string) bool { return !strings.EqualFold(method, "GET") })
	}
	return !sends
}
