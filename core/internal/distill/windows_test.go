package distill_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/verify/screen"
	"github.com/knack/knack/sdk/adapter"
)

func TestWindowsCommandsReachASkillAsTyped(t *testing.T) {
	const cause = "ModuleNotFoundError: No module named 'ledger'"
	for _, tt := range []struct{ failed, fixed, want string }{
		{"python -m pytest", `.\.venv\Scripts\python.exe -m pytest`, `.\.venv\Scripts\python.exe`},
		{"python -m pytest", `& ".\.venv\Scripts\python.exe" -m pytest`, `& ".\.venv\Scripts\python.exe"`},
		{"python -m pytest", `C:\src\harbour\.venv\Scripts\python.exe -m pytest`, `.\.venv\Scripts\python.exe`},
		{"pytest", `$env:BOOKS = "books.json"; pytest`, ""},
		{"pytest", `$env:BOOKS='data\books.json'; pytest`, ""},
		{"pytest", "$env:BOOKS=1\r\npytest 2>&1 | Select-Object -Last 20", `$env:BOOKS=1; pytest`},
		{"pytest", `$env:PYTHONPATH = "C:\src\harbour\lib"; pytest`, `$env:PYTHONPATH = "$PWD\lib"; pytest`},
		{"pytest", `$env:BOOKS='a'; pytest; exit $LASTEXITCODE`, `$env:BOOKS='a'; pytest`},
		{"pytest", `$env:PYTHONPATH += ";lib"; pytest`, ""},
		{"pytest", `$env:PYTHONPATH+=';lib'; pytest`, ""},
		{"pytest", `$env:PYTHONPATH = "lib;$env:PYTHONPATH"; pytest`, ""},
		{"pytest", `$env:PYTHONPATH = $env:PYTHONPATH + ";lib"; pytest`, ""},
		{"pytest", `pytest --rootdir=.\lib\core`, ""},
		{"pytest", "pytest `\n  -c conf\\dev.ini", `pytest -c conf\dev.ini`},
		{"pytest", `Set-Location -Path .\lib\core; if ($?) { pytest }`, `cd lib/core; pytest`},
		{"pytest", `cd "C:\src\harbour\lib"; pytest`, `cd lib; pytest`},
		{"pytest", `.\scripts\test.ps1`, ""},
		{"pytest", `.\.venv\Scripts\Activate.ps1; pytest`, `.\.venv\Scripts\Activate.ps1`},
		{`.\test.ps1`, `.\test.ps1 -Ledger dev`, ""},
		{`pwsh -c pytest`, `pwsh -NoProfile -c '$env:BOOKS="a"; pytest'`, `$env:BOOKS="a"; pytest`},
		{`powershell.exe -Command "pytest"`, `"C:\\Windows\\powershell.exe" -Command "$env:BOOKS='a'; pytest"`, `$env:BOOKS='a'; pytest`},
		{"pytest", `'C:\ps\pwsh.exe' -ExecutionPolicy Bypass -Command '$env:BOOKS='\''a'\''; pytest'`, `$env:BOOKS='a'; pytest`},
		{"pytest", `set BOOKS=a && pytest`, ""},
		{"pytest", `set "BOOKS=data\a b" && pytest`, ""},
		{"pytest", `cmd /c "set BOOKS=a&& pytest"`, ""},
	} {
		runs := daily("run", 3, ran(tt.failed, adapter.Failed, cause), ran(tt.fixed, adapter.OK, "4 passed in 0.2s"))
		for i := range runs {
			runs[i].Cwd = `C:\src\harbour`
		}
		if tt.want == "" {
			tt.want = tt.fixed
		}
		m := mine(runs)
		i := slices.IndexFunc(m.lessons, func(l domain.Lesson) bool { return l.Kind == domain.Fix && strings.Contains(l.Text, "`"+tt.want+"`") })
		if i < 0 {
			t.Errorf("after %s, no fix has %s: %q", tt.fixed, tt.want, m.skills)
			continue
		}
		if !observe.Recognise(tt.failed, cause, adapter.Failed).IsAnswered(m.lessons[i]) {
			t.Errorf("%s does not get the hint %s", tt.failed, m.lessons[i].Text)
		}
		if fs := screen.Lesson(m.lessons[i]); len(fs) > 0 {
			t.Errorf("%s waits: %s", m.lessons[i].Text, fs)
		}
	}
}

func TestALogCanSayThatItsShellIsPowerShell(t *testing.T) {
	for powerShell, want := range map[bool]string{true: "`cd lib; pytest`", false: "`cd lib && pytest`"} {
		failed, fixed := ran("pytest", adapter.Failed, "ModuleNotFoundError: No module named 'ledger'"), ran("cd lib; pytest", adapter.OK, "4 passed in 0.2s")
		failed.PowerShell, fixed.PowerShell = powerShell, powerShell
		m := mine(daily("run", 3, failed, fixed))
		if !slices.ContainsFunc(m.lessons, func(l domain.Lesson) bool { return strings.Contains(l.Text, want) }) {
			t.Errorf("no lesson has %s: %q", want, m.skills)
		}
	}
}
