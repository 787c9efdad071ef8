package screen

import (
	"strings"

	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/core/internal/verify/cmdline"
	"github.com/knack/knack/core/internal/verify/vocab"
)

// The tables of programs that the screen knows. A program that is in none of them waits.
var (
	printers = vocab.SetOf("echo printf")
	// plainReaders change nothing, whatever their arguments.
	plainReaders = vocab.SetOf(`ls cat bat head tail wc grep egrep fgrep ag ack jq cut tr nl tac rev column comm diff cmp stat file du df pwd which whereis type
		basename dirname realpath readlink echo printf true false : test [ sleep wait uname whoami id nproc seq od hexdump strings less more man
		md5sum shasum sha1sum sha256sum cksum ps pgrep lsof nm objdump otool ldd readelf cloc tokei mktemp set popd exit java_home zcat zipinfo`)
	asksAbout = vocab.SetOf("--version --help")

	// workTools build, test, lint, format or generate, whatever their operands.
	workTools = vocab.SetOf(`gofmt gofumpt goimports golines gci staticcheck govulncheck gosec revive errcheck deadcode gotestsum ginkgo mockgen mockery stringer
		wire swag oapi-codegen gqlgen controller-gen benchstat protoc flatc
		rustc rustfmt rustdoc cbindgen bindgen
		tsc tsgo vue-tsc svelte-check eslint prettier oxlint oxfmt stylelint jest vitest mocha ava jasmine tap karma vscode-test esbuild rollup webpack tsup tsdown swc babel
		postcss sass tailwindcss typedoc knip madge depcheck publint attw cspell commitlint lint-staged markdownlint markdownlint-cli2 graphql-codegen openapi-typescript orval xo
		pytest py.test unittest doctest mypy pyright basedpyright pyrefly pylint flake8 black isort autopep8 yapf bandit vulture pydocstyle pyupgrade codespell
		pip-compile pip-audit sphinx-build cython compileall py_compile json.tool venv virtualenv
		javac kotlinc javadoc ktlint ktfmt detekt checkstyle google-java-format scalafmt scalac clj-kondo cljfmt csharpier
		swiftc swiftlint swiftformat swift-format xcbeautify xcpretty xcodegen swiftgen sourcery
		rspec rubocop standardrb brakeman erb_lint erblint cucumber reek yard
		phpunit pest paratest phpstan psalm phpcs phpcbf php-cs-fixer pint rector behat phpmd
		cc c++ gcc g++ clang clang++ clang-format clang-tidy cppcheck ctest gcov gcovr lcov doxygen autoconf autoreconf automake pkg-config
		ghc hlint ormolu fourmolu stylua luacheck busted ocamlformat
		shellcheck shfmt bats actionlint zizmor yamllint yamlfmt hadolint taplo typos vale tflint sqlfluff buildifier editorconfig-checker nixfmt alejandra xmllint`)
)

// tool describes a program that has sub-commands or targets.
type tool struct {
	// allowed lists the harmless sub-commands, with a dot between the words of one.
	allowed string
	// valueFlags lists the flags that take the next word.
	valueFlags string
	// otherwise is the harm of any other sub-command, if that is known.
	otherwise string
	// actsBare is set if it does something unknown when it has no sub-command.
	actsBare bool
}

var toolCommands = byName(map[string]tool{
	"golangci-lint": {allowed: "run fmt linters formatters version help config.verify config.path cache.status", valueFlags: "-c --config"},
	"buf":           {allowed: "build lint format generate breaking dep.update"},
	"sqlc templ":    {allowed: "generate compile vet diff fmt version"},
	"goreleaser":    {allowed: "build check"},
	"rustup":        {allowed: "show which toolchain.list target.list component.list"},
	"wasm-pack":     {allowed: "build test"},

	"biome ultracite dprint": {allowed: "check lint format fmt fix ci"},
	"playwright":             {allowed: "test install show-report"},
	"cypress":                {allowed: "run install verify"},
	"vite next nuxt nuxi astro ng parcel vitepress docusaurus svelte-kit react-scripts vue-cli-service storybook rspack mkdocs mdbook hugo jekyll zola trunk": {
		allowed: "build test lint check typecheck generate prepare sync info", actsBare: true,
	},
	"prisma drizzle-kit": {allowed: "generate format validate check"},
	"changeset":          {allowed: "add status"},

	"ruff ty":  {allowed: "check format rule version", valueFlags: "--config"},
	"pip":      {allowed: "install list show freeze check download wheel"},
	"uv":       {allowed: "sync lock add build venv tree export format pip.install pip.sync pip.compile pip.list pip.show pip.freeze pip.check python.list python.find", valueFlags: uvValueFlags},
	"coverage": {allowed: "report html xml json lcov combine"},
	"poetry pdm pipenv rye hatch pixi maturin": {
		allowed: "install sync lock add build check show list export test fmt lint develop env.info", valueFlags: "-C --directory -P --project",
	},
	"alembic":                  {allowed: "revision history current heads show check branches", valueFlags: "-c --config -n --name -x"},
	"pre-commit prek lefthook": {allowed: "run validate validate-config"},
	"hk":                       {allowed: "check fix validate run"},

	"dotnet": {allowed: "build test restore format clean pack msbuild list csharpier add.package tool.restore sln.list ef.migrations.add ef.migrations.list"},
	"swift":  {allowed: "build test format package.resolve package.describe package.show-dependencies package.dump-package package.clean", valueFlags: "--package-path"},
	"simctl": {allowed: "list"},
	"pod":    {allowed: "install lib.lint"},
	"tuist":  {allowed: "generate install build test"},
	"bundle": {allowed: "install check list show info lock add outdated"},
	"dart flutter": {
		allowed: "test analyze format fix build compile doc doctor devices clean gen-l10n pub.get pub.add pub.deps pub.outdated run.build_runner pub.run.build_runner",
	},
	"meson":                {allowed: "setup compile test configure introspect"},
	"conan vcpkg":          {allowed: "install build"},
	"bazel bazelisk buck2": {allowed: "build test query cquery aquery coverage info fetch version"},
	"cabal stack":          {allowed: "build test bench haddock check", valueFlags: "--stack-yaml --resolver"},
	"dune":                 {allowed: "build test runtest fmt"},
	"gleam elm":            {allowed: "build test check format make deps.download"},
	"nix":                  {allowed: "build fmt flake.check flake.show"},
	"pkl cue":              {allowed: "eval test format fmt vet"},

	"terraform tofu": {allowed: "fmt validate version", otherwise: verify.RuleDeploy},
	"helm":           {allowed: "lint template version dependency.build dependency.list", otherwise: verify.RuleDeploy},
	"kustomize":      {allowed: "build version"},
	"docker podman docker-compose": {
		allowed:    "build buildx.build ps images logs version info config compose.build compose.ps compose.logs compose.config",
		valueFlags: composeValueFlags,
	},
})

const (
	uvValueFlags      = "--directory --project --package --python -p --group --only-group --no-group --extra --with --from --env-file --cache-dir"
	composeValueFlags = "-f --file -p --project-name --profile --env-file -e --env -w --workdir -u --user"
)

// taskRunners take any number of the project's tasks. Their own harmless tasks are listed in allowed.
var taskRunners = byName(map[string]tool{
	"make gmake ninja":                         {allowed: "all", valueFlags: "-C -f --file --directory -I"},
	"task mage invoke inv rake ant grunt gulp": {valueFlags: "-d --dir -t --taskfile -f -C", actsBare: true},
	"turbo":                   {allowed: "run", valueFlags: "--filter -F --concurrency --cwd"},
	"run-s run-p npm-run-all": {valueFlags: "--max-parallel"},
	"gradle gradlew":          {allowed: "clean jar classes tasks projects properties help", valueFlags: "-p --project-dir --tests -x --console --configuration --max-workers"},
	"mvn mvnw mvnd": {
		allowed:    "clean package install dependency:tree dependency:resolve dependency:go-offline help:effective-pom",
		valueFlags: "-pl --projects -f --file -P -T -s --settings -rf -D",
	},
	"sbt lein mill": {allowed: "clean package", valueFlags: "-mem"},
	"xcodebuild": {
		allowed: "clean build-for-testing test-without-building",
		valueFlags: "-project -workspace -scheme -target -configuration -destination -sdk -arch -derivedDataPath -resultBundlePath -testPlan " +
			"-only-testing -enableCodeCoverage -parallel-testing-enabled -clonedSourcePackagesDirPath",
	},
})

// dispatchers take one of the project's tasks, and then its arguments.
var dispatchers = vocab.SetOf("just mix rails artisan console manage.py django-admin django setup.py x.py x xtask poe rebar3 melos fastlane do run dev ci")

// harmfulPrograms have a harm that is known, so that not even the agent's own failure releases them.
var harmfulPrograms = byName(map[string]string{
	"rm rmdir unlink shred truncate dd mkfs dropdb dropuser rimraf del trash mv kill pkill killall":         verify.RuleDestructive,
	"ssh scp sftp rsync mosh telnet ftp nc ncat netcat socat wget http https xh rclone ngrok mail sendmail": verify.RuleHost,
	"kubectl oc aws gcloud gsutil az doctl fly flyctl heroku vercel netlify wrangler firebase railway serverless sls cdk sam pulumi " +
		"ansible ansible-playbook argocd flux kamal cap nomad eb helmfile skaffold terragrunt systemctl launchctl reboot shutdown": verify.RuleDeploy,
	"twine vsce ovsx semantic-release release-it np glab":           verify.RulePublish,
	"sudo doas su pkexec chown":                                     verify.RulePrivilege,
	"apt apt-get brew dnf yum apk pacman snap choco winget crontab": verify.RuleOutside,
	"eval": verify.RuleUnknown,
})

// byName gives each of the names in a key an entry of its own.
func byName[T any](groups map[string]T) map[string]T {
	all := map[string]T{}
	for names, value := range groups {
		for name := range strings.FieldsSeq(names) {
			all[name] = value
		}
	}
	return all
}

// judgeOf returns the function that judges a program for which a table is not enough, or nil.
func judgeOf(program string) func(*effects, cmdline.Call) {
	switch program {
	case "cd", "pushd":
		return (*effects).changeFolder
	case "export", "unset", "env":
		return (*effects).environment
	case "sh", "bash", "zsh", "dash", "source", ".", "python", "py", "node", "tsx", "ts-node", "ruby", "php", "perl", "elixir":
		return (*effects).interpreter
	case "pwsh", "powershell", "cmd":
		return (*effects).windowsShell
	case "npm", "pnpm", "yarn", "bun", "deno", "composer", "mise", "lerna":
		return (*effects).packageScripts
	case "nx", "tox", "nox", "cmake":
		return (*effects).flaggedTargets
	case "go":
		return (*effects).goTool
	case "cargo", "cross":
		return (*effects).cargo
	case "zig":
		return (*effects).zig
	case "git":
		return (*effects).git
	case "gh":
		return (*effects).gh
	case "curl":
		return (*effects).curl
	case "sqlite3", "duckdb", "psql", "mysql":
		return (*effects).database
	case "find":
		return (*effects).find
	case "fd", "rg", "sed", "awk", "sort", "uniq", "tree", "yq", "date":
		return (*effects).reader
	case "tee", "mkdir", "chmod":
		return (*effects).fileUtility
	}
	if dispatchers[program] {
		return (*effects).dispatch
	}
	return nil
}
