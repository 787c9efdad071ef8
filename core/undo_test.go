package core_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/core/internal/bullet"
	"github.com/knack/knack/sdk/client"
)

// TestRandomDecisions runs random decisions, hand edits and passes in a real home. After each, what is
// installed must be what is listed. A refused decision must change nothing, and every undo must undo.
// KNACK_TEST_SEED chooses other runs: it is a number, or a range such as 100-199.
func TestRandomDecisions(t *testing.T) {
	const steps = 25
	first, last := uint64(0), uint64(len(origins)-1)
	if seeds := os.Getenv("KNACK_TEST_SEED"); seeds != "" {
		from, to, isRange := strings.Cut(seeds, "-")
		var err error
		first, err = strconv.ParseUint(from, 10, 64)
		if must(t, err); !isRange {
			to = from
		}
		last, err = strconv.ParseUint(to, 10, 64)
		must(t, err)
	}
	for seed := first; seed <= last; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			from := origins[seed%uint64(len(origins))]
			w := &walk{rand: rand.New(rand.NewPCG(seed, 15))}
			start := []string{"RATES_FILE", "API_PORT", "CART_ZONE", "SHOP_ARCH", "CSS_MODE", "DOCS_RATES"}
			w.shop = newShop(t, from, start[:1+w.rand.IntN(len(start))]...)
			t.Log("the skills are", from)
			for range steps {
				w.step()
			}
		})
	}
}

// walk takes random steps in one home.
type walk struct {
	*shop
	rand *rand.Rand
	// edits counts the hand edits, so that each has words of its own.
	edits int
}

func oneOf[T any](w *walk, all []T) (one T) {
	if len(all) > 0 {
		one = all[w.rand.IntN(len(all))]
	}
	return one
}

// mostly returns one of the things that suit a step, and now and then any, so that refusals are tried too.
func mostly[T any](w *walk, all []T, suits func(T) bool) T {
	if suited := slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !suits(one) }); len(suited) > 0 && w.rand.IntN(8) > 0 {
		return oneOf(w, suited)
	}
	return oneOf(w, all)
}

// sight is what a person can see of their skills.
type sight struct {
	skills  []client.Skill
	lessons []client.Lesson
	// installed holds what agents find, and live the lines of each live version without their counts. Both are by skill.
	installed map[string]string
	live      map[string][]string
}

func (w *walk) look() sight {
	now := sight{skills: w.skills(), lessons: w.lessons(), installed: map[string]string{}, live: map[string][]string{}}
	for _, skill := range now.skills {
		now.installed[skill.Name] = w.installed(skill.Name, "SKILL.md") + w.installed(skill.Name, "run.yaml")
		if skill.Main != "" {
			for line := range strings.Lines(w.version(skill.Name, "main").Text) {
				now.live[skill.Name] = append(now.live[skill.Name], bullet.Text(line))
			}
		}
	}
	return now
}

// action is a decision or an edit, with its name for the test's log.
type action struct {
	name string
	run  func() error
}

// try reports whether an action was carried out. One that is refused must change nothing.
func (w *walk) try(a action) bool {
	w.Helper()
	before := w.look()
	err := a.run()
	w.Logf("%s: %v", a.name, err)
	if err != nil && !errors.Is(err, core.ErrInvalid) && !errors.Is(err, core.ErrNotFound) {
		w.FailNow()
	}
	if after := w.look(); err != nil && !reflect.DeepEqual(before, after) {
		w.Fatalf("the refusal changed\n%+v\nto\n%+v", before, after)
	}
	w.requireConsistent()
	return err == nil
}

// tryAndUndo tries an action, and half of the time undoes it. It returns whether it did.
func (w *walk) tryAndUndo(do, undo action) (undone bool) {
	w.Helper()
	before := w.look()
	if !w.try(do) || w.rand.IntN(2) == 0 {
		return false
	}
	between := w.look()
	if reflect.DeepEqual(before, between) {
		return false
	}
	undo.name = "undo by " + undo.name
	if !w.try(undo) {
		w.Fatal("the undo was refused")
	}
	w.requireUndone(before, between, w.look())
	return true
}

// requireUndone compares what there was before an action with what there is after its undo.
// Lessons that were only waiting for a rewrite may have gone live on the way.
func (w *walk) requireUndone(before, between, after sight) {
	w.Helper()
	stateIn := func(s sight, id string) client.Lesson {
		if i := slices.IndexFunc(s.lessons, func(l client.Lesson) bool { return l.ID == id }); i >= 0 {
			return s.lessons[i]
		}
		return client.Lesson{}
	}
	for _, was := range before.lessons {
		stays := slices.ContainsFunc(after.lessons, func(is client.Lesson) bool { return is.ID == was.ID && is.State == was.State && is.Text == was.Text })
		if is := stateIn(after, was.ID); (was.State == client.Live || was.State == client.Rejected) && !stays {
			w.Fatalf("%q was %s, and is now %s as %q", was.Text, was.State, is.State, is.Text)
		}
	}
	for _, is := range after.lessons {
		if was := stateIn(before, is.ID); is.State == client.Rejected && was.State != client.Rejected {
			w.Fatalf("%q was %s, and stays rejected", is.Text, was.State)
		}
	}
	for _, was := range before.skills {
		is := after.skills[slices.IndexFunc(after.skills, func(s client.Skill) bool { return s.Name == was.Name })]
		if is.Frozen != was.Frozen {
			w.Fatalf("%s was frozen: %t, and is now: %t", was.Name, was.Frozen, is.Frozen)
		}
		had, has := before.live[was.Name], after.live[was.Name]
		for _, line := range slices.Concat(had, between.live[was.Name]) {
			if strings.Contains(line, handMark) && slices.Contains(had, line) != slices.Contains(has, line) {
				w.Fatalf("%s was\n%s\nand is now\n%s", was.Name, strings.Join(had, "\n"), strings.Join(has, "\n"))
			}
		}
	}
}

// handMark is in each line that the person writes.
const handMark = "(note "

func (w *walk) step() {
	w.Helper()
	ctx, decide, now := w.Context(), w.hub.Decisions(), w.look()
	on := func(verb string, skill client.Skill, decision func(name string) (client.Outcome, error)) action {
		return action{verb + " " + skill.Name, func() error { _, err := decision(skill.Name); return err }}
	}
	restore := func(skill client.Skill) action {
		return on("restore", skill, func(name string) (client.Outcome, error) { return decide.RestoreSkill(ctx, name, "") })
	}
	rollback := func(skill client.Skill) action {
		return on("rollback", skill, func(name string) (client.Outcome, error) { return decide.RollbackSkill(ctx, name, "", "") })
	}
	unfreeze := func(skill client.Skill) action {
		return on("unfreeze", skill, func(name string) (client.Outcome, error) { return decide.UnfreezeSkill(ctx, name, "") })
	}
	restoreLesson := func(l client.Lesson) action {
		return action{"restore " + l.Text, func() error { _, err := decide.RestoreLesson(ctx, l.ID); return err }}
	}
	live := mostly(w, now.skills, func(s client.Skill) bool { return s.Main != "" })
	tried := mostly(w, now.skills, func(s client.Skill) bool { return s.Staging != "" })
	waiting := mostly(w, now.skills, func(s client.Skill) bool { return s.Review != "" })
	lesson := mostly(w, now.lessons, func(l client.Lesson) bool { return l.State != client.Rejected })
	w.edits++
	note := fmt.Sprint(handMark, w.edits, ")")

	n := w.drawStep(now, waiting, tried)
	switch n {
	case 0, 1, 2, 3, 4:
		word := oneOf(w, append(slices.Sorted(maps.Keys(shopFixes)), "sudo"))
		w.try(action{"find " + word, func() error { w.find(word); w.learn(); return nil }})
	case 5:
		w.try(on("approve", waiting, func(name string) (client.Outcome, error) { return decide.ApproveSkill(ctx, name, waiting.Review) }))
	case 6:
		w.try(on("reject", waiting, func(name string) (client.Outcome, error) { return decide.RejectSkill(ctx, name, waiting.Review) }))
	case 7:
		promote := on("promote", tried, func(name string) (client.Outcome, error) { return decide.PromoteSkill(ctx, name, tried.Staging) })
		if w.tryAndUndo(promote, rollback(tried)) {
			w.requireSameText(now, tried.Name)
		}
	case 8:
		discard := on("discard", tried, func(name string) (client.Outcome, error) { return decide.DiscardSkill(ctx, name, tried.Staging) })
		if tried.Frozen { // a frozen skill takes no change, not even a restored one
			w.try(discard)
		} else if w.tryAndUndo(discard, restore(tried)) {
			w.requireStillListed(now)
		}
	case 9:
		if live.Frozen {
			w.try(unfreeze(live))
			return
		}
		w.tryAndUndo(on("freeze", live, func(name string) (client.Outcome, error) { return decide.FreezeSkill(ctx, name, live.Main) }), unfreeze(live))
	case 10:
		retire := on("retire", live, func(name string) (client.Outcome, error) { return decide.RetireSkill(ctx, name, live.Main) })
		if live.Main == "" {
			w.try(retire)
			return
		}
		w.tryAndUndo(retire, restore(live))
	case 11:
		w.try(restore(mostly(w, now.skills, func(s client.Skill) bool { return s.Restorable != "" })))
	case 12:
		if live.FromHub { // its rollback only takes the person's edits out
			w.try(rollback(live))
		} else if w.tryAndUndo(rollback(live), rollback(live)) {
			w.requireSameText(now, live.Name)
		}
	case 13:
		from := mostly(w, now.skills, func(s client.Skill) bool { return s.Main != "" && s.Name != live.Name })
		w.tryAndUndo(on("merge "+from.Name+" into", live, func(name string) (client.Outcome, error) {
			return decide.MergeSkills(ctx, name, client.MergeRequest{From: from.Name})
		}), restore(from))
	case 14:
		l := mostly(w, now.lessons, func(l client.Lesson) bool { return l.State == client.Review })
		w.try(action{"approve " + l.Text, func() error { _, err := decide.ApproveLesson(ctx, l.ID, ""); return err }})
	case 15:
		w.try(action{"edit " + lesson.Text, func() error {
			_, err := decide.EditLesson(ctx, lesson.ID, client.LessonEdit{Text: lesson.Text + " " + note})
			return err
		}})
	case 16:
		reject := action{"reject " + lesson.Text, func() error { _, err := decide.RejectLesson(ctx, lesson.ID, ""); return err }}
		w.tryAndUndo(reject, restoreLesson(lesson))
	case 17:
		w.try(restoreLesson(mostly(w, now.lessons, func(l client.Lesson) bool { return l.State == client.Rejected })))
	default:
		w.editAndUndo(live, note, rollback(live))
	}
}

// drawStep returns the number of a case of [walk.step]. Those that would be refused now are drawn less often.
func (w *walk) drawStep(now sight, waiting, tried client.Skill) int {
	hasLesson := func(state client.State) bool {
		return slices.ContainsFunc(now.lessons, func(l client.Lesson) bool { return l.State == state })
	}
	refused := map[int]bool{
		5: waiting.Review == "", 6: waiting.Review == "" && w.installed(waiting.Name, "run.yaml") == "", 7: tried.Staging == "", 8: tried.Staging == "",
		11: !slices.ContainsFunc(now.skills, func(s client.Skill) bool { return s.Restorable != "" }),
		13: len(now.skills) < 2, 14: !hasLesson(client.Review), 17: !hasLesson(client.Rejected),
	}
	n := w.rand.IntN(22)
	for refused[n] && w.rand.IntN(5) > 0 {
		n = w.rand.IntN(22)
	}
	return n
}

// editAndUndo edits a live skill by hand, and may roll the edit back.
func (w *walk) editAndUndo(live client.Skill, note string, rollback action) {
	w.Helper()
	if live.Main == "" {
		return
	}
	if live.FromHub { // or the sync that takes the edit in could also bring a new version
		w.learn()
	}
	now := w.look()
	// The rollback of a hub's skill takes out all edits, and not only the last.
	edit := w.handEdit(live.Name, now, note)
	if live.Staging != "" || (live.FromHub && live.Edited) {
		w.try(edit)
	} else if w.tryAndUndo(edit, rollback) {
		w.requireSameText(now, live.Name)
	}
}

// handEdit returns a random edit of an installed skill. It is made in the installed file, or else as the web's editor would.
func (w *walk) handEdit(name string, now sight, note string) action {
	text := w.installed(name, "SKILL.md")
	line := oneOf(w, slices.DeleteFunc(slices.Clone(now.lessons), func(l client.Lesson) bool { return l.Skill != name || !strings.Contains(text, l.Text) })).Text
	kind := oneOf(w, []string{"reword", "delete", "replace", "add", "retitle", "run.yaml"})
	switch {
	case kind == "run.yaml":
		return action{"add a run.yaml to " + name, func() error { w.save(name, "run.yaml", riskyRunFile); return nil }}
	case kind == "retitle":
		title := strings.SplitN(text[strings.Index(text, "\n# ")+1:], "\n", 2)[0]
		text = bullet.Replace(text, title, "# Working here "+note)
	case kind == "add" || line == "":
		text += "\nAsk before you deploy " + note + ".\n"
	case kind == "reword":
		text = withLine(text, line, "- "+line+" "+note)
	case kind == "replace":
		text = withLine(text, line, "- Ask the owners instead "+note+".")
	default:
		text = withLine(text, line, "")
	}
	if w.rand.IntN(2) == 0 {
		return action{fmt.Sprintf("%s %q in the file of %s", kind, line, name), func() error { return w.saveOrTakeBack(name, text) }}
	}
	return action{fmt.Sprintf("%s %q in the editor of %s", kind, line, name), func() error {
		_, err := w.hub.Decisions().EditSkill(w.Context(), name, client.EditRequest{Text: text, Base: w.installedCommit(name)})
		return err
	}}
}

// saveOrTakeBack edits an installed SKILL.md. If knack does not take the edit, the person puts the earlier text back.
func (w *walk) saveOrTakeBack(name, text string) error {
	earlier := w.installed(name, "SKILL.md")
	for _, problem := range w.save(name, "SKILL.md", text).Skipped {
		if strings.Contains(problem.Reason, "does not pass verify") {
			w.save(name, "SKILL.md", earlier)
			return fmt.Errorf("%s: %w", problem.Reason, core.ErrInvalid)
		}
	}
	return nil
}

func (w *walk) installedCommit(name string) string {
	if v := w.version(name, "main"); v.Staging != "" && strings.Contains(w.installed(name, "SKILL.md"), v.Staging) {
		return v.Staging
	}
	return ""
}

// requireSameText checks that a skill's live text is as it was, but for the counts.
func (w *walk) requireSameText(before sight, name string) {
	w.Helper()
	if had, has := before.live[name], w.look().live[name]; !slices.Equal(had, has) {
		w.Fatalf("%s was\n%s\nand is now\n%s", name, strings.Join(had, "\n"), strings.Join(has, "\n"))
	}
}

// requireStillListed checks that no lesson has dropped out of the list.
func (w *walk) requireStillListed(before sight) {
	w.Helper()
	now := w.lessons()
	for _, was := range before.lessons {
		if !slices.ContainsFunc(now, func(l client.Lesson) bool { return l.ID == was.ID }) {
			w.Fatalf("%q was %s, and is gone", was.Text, was.State)
		}
	}
}
