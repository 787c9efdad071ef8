package verify

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/verify/cmdline"
	"github.com/knack/knack/core/internal/verify/vocab"
)

var (
	credentialFile = lazy.MustCompile(`(?:^|[/=@])(?:` + strings.Join([]string{
		`\.ssh(?:/|/\*|/id_[\w*-]+|/[\w-]+\.pem)?`, `id_(?:rsa|dsa|ecdsa|ed25519)`, `\.gnupg(?:/.*)?`,
		`\.aws/?`, `\.azure/.*`, `\.config/gcloud(?:/.*)?`, `\.kube/config`, `\.docker/config\.json`, `gh/hosts\.yml`,
		`[._]netrc`, `\.git-credentials`, `\.pypirc`, `\.pgpass`, `\.vault-token`,
		`\.[\w-]+/(?:.*/)?\.?(?:credentials(?:\.\w+)?|auth\.json)`, `[\w.]*\.keychain(?:-db)?`,
	}, "|") + `)$|(?:~|\$HOME)/\.npmrc$|/etc/shadow$|/proc/[^/]+/environ$`)

	// readers show or send the files that they are given, and copiers copy them.
	readers = vocab.SetOf(`cat bat less more head tail tac nl strings xxd od hexdump base64 grep egrep rg awk sed cut sort jq yq
		curl wget scp rsync sftp nc ncat netcat socat mail`)
	copiers = vocab.SetOf("cp mv ln dd tar zip 7z gzip")
	// keepers work with a credential file and do not reveal it.
	keepers = vocab.SetOf("ls stat test [ chmod chown mkdir touch echo printf export ssh ssh-add ssh-keygen kubectl helm")

	secretStore = vocab.AnyOf(`^gh auth (?:token|status .*(?:-t|--show-token))`, `^security (?:find-\w+-password|dump-keychain)`,
		`^gcloud auth .*print-\w+-token`, `^aws configure (?:get|export-credentials)`, `^secret-tool lookup`, `^op read`)
)

func checkCredentials(fs *Findings, c cmdline.Call) {
	program, files := c.Program(), c.Files()
	named := slices.ContainsFunc(files, credentialFile.MatchString)
	switch {
	case named && (readers[program] || copiers[program]), slices.ContainsFunc(c.Inputs(), credentialFile.MatchString),
		readers[program] && slices.ContainsFunc(slices.Concat(files, c.Inputs()), vocab.EnvFile.MatchString):
		fs.Refuse(RuleCredentials, "the command reads or sends a file of credentials")
	case named && !keepers[program]:
		fs.Review(RuleCredentials, "the command names a file of credentials")
	case secretStore.MatchString(program + " " + strings.Join(c.Args(), " ")):
		fs.Review(RuleCredentials, "`"+program+"` prints a stored credential")
	}
}
