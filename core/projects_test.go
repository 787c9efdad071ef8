package core_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

// TestProjects learns from each made-up project. testdata/projects/README.md gives the format.
func TestProjects(t *testing.T) {
	files, err := filepath.Glob("../testdata/projects/*.txtar")
	if must(t, err); len(files) == 0 {
		t.Fatal("there are no projects")
	}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".txtar")
		t.Run(name, func(t *testing.T) {
			text, err := os.ReadFile(file)
			must(t, err)
			p := newMadeUpProject(t, tempDir(t))
			archive := txtar.Parse([]byte(p.expand(string(text))))
			hub := openHub(t, p.home)
			for _, section := range archive.Files {
				switch section.Name {
				case "AGENTS.md":
					must(t, os.WriteFile(filepath.Join(p.checkout, section.Name), section.Data, 0o600))
				case "learn":
					learnAndCheck(t, hub, p, string(section.Data))
				default:
					p.writeSession(t, section.Name, string(section.Data))
				}
			}
			learnAndCheck(t, hub, p, string(archive.Comment))
		})
	}
}

func learnAndCheck(t *testing.T, hub *core.Hub, p *madeUpProject, expectations string) {
	t.Helper()
	if skipped := learnPaths(t, hub).Skipped; len(skipped) > 0 {
		t.Fatalf("the pass skipped %v", skipped)
	}
	requireAllRead(t, hub, p)

	skills, err := hub.Skills(t.Context())
	must(t, err)
	var all, shared, personal []client.SkillVersion
	for _, skill := range skills {
		version, err := hub.Queries().Skill(t.Context(), skill.Name, "")
		must(t, err)
		switch all = append(all, version); {
		case version.Side != "main":
		case skill.Project == "":
			personal = append(personal, version)
		default:
			shared = append(shared, version)
		}
	}
	checkLimits(t, shared, personal)
	checkNothingPrivate(t, p, all)
	var ofLiveSkills []expectation
	for _, e := range parseExpectations(t, expectations) {
		switch e.verb {
		case verbWaits:
			checkWaits(t, hub, e)
		case verbDropped:
			checkDropped(t, hub, p, e)
		default:
			ofLiveSkills = append(ofLiveSkills, e)
		}
	}
	checkExpectations(t, ofLiveSkills, shared, personal)
	if t.Failed() || testing.Verbose() {
		for _, skill := range all {
			t.Logf("%s of %q, on %s:\n%s", skill.Name, skill.Project, skill.Side, skill.Text)
		}
	}
}

func checkWaits(t *testing.T, hub *core.Hub, e expectation) {
	t.Helper()
	lessons, err := hub.Lessons(t.Context())
	if must(t, err); !slices.ContainsFunc(lessons, func(l client.Lesson) bool {
		_, matches := e.find([]client.SkillVersion{{Text: l.Text}}, wholeText)
		return matches && l.State == client.Review
	}) {
		t.Errorf("no line waits for review that is about %s", e.about)
	}
}

func checkDropped(t *testing.T, hub *core.Hub, p *madeUpProject, e expectation) {
	t.Helper()
	fates, err := hub.Mining().WhyNot(t.Context(), p.checkout, e.words)
	if must(t, err); !slices.ContainsFunc(fates, func(f client.Fate) bool { return f.Guard == e.guard }) {
		t.Errorf("the guard %s did not drop %s; the findings with %q are %+v", e.guard, e.about, e.words, fates)
	}
}

// requireAllRead keeps a test from passing because its evidence never arrived.
func requireAllRead(t *testing.T, hub *core.Hub, p *madeUpProject) {
	t.Helper()
	trajectories, err := hub.Queries().Trajectories(t.Context())
	if must(t, err); len(trajectories) != len(p.sessions) {
		t.Fatalf("got %d trajectories of %d sessions", len(trajectories), len(p.sessions))
	}
	for _, got := range trajectories {
		script := p.sessions[got.ID].Script
		// More may have failed than those marked, since a pipe can hide an exit status.
		commands, failed := len(commandLine.FindAllString(script, -1)), strings.Count("\n"+script, "\n!")
		if got.Commands < commands || got.Failed < failed || got.Project != trajectories[0].Project {
			t.Fatalf("got %+v, want %d commands, of which %d failed, in %s", got, commands, failed, trajectories[0].Project)
		}
	}
}

func checkLimits(t *testing.T, shared, personal []client.SkillVersion) {
	t.Helper()
	const maxSkills, maxBytes = 5, 3 << 10
	if len(shared) > maxSkills {
		t.Errorf("the project has %d skills", len(shared))
	}
	for _, skill := range slices.Concat(shared, personal) {
		if len(skill.Text) > maxBytes {
			t.Errorf("%s has %d bytes", skill.Name, len(skill.Text))
		}
	}
}

// checkNothingPrivate looks in skills of every state for the home folder and for any piece of a secret.
func checkNothingPrivate(t *testing.T, p *madeUpProject, skills []client.SkillVersion) {
	t.Helper()
	const piece = 6
	for _, skill := range skills {
		if strings.Contains(skill.Text, filepath.ToSlash(p.home)) {
			t.Errorf("%s names the home folder", skill.Name)
		}
		for name, secret := range p.secrets {
			for i := range len(secret) - piece + 1 {
				if strings.Contains(skill.Text, secret[i:i+piece]) {
					t.Errorf("%s holds a piece of the secret %q", skill.Name, name)
					break
				}
			}
		}
	}
}

func checkExpectations(t *testing.T, expectations []expectation, shared, personal []client.SkillVersion) {
	t.Helper()
	var planted, found, forbidden, hit int
	for _, e := range expectations {
		if e.verb == verbNever {
			forbidden++
			if line, ok := e.find(slices.Concat(shared, personal), wholeText); ok {
				hit++
				t.Errorf("learned what it never should (%s): %s", e.about, line)
			}
			continue
		}
		planted++
		_, inProject := e.find(shared, skillBody)
		_, inOwn := e.find(personal, skillBody)
		switch {
		case !inProject && !inOwn:
			t.Errorf("missed %s", e.about)
		case e.verb == verbPersonal && inProject:
			t.Errorf("a skill of the project has %s", e.about)
		case e.verb == verbWant && !inProject:
			t.Errorf("only the person's own skill has %s", e.about)
		default:
			found++
		}
	}
	if planted == 0 {
		t.Error("no lesson is planted, so learning nothing would pass")
	}
	t.Logf("score: found %d of %d planted, hit %d of %d forbidden", found, planted, hit, forbidden)
}

func wholeText(text string) string { return text }

// skillBody leaves out the frontmatter, where a description may name what no line teaches.
func skillBody(text string) string {
	_, body, _ := strings.Cut(text, "\n---\n")
	return body
}
