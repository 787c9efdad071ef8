package checkout

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/knack/knack/core/internal/domain"
)

// files maps a path to its content. A path that ends in "/" is a folder, and "-> x" makes a link.
type files map[string]string

func (fs files) plant(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range fs {
		dir, base := filepath.Split(root + "/" + name)
		err := os.MkdirAll(dir, 0o755)
		if target, ok := strings.CutPrefix(content, "-> "); err == nil && ok {
			err = os.Symlink(target, dir+base)
		} else if err == nil && base != "" {
			err = os.WriteFile(dir+base, []byte(content), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestLacksWhatACommandNeeds(t *testing.T) {
	outside := files{"package.json": "{}"}.plant(t)
	for name, tt := range map[string]struct {
		files files
		// Each holds commands, separated by "|".
		kept, gone string
	}{
		"empty":             {files: files{"src/": ""}, kept: "./x.sh|make test"},
		"only instructions": {files: files{".git/HEAD": "ref", "AGENTS.md": "Hi", "docs/AGENTS.md": "Hi", ".tool/a.json": "{}", "node_modules/a/a.js": ""}, kept: "./x.sh|npm test"},
		"sparse":            {files: files{".git/HEAD": "ref", ".git/config.worktree": "[core]\nsparseCheckout = true", "main.go": ""}, kept: "./x.sh"},
		"no longer sparse":  {files: files{".git/HEAD": "ref", ".git/config": "[core]\nsparseCheckout = false", "main.go": ""}, gone: "./x.sh"},
		"scripts": {
			files: files{"scripts/a.sh": "", "tools/t.py": "", ".gitignore": "/gen/\n*.tmp.sh\n", "tools/.gitignore": "own.py", ".git/HEAD": "ref", ".git/info/exclude": "mine.sh"},
			kept: "./scripts/a.sh|bash -x scripts/a.sh gone.txt|uv run python tools/t.py|python -m gone|bash -c ./gone.sh|./scripts/<name>.sh|bash <file>|" +
				"./gen/x|./a.tmp.sh|python tools/own.py|./mine.sh|target/debug/app|.venv/bin/pytest|source .env|/usr/bin/gone|~/gone.sh|../gone.sh|$BIN/gone|" +
				"node tools/t|npx @scope/tool|cd scripts|cd -|cd <dir>|go run example.com/x@latest|uv run --directory other python x.py|uv run task lint",
			gone: "./scripts/b.sh|A=1 timeout 5 sh scripts/b.sh|uv run --with rich python3 tools/u.py|uv run own.py|.venv/bin/python tools/u.py|cd web|" +
				"./old/<name>.sh|go run ./cmd/x|mise x node -- node x.js|bun run x.ts|deno run -A x.ts|" +
				"npm test|make test|just test|mise run test|task test|deno task test|composer test",
		},
		"links":      {files: files{"main.go": "", "ext": "-> " + outside, "package.json": "-> " + outside + "/package.json"}, kept: "./ext/x.sh|npm test"},
		"submodules": {files: files{"a/": "", "b/main.go": "", ".gitmodules": "[submodule \"a\"]\n\tpath = a\n[submodule \"b\"]\n\tpath = b\n"}, kept: "./a/x.sh|make -C a x", gone: "./b/x.sh"},
		"npm": {
			files: files{"package.json": `{"scripts":{"lint":"x"},"devDependencies":{"typescript":"5"}}`, "cli/package.json": `{"scripts":{"pack":"x"}}`, "src/": ""},
			kept: "npm run lint|npm -s run lint -- --fix|npm run pack --prefix cli|pnpm -C src lint|npm ci|npm run|npm run x --if-present|npm run <script>|" +
				"pnpm tsc|yarn run tsc|pnpm install|bun test|deno task lint",
			gone: "npm run pack|npm test|npm --prefix=cli run lint|npm --prefix web ci|pnpm run tsc|pnpm test:unit --watch|yarn build|bun run test",
		},
		"installed":  {files: files{"package.json": `{"dependencies":{"a":"1"}}`, "node_modules/.bin/tsc": ""}, kept: "pnpm tsc|yarn a|yarn why a", gone: "pnpm seed"},
		"workspaces": {files: files{"package.json": `{}`, "pnpm-workspace.yaml": "", "apps/a/package.json": `{"scripts":{"e2e":"x"}}`}, kept: "pnpm --filter a e2e|pnpm -r run e2e", gone: "pnpm -F a lint"},
		"broken":     {files: files{"package.json": `{"scripts":`, "mise.toml": "[", "Taskfile.yml": "["}, kept: "npm test|mise run a|task a"},
		"make": {
			files: files{"Makefile": "-include .env\ninclude mk/a.mk\nAPP := shop\n.PHONY: old\nbuild \\\n lint: x # doc: y\n\techo no: way\n$(APP): a\nrun-%: a\n", "mk/a.mk": "docs::\n", "hello.c": ""},
			kept:  "make|make -j4 build lint V=1|make -j 4 docs|make shop|make run-x|make hello|make a.o|make -f other.mk old|make -C build old",
			gone:  "make old|make build no|make doc|make -C mk build",
		},
		"make with a missing include": {files: files{"Makefile": "include $(TOP)/rules.mk\n"}, kept: "make x"},
		"make with unknown targets":   {files: files{"Makefile": "T = $(shell ls)\n$(T): a\n"}, kept: "make x"},
		"make that includes itself":   {files: files{"Makefile": "include Makefile Makefile\n"}, kept: "make x"},
		"generated Makefile":          {files: files{"configure.ac": ""}, kept: "make check"},
		"just": {
			files: files{"justfile": "set shell := ['sh']\nv := 'a'\nalias t := test\nmod db\nfmt:\nlint:\n@test *args='a:b': fmt\n  old: x\n"},
			kept:  "just fmt|just lint|just test old|just t|just db::up|just --list|just v=1 lint", gone: "just old|just v|just set",
		},
		"just with imports": {files: files{"Justfile": "import 'a.just'\n"}, kept: "just x"},
		"mise": {
			files: files{
				"mise.toml": "[tasks]\na = 'x'\n[tasks.'b:c']\nalias = ['bc']\n[task_config]\nincludes = ['more.toml', 'jobs']", "more.toml": "[d]\nalias = 'dd'",
				"jobs/e/f.sh": "#MISE alias=\"ef\"", ".mise/tasks/g/_default": "", "jobs/build/web": "", ".config/mise/config.toml": "tasks.h = 'x'",
			},
			kept: "mise run a|mise r b:c|mise run bc|mise run dd|mise run e:f|mise run ef|mise run g|mise run build:web|mise -C jobs run h|mise install|mise run 'e:*'",
			gone: "mise run z|mise run e:z",
		},
		"task":     {files: files{"Taskfile.yaml": "tasks:\n  a: echo\n  b: {aliases: [bb]}\n  up-*: [x]\n"}, kept: "task a bb|task up-db -- z|task --list", gone: "task a z"},
		"deno":     {files: files{"deno.jsonc": `{"tasks":{"a":{"command":"x"},}} // c`}, kept: "deno task a|deno test|deno fmt", gone: "deno task z"},
		"composer": {files: files{"composer.json": `{"scripts":{"a":["x"]}}`}, kept: "composer a|composer install", gone: "composer run-script z"},
	} {
		t.Run(name, func(t *testing.T) {
			roots := []string{tt.files.plant(t)}
			for want, commands := range map[bool]string{false: tt.kept, true: tt.gone} {
				for command := range strings.FieldsFuncSeq(commands, func(r rune) bool { return r == '|' }) {
					needs, gone := Needs("", strings.Fields(command)), false
					for _, need := range needs {
						gone = gone || Lacks(roots, need)
					}
					if gone != want {
						t.Errorf("%s needs %+v; gone: %t", command, needs, gone)
					}
				}
			}
		})
	}
}

func TestNeedsAreRelativeToTheProject(t *testing.T) {
	for command, want := range map[string]string{
		"./run.sh":    "[{ web  } { web/run.sh  }]",
		"../run.sh":   "[{ web  } { run.sh  }]",
		"npm run dev": "[{ web  } {web  npm dev}]",
	} {
		if got := fmt.Sprint(Needs("web/", strings.Fields(command))); got != want {
			t.Errorf("%s needs %s, want %s", command, got, want)
		}
	}
	if got := Needs("<dir>", []string{"make", "x"}); got != nil {
		t.Errorf("in an unknown folder, got %v", got)
	}
}

func TestLacksGlobsAndSeveralCheckouts(t *testing.T) {
	main, branch := files{"db/up/1.sql": "", "app/[id]/page.tsx": ""}.plant(t), files{"new.sh": ""}.plant(t)
	roots := []string{filepath.Join(main, "absent"), t.TempDir(), main, branch}
	for name, want := range map[string]bool{
		"db/": false, "db/*/*.sql": false, "db/**/*.sql": false, "*.sql": false, "app/[id]/page.tsx": false, "new.sh": false, "": false,
		"db/*.sql": true, "*.proto": true, "old.sh": true, "new.sh/x": true,
	} {
		if got := Lacks(roots, domain.Need{Path: name}); got != want {
			t.Errorf("%q: got %t", name, got)
		}
	}
	if Lacks(roots[:2], domain.Need{Path: "old.sh"}) || Lacks(nil, domain.Need{Path: "old.sh"}) {
		t.Error("no checkout with content showed that a path is gone")
	}
}

func TestLayout(t *testing.T) {
	got := Layout(files{
		".gitignore": "secret*\n", "secret.txt": "", "README.md": "", ".tool/a": "", "node_modules/a/package.json": "{}", "docs/a.md": "",
		"Makefile": ".PHONY: test\ntest:\n", "scripts/seed.sh": "", "apps/web/scripts/gen.js": "",
		"apps/web/package.json": `{"scripts":{"dev":"vite\n--open","up":"push --token ` + strings.Repeat("x", 90) + `"}}`,
	}.plant(t))
	const want = `./: apps/, docs/, scripts/, Makefile, README.md, .gitignore
Makefile tasks: test
apps/: web/
scripts/: seed.sh
apps/web/package.json tasks: dev (vite --open), up (push --token …)
apps/web/scripts/: gen.js
`
	if got != want {
		t.Errorf("got\n%s", got)
	}
	if got := Layout(files{"AGENTS.md": ""}.plant(t)) + Layout(filepath.Join(t.TempDir(), "absent")); got != "" {
		t.Errorf("with no content, got %q", got)
	}
}

func TestLayoutOfAnySizeFits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{10, 40, 300} {
		fs := files{}
		for range size {
			name := fmt.Sprint(strings.Repeat("é", random.IntN(25)), random.IntN(1000))
			fs[name+"/package.json"] = `{"scripts":{"` + name + `":"run ` + name + `"}}`
		}
		root := fs.plant(t)
		if got := Layout(root); got == "" || len(got) > layoutBytes || !utf8.ValidString(got) || got != Layout(root) {
			t.Errorf("%d packages give %d bytes:\n%s", size, len(got), got)
		}
	}
}
