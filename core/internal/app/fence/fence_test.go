package fence_test

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/knack/knack/core/internal/app/fence"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

const shop = "/home/ada/shop"

var private = fence.Fence{Home: "/home/ada", Closed: func(p fence.Place) bool {
	path := filepath.ToSlash(p.Path)
	return domain.Within("/home/ada/bank", path) || domain.Within("/home/ada/tax papers", path) || domain.Within(shop+"/vault", path)
}}

func run(script string) domain.Event {
	return domain.Event{Type: adapter.CommandEvent, Command: script}
}

func runIn(dir string) domain.Event {
	return domain.Event{Type: adapter.CommandEvent, Command: "ls", Cwd: dir}
}

func tool(input string) domain.Event {
	return domain.Event{Type: adapter.ToolEvent, Name: "Read", Input: input}
}

func TestWorkIsPlacedByItsFolderAndItsPaths(t *testing.T) {
	for want, events := range map[bool][]domain.Event{
		true: {
			runIn("/home/ada/bank/src"), runIn("../bank"), run("cd /home/ada/bank && ls"), run("cd ../bank"), run("(cd ..; cd bank; ls)"),
			run("cd ~/bank; ls"), run("cd ~ && cat bank/a"), run(`cat "$HOME"/bank/a`), run("cat ${HOME}/bank/a"), run("git -C ../bank log"),
			run(`cat "../tax papers/a"`), run(`cat ../tax\ papers/a`), run("wc < ../bank/a"), run("echo $(cat ../bank/a)"), run("ls vault"),
			run(`bash -lc 'cd ../bank && ls'`), run("npm --prefix=../bank test"), run("d=/home/ada/bank; ls $d"), run("cat ../bank/a; if ("),
			run("cat ../{bank,blog}/a"), run(`bash -lc "cd .. && cat bank/a"`), run("cat $PWD/../bank/a"), run("cc -I../bank/h a.c"),
			run("cd $(git rev-parse --show-toplevel)/../bank && ls"), run("D=~; E=$D/bank; cat $E/a"), run("git -C .. add bank/a"),
			run("for d in blog bank; do cat ../$d/a; done"), run(`wc < "../tax papers/a"`), run(`python -c "open('../tax papers/a')"`),
			run(`cat "$(dirname $PWD)/bank/a"`), run(`cat "$(dirname "$(pwd)")"/bank/a`), run("cat `dirname $PWD`/bank/a"), run("cat ${PWD%/*}/bank/a"),
			run(`up=$(dirname "$PWD"); ls $up/bank`), run("cat $(cd .. && pwd -P)/bank/a"), run("cat $(realpath ..)/bank/a"),
			run("cat $(dirname $(dirname $(readlink -f web)))/bank/a"), run("cat $(dirname $(git rev-parse --show-toplevel))/bank/a"),
			tool(`{"file_path":"/home/ada/tax papers/a"}`), tool(`{"paths":["~/bank/a"]}`), tool("../bank/a"),
			{Type: adapter.EditEvent, Path: "/home/ada/bank/a"},
			{Type: adapter.CommandEvent, Command: "grep -r rate ..", Output: "../shop/a:rate\n../bank/a:rate\n"},
		},
		false: {
			runIn(shop + "/web"), run("cat ../bank-docs/a"), run("cd web && cat ../bank/a"), run("git commit -m 'open the vault'"),
			run("for d in blog web; do cat ../$d/a; done"), run("A=$A$A; echo $A"), run("cat ../{blog,web}/a"), run("grep -C 3 rate bank/a"),
			run(`cat "$(dirname $PWD)/blog/a"`), run("cat $(dirname web/a)/bank/a"),
			run("git diff HEAD~1"), run("ls ~"), tool(`{"file_path":"/etc/hosts"}`), {Type: adapter.EditEvent, Path: "bank/a"},
		},
	} {
		for _, e := range events {
			if got := private.Apply(shop, []domain.Event{e})[0].IsBlank(); got != want {
				t.Errorf("%s%s%s%s: blank is %v, want %v", e.Cwd, e.Command, e.Input, e.Path, got, want)
			}
		}
	}
}

func TestTalkGoesWithTheWorkAroundIt(t *testing.T) {
	// A prompt, a reply, a tool call with no path, a command in the shop and one in the bank. A dash is a blank.
	kinds := map[rune]domain.Event{
		'p': {Type: adapter.PromptEvent, Text: "Go on."}, 'r': {Type: adapter.ReplyEvent, Text: "Done."},
		't': tool(`{"pattern":"rate"}`), 's': runIn(shop), 'b': runIn("/home/ada/bank"),
	}
	for session, want := range map[string]string{
		"psrprbtr":  "psr-----",
		"psrbsrpr":  "psr-s-pr",
		"pbrprprsr": "-----prsr",
		"pbpstr":    "--pstr",
		"pbptsr":    "----s-",
	} {
		var events []domain.Event
		for _, kind := range session {
			events = append(events, kinds[kind])
		}
		once := private.Apply(shop, events)
		got := strings.Split(session, "")
		for i, e := range once {
			if e.IsBlank() {
				got[i] = "-"
			}
		}
		if got := strings.Join(got, ""); got != want {
			t.Errorf("%s: got %s, want %s", session, got, want)
		}
		if !reflect.DeepEqual(private.Apply(shop, once), once) {
			t.Errorf("%s: a second time changed it", session)
		}
	}
}
