package recipe

import (
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
)

// purpose is what a command's name says that it is for. The checks are in the order in which they are run.
type purpose int

const (
	unnamed purpose = iota
	formatting
	linting
	typeChecking
	building
	testing
	// checkingAll is the purpose of a task such as "check" or "ci", which runs whatever checks the project has.
	checkingAll
	generating
	migrating
	installing
	settingUp
	releasing
)

// isCheck reports whether the purpose is to tell whether a change is sound.
func (p purpose) isCheck() bool { return p >= formatting && p <= checkingAll }

var taskOfPurpose = map[purpose]observe.Task{
	unnamed: observe.Tool, formatting: observe.Format, linting: observe.Lint, typeChecking: observe.Lint, checkingAll: observe.Lint,
	building: observe.Build, testing: observe.Test, generating: observe.Generate, migrating: observe.Generate,
	installing: observe.Setup, settingUp: observe.Setup, releasing: observe.Release,
}

type purposeAndWords struct {
	purpose purpose
	words   map[string]bool
}

// purposeWords holds only words that leave no doubt. The first purpose that fits counts.
var purposeWords = []purposeAndWords{
	{migrating, observe.Set(`makemigrations`)},
	{generating, observe.Set(`generate gen codegen regen regenerate render extract openapi sqlc mockgen xcodegen`)},
	{settingUp, observe.Set(`setup bootstrap`)},
	{formatting, observe.Set(`fmt format gofmt goimports rustfmt prettier black isort spotless swiftformat`)},
	{typeChecking, observe.Set(`typecheck tsc mypy pyright basedpyright ty vet`)},
	{linting, observe.Set(`lint clippy eslint oxlint biome ruff flake8 pylint rubocop shellcheck staticcheck checkstyle swiftlint credo`)},
	{building, observe.Set(`build compile`)},
	{testing, observe.Set(`test tests pytest vitest jest mocha rspec phpunit unittest nextest ctest bats e2e spec`)},
}

var (
	// umbrellas name a task that runs several checks, if the name has no other word.
	umbrellas = observe.Set(`check checks ci verify validate pre commit precommit prek qa all run`)
	// releaseWords are all that the name of a command may have if it makes a release. "release-notes" makes none.
	releaseWords = observe.Set(`release publish bump goreleaser version changeset create npm pnpm yarn bun uv poetry cargo`)
	releaseVerbs = observe.Set(`release publish bump goreleaser`)
	// fillers are the words of a name that do not say which part or which suite it is about.
	fillers = observe.Set(`run fix write apply verify check checks type types all ci full`)
	// fullWords mark the task that does all of what the plain one does, and more.
	fullWords = observe.Set(`all ci full`)
	// modes are ways to watch the same tests, not other tests.
	modes = observe.Set(`coverage cov watch ui debug verbose headed update snapshot snapshots`)
	// suites are the usual names for kinds of test.
	suites = map[string]string{"e2e": "e2e", "integration": "integration", "it": "integration", "unit": "unit", "smoke": "smoke", "slow": "slow"}

	scriptExtensions = observe.Set(`.sh .bash .py .js .mjs .cjs .ts .mts .rb .pl .ps1`)
)

// partsOf splits names into their words, in lower case: "scripts/test-unit.sh" has "test" and "unit".
func partsOf(names ...string) []string {
	var parts []string
	for _, name := range names {
		if name = strings.ToLower(path.Base(name)); scriptExtensions[path.Ext(name)] {
			name = strings.TrimSuffix(name, path.Ext(name))
		}
		parts = append(parts, strings.FieldsFunc(name, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })...)
	}
	return parts
}

func anyIn(words []string, set map[string]bool) bool {
	return slices.ContainsFunc(words, func(word string) bool { return set[word] })
}

func allIn(words []string, set map[string]bool) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !set[word] })
}

// purposeOf reads the purpose from the name of what a command runs. Own says that the project gave it that name.
func purposeOf(name []string, own bool) purpose {
	parts := partsOf(name...)
	if p, decided := purposeOfPhrase(parts, own); decided {
		return p
	}
	if own && len(name) > 1 {
		// Several tasks in one command.
		if first, last := purposeOf(name[:1], own), purposeOf(name[len(name)-1:], own); first != last && first.isCheck() && last.isCheck() {
			return checkingAll
		}
	}
	for _, p := range purposeWords {
		if !anyIn(parts, p.words) {
			continue
		}
		if !p.purpose.isCheck() && has(parts, "check", "verify", "validate", "test") {
			return unnamed // it checks what the other word names
		}
		return p.purpose
	}
	return unnamed
}

// purposeOfPhrase decides for the names whose words must be read together.
func purposeOfPhrase(parts []string, own bool) (p purpose, decided bool) {
	switch alone := len(parts) == 1; {
	case anyIn(parts, releaseVerbs) && allIn(parts, releaseWords):
		return releasing, true
	case anyIn(parts, releaseVerbs), anyIn(parts, outward), has(parts, "install", "clean"):
		return unnamed, true
	case has(parts, "migration") && has(parts, "new", "create", "generate", "add"), slices.Equal(parts, []string{"alembic", "revision"}):
		return migrating, true
	case has(parts, "type", "types") && (alone || has(parts, "check")), slices.Equal(parts, []string{"cargo", "check"}):
		return typeChecking, true
	case has(parts, "fix") && (alone || (own && has(parts, "lint", "check"))):
		return formatting, true
	case allIn(parts, umbrellas) && (has(parts, "pre", "precommit", "prek") || (own && has(parts, "check", "checks", "ci", "verify", "validate", "qa"))):
		return checkingAll, true
	}
	return unnamed, false
}

func has(parts []string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(parts, word) })
}

// qualifierOf returns the words of a name that say which part or which suite it is about: "e2e" of "test:e2e".
func qualifierOf(name []string) string {
	return strings.Join(slices.DeleteFunc(partsOf(name...), func(part string) bool {
		return fillers[part] || (suites[part] == "" && slices.ContainsFunc(purposeWords, func(p purposeAndWords) bool { return p.words[part] }))
	}), "-")
}
