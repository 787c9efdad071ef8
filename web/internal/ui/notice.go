package ui

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/gofiber/fiber/v2"

	"github.com/knack/knack/sdk/client"
)

// notice tells a visitor what came of a form that they sent.
type notice struct {
	Text string
	// Also lists what else the change did.
	Also     []string
	Problems []client.Problem
	// Refused says that nothing was changed.
	Refused bool
}

// tell sends the visitor to a page that shows a notice. After a double click, the first click's notice is still unseen, and is kept.
func (v *visit) tell(path string, n notice) error {
	if text, err := json.Marshal(append(v.takeNotices(), n)); err == nil {
		_ = v.site.sessions.LeaveNote(v.ctx, v.credential, string(text)) // an error page would say that the change had failed
	}
	return v.Redirect(path, fiber.StatusSeeOther)
}

// takeNotices returns those that the visitor has yet to see. If they cannot be read now, they wait for a later page.
func (v *visit) takeNotices() (unseen []notice) {
	if text, err := v.site.sessions.TakeNote(v.ctx, v.credential); err != nil || json.Unmarshal([]byte(text), &unseen) != nil {
		return nil
	}
	return unseen
}

// changeSentences has a sentence for each change to a skill, with a place for its name.
var changeSentences = map[client.Change]string{
	client.SkillCreated:    "`%s` is now live.",
	client.SkillUpdated:    "`%s` has a new live version.",
	client.SkillRetired:    "`%s` is retired, and no agent has it.",
	client.SkillRestored:   "`%s` is live again.",
	client.SkillOnTrial:    "A version of `%s` is now on trial.",
	client.SkillPromoted:   "The version of `%s` that was on trial is now live.",
	client.SkillDiscarded:  "The version of `%s` that was on trial was discarded.",
	client.SkillInReview:   "A version of `%s` now waits for review.",
	client.SkillTrialEnded: "The open trial of `%s` has ended, with no verdict.",
	client.SkillRejected:   "The version of `%s` that waited was turned down.",
	client.SkillApproved:   "The run file of `%s` can now be run.",
	client.SkillFrozen:     "`%s` is frozen.",
	client.SkillUnfrozen:   "`%s` can be rewritten again.",
}

// done sends the visitor to a page that shows text, and then lists the outcome.
func (v *visit) done(path, text string, outcome client.Outcome) error {
	n := notice{Text: text, Problems: slices.Concat(outcome.Skipped, outcome.Install.Problems)}
	for _, l := range outcome.Lessons {
		n.Also = append(n.Also, fmt.Sprintf("%s the lesson: %s", l.Change, l.Text))
	}
	for _, c := range outcome.Skills {
		n.Also = append(n.Also, fmt.Sprintf(changeSentences[c.Change], c.Name))
	}
	for _, l := range outcome.Withdrawn {
		n.Also = append(n.Also, fmt.Sprintf("Withdrew a line of `%s`, since %s: %s", l.Skill, l.Reason, l.Text))
	}
	return v.tell(path, n)
}

// except returns an outcome without the changes to a skill that a notice's first sentence tells of.
func except(outcome client.Outcome, name string, told ...client.Change) client.Outcome {
	outcome.Skills = slices.DeleteFunc(slices.Clone(outcome.Skills), func(c client.SkillChange) bool {
		return c.Name == name && slices.Contains(told, c.Change)
	})
	return outcome
}

const stalePage = "Nothing was changed: that was already decided, or has changed since the page was loaded. This is how it stands now."

// stale sends the visitor back to a page that was out of date when they decided.
func (v *visit) stale(path string) error { return v.tell(path, notice{Text: stalePage, Refused: true}) }

// refused sends the visitor back to a page that says why their decision was not carried out.
// Any other error, such as a missing role or a full disk, is returned for the error page.
func (v *visit) refused(path string, err error) error {
	refusal, ok := errors.AsType[*client.Error](err)
	switch {
	case !ok:
		return err
	case refusal.Moved || refusal.Status == fiber.StatusNotFound:
		return v.stale(path)
	case refusal.Status != fiber.StatusBadRequest:
		return err
	}
	f := v.failureOf(err)
	n := notice{Text: f.Message, Refused: true}
	if f.Hint != "" {
		n.Also = []string{f.Hint}
	}
	return v.tell(path, n)
}
