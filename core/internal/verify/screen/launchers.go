package screen

import (
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/core/internal/verify/cmdline"
	"github.com/knack/knack/core/internal/verify/vocab"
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
	packageVersion = lazy.MustCompile(`(.)(?:@|==)[\w.^~` + cmdline.AnyText + `-]+$`)
	// packagePrograms names the program of a package that is called something else.
	packagePrograms = map[string]string{"@biomejs/biome": "biome", "@playwright/test": "playwright", "@tailwindcss/cli": "tailwindcss", "markdownlint-cli": "markdownlint"}
	// launcherFlags are harmless in a launcher, where they only fetch a tool or tidy up after it.
	launcherFlags = vocab.SetOf("-y --yes --rm --")
	goTools       = vocab.SetOf("cover pprof vet nm objdump trace covdata")
)

// launch judges a call that runs another command, and reports whether it is one.
func (e *effects) launch(program string, c cmdline.Call) bool {
	for _, l := range launchers[program] {
		words, ok := l.command(c.Args())
		if !ok {
			continue
		}
		own := c.With(slices.DeleteFunc(slices.Clone(c.Words[:len(c.Words)-len(words)]), func(word string) bool { return launcherFlags[word] }))
		e.arguments(own)
		switch {
		case len(words) == 0, program == "command" && own.Has("-v", "-V"), program == "go" && goTools[words[0]]:
		case program == "xargs" && !plainReaders[words[0]] && !workTools[words[0]]: // its input could be any argument
			e.unlisted(c)
		case program == "uv" && own.Has("-m", "--module"):
			e.module(c.With(words))
		default:
			e.launched(c.With(words))
		}
		return true
	}
	return false
}

// launched judges the command that a launcher was given.
func (e *effects) launched(c cmdline.Call) {
	for len(c.Words) > 0 && cmdline.Assignment.MatchString(c.Words[0]) {
		e.variable(c.Words[0], c)
		c.Words = c.Words[1:]
	}
	if len(c.Words) == 0 {
		return
	}
	name := packageVersion.ReplaceAllString(c.Words[0], "$1")
	if program, ok := packagePrograms[name]; ok {
		name = program
	}
	switch c = c.With(slices.Concat([]string{name}, c.Args())); {
	case strings.Contains(name, " "):
		e.script(strings.Join(c.Words, " "))
	case scriptFile.MatchString(name):
		e.ownScript(c)
	default:
		e.run(c)
	}
}

// environment judges env, export and unset.
func (e *effects) environment(c cmdline.Call) {
	switch words := skipFlags(c.Args(), "-u --unset"); {
	case c.Program() == "unset":
	case c.Program() == "env" && (len(words) == 0 || c.With(c.Words[:len(c.Words)-len(words)]).HasShort("SC", "u")):
		e.unlisted(c)
	default:
		e.launched(c.With(words))
	}
}

var (
	scriptFile = lazy.MustCompile(`\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|ps1|bat|cmd|exs|go)$`)
	// activation puts a project's tools on the PATH.
	activation = lazy.MustCompile(`(?:^|/)(?:bin|Scripts)/activate$|(?:^|/)Scripts/[Aa]ctivate\.(?:ps1|bat)$|^(?:~|\$HOME)/\.(?:cargo/env|nvm/nvm\.sh)$`)
)

// interpreter judges a shell or a language's interpreter by the script that it is given.
func (e *effects) interpreter(c cmdline.Call) {
	program := toolName(c)
	words := skipFlags(c.Args(), "-W -X -I -o -euo -eo -d --import --loader --require --env-file")
	own := c.With(c.Words[:len(c.Words)-len(words)])
	e.arguments(own)
	switch {
	case cmdline.Shells[program] && own.HasShort("c", "") && len(words) == 1:
		e.script(words[0])
	case cmdline.Shells[program] && slices.Equal(own.Args(), []string{"-n"}), program == "node" && own.Has("--check", "--test"),
		program == "php" && own.Has("-l"), program == "ruby" && own.Has("-c"):
		e.arguments(c)
	case len(words)+len(c.Piped)+len(c.Redirects) == 0 && len(c.Words) <= 2 && len(strings.Join(c.Args(), "")) <= len("-ne"): // it is given nothing to run
	case own.HasShort("ceEpr", "IWX") || own.Has("--eval", "--print", "-Command"), len(words) == 0, words[0] == "-":
		e.harm(verify.RuleUnknown, c.Words...)
	case len(words) == 1 && activation.MatchString(words[0]):
	case own.Has("-m"):
		e.module(c.With(words))
	case strings.Contains(words[0], "bin/") && isListed(path.Base(words[0])):
		e.run(c.With(words))
	default:
		e.ownScript(c.With(words))
	}
}

// module judges a Python module that is run as a program.
func (e *effects) module(c cmdline.Call) {
	name := c.Words[0]
	if isListed(name) {
		e.run(c)
		return
	}
	e.task(name[strings.LastIndexByte(name, '.')+1:], c)
}
