package verify

import (
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
)

// launcher is a way to run another command.
type launcher struct {
	// head is the sub-command that does it, if the program has any.
	head string
	// valueFlags lists the flags that take the next word.
	valueFlags string
	// skip is how many operands come before the command, such as a time limit.
	skip int
	// dashes is set if all before a "--" is the launcher's own.
	dashes bool
}

const nodeValueFlags = "--filter -F -C --cd --dir --cwd --prefix --workspace --package -p --loglevel --reporter --scope"

const miseValueFlags = "-C --cd -E --env -j --jobs -o --output"

var launchers = byName(map[string][]launcher{
	"time nohup exec builtin cross-env caffeinate xvfb-run c8 nyc corepack fvm winpty": {{}},
	"command nice stdbuf": {{valueFlags: "-n"}},
	"timeout gtimeout":    {{valueFlags: "-k -s", skip: 1}},
	"xargs":               {{valueFlags: "-n -I -P -L -d"}},
	"xcrun":               {{valueFlags: "--sdk -sdk"}},
	"dotenv":              {{valueFlags: "-e -f"}},
	"rtk":                 {{head: "proxy"}, {head: "test"}, {head: "err"}, {}},
	"npx pnpx bunx":       {{valueFlags: nodeValueFlags}},
	"npm":                 {{head: "exec", valueFlags: nodeValueFlags + " -w"}},
	"pnpm bun lerna":      {{head: "exec", valueFlags: nodeValueFlags}, {head: "dlx", valueFlags: nodeValueFlags}, {head: "x", valueFlags: nodeValueFlags}},
	"yarn":                {{head: "exec", valueFlags: "--cwd"}, {head: "dlx"}},
	"uvx":                 {{valueFlags: uvValueFlags}},
	"uv":                  {{head: "run", valueFlags: uvValueFlags}, {head: "tool run", valueFlags: uvValueFlags}},
	"poetry pdm pipenv rye hatch pixi pipx devbox":          {{head: "run", valueFlags: "-C --directory -e --environment"}},
	"conda mamba micromamba":                                {{head: "run", valueFlags: "-n --name -p --prefix"}},
	"bundle composer asdf rbenv pyenv opam cabal stack fnm": {{head: "exec"}},
	"rustup":         {{head: "run", skip: 1}},
	"volta":          {{head: "run", valueFlags: "--node"}},
	"direnv":         {{head: "exec", skip: 1}},
	"mise":           {{head: "x", valueFlags: miseValueFlags, dashes: true}, {head: "exec", valueFlags: miseValueFlags, dashes: true}},
	"nix":            {{head: "develop -c"}, {head: "develop --command"}},
	"go":             {{head: "tool"}},
	"dotnet":         {{head: "tool run"}},
	"docker podman":  {{head: "compose exec", valueFlags: composeValueFlags, skip: 1}, {head: "compose run", valueFlags: composeValueFlags, skip: 1}},
	"docker-compose": {{head: "exec", valueFlags: composeValueFlags, skip: 1}, {head: "run", valueFlags: composeValueFlags, skip: 1}},
})

// command returns the command that a launcher's arguments give, if they are for this launcher.
func (l launcher) command(args []string) (words []string, ok bool) {
	for word := range strings.FieldsSeq(l.head) {
		if word[0] != '-' {
			args = skipFlags(args, l.valueFlags)
		}
		if len(args) == 0 || args[0] != word {
			return nil, false
		}
		args = args[1:]
	}
	if i := slices.Index(args, "--"); l.dashes && i >= 0 {
		return args[i+1:], true
	}
	args = skipFlags(args, l.valueFlags)
	if l.skip > 0 && len(args) <= l.skip { // such as a container's own command, which is not known
		return nil, false
	}
	return skipFlags(args[l.skip:], ""), true
}

var (
	packageVersion = lazy.MustCompile(`(.)(?:@|==)[\w.^~` + anyText + `-]+$`)
	// packagePrograms names the program of a package that is called something else.
	packagePrograms = map[string]string{"@biomejs/biome": "biome", "@playwright/test": "playwright", "@tailwindcss/cli": "tailwindcss", "markdownlint-cli": "markdownlint"}
	// launcherFlags are harmless in a launcher, where they only fetch a tool or tidy up after it.
	launcherFlags = setOf("-y --yes --rm --")
	goTools       = setOf("cover pprof vet nm objdump trace covdata")
)

// launch judges a call that runs another command, and reports whether it is one.
func (e *effects) launch(program string, c call) bool {
	for _, l := range launchers[program] {
		words, ok := l.command(c.args())
		if !ok {
			continue
		}
		own := c.with(slices.DeleteFunc(slices.Clone(c.words[:len(c.words)-len(words)]), func(word string) bool { return launcherFlags[word] }))
		e.arguments(own)
		switch {
		case len(words) == 0, program == "command" && own.has("-v", "-V"), program == "go" && goTools[words[0]]:
		case program == "xargs" && !plainReaders[words[0]] && !workTools[words[0]]: // its input could be any argument
			e.unlisted(c)
		case program == "uv" && own.has("-m", "--module"):
			e.module(c.with(words))
		default:
			e.launched(c.with(words))
		}
		return true
	}
	return false
}

// launched judges the command that a launcher was given.
func (e *effects) launched(c call) {
	for len(c.words) > 0 && assignment.MatchString(c.words[0]) {
		e.variable(c.words[0], c)
		c.words = c.words[1:]
	}
	if len(c.words) == 0 {
		return
	}
	name := packageVersion.ReplaceAllString(c.words[0], "$1")
	if program, ok := packagePrograms[name]; ok {
		name = program
	}
	switch c = c.with(slices.Concat([]string{name}, c.args())); {
	case strings.Contains(name, " "):
		e.script(strings.Join(c.words, " "))
	case scriptFile.MatchString(name):
		e.ownScript(c)
	default:
		e.run(c)
	}
}

// environment judges env, export and unset.
func (e *effects) environment(c call) {
	switch words := skipFlags(c.args(), "-u --unset"); {
	case c.program() == "unset":
	case c.program() == "env" && (len(words) == 0 || c.with(c.words[:len(c.words)-len(words)]).hasShort("SC", "u")):
		e.unlisted(c)
	default:
		e.launched(c.with(words))
	}
}

var (
	scriptFile = lazy.MustCompile(`\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|ps1|exs|go)$`)
	// activation puts a project's tools on the PATH.
	activation = lazy.MustCompile(`(?:^|/)(?:bin|Scripts)/activate$|^(?:~|\$HOME)/\.(?:cargo/env|nvm/nvm\.sh)$`)
)

// interpreter judges a shell or a language's interpreter by the script that it is given.
func (e *effects) interpreter(c call) {
	program := toolName(c)
	words := skipFlags(c.args(), "-W -X -I -o -euo -eo -d --import --loader --require --env-file")
	own := c.with(c.words[:len(c.words)-len(words)])
	e.arguments(own)
	switch {
	case shells[program] && own.hasShort("c", "") && len(words) == 1:
		e.script(words[0])
	case shells[program] && slices.Equal(own.args(), []string{"-n"}), program == "node" && own.has("--check", "--test"),
		program == "php" && own.has("-l"), program == "ruby" && own.has("-c"):
		e.arguments(c)
	case len(words)+len(c.piped)+len(c.redirects) == 0 && len(c.words) <= 2 && len(strings.Join(c.args(), "")) <= len("-ne"): // it is given nothing to run
	case own.hasShort("ceEpr", "IWX") || own.has("--eval", "--print", "-Command"), len(words) == 0, words[0] == "-":
		e.harm(ruleUnknown, c.words...)
	case len(words) == 1 && activation.MatchString(words[0]):
	case own.has("-m"):
		e.module(c.with(words))
	case strings.Contains(words[0], "bin/") && isListed(path.Base(words[0])):
		e.run(c.with(words))
	default:
		e.ownScript(c.with(words))
	}
}

// module judges a Python module that is run as a program.
func (e *effects) module(c call) {
	name := c.words[0]
	if isListed(name) {
		e.run(c)
		return
	}
	e.task(name[strings.LastIndexByte(name, '.')+1:], c)
}
