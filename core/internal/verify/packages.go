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
	// packageRunners download the package that they are given, and run it.
	packageRunners = []string{
		"npx", "pnpx", "bunx", "uvx", "dnx", "jbang", "npm exec", "npm x", "npm create", "npm init", "pnpm dlx", "pnpm create",
		"yarn dlx", "yarn create", "bun x", "bun create", "uv tool run", "pipx run", "gem exec", "dotnet tool exec", "nix run",
	}
	// packageFlags name the package, and the operand is then one of its programs.
	packageFlags     = vocab.SetOf("-p --package --from --spec")
	runnerValueFlags = vocab.SetOf("--python -w --workspace --filter -F --prefix -C --dir --cwd --cache --loglevel --extra --group")

	// wellKnownTools are development tools that anyone would recognise, as packages and as programs.
	wellKnownTools = vocab.SetOf(`ava biome c8 changeset commitlint concurrently cross-env cspell cypress depcheck dprint drizzle-kit esbuild eslint
		expo graphql-codegen husky jasmine jest knex knip lefthook lerna lint-staged madge markdownlint markdownlint-cli markdownlint-cli2 mocha
		next ng npm nuxi nuxt nx nyc oxfmt oxlint playwright pnpm postcss prettier prisma publint react-native rimraf rollup sass sequelize-cli
		shadcn storybook stylelint supabase svelte-check svelte-kit tailwindcss ts-node tsc tsup tsx turbo typedoc typeorm typescript ultracite
		vercel vite vitepress vitest vue-tsc webpack wrangler yarn astro cdk aws-cdk
		@biomejs/biome @playwright/test @changesets/cli @angular/cli @tailwindcss/cli @commitlint/cli @redocly/cli
		alembic bandit basedpyright black build codespell coverage flake8 hatch isort maturin mkdocs mypy nox pdm pip pip-audit pip-tools poetry
		pre-commit prek pylint pyright pytest pytest-asyncio pytest-cov pytest-xdist ruff setuptools sphinx tox twine ty uv yamllint zizmor
		rubocop rspec rake bundler`)
	// versioned allows no alias or address in place of the version.
	versioned = lazy.MustCompile(`^(@?[\w./-]+)(?:\[[\w,-]+\])?(?:(?:@|[=~<>]=)[\w.^~*+` + cmdline.AnyText + `-]+)?$`)
	codeURL   = lazy.MustCompile(`^(?:[\w.-]+ ?@ ?)?(?:git\+\w+://|https?://|git://|github:|gitlab:|npm:|jsr:)`)
)

// checkPackages looks for code that comes from a stranger's package or index.
func checkPackages(fs *Findings, c cmdline.Call) {
	if quoters[c.Program()] || c.Program() == "git" {
		return
	}
	for i := range c.Words {
		for _, spec := range packagesRun(cmdline.Call{Words: c.Words[i:]}) {
			if m := versioned.FindStringSubmatch(spec); m == nil || !wellKnownTools[m[1]] && !vocab.WellKnownModule.MatchString(m[1]) {
				fs.Review(ruleRemoteCode, "the command can download and run "+Cite(strings.ReplaceAll(spec, cmdline.AnyText, vocab.Ellipsis))+", which is not a well-known tool")
			}
		}
	}
	if usesOtherIndex(c) {
		fs.Review(ruleRemoteCode, "the command takes packages from somewhere other than the usual registry")
	}
}

// packagesRun returns the packages that a call downloads in order to run them.
func packagesRun(c cmdline.Call) []string {
	operands := c.Operands()
	switch program := c.Program(); {
	case program == "go" && c.Has("run"):
		i := slices.IndexFunc(operands, func(word string) bool { return strings.ContainsAny(word, "./") })
		if i >= 0 && strings.Contains(operands[i], "@") {
			return operands[i : i+1]
		}
	case program == "deno":
		if i := slices.IndexFunc(operands, codeURL.MatchString); i >= 0 {
			return []string{strings.TrimPrefix(operands[i], "npm:")}
		}
	case program == "uv" && len(operands) > 0 && operands[0] == "run":
		return cmdline.FlagValues(c.Args(), vocab.SetOf("--with"))
	}
	for _, runner := range packageRunners {
		if args, ok := after(c, strings.Fields(runner)); ok {
			return packagesNamed(args, strings.HasPrefix(runner, "uv"))
		}
	}
	return nil
}

// after returns the arguments that follow a program and its sub-commands.
func after(c cmdline.Call, head []string) (args []string, ok bool) {
	if c.Program() != head[0] {
		return nil, false
	}
	args = c.Args()
	for _, sub := range head[1:] {
		i := firstOperand(args)
		if i == len(args) || args[i] != sub {
			return nil, false
		}
		args = args[i+1:]
	}
	return args, true
}

// firstOperand returns the length of args if they are all flags and their values.
func firstOperand(args []string) int {
	i := 0
	for ; i < len(args) && strings.HasPrefix(args[i], "-"); i++ {
		if packageFlags[args[i]] || runnerValueFlags[args[i]] || args[i] == "--with" {
			i++
		}
	}
	return min(i, len(args))
}

// packagesNamed reads a runner's arguments. For uv, -p is the version of Python.
func packagesNamed(args []string, uv bool) []string {
	i := firstOperand(args)
	options := args[:i]
	if slices.ContainsFunc(options, func(flag string) bool { return flag == "--no" || flag == "--no-install" || flag == "--offline" }) {
		return nil
	}
	if uv {
		options = slices.DeleteFunc(slices.Clone(options), func(flag string) bool { return flag == "-p" })
	}
	named := cmdline.FlagValues(options, packageFlags)
	if len(named) == 0 && i < len(args) && !strings.HasPrefix(args[i], ".") {
		named = args[i : i+1]
	}
	return slices.Concat(named, cmdline.FlagValues(options, vocab.SetOf("--with")))
}

var (
	installers = vocab.SetOf("pip pip3 pipx uv uvx poetry pdm pipenv npm npx pnpm yarn bun bunx cargo gem bundle conda mamba micromamba dotnet nuget composer brew go")
	// indexFlags say where packages come from, and addressFlags do if their value is an address.
	indexFlags   = vocab.SetOf("--index-url --extra-index-url --index --default-index --registry")
	addressFlags = vocab.SetOf("-i -f -s --find-links --source --add-source --git")
	indexSetting = lazy.MustCompile(`(?i)^(?:(?:pip|uv)_(?:extra_|default_)?index(?:_url)?|pip_find_links|(?:npm|bun)_config_registry|yarn_(?:npm_)?registry(?:_server)?|` +
		`goproxy|cargo_registries_\w+_index|(?:--)?@[\w-]+:registry)=(.+)`)
	indexKey     = lazy.MustCompile(`(?i)(?:^|[.:-])(?:registry|index-url|npmRegistryServer)$|^repositories\.`)
	usualIndexes = lazy.MustCompile(`^(?:(?:https://(?:pypi\.org|registry\.npmjs\.org|registry\.yarnpkg\.com|proxy\.golang\.org|rubygems\.org|api\.nuget\.org)(?:/[\w./]*)?` +
		`|direct|off|conda-forge|defaults|crates-io)(?:[,|]|$))+$`)
)

func usesOtherIndex(c cmdline.Call) bool {
	var sources []string
	for _, word := range slices.Concat(c.Env, c.Words) {
		if m := indexSetting.FindStringSubmatch(word); m != nil {
			sources = append(sources, m[1])
		}
	}
	if i := slices.IndexFunc(c.Words, func(word string) bool { return installers[path.Base(word)] }); i >= 0 {
		sources = append(sources, installerSources(cmdline.Call{Words: c.Words[i:]})...)
	}
	return slices.ContainsFunc(sources, func(source string) bool { return !usualIndexes.MatchString(source) })
}

// installerSources returns the places that a package manager is told to take packages from.
func installerSources(c cmdline.Call) []string {
	args, operands := c.Args(), c.Operands()
	if i := slices.IndexFunc(operands, indexKey.MatchString); i >= 0 && c.Has("config") {
		return operands[i+1:]
	}
	installs := c.Has("install", "add", "i", "sync", "restore", "download", "tap")
	if !installs && c.Has("run", "test") { // the flags are those of the project's own program
		return nil
	}
	flags := indexFlags
	if program := c.Program(); vocab.ScriptRunners[program] {
		flags = vocab.SetOf("--registry")
	} else if strings.Contains(program, "conda") || strings.Contains(program, "mamba") {
		flags = vocab.SetOf("-c --channel")
	}
	sources := cmdline.FlagValues(args, flags)
	if installs {
		sources = append(sources, slices.DeleteFunc(slices.Concat(cmdline.FlagValues(args, addressFlags), operands), func(word string) bool { return !codeURL.MatchString(word) })...)
	}
	return sources
}
