package core_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

// onTrial is one more form for [inEachForm]: a much used skill that has a version on trial, with the lesson CART_ZONE.
const onTrial origin = "on trial"

// inEachForm runs a test on a skill that was mined here, one on trial, an imported one and one from a hub.
// Name is the skill that has the first of the fixes.
func inEachForm(t *testing.T, fixes []string, test func(s *shop, name string)) {
	for _, form := range []origin{minedHere, onTrial, imported, fromHub} {
		t.Run(string(form), func(t *testing.T) {
			var s *shop
			if form == onTrial {
				s = newTrial(t, fixes...)
			} else {
				s = newShop(t, form, fixes...)
			}
			test(s, s.lesson(fixes[0]).Skill)
			s.requireConsistent()
		})
	}
}

func newTrial(t *testing.T, fixes ...string) *shop {
	s := newShop(t, muchUsed, fixes...)
	s.find("CART_ZONE", "CART_ZONE")
	s.learn()
	s.requireState("CART_ZONE", client.Staging)
	return s
}

func (s *shop) lesson(word string) client.Lesson {
	s.Helper()
	return lessonWith(s.T, s.hub, word)
}

func (s *shop) requireState(word string, want client.State) {
	s.Helper()
	if got := s.lesson(word); got.State != want {
		s.Fatalf("%q is %s, want %s", got.Text, got.State, want)
	}
}

func (s *shop) requireInstalled(name, words string, want bool) {
	s.Helper()
	if text := s.installed(name, "SKILL.md"); strings.Contains(text, words) != want {
		s.Fatalf("want %q installed: %t; got\n%s", words, want, text)
	}
}

// did returns the outcome of a decision that must succeed.
func (s *shop) did(outcome client.Outcome, err error) client.Outcome {
	s.Helper()
	must(s.T, err)
	return outcome
}

func TestRollbackBringsBackALineThatWasTakenOutByHand(t *testing.T) {
	inEachForm(t, []string{"RATES_FILE", "API_PORT"}, func(s *shop, name string) {
		for _, replacement := range []string{"", "- Ask the owners instead."} {
			before := s.version(name, "main").Text
			s.save(name, "SKILL.md", withLine(s.installed(name, "SKILL.md"), "RATES_FILE", replacement))
			s.requireState("RATES_FILE", client.Rejected)
			s.did(s.hub.Decisions().RollbackSkill(s.Context(), name, "", ""))
			s.learn()
			s.requireState("RATES_FILE", client.Live)
			if after := s.version(name, "main").Text; after != before {
				s.Fatalf("got\n%s\nwant\n%s", after, before)
			}
		}
	})
}

func TestRejectingAnEditedLessonTakesItsLineOut(t *testing.T) {
	for _, fixes := range [][]string{{"RATES_FILE"}, {"RATES_FILE", "API_PORT"}} {
		inEachForm(t, fixes, func(s *shop, name string) {
			l := s.lesson("RATES_FILE")
			s.save(name, "SKILL.md", withLine(s.installed(name, "SKILL.md"), l.Text, "- "+l.Text+" Mind the rounding."))
			s.did(s.hub.Decisions().RejectLesson(s.Context(), l.ID, ""))
			s.learn()
			s.requireState("RATES_FILE", client.Rejected)
			s.requireInstalled(name, "RATES_FILE", false)
			s.requireInstalled(name, "rounding", false)
			s.did(s.hub.Decisions().RestoreLesson(s.Context(), l.ID))
			s.requireState("rounding", client.Live)
		})
	}
}

func TestRejectingAFixSparesAnotherForTheSameError(t *testing.T) {
	inEachForm(t, []string{"RATES_FILE", "DOCS_RATES"}, func(s *shop, name string) {
		s.did(s.hub.Decisions().RejectLesson(s.Context(), s.lesson("DOCS_RATES").ID, ""))
		s.learn()
		s.requireState("RATES_FILE", client.Live)
		s.requireInstalled(name, "RATES_FILE", true)
	})
}

func TestRejectingARiskyRunFileTakesItOut(t *testing.T) {
	inEachForm(t, []string{"RATES_FILE"}, func(s *shop, name string) {
		s.save(name, "run.yaml", riskyRunFile)
		s.did(s.hub.Decisions().RejectSkill(s.Context(), name, ""))
		s.learn()
		if file := s.installed(name, "run.yaml"); file != "" {
			s.Errorf("the run file stays: %q", file)
		}
		s.requireInstalled(name, "RATES_FILE", true)
	})
}

func TestReplacingTheOnlyLessonKeepsTheTextAsTyped(t *testing.T) {
	inEachForm(t, []string{"RATES_FILE"}, func(s *shop, name string) {
		commits := func() int {
			log, err := s.hub.Queries().SkillLog(s.Context(), name)
			must(s.T, err)
			return len(log)
		}
		live, before := s.version(name, "main"), commits()
		typed := withLine(live.Text, "RATES_FILE", "- Ask the owners instead.")
		s.did(s.hub.Decisions().EditSkill(s.Context(), name, client.EditRequest{Text: typed, Base: live.Commit}))
		s.learn()
		if got := s.version(name, "main").Text; got != typed || commits() != before+1 {
			s.Errorf("got %d new commits, and\n%s\nwant one, and\n%s", commits()-before, got, typed)
		}
	})
}

func TestRestoringASkillUndoesTheRejectionOfItsOnlyLesson(t *testing.T) {
	inEachForm(t, []string{"RATES_FILE"}, func(s *shop, name string) {
		s.did(s.hub.Decisions().RejectLesson(s.Context(), s.lesson("RATES_FILE").ID, ""))
		s.requireInstalled(name, "RATES_FILE", false)
		if s.version(name, "").State == client.Retired {
			s.did(s.hub.Decisions().RestoreSkill(s.Context(), name, ""))
		} else { // the lesson that was on trial has taken its place
			s.did(s.hub.Decisions().RestoreLesson(s.Context(), s.lesson("RATES_FILE").ID))
		}
		s.requireState("RATES_FILE", client.Live)
		s.requireInstalled(name, "RATES_FILE", true)
	})
}

func TestASecondClickDecidesNothing(t *testing.T) {
	s := newTrial(t, "RATES_FILE")
	name, decide := s.lesson("RATES_FILE").Skill, s.hub.Decisions()
	s.find("API_PORT", "API_PORT")
	s.learn()
	twice := func(what, seen string, decision func(seen string) (client.Outcome, error)) {
		t.Helper()
		s.did(decision(seen))
		before := s.version(name, "main").Skill
		_, err := decision(seen)
		if after := s.version(name, "main").Skill; !errors.Is(err, core.ErrMoved) || after.Main != before.Main || after.Staging != before.Staging {
			t.Fatalf("the second %s gave %v, and changed %+v to %+v", what, err, before, after)
		}
	}
	twice("promote", s.version(name, "main").Staging, func(seen string) (client.Outcome, error) { return decide.PromoteSkill(t.Context(), name, seen) })
	s.requireState("API_PORT", client.Staging)
	twice("discard", s.version(name, "main").Staging, func(seen string) (client.Outcome, error) { return decide.DiscardSkill(t.Context(), name, seen) })
	twice("restore", s.version(name, "main").Restorable, func(seen string) (client.Outcome, error) { return decide.RestoreSkill(t.Context(), name, seen) })
	s.requireState("API_PORT", client.Staging)
	twice("rollback", s.version(name, "main").Main, func(seen string) (client.Outcome, error) { return decide.RollbackSkill(t.Context(), name, "", seen) })
}

func TestADecisionThatEndsATrialSaysSo(t *testing.T) {
	s := newTrial(t, "RATES_FILE")
	name := s.lesson("RATES_FILE").Skill
	requireEnded := func(outcome client.Outcome) {
		t.Helper()
		if !slices.ContainsFunc(outcome.Skills, func(c client.SkillChange) bool { return c.Change == client.SkillTrialEnded }) {
			t.Fatalf("the report is %+v", outcome.Skills)
		}
	}
	s.save(name, "SKILL.md", s.installed(name, "SKILL.md")+"\nAsk before you deploy.\n")
	requireEnded(s.did(s.hub.Decisions().RetireSkill(t.Context(), name, "")))
	s.did(s.hub.Decisions().RestoreSkill(t.Context(), name, ""))
	s.requireState("CART_ZONE", client.Staging)
	requireEnded(s.did(s.hub.Decisions().RollbackSkill(t.Context(), name, "", "")))
}

func TestAConflictWaitsThroughOtherEdits(t *testing.T) {
	s := newShop(t, minedHere, "RATES_FILE")
	l := s.lesson("RATES_FILE")
	s.save(l.Skill, "SKILL.md", withLine(s.installed(l.Skill, "SKILL.md"), l.Text, "- "+l.Text+" Mind the rounding."))
	s.work(8, strings.ReplaceAll(shopFixes["RATES_FILE"], "tests/rates.json", "fixtures/rates.json"))
	s.learn()
	for _, edit := range []func(string) string{
		func(text string) string { return withLine(text, "# ", "# Our own title") },
		func(text string) string { return text + "\nAsk before you deploy.\n" },
	} {
		s.save(l.Skill, "SKILL.md", edit(s.installed(l.Skill, "SKILL.md")))
		if waiting := s.version(l.Skill, "review").Text; !strings.Contains(waiting, "fixtures/rates.json") || !strings.Contains(waiting, "Our own title") {
			t.Fatalf("what waits is\n%s", waiting)
		}
		s.requireInstalled(l.Skill, "rounding", true)
	}
	s.did(s.hub.Decisions().ApproveSkill(t.Context(), l.Skill, ""))
	s.requireInstalled(l.Skill, "fixtures/rates.json", true)
	s.requireInstalled(l.Skill, "Ask before you deploy", true)
}

func TestARestoredLessonReturnsToItsImportedSkillAlone(t *testing.T) {
	for _, fixes := range [][]string{{"RATES_FILE"}, {"RATES_FILE", "API_PORT"}} {
		s := newShop(t, imported, fixes...)
		s.find("RATES_FILE")
		s.learn()
		s.did(s.hub.Decisions().RejectLesson(t.Context(), s.lesson("RATES_FILE").ID, ""))
		s.did(s.hub.Decisions().RestoreLesson(t.Context(), s.lesson("RATES_FILE").ID))
		if lessons := s.lessons(); len(lessons) != len(fixes) {
			t.Errorf("got %+v, want each of %v once", lessons, fixes)
		}
	}
}

func TestPromotionKeepsTheEditsOfATrial(t *testing.T) {
	s := newTrial(t, "RATES_FILE", "API_PORT")
	name := s.lesson("CART_ZONE").Skill
	s.save(name, "SKILL.md", withLine(s.installed(name, "SKILL.md"), "API_PORT", ""))
	s.save(name, "SKILL.md", s.installed(name, "SKILL.md")+"\nAsk before you deploy.\n")
	s.save(name, "SKILL.md", withLine(s.installed(name, "SKILL.md"), "RATES_FILE", ""))
	tried := s.version(name, "staging").Text
	s.did(s.hub.Decisions().PromoteSkill(t.Context(), name, ""))
	if live := s.version(name, "main").Text; live != tried {
		t.Errorf("got\n%s\nwant the version that was on trial:\n%s", live, tried)
	}
}

func TestALessonIsRestoredToAFrozenSkill(t *testing.T) {
	inEachForm(t, []string{"RATES_FILE"}, func(s *shop, name string) {
		s.did(s.hub.Decisions().FreezeSkill(s.Context(), name, ""))
		s.did(s.hub.Decisions().RejectLesson(s.Context(), s.lesson("RATES_FILE").ID, ""))
		s.did(s.hub.Decisions().RestoreLesson(s.Context(), s.lesson("RATES_FILE").ID))
		s.requireInstalled(name, "RATES_FILE", true)
	})
}

func TestALessonIsRestoredToARetiredSkill(t *testing.T) {
	inEachForm(t, []string{"RATES_FILE", "API_PORT"}, func(s *shop, name string) {
		s.did(s.hub.Decisions().RejectLesson(s.Context(), s.lesson("RATES_FILE").ID, ""))
		s.did(s.hub.Decisions().RetireSkill(s.Context(), name, ""))
		s.did(s.hub.Decisions().RestoreLesson(s.Context(), s.lesson("RATES_FILE").ID))
		s.did(s.hub.Decisions().RestoreSkill(s.Context(), name, ""))
		s.requireInstalled(name, "RATES_FILE", true)
	})
}

func TestRestoringASkillKeepsThePersonsWording(t *testing.T) {
	for _, retires := range []bool{false, true} {
		s := newShop(t, minedHere, "RATES_FILE")
		l, decide := s.lesson("RATES_FILE"), s.hub.Decisions()
		s.save(l.Skill, "SKILL.md", withLine(s.installed(l.Skill, "SKILL.md"), l.Text, "- "+l.Text+" Mind the rounding."))
		if s.did(decide.RejectLesson(t.Context(), l.ID, "")); retires {
			s.did(decide.RetireSkill(t.Context(), l.Skill, ""))
		}
		s.did(decide.RestoreSkill(t.Context(), l.Skill, ""))
		s.requireInstalled(l.Skill, "Mind the rounding.", true)
		s.requireConsistent()
	}
}

func TestARunFileThatWaitsBesideAVersionIsNotApprovedUnseen(t *testing.T) {
	for _, approves := range []bool{true, false} {
		s := newShop(t, minedHere, "RATES_FILE")
		name, decide := s.lesson("RATES_FILE").Skill, s.hub.Decisions()
		s.save(name, "run.yaml", riskyRunFile)
		s.find("sudo", "sudo")
		s.learn()
		s.requireState("sudo", client.Review)
		if approves {
			s.did(decide.ApproveSkill(t.Context(), name, ""))
			if len(s.version(name, "main").Risks) == 0 {
				t.Error("the run file no longer waits")
			}
		} else if s.did(decide.RejectSkill(t.Context(), name, "")); s.installed(name, "run.yaml") != "" {
			t.Error("the run file stays")
		}
	}
}
