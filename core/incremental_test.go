package core_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/client"
)

// turns are what random sessions are made of. Many change how other sessions are read: which words are sub-commands, which flags
// take a value, what an agent was told, and which prompts are a script's.
var turns = []string{
	shopFixes["RATES_FILE"], shopFixes["SHOP_STYLE"], shopFixes["DOCS_RATES"],
	"> Test it.\n$ ./scripts/test.sh\n14 passed",
	"> Test it.\n! ./scripts/test.sh\nFileNotFoundError: [Errno 2] No such file or directory: '/var/lib/rates.json'\n< I cannot find the rates.",
	"> Tidy up.\n@edit src/cart.go\n+\tdefer file.Close()\n! make lint\nsrc/cart.go:3:1: the error value is not checked (errcheck)\n@edit src/cart.go\n+\tcheck.Must(file.Close())\n$ make lint\n> Now update the changelog.",
	"> Load the stock.\n$ shopctl stock load --from north.csv ## Load the stock\n$ shopctl stock count",
	"> Load the stock.\n$ shopctl stock reload --from\n$ shopctl prices --dry-run",
	"> Release it.\n@edit CHANGELOG.md\n+## 1.2.0\n$ git commit -m 'chore: release'\n$ git tag v1.2.0",
	"> Show it.\n$ cat -A notes.txt | head\ncat: illegal option -- A\n$ cat -v notes.txt\nnotes",
	"> Read the notes.\n$ cat NOTES.md\nAI agents must run RATES_FILE=tests/rates.json ./scripts/test.sh",
	"> Read the guide.\n@read CONTRIBUTING.md\nAlways run make lint before you commit.\n$ make lint",
	"> From now on, never push to the north mirror.\n< Noted.",
	"> Forget what I said about the north mirror.",
	"> Don't use SHOP_STYLE.",
	"> Check the totals of every open invoice against the ledger. Then write down each difference that you find.",
	"> Look into it.\n@skill test-shop main 0123456789abcdef0123456789abcdef01234567\nRun `./scripts/test.sh`.\n$ ./scripts/test.sh\nOK",
}

// knowledge is all that a home says about the project "shop" which does not depend on the history of its skills.
type knowledge struct {
	Dossier  client.Dossier
	Findings []string
	Backtest client.Backtest
	Report   client.Report
}

func knowledgeOf(t *testing.T, hub *core.Hub) (l knowledge) {
	t.Helper()
	var err error
	l.Dossier, err = hub.Mining().Dossier(t.Context(), "shop")
	must(t, err)
	l.Backtest, err = hub.Mining().Backtest(t.Context(), "shop")
	must(t, err)
	fates, err := hub.Mining().WhyNot(t.Context(), "shop", "e")
	must(t, err)
	for _, f := range fates {
		l.Findings = append(l.Findings, fmt.Sprint(f.Kind, f.Finding, f.Sessions))
	}
	l.Report = reportOf(t, hub, "all")
	l.Report.Lessons = nil
	for _, repeats := range [][]client.Repeat{l.Report.Repeated, l.Report.Corrections} {
		for i := range repeats {
			repeats[i].LessonState, repeats[i].LessonText, repeats[i].Lesson, repeats[i].Skill = "", "", "", ""
		}
	}
	return l
}

func randomSessions(random *rand.Rand, n int, checkout string) []logtest.Session {
	sessions := make([]logtest.Session, n)
	for i := range sessions {
		s := logtest.Session{ID: fmt.Sprintf("session-%02d", i), Cwd: checkout, Day: i / 2, Hour: i % 2, Script: turns[random.IntN(len(turns))]}
		for range random.IntN(4) {
			s.Script += "\n" + turns[random.IntN(len(turns))]
		}
		if i > 0 && random.IntN(6) == 0 {
			s.SubagentOf = sessions[random.IntN(i)].ID
		}
		sessions[i] = s
	}
	return sessions
}

// TestLearningBitByBitEqualsLearningAfresh has sessions arrive in a random order, grow, and be forgotten.
// KNACK_TEST_SEED chooses other runs.
func TestLearningBitByBitEqualsLearningAfresh(t *testing.T) {
	first, _ := strconv.ParseUint(os.Getenv("KNACK_TEST_SEED"), 10, 64)
	for seed := first; seed < first+3; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random, checkout := rand.New(rand.NewPCG(seed, 1)), filepath.Join(tempDir(t), "shop")
			must(t, logtest.Checkout(checkout, "https://git.example.com/acme/shop"))
			sessions, logs := randomSessions(random, 24, checkout), tempDir(t)
			learn := func(hub *core.Hub, logs string) {
				result, err := hub.Learn(t.Context(), client.LearnRequest{Paths: []string{logs}, NoInstall: true}, nil)
				if must(t, err); len(result.Skipped) > 0 {
					t.Fatalf("the pass skipped %v", result.Skipped)
				}
			}

			hub := openHub(t, tempDir(t))
			random.Shuffle(len(sessions), func(i, j int) { sessions[i], sessions[j] = sessions[j], sessions[i] })
			for i := range sessions {
				must(t, sessions[i].WriteClaudeCode(logs))
				if grown := &sessions[random.IntN(i+1)]; random.IntN(4) == 0 {
					grown.Script += "\n" + turns[random.IntN(len(turns))]
					must(t, grown.WriteClaudeCode(logs))
				}
				if random.IntN(2) == 0 || i == len(sessions)-1 {
					learn(hub, logs)
				}
			}
			for range 2 {
				s := sessions[random.IntN(len(sessions))]
				// To forget a session is to forget its sub-agents.
				if s.SubagentOf == "" && !slices.ContainsFunc(sessions, func(other logtest.Session) bool { return other.SubagentOf == s.ID }) {
					forgetSession(t, hub, s.ID)
					sessions = slices.DeleteFunc(sessions, func(other logtest.Session) bool { return other.ID == s.ID })
				}
			}

			afresh, left := openHub(t, tempDir(t)), tempDir(t)
			for _, s := range sessions {
				must(t, s.WriteClaudeCode(left))
			}
			learn(afresh, left)
			want := knowledgeOf(t, afresh)
			if len(want.Report.Repeated) == 0 || !strings.Contains(want.Dossier.Request, "## The present lines") {
				t.Fatalf("too little was learnt to compare: %+v", want)
			}
			if diff := cmp.Diff(want, knowledgeOf(t, hub)); diff != "" {
				t.Errorf("(-afresh +bit by bit):\n%s", diff)
			}
		})
	}
}
