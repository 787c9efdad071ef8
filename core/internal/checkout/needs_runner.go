package checkout

import (
	"regexp"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
)

// syntax is how a runner's command line names a task. Each field but the last two is a list of words.
type syntax struct {
	// run holds the sub-commands that a task's name follows.
	run string
	// builtins holds the other sub-commands, or "*" if a bare word is never a task.
	builtins string
	// shortcuts are the tasks that need no run even so.
	shortcuts string
	// switches take no value, options take one, and chdir takes the folder to run in.
	// Any other flag may change what is run, so a command that has one needs nothing.
	switches, options, chdir string
	// lateFlags says that flags after the task are still the runner's, and several that all its words are tasks.
	lateFlags, several bool
}

var runnerSyntax = map[string]syntax{
	"npm": {
		run: "run run-script", builtins: "*", shortcuts: "test start", lateFlags: true,
		switches: "-s --silent -q --quiet --workspaces -ws", options: "-w --workspace --loglevel", chdir: "--prefix -C",
	},
	"pnpm": {
		run: "run run-script", switches: "-s --silent -r --recursive -w --workspace-root --parallel --stream",
		options: "--filter -F --reporter", chdir: "-C --dir",
		builtins: `access add adduser approve-builds audit bin bugs c cache cat-file cat-index ci clean completion config create dedupe deploy
			deprecate dist-tag dlx docs doctor env exec fetch find-hash get help i ignored-builds import info init install install-test it la
			licenses link list ll ln login logout ls m multi outdated owner pack patch patch-commit patch-remove peers ping pkg prefix prune publish
			rb rebuild recursive remove repo restart rm root runtime sbom search self-update server set setup show store t token tst un uninstall
			unlink unpublish up update upgrade v version view whoami why node`,
	},
	"yarn": {
		run: "run", switches: "-s --silent", chdir: "--cwd",
		builtins: `add audit autoclean bin cache check config constraints create dedupe dlx exec explain generate-lock-entry global help import
			info init install licenses link list login logout node npm outdated owner pack patch patch-commit plugin policies publish rebuild remove
			search set stage tag team unlink unplug up upgrade upgrade-interactive version versions why workspace workspaces env`,
	},
	"bun": {
		run: "run", switches: "--silent --bun -b --watch --hot", options: "--filter -F", chdir: "--cwd",
		builtins: `a add audit build c ci completions create exec feedback help i info init install link outdated patch pm publish remove repl rm
			test unlink update upgrade why x`,
	},
	"make": {
		switches: "-s --silent -k -B -n -j -i -w --no-print-directory", options: "--jobs", chdir: "-C --directory",
		lateFlags: true, several: true,
	},
	"just": {switches: "-q --quiet -v --verbose --yes"},
	"mise": {run: "run r", builtins: "*", switches: "-q --quiet -f --force -r --raw", options: "-j --jobs", chdir: "-C --cd"},
	"task": {switches: "-s --silent -f --force -v --verbose -p --parallel", chdir: "-d --dir", lateFlags: true, several: true},
	"deno": {run: "task", builtins: "*", switches: "-q --quiet -r --recursive -A --allow-all", options: "--filter"},
	"composer": {
		run: "run run-script", switches: "-q --quiet -n --no-interaction", chdir: "-d --working-dir", lateFlags: true,
		builtins: `about archive audit browse bump cc check-platform-reqs clear-cache clearcache completion config create-project depends diagnose
			du dump dump-autoload dumpautoload exec fund global help home i info init install licenses list outdated prohibits r reinstall remove req
			require rm search self-update selfupdate show status suggests u uninstall update upgrade validate why why-not`,
	},
}

func among(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

var (
	plainTask = regexp.MustCompile(`^[A-Za-z_][\w:.-]*$`)
	jobsFlag  = regexp.MustCompile(`^-j.`)
)

func (s syntax) needs(dir, program string, args []string) []domain.Need {
	runsFiles := program == "bun" || program == "deno"
	if runsFiles {
		s.run += " run"
	}
	in, operands, ok := s.parse(dir, args)
	if !ok || len(operands) == 0 {
		return nil
	}
	var needs []domain.Need
	if in != dir {
		needs = pathNeed(".", in)
	}
	first := operands[0]
	explicit := among(s.run, first)
	if explicit {
		operands = operands[1:]
	}
	switch {
	case runsFiles && len(operands) > 0 && scriptName.MatchString(operands[0]):
		return append(needs, pathNeed(in, operands[0])...)
	case explicit && program == "pnpm":
		program = "pnpm run" // which, unlike pnpm alone, runs only scripts
	case !explicit && !among(s.shortcuts, first) && (s.builtins == "*" || among(s.builtins, first)):
		return needs
	}
	if in == "." {
		in = ""
	}
	for _, task := range operands {
		if plainTask.MatchString(task) {
			needs = append(needs, domain.Need{Dir: in, Runner: program, Task: task})
		}
	}
	return needs
}

// parse returns the folder that the runner works in, and its sub-command and tasks. It is false if a flag leaves those in doubt.
func (s syntax) parse(dir string, args []string) (_ string, operands []string, ok bool) {
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		complete := len(operands) > 1 || len(operands) == 1 && !among(s.run, operands[0])
		if complete && !s.lateFlags {
			break
		}
		flag, value, attached := strings.Cut(args[i], "=")
		if !attached && (among(s.options, flag) || among(s.chdir, flag)) && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch {
		case among(s.chdir, flag):
			if dir, ok = inProject(dir, value); !ok {
				return "", nil, false
			}
		case among(s.switches, flag), among(s.options, flag), jobsFlag.MatchString(flag):
		case strings.HasPrefix(flag, "-"):
			return "", nil, false
		case !attached && (!complete || s.several):
			operands = append(operands, flag)
		}
	}
	return dir, operands, true
}
