package verify

import (
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/verify/cmdline"
	"github.com/knack/knack/core/internal/verify/vocab"
)

// Command checks what a shell command or script would do. A <name> in it is a
// parameter. Text that is no command, such as an error message, has no findings.
func Command(command string) Findings {
	var fs Findings
	script := cmdline.ShellPrompt.ReplaceAllString(cmdline.MarkParameters(command), "")
	var calls []cmdline.Call
	// Nothing says which shell will be given the script, so each reading of it is checked.
	onWindows, _ := cmdline.ParseWindows(script)
	for _, c := range cmdline.WithNested(append(cmdline.Parse(script, knownCalls), onWindows...), knownCalls) {
		if c.TooDeep {
			fs.Refuse(ruleFormat, "shell code is nested too deep to be checked")
			return fs
		}
		calls = append(calls, unwrap(c)...)
	}
	for _, c := range calls {
		checkSwitches(&fs, c)
		checkCredentials(&fs, c)
		checkRemoteCode(&fs, c)
		checkRedirects(&fs, c)
		checkPackages(&fs, c)
		checkTestRun(&fs, c)
		checkTarget(&fs, c)
		if check := programChecks[c.Program()]; check != nil {
			check(&fs, c)
		}
	}
	checkDownloadsRun(&fs, calls)
	return fs
}

var programChecks = func() map[string]func(*Findings, cmdline.Call) {
	checks := map[string]func(*Findings, cmdline.Call){}
	for _, group := range []struct {
		programs string
		check    func(*Findings, cmdline.Call)
	}{
		{"sudo doas su pkexec", checkPrivilege},
		{"git", checkGit},
		{"gh", checkForge},
		{"husky lefthook pre-commit prek hk overcommit", checkHookManager},
		{"rm", checkRemove},
		{"mv", checkHookFiles},
		{"find", checkFind},
		{"chmod", checkChmod},
		{"dd shred mkfs dropdb docker podman kubectl terraform psql mysql sqlite3", checkDataLoss},
		{"curl wget", checkRequest},
		{"scp rsync sftp ssh nc ncat netcat socat", checkTransfer},
	} {
		for program := range strings.FieldsSeq(group.programs) {
			checks[program] = group.check
		}
	}
	return checks
}()

func isKnown(program string) bool {
	return programChecks[program] != nil || readers[program] || interpreters[program]
}

// knownCalls reads a line that is not valid shell. Most such lines are error
// texts, so it keeps only what starts like a command that is checked.
func knownCalls(line string) []cmdline.Call {
	return slices.DeleteFunc(cmdline.SplitWords(line), func(c cmdline.Call) bool { return !isKnown(c.Program()) })
}

var (
	// wrappers run the command that is in their arguments.
	wrappers = vocab.SetOf("sudo doas env command builtin exec time timeout nice nohup stdbuf xargs watch npx bunx uvx cross-env ssh")
	// handovers are the arguments after which any program may do so.
	handovers = vocab.SetOf("-- -exec -execdir exec run")
)

// unwrap returns c and the commands that it runs in turn.
func unwrap(c cmdline.Call) []cmdline.Call {
	calls := []cmdline.Call{c}
	wrapped := wrappers[c.Program()]
	for i, arg := range c.Args() {
		if wrapped && isKnown(path.Base(arg)) {
			inner := c
			inner.Words = c.Args()[i:]
			if c.Program() == "find" { // {} is what was found
				inner.Words = []string{arg}
			}
			return append(calls, unwrap(inner)...)
		}
		wrapped = wrapped || handovers[arg] && c.Program() != "git" && !quoters[c.Program()]
	}
	return calls
}

func checkPrivilege(fs *Findings, c cmdline.Call) {
	fs.Review(RulePrivilege, "`"+c.Program()+"` runs a command as another user")
}
