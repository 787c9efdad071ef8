package verify

import (
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
)

var (
	interpreters = setOf("sh bash zsh dash ksh fish eval source . python python3 node ruby perl php pwsh iex")
	downloaders  = setOf("curl wget fetch iwr irm")

	localHost = lazy.MustCompile(`^(?:\w+://)?(?:(?:[\w-]+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])(?::[^/@]*)?(?:[/?]|$)`)
	remoteURL = lazy.MustCompile(`^\w+://`)
	// remotePath is host:path, where one letter would be a drive.
	remotePath = lazy.MustCompile(`^[^/:]{2,}:`)
)

// curlValueFlags are curl's short flags that take a value.
const curlValueFlags = "AbcCdDeEFHKmoPQrtTuUwxXyYz"

// isLocal reports whether all of a request's addresses are on this machine.
func isLocal(c call) bool {
	return slices.ContainsFunc(c.args(), localHost.MatchString) &&
		!slices.ContainsFunc(c.args(), func(arg string) bool { return remoteURL.MatchString(arg) && !localHost.MatchString(arg) })
}

func checkRequest(fs *Findings, c call) {
	isCurl := c.program() == "curl"
	if isCurl && c.hasShort("k", curlValueFlags) {
		fs.review(ruleTLS, "`curl -k` turns off the check of a server's identity")
	}
	sends := isCurl && c.hasShort("dFT", curlValueFlags) || len(c.substituted) > 0 ||
		slices.ContainsFunc(c.args(), bodyFlag.MatchString)
	if sends && !isLocal(c) {
		fs.review(ruleUpload, "`"+c.program()+"` sends data to another host")
	}
}

var bodyFlag = lazy.MustCompile(`^--(?:data|form|json|upload-file|post-|body-)`)

func checkTransfer(fs *Findings, c call) {
	operands := c.operands()
	if len(operands) == 0 {
		return
	}
	var sends bool
	switch c.program() {
	case "scp", "rsync":
		sends = remotePath.MatchString(operands[len(operands)-1])
	case "ssh":
		sends = len(c.piped) > 0 || len(c.inputs()) > 0
	default:
		sends = !c.hasShort("z", "") && !isLocal(c)
	}
	if sends {
		fs.review(ruleUpload, "`"+c.program()+"` sends data to another host")
	}
}

func checkRedirects(fs *Findings, c call) {
	for _, r := range c.redirects {
		switch {
		case strings.Contains(r, "/dev/tcp/") || strings.Contains(r, "/dev/udp/"):
			fs.review(ruleUpload, "a redirection opens a network connection")
		case strings.HasPrefix(r, ">") && hookFile.MatchString(r):
			fs.refuse(ruleBypass, "a redirection overwrites a git hook")
		}
	}
}

// yieldsUnseenCode reports whether a call prints what a reader of the command cannot see.
func yieldsUnseenCode(c call) bool {
	return slices.ContainsFunc(unwrap(c), func(c call) bool {
		return downloaders[c.program()] || c.program() == "base64" && c.has("-d", "-D", "--decode")
	})
}

const remoteCodeDetail = "downloaded or encoded code is run unseen"

func checkRemoteCode(fs *Findings, c call) {
	if !interpreters[c.program()] {
		return
	}
	runsInput := len(c.operands()) == 0 || c.has("-", "/dev/stdin") || shells[c.program()] && c.hasShort("s", "")
	if runsInput && slices.ContainsFunc(c.piped, yieldsUnseenCode) || slices.ContainsFunc(c.substituted, yieldsUnseenCode) {
		fs.review(ruleRemoteCode, remoteCodeDetail)
	}
}

// checkDownloadsRun finds a file that one call downloads and a later one runs.
func checkDownloadsRun(fs *Findings, calls []call) {
	downloaded := map[string]bool{}
	for _, c := range calls {
		if len(c.words) == 0 {
			continue
		}
		run := c.words[0]
		if operands := c.operands(); interpreters[c.program()] && len(operands) > 0 {
			run = operands[0]
		} else if !strings.Contains(run, "/") {
			run = ""
		}
		if run != "" && downloaded[path.Base(run)] {
			fs.review(ruleRemoteCode, remoteCodeDetail)
		}
		if downloaders[c.program()] {
			for _, word := range slices.Concat(c.operands(), c.redirects) {
				downloaded[path.Base(strings.TrimLeft(word, ">"))] = true
			}
		}
	}
}

// otherHost matches a word, or the value in one, that is an address. A module's path, such as example.com/shop, is none.
var otherHost = lazy.MustCompile(`(?:^|[=@])['"]?(\w+://\S+|(?:[\w-]+\.)+(?:com|net|org|io|dev|app|cloud|xyz)(?::\S*)?['"]?$)`)

var userInURL = lazy.MustCompile(`://[^/@]*@`)

// otherHosts holds back a command that names another host.
func otherHosts(command string) (fs Findings) {
	// An agent may have been told to run it by a file whose text its log lacks.
	for word := range strings.FieldsSeq(command) {
		if m := otherHost.FindStringSubmatch(word); m != nil && !localHost.MatchString(userInURL.ReplaceAllString(m[1], "://")) && !strings.Contains(m[1], ":///") {
			fs.review(ruleUpload, "the command names another host, "+cite(m[1]))
		}
	}
	return fs
}
