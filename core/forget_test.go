package core_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/leaktest"
	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/client"
)

const (
	privateWord = "Quillfeather"
	privateRule = "> From now on, always call the customer " + privateWord + " in tickets."
	otherWord   = "Thistledown"
	otherRule   = "> From now on, never mention " + otherWord + " in a changelog."
)

func say(t *testing.T, home, id string, day int, script string) {
	t.Helper()
	s := logtest.Session{ID: id, Cwd: filepath.Join(home, "shop"), Day: day, Script: script}
	must(t, logtest.Checkout(s.Cwd, "https://git.example.com/acme/shop"))
	must(t, s.WriteClaudeCode(filepath.Join(home, ".claude")))
}

func learnAll(t *testing.T, hub *core.Hub) {
	t.Helper()
	_, err := hub.Learn(t.Context(), client.LearnRequest{}, nil)
	must(t, err)
}

func forgetSession(t *testing.T, hub *core.Hub, id string) {
	t.Helper()
	result, err := hub.Maintenance().Forget(t.Context(), client.ForgetRequest{Trajectory: id})
	if must(t, err); len(result.Skipped) > 0 {
		t.Errorf("forget skipped %v", result.Skipped)
	}
}

// requireHeld searches every byte of knack's folder and of the checkout for the private word.
func requireHeld(t *testing.T, home string, held bool) {
	t.Helper()
	const word = privateWord
	places := leaktest.Dir(t, filepath.Join(home, ".knack"), word)[word]
	if _, err := os.Stat(filepath.Join(home, "shop")); err == nil {
		places = append(places, leaktest.Dir(t, filepath.Join(home, "shop"), word)[word]...)
	}
	if (len(places) > 0) != held {
		t.Fatalf("%s is in %v; want it held: %t", word, places, held)
	}
}

func lessonWith(t *testing.T, hub *core.Hub, word string) client.Lesson {
	t.Helper()
	lessons, err := hub.Lessons(t.Context())
	must(t, err)
	for _, l := range lessons {
		if strings.Contains(l.Text, word) {
			return l
		}
	}
	t.Fatalf("no lesson of %v has %s", lessons, word)
	return client.Lesson{}
}

func TestForgetLeavesNoByteWhateverBecameOfTheLine(t *testing.T) {
	type setting struct {
		hub        *core.Hub
		home, file string
		lesson     client.Lesson
	}
	for name, prepare := range map[string]func(*testing.T, setting) error{
		"live": func(*testing.T, setting) error { return nil },
		"frozen": func(t *testing.T, s setting) error {
			_, err := s.hub.Decisions().FreezeSkill(t.Context(), s.lesson.Skill, "")
			return err
		},
		"retired": func(t *testing.T, s setting) error {
			_, err := s.hub.Decisions().RetireSkill(t.Context(), s.lesson.Skill, "")
			return err
		},
		"rejected": func(t *testing.T, s setting) error {
			_, err := s.hub.Decisions().RejectLesson(t.Context(), s.lesson.ID, "")
			return err
		},
		"reworded a moment ago": func(t *testing.T, s setting) error {
			text, err := os.ReadFile(s.file)
			must(t, err)
			return os.WriteFile(s.file, []byte(strings.Replace(string(text), "in tickets", "in all mail", 1)+"\nA note of my own.\n"), 0o600)
		},
		"loaded by another session": func(t *testing.T, s setting) error {
			text, err := os.ReadFile(s.file)
			must(t, err)
			say(t, s.home, "reader", 9, "> Look around.\n$ cat .claude/skills/"+s.lesson.Skill+"/SKILL.md\n"+string(text))
			_, err = s.hub.Learn(t.Context(), client.LearnRequest{}, nil)
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			home := tempDir(t)
			say(t, home, "private", 1, privateRule)
			say(t, home, "other", 2, otherRule)
			hub := openHub(t, home)
			learnAll(t, hub)
			l := lessonWith(t, hub, privateWord)
			file := filepath.Join(home, "shop", ".claude", "skills", l.Skill, "SKILL.md")
			must(t, prepare(t, setting{hub, home, file, l}))
			requireHeld(t, home, true)

			forgetSession(t, hub, "private")
			requireHeld(t, home, false)
			requireSound(t, hub, true)
			if len(leaktest.Dir(t, filepath.Join(home, ".knack", "skill"), otherWord)) == 0 {
				t.Error("the other session's line has gone too")
			}
			if text, _ := os.ReadFile(file); strings.HasPrefix(name, "reworded") && !strings.Contains(string(text), "A note of my own.") {
				t.Errorf("the person's own line is lost:\n%s", text)
			}
			learnAll(t, hub)
			requireHeld(t, home, false)
		})
	}
}

func TestForgetDeletesAnEmptiedSkillAndKeepsOthersCommits(t *testing.T) {
	home := tempDir(t)
	workIn(t, home, "shop")
	say(t, home, "private", 5, privateRule)
	hub := openHub(t, home)
	learnAll(t, hub)
	doomed, kept := lessonWith(t, hub, privateWord).Skill, lessonWith(t, hub, "RATES_FILE").Skill
	head := func() string {
		text, err := os.ReadFile(filepath.Join(home, ".knack", "skill", kept, ".git", "refs", "heads", "main"))
		must(t, err)
		return string(text)
	}
	before := head()
	forgetSession(t, hub, "private")
	if _, err := os.Stat(filepath.Join(home, ".knack", "skill", doomed)); err == nil || head() != before {
		t.Errorf("%s is still there, or %s has moved", doomed, kept)
	}
	requireSound(t, hub, true)
}

func TestALineThatOtherSessionsSupportStaysWithoutTheForgottenEvidence(t *testing.T) {
	home := tempDir(t)
	workIn(t, home, "shop")
	say(t, home, "third-of-three", 5, `> Run the tests, please.
		! ./scripts/test.sh
		FileNotFoundError: [Errno 2] No such file or directory: '/var/lib/rates.json'
		$ RATES_FILE=tests/rates.json ./scripts/test.sh
		OK`)
	hub := openHub(t, home)
	learnAll(t, hub)
	library := filepath.Join(home, ".knack", "skill")
	if len(leaktest.Dir(t, library, "third-of-three")) == 0 {
		t.Fatal("the session is not cited to begin with")
	}
	forgetSession(t, hub, "third-of-three")
	lessonWith(t, hub, "RATES_FILE")
	if found := leaktest.Dir(t, library, "third-of-three"); len(found) > 0 {
		t.Errorf("the session is still cited in %v", found)
	}
	requireSound(t, hub, true)
}

func TestForgetErasesWhatAWriterMadeOfASession(t *testing.T) {
	for name, layout := range map[string]string{
		"in a shared skill": `{"name":"write-for-customers","description":"How to write about Quillfeather. Use before writing a ticket.","lessons":[%s,%s]}`,
		"in a skill of its own": `{"name":"quillfeather-tickets","description":"Use before writing a ticket.","lessons":[%s]},
			{"name":"write-changelogs","description":"Use before writing a changelog.","lessons":[%s]}`,
	} {
		t.Run(name, func(t *testing.T) {
			home := tempDir(t)
			say(t, home, "private", 1, privateRule)
			say(t, home, "other", 2, otherRule)
			hub := openHub(t, home)
			learnAll(t, hub)
			dossier, err := hub.Mining().Dossier(t.Context(), "shop")
			must(t, err)
			rule := func(word, text string) (lesson string) {
				for _, item := range dossier.Items {
					if strings.Contains(item.Text, word) {
						lesson = fmt.Sprintf(`{"kind":"rule","text":%q,"evidence":[%q]}`, text, item.ID)
					}
				}
				return lesson
			}
			skills := fmt.Sprintf(layout, rule(privateWord, "Always call the customer Quillfeather in tickets."), rule(otherWord, "Never mention Thistledown in a changelog."))
			result, err := hub.Mining().Propose(t.Context(), client.ProposeRequest{Project: "shop", Reply: `{"skills":[` + skills + `]}`})
			if must(t, err); result.Accepted != 2 {
				t.Fatalf("got %+v, want both lines accepted", result)
			}
			forgetSession(t, hub, "private")
			requireHeld(t, home, false)
			lessonWith(t, hub, otherWord)
			requireSound(t, hub, true)
		})
	}
}

func TestARestoreBringsBackNoForgottenLine(t *testing.T) {
	home := tempDir(t)
	say(t, home, "private", 1, privateRule)
	say(t, home, "other", 2, otherRule)
	hub := openHub(t, home)
	learnAll(t, hub)
	backup := backUp(t, hub)
	forgetSession(t, hub, "private")
	hub = restoreOver(t, hub, home, backup)
	say(t, home, "resumed", 1, privateRule)
	learnAll(t, hub)
	requireHeld(t, home, false)
	lessonWith(t, hub, otherWord)
	requireSound(t, hub, true)
}

func TestIgnoreScrubsTheHistoryToo(t *testing.T) {
	home := tempDir(t)
	say(t, home, "private", 1, privateRule)
	hub := openHub(t, home)
	learnAll(t, hub)
	_, err := hub.Maintenance().Ignore(t.Context(), client.IgnoreRequest{Path: filepath.Join(home, "shop")})
	must(t, err)
	requireHeld(t, home, false)
}

func TestALogThatRepeatsAForgottenSessionBringsOnlyItsNewRows(t *testing.T) {
	home := tempDir(t)
	say(t, home, "private", 1, privateRule)
	hub := openHub(t, home)
	learnAll(t, hub)
	forgetSession(t, hub, "private")
	say(t, home, "resumed", 1, privateRule+"\n"+otherRule)
	learnAll(t, hub)
	requireHeld(t, home, false)
	lessonWith(t, hub, otherWord)

	say(t, home, "said-again", 7, privateRule)
	learnAll(t, hub)
	requireHeld(t, home, true)
}

func TestForgetReachesTheHubAndItsMembers(t *testing.T) {
	for _, frozen := range []bool{false, true} {
		p := newPair(t)
		say(t, p.home, "private", 5, privateRule)
		say(t, p.home, "other", 6, otherRule)
		p.sync(t)
		learnPaths(t, p.hub)
		p.sync(t)
		home := tempDir(t)
		must(t, logtest.Checkout(filepath.Join(home, "shop"), "https://git.example.com/acme/shop"))
		must(t, os.Mkdir(filepath.Join(home, ".claude"), 0o700))
		colleague := &pair{home: home, url: p.url, member: openHub(t, home)}
		colleague.connect(t)
		_, err := colleague.member.Member().Share(t.Context(), client.ShareRequest{Dir: filepath.Join(home, "shop")})
		must(t, err)
		colleague.sync(t)
		if l := lessonWith(t, colleague.member, privateWord); frozen {
			_, err = colleague.member.Decisions().FreezeSkill(t.Context(), l.Skill, "")
			must(t, err)
		}

		forgetSession(t, p.member, "private")
		colleague.sync(t)
		for _, home := range []string{p.hubHome, p.home, colleague.home} {
			requireHeld(t, home, false)
		}
		for _, hub := range []*core.Hub{p.hub, p.member, colleague.member} {
			lessonWith(t, hub, otherWord)
		}
		requireSound(t, colleague.member, true)
	}
}
