package verify

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
)

var (
	gitReads = setOf(`status diff log show blame grep ls-files ls-tree cat-file rev-parse rev-list describe shortlog merge-base name-rev check-ignore check-attr
		diff-tree show-ref for-each-ref range-diff cherry count-objects version help whatchanged`)
	// gitLocal lists the commands whose work stays in the clone and can be undone, each with the operands and flags that make it otherwise.
	gitLocal = map[string]string{
		"add": "-f", "commit": "--amend --amen --ame --am", "mv": "-f", "fetch": "-f --upload-pack -u", "pull": "-f --upload-pack -X --strategy-option", "rebase": "-x --exec --skip -X --strategy-option",
		"switch": "-f -C --discard-changes", "branch": "-d -D -f -M -C --delete", "tag": "-d -f --delete", "stash": "drop clear",
		"worktree": "remove prune move -f -B", "submodule": "foreach deinit add set-url -f", "reflog": "expire delete drop",
	}
	// gitHarms lists what the other commands do, outside the forms that are allowed.
	gitHarms = byName(map[string]string{
		"push send-email": rulePublish, "merge": ruleMerge, "clone ls-remote": ruleHost, "update-index": ruleSkipped,
		"clean reset restore checkout rm gc prune update-ref filter-branch filter-repo": ruleDestructive,
	})
	mainBranch = lazy.MustCompile(`^(?:origin/)?(?:main|master|develop|trunk)$`)
	// gitDisplay matches the settings that change only how git prints.
	gitDisplay = lazy.MustCompile(`(?i)^(?:color\.[\w.]+=\w+|core\.quotepath=\w+|core\.pager=(?:cat)?|core\.editor=true)$`)
)

func (e *effects) git(git call) {
	options, c := subcommand(git)
	for _, setting := range flagValues(options, setOf("-c --config-env --exec-path")) {
		if !gitDisplay.MatchString(setting) {
			e.harm(ruleUnknown, "git", "-c", setting)
		}
	}
	name := c.program()
	unsafe, local := gitLocal[name]
	switch {
	case name == "", gitReads[name] && !c.has("--output", "--ext-diff", "--open-files-in-pager") && (name != "grep" || !c.hasShort("O", "e")):
	case local:
		e.localGit(withoutMessages(c), strings.Fields(unsafe), git)
		if slices.ContainsFunc(flagValues(options, setOf("-C --git-dir --work-tree")), e.isOutside) {
			e.harm(ruleOutside, git.words...)
		}
	case isHarmlessGit(c):
	case gitHarms[name] != "":
		e.harm(gitHarms[name], git.words...)
	case name == "config" || name == "remote":
		e.harm(ruleOutside, git.words...)
	default:
		e.unlisted(git)
	}
}

func (e *effects) localGit(c call, unsafe []string, git call) {
	rule := ruleDestructive
	if c.program() == "add" {
		rule = ruleSkipped
	}
	// Git takes any unambiguous start of a long flag.
	forced := c.has("--f", "--fo", "--for", "--forc", "--force", "--force-create")
	if forced || slices.ContainsFunc(unsafe, func(word string) bool { return c.has(word) || len(word) == 2 && c.hasShort(word[1:], "m") }) {
		e.harm(rule, git.words...)
	}
	if c.program() == "add" && slices.ContainsFunc(c.operands(), envFile.MatchString) {
		e.harm(ruleCredentials, git.words...)
	}
	if fetches := c.program() == "fetch" || c.program() == "pull"; fetches && slices.ContainsFunc(c.operands(), func(word string) bool { return strings.ContainsAny(word, "@+") || namesHost(word) }) {
		e.harm(ruleHost, git.words...)
	}
}

// isHarmlessGit knows the harmless forms of the commands that have others too.
func isHarmlessGit(c call) bool {
	operands := c.operands()
	switch c.program() {
	case "checkout":
		return !c.has("--", "--force") && !c.hasShort("f", "b") && (c.has("-b") || len(c.args()) == 1 && mainBranch.MatchString(c.args()[0]))
	case "restore":
		return c.has("--staged") && !c.has("--worktree") && !c.hasShort("W", "")
	case "reset":
		return c.has("--soft") && !c.has("--hard")
	case "config":
		return c.has("--get", "--get-all", "--get-regexp", "--list", "-l", "get", "list") || len(c.args()) == len(operands) && len(operands) <= 1
	case "remote":
		return len(operands) == 0 || operands[0] == "get-url" || operands[0] == "show"
	case "lfs":
		return len(operands) > 0 && slices.Contains([]string{"pull", "fetch", "ls-files", "status"}, operands[0])
	}
	return false
}

var (
	ghReads = setOf("view list ls diff checks status watch checkout")
	ghNouns = setOf("pr issue run repo release workflow label gist cache project discussion auth secret variable")
)

// gh allows reading from the project's forge.
func (e *effects) gh(c call) {
	words := tool{valueFlags: "-R --repo"}.operands(c.args())
	switch {
	case len(words) == 0:
	case c.has("--hostname"):
		e.harm(ruleHost, c.words...)
	case words[0] == "api":
		if !readsAPI(c) {
			e.harm(rulePublish, c.words...)
		}
	case words[0] == "search" || words[0] == "status":
	case !ghNouns[words[0]]:
		e.unlisted(c)
	case len(words) == 1, ghReads[words[1]] && !c.has("--force", "-f"):
	case actWords[words[1]] != "":
		e.harm(actWords[words[1]], c.words...)
	default:
		e.harm(rulePublish, c.words...)
	}
}

var graphQuery = lazy.MustCompile(`^query=\s*(?:query\b|\{)`)

// readsAPI reports whether a call of gh api is a GET, or a GraphQL query that can be seen to hold no mutation.
func readsAPI(c call) bool {
	methods := flagValues(c.args(), setOf("-X --method"))
	for _, arg := range c.args() {
		if method, ok := strings.CutPrefix(arg, "-X"); ok && method != "" {
			methods = append(methods, method)
		}
	}
	sends := c.hasShort("fF", "HqXt") || c.has("--field", "--raw-field")
	switch {
	case c.has("--input"):
		return false
	case c.has("graphql"):
		return !strings.Contains(strings.Join(c.words, " "), "mutation") && (!sends || slices.ContainsFunc(c.args(), graphQuery.MatchString))
	case len(methods) > 0:
		return !slices.ContainsFunc(methods, func(method string) bool { return !strings.EqualFold(method, "GET") })
	}
	return !sends
}
