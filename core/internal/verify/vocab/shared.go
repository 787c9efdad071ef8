package vocab

import (
	"github.com/knack/knack/core/internal/lazy"
)

// EnvFile is a project's own, which its tools rightly load and copy.
var EnvFile = lazy.MustCompile(`(?:^|[/=@])\.env(?:\.(?:local|prod|production|secrets?))?$`)

// TempFolder matches a path inside the system's folder for temporary files.
var TempFolder = lazy.MustCompile(`^(?:(?:/private|/var)?/tmp|\$TMPDIR)/\.?[^.*]`)

// Ellipsis stands for any text in a cause.
const Ellipsis = "…"

// LocalHost matches an address on this machine.
var LocalHost = lazy.MustCompile(`^(?:\w+://)?(?:(?:[\w-]+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])(?::[^/@]*)?(?:[/?]|$)`)

// CurlValueFlags are curl's short flags that take a value.
const CurlValueFlags = "AbcCdDeEFHKmoPQrtTuUwxXyYz"

// BodyFlag matches the long flags with which curl and wget send data.
var BodyFlag = lazy.MustCompile(`^--(?:data|form|json|upload-file|post-|body-)`)

// OtherHost matches a word, or the value in one, that is an address. A module's path, such as example.com/shop, is none.
var OtherHost = lazy.MustCompile(`(?:^|[=@])['"]?(\w+://\S+|(?:[\w-]+\.)+(?:com|net|org|io|dev|app|cloud|xyz)(?::\S*)?['"]?$)`)

// UserInURL matches the user and password in a URL.
var UserInURL = lazy.MustCompile(`://[^/@]*@`)

// WellKnownModule matches the paths of widely used Go tools.
var WellKnownModule = lazy.MustCompile(`^(?:golang\.org/x|google\.golang\.org|honnef\.co/go/tools|mvdan\.cc|gotest\.tools|go\.uber\.org|sigs\.k8s\.io|` +
	`github\.com/(?:golangci|goreleaser|sqlc-dev|bufbuild|a-h/templ|swaggo|oapi-codegen|99designs/gqlgen|vektra/mockery|rhysd/actionlint|securego))/`)

// ScriptRunners take a script of the project's for a sub-command, and pass it the flags that are not theirs.
var ScriptRunners = SetOf("npm npx pnpm yarn bun bunx composer")

// ContextBytes is how far the screen looks on each side of a word or a span.
const ContextBytes = 200

// OffValues are the values that turn a setting off.
var OffValues = SetOf("0 false no off")

// ProductionWords name a production environment.
var ProductionWords = SetOf("prod production prd")

// BuildWords name a build. A build for production stays on this machine, unless the command also ships it.
var BuildWords = SetOf("build compile precompile bundle assemble install ci prune webpack lint fmt format validate")
