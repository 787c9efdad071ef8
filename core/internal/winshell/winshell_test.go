package winshell

import (
	"strings"
	"testing"
)

func TestPOSIXIsNotDetected(t *testing.T) {
	for _, script := range []string{
		"go test ./...", `grep foo\.bar a`, `printf a\nb`, `ls my\ notes`, `find . -name '*.go' -exec wc {} \;`, "make \\\n  test", "echo `date`",
		`python -c "print(\"a b\nc d\")"`, "cat <<EOF\nRemove-Item a\nEOF", `rg 'Get-Content' src`, `X=1 make a\b`, "set -e; make", "make & wait",
		`git commit -m 'Set $env:X; Remove-Item .\a'`, "date +%Y%m%d", "apt-get update", `cd "C:\shop" && make`, "cd /d && ls",
		`gh pr edit --body $'it\'s a\nb and\'s'`, `env A=1 make a\b`,
	} {
		if s, ok := Detect(script); ok {
			t.Errorf("%s was read as %+v", script, s)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, script := range []string{`$env:A='b'; & "c d" .\e 2>$null | f`, "a; if ($?) { b `\n c }", `set "A=b" && cd /d c ^& d`, "@'\na\n'@ | b", "& ", "a >", "$env:A=", "cd /d /d"} {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		for _, dialect := range []Dialect{PowerShell, Cmd} {
			s, _ := Read(script, dialect)
			for _, c := range s.Commands {
				if c.Opaque && s.Plain {
					t.Errorf("%q has opaque code, and is plain", script)
				}
				for _, w := range c.Words[min(1, len(c.Words)):] {
					if !strings.Contains(script, w.Source) {
						t.Errorf("%q does not hold %q", script, w.Source)
					}
				}
			}
		}
		if s, ok := Read("a "+Quote(script, false, PowerShell), PowerShell); !ok || s.Commands[0].Words[1].Value != script {
			t.Errorf("%q was quoted, and read back as %+v", script, s)
		}
	})
}
