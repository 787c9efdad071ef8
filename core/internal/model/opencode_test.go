//go:build unix

package model

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/knack/knack/core/internal/config"
)

func TestOpenCodeKeepsNoSession(t *testing.T) {
	const (
		answers  = `echo '{"type":"text","part":{"text":"{\"ok\":true}"}}'`
		signedIn = `[{"id":"a","connections":[{"type":"env"}]},{"id":"b","connections":[{"type":"credential"}]}]`
		inMemory = `^:memory: run .* --standalone\n$`
		deleted  = `^ run .* --standalone --session (ses_knack_\w+)\n session delete --standalone (\w+)\n session delete --standalone ses_knack_1_OLD\n$`
	)
	sessions := fmt.Sprintf(`[{"id":"ses_mine"},{"id":"ses_knack_1_OLD"},{"id":"ses_knack_%d_BUSY"}]`, time.Now().Unix())
	for name, tt := range map[string]struct{ help, signIns, reply, want string }{
		"version 1":            {"--pure", "", answers, `^:memory: run .* --pure\n$`},
		"no sign-in":           {"--standalone", `[]`, answers, inMemory},
		"a key in a variable":  {"--standalone", `[{"connections":[{"type":"env"}]}]`, answers, inMemory},
		"signed in":            {"--standalone", signedIn, answers, deleted},
		"sign-ins not known":   {"--standalone", "a table", answers, deleted},
		"signed in, and fails": {"--standalone", signedIn, "exit 1", deleted},
	} {
		t.Run(name, func(t *testing.T) {
			r, home := fakeProgram(t, config.OpenCode, fmt.Sprintf(`case "$1 $2" in
				"run --help") echo %s;;
				"auth list") echo '%s';;
				"session list") echo '%s';;
				"session delete") echo "$OPENCODE_DB $*" >>~/ran;;
				*) echo "$OPENCODE_DB $*" >>~/ran; %s;;
				esac`, tt.help, tt.signIns, sessions, tt.reply))
			if _, err := r.ask(simple); (err == nil) != (tt.reply == answers) {
				t.Errorf("got the error %v", err)
			}
			ran, _ := os.ReadFile(filepath.Join(home, "ran"))
			match := regexp.MustCompile(tt.want).FindStringSubmatch(string(ran))
			if match == nil || tt.want == deleted && match[1] != match[2] {
				t.Errorf("it ran:\n%s", ran)
			}
		})
	}
}
