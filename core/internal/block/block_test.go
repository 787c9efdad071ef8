package block

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestWhatABlockStops(t *testing.T) {
	for command, scripts := range map[string]struct{ stopped, allowed []string }{
		"pip install": {
			stopped: []string{
				"pip install y", "cd x && FOO=1 pip install y", "/usr/bin/pip install y", `"pip" 'install' y`, "pip -q --cache-dir /tmp/c install y",
				"true; pip install y | tail", "(pip install y) &", "x=$(pip install y)", "if pip install y; then :; fi", "for p in a b; do pip install $p; done",
				"sudo -u ada -H pip install y", "env -i A=1 timeout -k 5 60 pip install y", "time pip install y", "cat r.txt | xargs -n 1 pip install",
				"bash -lc 'cd x; pip install y'", "bash -eo pipefail -c 'pip install y'", "sh <<EOF\npip install y\nEOF", "eval pip install y",
				"pip \\\n  install y", "cd x\r\npip install y\r\n", `$env:A = "1"; pip.exe install y`, `cmd /c "pip install y"`,
			},
			allowed: []string{
				"echo 'pip install'", "echo pip install", "uv pip install y", "pip list", "pip show install", "pipx install y", "# pip install y",
				"git commit -m 'pip install y'", "grep -r 'pip install' .", "cat <<EOF\npip install y\nEOF", "command -v pip install",
				"echo bash -c 'pip install y'", "bash -c 'echo $0' 'pip install'", "bash run.sh -c 'pip install y'", "pip install 'y",
			},
		},
		"git push --force": {
			stopped: []string{"git push --force", "git -C x push origin main --force", "git --no-pager push --force"},
			allowed: []string{"git push", "git push --force-with-lease", "git stash push --force", "git checkout --force push"},
		},
		"rm -rf":              {stopped: []string{"rm -fr x", "rm -r -f x", "rm x -rfv", "find . -exec rm -rf {} +"}, allowed: []string{"rm -r x", "rm -- -rf", "git rm -rf x"}},
		"make deploy":         {stopped: []string{"make ENV=prod deploy", "make build deploy", "make -C api deploy"}, allowed: []string{"make -C deploy lint"}},
		"python":              {stopped: []string{"python x.py"}, allowed: []string{"python3 x.py", "which python"}},
		"git add .":           {stopped: []string{"git add .", "git add -v ./"}, allowed: []string{"git add ./a", "git add .env"}},
		"./scripts/deploy.sh": {stopped: []string{"cd scripts && ./deploy.sh", "bash scripts/deploy.sh"}, allowed: []string{"cat scripts/deploy.sh", "bash -n scripts/deploy.sh"}},
		"HUSKY=0 git commit":  {stopped: []string{"HUSKY=0 git commit -m x", "env HUSKY=0 git commit"}, allowed: []string{"git commit -m x"}},
		"sudo":                {stopped: []string{"sudo ls", "nohup sudo ls"}, allowed: []string{"ls sudo"}},
	} {
		p, err := Parse(command)
		if err != nil {
			t.Fatalf("%s: %v", command, err)
		}
		for _, script := range scripts.stopped {
			if !p.In(script) {
				t.Errorf("blocking %q does not stop %q", command, script)
			}
		}
		for _, script := range scripts.allowed {
			if p.In(script) {
				t.Errorf("blocking %q stops %q", command, script)
			}
		}
	}
}

func TestOnlyOneSimpleCommandCanBeBlocked(t *testing.T) {
	for _, command := range []string{"", " ", "A=1", "a | b", "a && b", "a > b", "a 'b", "--force"} {
		if _, err := Parse(command); err == nil {
			t.Errorf("%q was accepted", command)
		}
	}
}

func TestWrappingKeepsTheVerdict(t *testing.T) {
	p, _ := Parse("pip install")
	quoted := func(script string) string { return "'" + strings.ReplaceAll(script, "'", `'\''`) + "'" }
	wraps := []func(string) string{
		func(s string) string { return "cd x && " + s },
		func(s string) string { return "( " + s + " ) | tail" },
		func(s string) string { return "echo $( " + s + " )" },
		func(s string) string { return "sudo sh -c " + quoted(s) },
		func(s string) string { return "while true; do " + s + "; done" },
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		runs, prints := "pip install y", "echo pip install y"
		for range 1 + random.IntN(3) {
			wrap := wraps[random.IntN(len(wraps))]
			runs, prints = wrap(runs), wrap(prints)
		}
		if !p.In(runs) || p.In(prints) || p.In("echo "+quoted(runs)) {
			t.Fatalf("wrong verdict on %q, or on a script that only prints it", runs)
		}
	}
}
