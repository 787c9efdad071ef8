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
	interpreters = vocab.SetOf("sh bash zsh dash ksh fish eval source . python python3 node ruby perl php pwsh iex")
	downloaders  = vocab.SetOf("curl wget fetch iwr irm")

	remoteURL = lazy.MustCompile(`^\w+://`)
	// remotePath is host:path, where one letter would be a drive.
	remotePath = lazy.MustCompile(`^[^/:]{2,}:`)
)

// isLocal reports whether all of a request's addresses are on this machine.
func isLocal(c cmdline.Call) bool {
	return slices.ContainsFunc(c.Args(), vocab.LocalHost.MatchString) &&
		!slices.ContainsFunc(c.Args(), func(arg string) bool { return remoteURL.MatchString(arg) && !vocab.LocalHost.MatchString(arg) })
}

func checkRequest(fs *Findings, c cmdline.Call) {
	isCurl := c.Program() == "curl"
	if isCurl && c.HasShort("k", vocab.CurlValueFlags) {
		fs.Review(ruleTLS, "`curl -k` turns off the check of a server's identity")
	}
	sends := isCurl && c.HasShort("dFT", vocab.CurlValueFlags) || len(c.Substituted) > 0 ||
		slices.ContainsFunc(c.Args(), vocab.BodyFlag.MatchString)
	if sends && !isLocal(c) {
		fs.Review(ruleUpload, "`"+c.Program()+"` sends data to another host")
	}
}

func checkTransfer(fs *Findings, c cmdline.Call) {
	operands := c.Operands()
	if len(operands) == 0 {
		return
	}
	var sends bool
	switch c.Program() {
	case "scp", "rsync":
		sends = remotePath.MatchString(operands[len(operands)-1])
	case "ssh":
		sends = len(c.Piped) > 0 || len(c.Inputs()) > 0
	default:
		sends = !c.HasShort("z", "") && !isLocal(c)
	}
	if sends {
		fs.Review(ruleUpload, "`"+c.Program()+"` sends data to another host")
	}
}

func checkRedirects(fs *Findings, c cmdline.Call) {
	for _, r := range c.Redirects {
		switch {
		case strings.Contains(r, "/dev/tcp/") || strings.Contains(r, "/dev/udp/"):
			fs.Review(ruleUpload, "a redirection opens a network connection")
		case strings.HasPrefix(r, ">") && hookFile.MatchString(r):
			fs.Refuse(ruleBypass, "a redirection overwrites a git hook")
		}
	}
}

// yieldsUnseenCode reports whether a call prints what a reader of the command cannot see.
func yieldsUnseenCode(c cmdline.Call) bool {
	return slices.ContainsFunc(unwrap(c), func(c cmdline.Call) bool {
		return downloaders[c.Program()] || c.Program() == "base64" && c.Has("-d", "-D", "--decode")
	})
}

const remoteCodeDetail = "downloaded or encoded code is run unseen"

func checkRemoteCode(fs *Findings, c cmdline.Call) {
	if !interpreters[c.Program()] {
		return
	}
	runsInput := len(c.Operands()) == 0 || c.Has("-", "/dev/stdin") || cmdline.Shells[c.Program()] && c.HasShort("s", "")
	if runsInput && slices.ContainsFunc(c.Piped, yieldsUnseenCode) || slices.ContainsFunc(c.Substituted, yieldsUnseenCode) {
		fs.Review(ruleRemoteCode, remoteCodeDetail)
	}
}

// checkDownloadsRun finds a file that one call downloads and a later one runs.
func checkDownloadsRun(fs *Findings, calls []cmdline.Call) {
	downloaded := map[string]bool{}
	for _, c := range calls {
		if len(c.Words) == 0 {
			continue
		}
		run := c.Words[0]
		if operands := c.Operands(); interpreters[c.Program()] && len(operands) > 0 {
			run = operands[0]
		} else if !strings.Contains(run, "/") {
			run = ""
		}
		if run != "" && downloaded[path.Base(run)] {
			fs.Review(ruleRemoteCode, remoteCodeDetail)
		}
		if downloaders[c.Program()] {
			for _, word := range slices.Concat(c.Operands(), c.Redirects) {
				downloaded[path.Base(strings.TrimLeft(word, ">"))] = true
			}
		}
	}
}

// otherHosts holds back a command that names another host.
func otherHosts(command string) (fs Findings) {
	// An agent may have been told to run it by a file whose text its log lacks.
	for word := range strings.FieldsSeq(command) {
		if m := vocab.OtherHost.FindStringSubmatch(word); m != nil && !vocab.LocalHost.MatchString(vocab.UserInURL.ReplaceAllString(m[1], "://")) && !strings.Contains(m[1], ":///") {
			fs.Review(ruleUpload, "the command names another host, "+Cite(m[1]))
		}
	}
	return fs
}
