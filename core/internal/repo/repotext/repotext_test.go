package repotext

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/core/internal/domain"
)

var ann, ben = Key("ann"), Key("ben")

func lesson(n int) domain.Lesson {
	l := domain.Lesson{ID: fmt.Sprint("lesson-", n), Kind: domain.Fix, Text: fmt.Sprintf("Run `make target%d`.", n)}
	if n%3 == 0 {
		l.Kind, l.Text = domain.Rule, fmt.Sprintf("“Always mind thing%d.”", n)
	}
	return l
}

// skillOf writes lessons as mining does: the rules in a section, some fixes nested, and a description that varies with them.
func skillOf(name string, lessons ...domain.Lesson) Skill {
	s := Skill{Name: name, Lessons: map[string]domain.Lesson{}}
	if len(lessons) == 0 {
		return s
	}
	var fixes, rules string
	for i, l := range lessons {
		raw := "- " + l.Text + " (2 sessions)"
		if l.Kind == domain.Rule {
			rules += raw + "\n"
		} else {
			if fixes != "" && i%2 == 0 {
				raw = "  " + raw
			}
			fixes += raw + "\n"
		}
		s.Lessons[raw] = l
	}
	text := fmt.Sprintf("---\nname: %s\ndescription: \"About %s\"\n---\n# Title\n", name, lessons[0].ID)
	if fixes != "" {
		text += "\n" + fixes
	}
	if rules != "" {
		text += "\n## Rules\n\n" + rules
	}
	s.Files = Files{domain.SkillFile: []byte(text)}
	return s
}

func merged(key Key, there Files, s Skill) Files {
	return SkillMerge{Key: key, There: map[string][]Files{s.Name: {there}}}.Into(there, s).Files
}

func withRules(t *testing.T, key Key, text string, lessons ...domain.Lesson) string {
	t.Helper()
	in, err := ParseInstructions(text)
	if err != nil {
		t.Fatal(err)
	}
	m := RuleMerge{Key: key}
	for _, l := range lessons {
		m.Rules = append(m.Rules, Rule{l.Text, l})
	}
	return m.Into(in)
}

func TestLibrariesThatShareFilesLoseAndRepeatNothing(t *testing.T) {
	const own = "# Notes\r\n\r\n```\r\n" + blockStart + "\r\n```\r\n"
	keys := []Key{ann, ben, Key("cy")}
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		var folder Files
		rules, live := own, make([][]domain.Lesson, len(keys))
		export := func(who int) (changed bool) {
			was, wasRules := folder, rules
			folder, rules = merged(keys[who], folder, skillOf("shop", live[who]...)), withRules(t, keys[who], rules, live[who]...)
			return !maps.EqualFunc(was, folder, bytes.Equal) || rules != wasRules
		}
		for range 6 {
			who := random.IntN(len(keys))
			live[who] = nil
			for _, n := range random.Perm(8)[:random.IntN(5)] {
				live[who] = append(live[who], lesson(n))
			}
			if export(who); export(who) {
				t.Fatalf("seed %d: a second export changed the files:\n%s", seed, folder[domain.SkillFile])
			}
			// Another library may have a line that this one has just withdrawn.
			for who := range keys {
				export(who)
			}
			if export(0) || export(1) || export(2) {
				t.Fatalf("seed %d: the libraries go on changing each other's files:\n%s", seed, folder[domain.SkillFile])
			}
			for n := range 8 {
				want := 0
				if slices.ContainsFunc(slices.Concat(live...), lesson(n).Says) {
					want = 1
				}
				for _, text := range []string{string(folder[domain.SkillFile]), rules} {
					if got := strings.Count(text, lesson(n).Text); got != want {
						t.Fatalf("seed %d: lesson %d is there %d times, want %d:\n%s", seed, n, got, want, text)
					}
				}
			}
			if WithoutExported(rules) != own {
				t.Fatalf("seed %d: the text outside the block changed: %q", seed, rules)
			}
		}
		clear(live)
		for who := range keys {
			export(who)
		}
		if folder != nil || rules != own {
			t.Fatalf("seed %d: with all withdrawn, this is left:\n%s%s", seed, folder[domain.SkillFile], rules)
		}
	}
}

func TestALineThatAPersonRewordedIsTheirs(t *testing.T) {
	folder := merged(ann, nil, skillOf("shop", lesson(1), lesson(2)))
	folder[domain.SkillFile] = bytes.Replace(folder[domain.SkillFile], []byte("Run `make target1`"), []byte("Build it first"), 1)
	for _, s := range []Skill{skillOf("shop", lesson(1), lesson(2)), skillOf("shop", lesson(2)), skillOf("shop")} {
		if text := string(merged(ann, folder, s)[domain.SkillFile]); !strings.Contains(text, "Build it first") || strings.Contains(text, "target1") {
			t.Errorf("with %d lessons live:\n%s", len(s.Lessons), text)
		}
	}
	file, texts := Arrivals{Key: ann, Accept: func(string, []byte) bool { return true }}.In(skillOf("shop", lesson(1), lesson(2)), [][]byte{folder[domain.SkillFile]})
	if len(texts) != 1 || bytes.Contains(file, []byte("target1")) || !bytes.Contains(file, []byte("- Build it first.\n- Run `make target2`")) {
		t.Errorf("the rewording arrives as %q in:\n%s", texts, file)
	}
}

func TestAClaimInOtherWordsOrAnotherSkillIsNotRepeated(t *testing.T) {
	fix := domain.Lesson{ID: "fix", Kind: domain.Fix, Text: "Run `CI=1 make`: else `no tty`.", Cause: "no tty", Commands: []string{"CI=1 make"}}
	rule := domain.Lesson{ID: "rule", Kind: domain.Rule, Text: "“Use pnpm for all installs”", Quote: "Use pnpm for all installs"}
	for _, c := range []struct {
		mine     domain.Lesson
		id, text string
		repeated bool
	}{
		{fix, "fix", "Tell make that there is no terminal.", true},
		{fix, "other", "On `no tty`, use `CI=1 make`.", true},
		{fix, "other", "On `no tty`, use `script -c make`.", false},
		{rule, "other", "Please use pnpm for all installs.", true},
		{rule, "other", "Never use pnpm for all installs.", false},
	} {
		theirs := merged(ben, nil, skillOf("theirs", domain.Lesson{ID: c.id, Text: c.text}))
		m := SkillMerge{Key: ann, There: map[string][]Files{"theirs": {theirs}}}
		if got := m.Into(nil, skillOf("mine", c.mine)).Files == nil; got != c.repeated {
			t.Errorf("%q repeats %q: got %v", c.text, c.mine.Text, got)
		}
	}
}

func TestASkillWithNoLessonsIsReplacedWholeByItsOwnerOnly(t *testing.T) {
	version := func(word string) Skill {
		return Skill{Name: "deploy", Files: Files{
			domain.SkillFile: []byte("---\nname: deploy\ndescription: d\n---\n- Ask " + word + ".\n"), word + ".sh": []byte("echo\n"),
		}}
	}
	first := merged(ann, nil, version("one"))
	if second := merged(ann, first, version("two")); second["one.sh"] != nil || second["two.sh"] == nil || bytes.Contains(second[domain.SkillFile], []byte("one")) {
		t.Errorf("the owner's new version is %q", second)
	}
	if got := (SkillMerge{Key: ben}).Into(first, version("two")); !got.LeftOut || !bytes.Equal(got.Files[domain.SkillFile], first[domain.SkillFile]) {
		t.Errorf("another library makes it %q", got.Files)
	}
	imported := version("two")
	imported.Arrived = domain.RecordedFiles(version("one").Files)
	if got := merged(ben, first, imported); !bytes.Contains(got[domain.SkillFile], []byte("two")) {
		t.Errorf("a library that has imported it makes it %q", got)
	}
	if merged(ann, first, Skill{Name: "deploy"}) != nil || len(merged(ben, first, Skill{Name: "deploy"})) != 2 {
		t.Error("only the owner's withdrawal should remove it")
	}
}

func TestHeldAndDocumentedRules(t *testing.T) {
	if text := "Always mind thing3.\n"; withRules(t, ann, text, lesson(3)) != text {
		t.Error("a rule that the file has in its own text was repeated")
	}
	in, _ := ParseInstructions(withRules(t, ann, "", lesson(3), lesson(6)))
	if text := (RuleMerge{Key: ann, Held: []domain.Lesson{lesson(3)}}).Into(in); !strings.Contains(text, "thing3") || strings.Contains(text, "thing6") {
		t.Errorf("with one rule held and one withdrawn:\n%s", text)
	}
}
