package core_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/bullet"
	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/client"
)

// shopFixes are what sessions in the made-up project "shop" can find out. Each is known by a word that only its lesson has.
var shopFixes = map[string]string{
	"RATES_FILE": "> Run the tests.\n! ./scripts/test.sh\nFileNotFoundError: [Errno 2] No such file or directory: '/var/lib/rates.json'\n$ RATES_FILE=tests/rates.json ./scripts/test.sh\nOK",
	"API_PORT":   "> Test the API.\n! ./scripts/test-api.sh\nOSError: [Errno 98] Address already in use\n$ API_PORT=8099 ./scripts/test-api.sh\nOK",
	"CART_ZONE":  "> Test the cart.\n! ./scripts/test-cart.sh\nerror: the time zone of the cart is unknown\n$ CART_ZONE=UTC ./scripts/test-cart.sh\nOK",
	"sudo":       "> Test the database.\n! ./scripts/test-db.sh\nPermissionError: [Errno 13] Permission denied: '/var/run/shop.sock'\n$ sudo ./scripts/test-db.sh\nOK",
	"SHOP_STYLE": "> Lint it.\n! ./scripts/lint.sh\nerror: the style profile is missing\n$ SHOP_STYLE=ci.toml ./scripts/lint.sh\nOK",
	"SHOP_ARCH":  "> Build it.\n! ./scripts/build.sh\nerror: no target architecture was chosen\n$ SHOP_ARCH=arm64 ./scripts/build.sh\nOK",
	"CSS_MODE":   "> Build the styles.\n! ./scripts/build-css.sh\nerror: the stylesheet mode is not set\n$ CSS_MODE=plain ./scripts/build-css.sh\nOK",
	// This one meets the same error as RATES_FILE, with another command.
	"DOCS_RATES": "> Build the docs.\n! make docs\nFileNotFoundError: [Errno 2] No such file or directory: '/var/lib/rates.json'\n$ DOCS_RATES=none make docs\nOK",
}

const riskyRunFile = "format: 1\nsteps:\n  - run: sudo make install\n"

// origin says how a person came by their skills.
type origin string

const (
	minedHere origin = "mined"
	// muchUsed skills are mined too, and are used enough that each rewrite goes on trial.
	muchUsed origin = "much used"
	imported origin = "imported"
	fromHub  origin = "from a hub"
)

var origins = []origin{minedHere, muchUsed, imported, fromHub}

// shop is the home of a person who works on the project "shop". Hand edits count at once, and a version on trial is always installed.
type shop struct {
	*testing.T
	hub      *core.Hub
	home     string
	team     *pair
	sessions int
}

// newShop returns a home whose installed skills have the lessons of some [shopFixes].
func newShop(t *testing.T, from origin, fixes ...string) *shop {
	s := &shop{T: t, home: tempDir(t)}
	must(t, os.MkdirAll(filepath.Join(s.home, ".claude"), 0o700))
	must(t, os.MkdirAll(filepath.Join(s.home, ".knack"), 0o700))
	settings := "watcher:\n  edit_settle_seconds: 0\ncanary:\n  probability: 1\n  max_days_hold: 36500\n"
	must(t, os.WriteFile(filepath.Join(s.home, ".knack", "config.yaml"), []byte(settings), 0o600))
	must(t, logtest.Checkout(s.checkout(), "https://git.example.com/acme/shop"))
	if from == imported {
		s.work(1, "> What is here?\n$ ls")
		s.hub = openHub(t, s.home)
		s.learn()
		bundle, err := newShop(t, minedHere, fixes...).hub.Transfer().Export(t.Context(), client.ExportRequest{})
		must(t, err)
		_, err = s.hub.Transfer().Import(t.Context(), client.ImportRequest{Archive: bundle.Archive, Dir: s.checkout()})
		must(t, err)
		s.learn()
		return s
	}
	s.find(fixes...)
	if from == fromHub {
		s.team = pairAt(t, s.home)
		s.hub = s.team.member
	} else {
		s.hub = openHub(t, s.home)
	}
	s.learn()
	if from == muchUsed {
		for _, skill := range s.skills() {
			s.work(10, fmt.Sprintf("> Look into it.\n@skill %s main %s\nA line.\n$ ls", skill.Name, skill.Main))
		}
		s.learn()
	}
	return s
}

func (s *shop) checkout() string { return filepath.Join(s.home, "shop") }

func (s *shop) work(sessions int, script string) {
	for range sessions {
		s.sessions++
		session := logtest.Session{ID: fmt.Sprint("session-", s.sessions), Cwd: s.checkout(), Day: s.sessions / 4, Script: script}
		must(s.T, session.WriteClaudeCode(filepath.Join(s.home, ".claude")))
	}
}

// find writes enough sessions for each of some fixes to become a lesson.
func (s *shop) find(fixes ...string) {
	for _, word := range fixes {
		s.work(2, shopFixes[word])
	}
}

// learn runs a pass. For a member of a team, the hub then learns too, and the member takes its skills.
func (s *shop) learn() client.LearnResult {
	s.Helper()
	result, err := s.hub.Learn(s.Context(), client.LearnRequest{}, nil)
	must(s.T, err)
	if s.team != nil {
		s.team.sync(s.T)
		learnPaths(s.T, s.team.hub)
		s.team.sync(s.T)
	}
	return result
}

func (s *shop) skills() []client.Skill {
	s.Helper()
	skills, err := s.hub.Skills(s.Context())
	must(s.T, err)
	return skills
}

func (s *shop) lessons() []client.Lesson {
	s.Helper()
	lessons, err := s.hub.Lessons(s.Context())
	must(s.T, err)
	return lessons
}

func (s *shop) version(name, side string) client.SkillVersion {
	s.Helper()
	v, err := s.hub.Queries().Skill(s.Context(), name, side)
	must(s.T, err)
	return v
}

func (s *shop) path(name, file string) string {
	return filepath.Join(s.checkout(), ".claude", "skills", name, file)
}

// installed returns a file of a skill as agents find it, or "" if they find none.
func (s *shop) installed(name, file string) string {
	text, err := os.ReadFile(s.path(name, file))
	if !os.IsNotExist(err) {
		must(s.T, err)
	}
	return string(text)
}

// save writes a file of an installed skill by hand, and runs a pass.
func (s *shop) save(name, file, text string) client.LearnResult {
	s.Helper()
	must(s.T, os.WriteFile(s.path(name, file), []byte(text), 0o600))
	return s.learn()
}

// withLine returns a text that has another line in the place of the first one with some words. An empty line deletes it.
func withLine(text, words, line string) string {
	lines := strings.Split(text, "\n")
	i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, words) })
	if i < 0 {
		return text
	}
	return bullet.Replace(text, lines[i], line)
}

// requireConsistent checks that the home is sound, and that agents find just what knack lists.
func (s *shop) requireConsistent() {
	s.Helper()
	requireSound(s.T, s.hub, true)
	var all strings.Builder
	for _, skill := range s.skills() {
		file, marker := skillset.AsCommitted([]byte(s.installed(skill.Name, "SKILL.md")))
		if (skill.Main == "") != (len(file) == 0) {
			s.Fatalf("%s is %s, and is installed as %q", skill.Name, skill.State, file)
		}
		if skill.Main == "" {
			continue
		}
		all.Write(file)
		if want := s.version(skill.Name, marker.Side).Text; string(file) != want {
			s.Fatalf("%s is installed as\n%s\nand its %s side is\n%s", skill.Name, file, marker.Side, want)
		}
	}
	lessons := s.lessons()
	for i, l := range lessons {
		// A lesson may be in two skills: while its move from one is on trial, or if it was mined while an imported one was retired.
		if slices.ContainsFunc(lessons[:i], func(other client.Lesson) bool {
			return other.ID == l.ID && (other.Skill == l.Skill || l.State == client.Rejected)
		}) {
			s.Fatalf("%q is listed twice, the second time as %s", l.Text, l.State)
		}
		liveElsewhere := slices.ContainsFunc(lessons, func(other client.Lesson) bool { return other.ID == l.ID && other.State == client.Live })
		side, given := map[client.State]string{client.Live: "main", client.Staging: "staging"}[l.State]
		switch {
		case given && !strings.Contains(s.version(l.Skill, side).Text, l.Text):
			s.Fatalf("%q is listed as %s, and is not in\n%s", l.Text, l.State, s.version(l.Skill, side).Text)
		case !given && !liveElsewhere && strings.Contains(all.String(), l.Text):
			s.Fatalf("%q is listed as %s, and is installed in\n%s", l.Text, l.State, all.String())
		}
	}
}
