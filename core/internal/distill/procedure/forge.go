package procedure

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/runnable"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/sdk/adapter"
)

// Forged is a skill that was drafted from one run.
type Forged struct {
	Workflow
	// Name is made from its leading command, and Notes say what the run did that the workflow does not.
	Name  string
	Notes []string
}

// Forge drafts a workflow from one of a project's runs. The others show which values vary.
func Forge(p *observe.Project, ref domain.Ref) (f Forged, err error) {
	i := slices.IndexFunc(p.Sessions, func(s *observe.Session) bool { return s.Ref == ref })
	if i < 0 {
		return f, errors.New("it is not among its project's runs")
	}
	session := p.Sessions[i]
	if err := succeeded(session); err != nil {
		return f, err
	}
	steps, notes := mattered(session)
	if len(steps) == 0 {
		return f, errors.New("it has no command to draft from: it only read or edited, or its commands need a shell")
	} else if len(steps) > threshold.ForgedSteps {
		return f, fmt.Errorf("it ran %d different commands, and a draft takes at most %d", len(steps), threshold.ForgedSteps)
	}
	var prompts strings.Builder
	for _, prompt := range session.Prompts {
		prompts.WriteString(prompt.Text + "\n")
	}
	d := newDraft(steps)
	d.open(openSlots(p, steps, prompts.String()))
	// A value may be built from a parameter, as a tag is from a version.
	for i, s := range steps {
		for j, sl := range s.slots {
			if v := (varying{i, j, []string{sl.value}}); sl.open && d.values[i][j] == sl.value && d.buildsOnName(sl.value) {
				d.reuse(v)
			}
		}
	}
	f.Workflow, err = d.workflow(true)
	words := slices.DeleteFunc(wordsOf(lead(steps).Head), func(word string) bool { return word == "run" || observe.IsInterpreter(word) })
	f.Name, f.Notes = "run-"+strings.Join(words[max(0, len(words)-3):], "-"), notes
	if project := strings.Trim(notInName.ReplaceAllString(strings.ToLower(p.Name), "-"), "-"); project != "" {
		f.Name = strings.TrimSuffix(f.Name, "-") + "-in-" + project
	}
	return f, err
}

// buildsOnName reports whether a text holds a parameter's value that is too long to be there by chance.
func (d *draft) buildsOnName(text string) bool {
	return slices.ContainsFunc(d.parameters, func(p parameter) bool { return len(p.values[0]) >= 3 && indexOfWord(text, p.values[0]) >= 0 })
}

// succeeded requires that the run's last piece of work passed, and that nobody stopped it after that.
func succeeded(s *observe.Session) error {
	for _, e := range slices.Backward(s.Events()) {
		if e.Type == adapter.InterruptEvent {
			return errors.New("it did not succeed: it was interrupted")
		} else if e.Type == adapter.CommandEvent || e.Type == adapter.PromptEvent {
			break
		}
	}
	for _, c := range slices.Backward(s.Calls) {
		if i := slices.IndexFunc(c.Work(), func(s *observe.Step) bool { return !explores(s) }); i >= 0 {
			if !c.Passed || c.Refuted() {
				return fmt.Errorf("it did not succeed: its last command, %s, was not seen to pass", skillmd.Code(c.Work()[i].Head))
			}
			break
		}
	}
	return nil
}

// mattered returns the steps that passed and did work. A check, or a command that was tried again after an edit, counts where it ran last.
func mattered(s *observe.Session) (steps []step, notes []string) {
	note := func(text string) {
		if !slices.Contains(notes, text) {
			notes = append(notes, text)
		}
	}
	const edited = "The run also edited files, which these steps do not."
	if len(s.Edits) > 0 {
		note(edited)
	}
	for _, c := range s.Calls {
		for _, seen := range c.Steps {
			st, ok := newStep(seen)
			switch {
			case explores(seen) || c.Refuted() || (!c.Passed && len(c.Work()) < 2):
			case !seen.Passed():
				note(skillmd.Code(seen.Head) + " was left out where it was not seen to pass.")
			case edits(seen):
				note(edited)
			case !ok || runnable.CheckCommand(st.line(newDraft([]step{st}).values[0])) != nil:
				note(skillmd.Code(skillmd.Brief(seen.Head, 40)) + " was left out where it needs a shell, or ran outside the checkout.")
			default:
				steps = append(steps, st)
			}
		}
	}
	var kept []step
	for i, st := range steps {
		again := slices.ContainsFunc(steps[i+1:], func(later step) bool {
			return later.Dir == st.Dir && later.Head == st.Head &&
				(st.Task().Checks() || (later.Call.Changes > st.Call.Changes && !observe.Utilities[st.Program()]))
		})
		repeat := len(kept) > 0 && kept[len(kept)-1].Dir == st.Dir && slices.Equal(kept[len(kept)-1].slots, st.slots)
		if !again && !repeat {
			kept = append(kept, st)
		}
	}
	return kept, notes
}

var versionPrefix = lazy.MustCompile(`^v\d`)

// openSlots returns the values that the person gave, that differ in the project's other runs, or that are of one machine or secret.
func openSlots(p *observe.Project, steps []step, prompts string) []varying {
	var slots []varying
	for i, s := range steps {
		var others []step
		for _, seen := range p.Steps(s.Head) {
			if other, ok := newStep(seen); ok && other.shape == s.shape && seen.Passed() && seen.Call.Session.Root != s.Call.Session.Root {
				others = append(others, other)
			}
		}
		for j, sl := range s.slots {
			given := sl.value
			if versionPrefix.MatchString(given) && indexOfWord(prompts, given) < 0 {
				given = given[1:]
			}
			asked := indexOfWord(prompts, given) >= 0 && strings.Trim(given, "./") != "" && (len(given) > 1 || sl.key != "")
			differ := len(slices.DeleteFunc(slices.Clone(others), func(other step) bool { return other.slots[j].value == sl.value }))
			switch {
			case !sl.open:
			case asked && (differ > 0 || len(others) < 2):
				slots = append(slots, varying{i, j, []string{given}})
				if given != sl.value {
					slots = append(slots, varying{i, j, []string{sl.value}})
				}
			case 2*differ > len(others), ofOneMachine.MatchString(sl.value), isWriting(sl.value), len(sl.value) > longestValue, sl.key == "-m" && s.Program() == "git":
				slots = append(slots, varying{i, j, []string{sl.value}})
			}
		}
	}
	return slots
}

// Doc returns the SKILL.md of the draft under a name.
func (f Forged) Doc(name, project string) skillmd.Doc {
	var body strings.Builder
	fmt.Fprintf(&body, "# %s\n\nRun these in order, from the top of the checkout:\n\n", skillmd.Prose(strings.ToUpper(name[:1])+strings.ReplaceAll(name[1:], "-", " ")))
	for i, command := range f.Commands {
		fmt.Fprintf(&body, "%d. %s\n", i+1, skillmd.Code(command))
	}
	usage := []string{"knack skill run", name}
	for _, parameter := range f.Parameters {
		usage = append(usage, "--arg", parameter+"=<"+parameter+">")
	}
	fmt.Fprintf(&body, "\n%s does so from %s.\n", skillmd.Code(strings.Join(usage, " ")), skillmd.Code(runnable.File))
	heads := strings.Join(f.Heads[:min(len(f.Heads), 4)], ", then ")
	description := "The steps that run " + heads + " in " + cmp.Or(project, "a project") + ". Use when asked to do that task again."
	return skillmd.Doc{Name: name, Description: skillmd.Inert(strings.NewReplacer("<", "", ">", "").Replace(description)), Body: body.String()}
}
