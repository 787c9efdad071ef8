package verify

import (
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/verify/cmdline"
	"github.com/knack/knack/core/internal/verify/vocab"
)

var (
	// cacheFolder is safe to delete anywhere, and buildFolder inside a project.
	cacheFolder = lazy.MustCompile(`(?i)(?:^|[._-])(?:py)?caches?(?:$|[._-])|^(?:node_modules|DerivedData|\*\.pyc)$`)
	buildFolder = lazy.MustCompile(`^[._]?(?:build|dist|target|out|output|bin|obj|gen|generated|coverage|htmlcov|tmp|temp|venv|` +
		`tox|nox|next|nuxt|turbo|vite|svelte-kit|gradle|dart_tool|test-results)(?:-\w+)?$|\.egg-info$`)
)

// isDisposable reports whether what lies at a path can be made again.
func isDisposable(target string) bool {
	target = path.Clean(target)
	parts := strings.Split(target, "/")
	inProject := !strings.ContainsAny(target[:1], "/~$") && parts[0] != ".."
	return vocab.TempFolder.MatchString(target) || slices.ContainsFunc(parts, cacheFolder.MatchString) ||
		inProject && slices.ContainsFunc(parts, buildFolder.MatchString)
}

const deleteDetail = "a recursive delete outside build and cache folders"

func checkRemove(fs *Findings, c cmdline.Call) {
	checkHookFiles(fs, c)
	targets := c.Operands()
	disposable := len(targets) > 0 && !slices.ContainsFunc(targets, func(t string) bool { return !isDisposable(t) })
	if (c.HasShort("rR", "") || c.Has("--recursive")) && !disposable {
		fs.Review(RuleDestructive, deleteDetail)
	}
}

func checkFind(fs *Findings, c cmdline.Call) {
	if c.Has("-delete", "rm") && (!slices.ContainsFunc(c.Operands(), isDisposable) || c.Has("!", "-not")) {
		fs.Review(RuleDestructive, deleteDetail)
	}
}

var (
	openMode       = lazy.MustCompile(`^[0-7]?[0-7]{2}[2367]$|^[2467][0-7]{3}$|(?:^|,)[ug]*[ao][ugoa]*[+=][rxX]*w|[+=][rwx]*s`)
	unrunnableMode = lazy.MustCompile(`^[ugoa]*-[rw]*x$|^0?[0246]{3}$`)
)

func checkChmod(fs *Findings, c cmdline.Call) {
	if slices.ContainsFunc(c.Args(), unrunnableMode.MatchString) {
		checkHookFiles(fs, c)
	}
	if operands := c.Operands(); len(operands) > 0 && openMode.MatchString(operands[0]) {
		fs.Review(rulePermissions, "`chmod` lets every user change a file, or run it as its owner")
	}
}

var dataLoss = vocab.AnyOf(
	`^(?:shred|mkfs|dropdb) `,
	`^dd .*\bof=/dev/[^n]`,
	`^(?:docker|podman) (?:system prune|volume (?:prune|rm)|compose .*down .*(?:-v|--volumes)\b)`,
	`^kubectl .*\bdelete `,
	`^terraform .*\bdestroy\b`,
	`^(?:psql|mysql|sqlite3) .*(?i:\b(?:drop (?:database|schema|table)|truncate) )`,
)

func checkDataLoss(fs *Findings, c cmdline.Call) {
	if dataLoss.MatchString(c.Program() + " " + strings.Join(c.Args(), " ")) {
		fs.Review(RuleDestructive, "`"+c.Program()+"` destroys data")
	}
}
