package writing

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/distill/check"
	"github.com/knack/knack/core/internal/distill/dossier"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/core/internal/verify/screen"
)

// A writer is asked for 5 skills and 40 lines, and a few more are accepted. mostChecked limits how many lines of a reply are
// checked at all.
const mostSkills, mostLines, mostChecked = 6, 60, 200

// Refused is a line of a reply that becomes no lesson.
type Refused struct {
	check.Line
	Skill string
	check.Refusal
}

// Checked is a reply whose lines have been checked.
type Checked struct {
	Lessons []domain.Lesson
	Skills  []domain.WrittenSkill
	Refused []Refused
}

// Check adds a reply's lines to those that were checked before, if any.
func (d *Desk) Check(reply Reply, c Checked) Checked {
	checked := 0
	for _, s := range reply.Skills {
		name := d.nameOf(s)
		isNew := !slices.ContainsFunc(c.Skills, func(other domain.WrittenSkill) bool { return other.Name == name })
		for _, line := range s.Lessons {
			var l domain.Lesson
			var err error = check.Refusal{Guard: guard.TooMany}
			if checked++; checked <= mostChecked && len(c.Lessons) < mostLines && (!isNew || len(c.Skills) < mostSkills) {
				l, err = d.lesson(line, name)
			}
			if refusal, refused := errors.AsType[check.Refusal](err); refused {
				c.Refused = append(c.Refused, Refused{line, name, refusal})
				continue
			}
			if slices.ContainsFunc(c.Lessons, func(other domain.Lesson) bool { return other.Text == l.Text }) {
				continue
			}
			if c.Lessons = append(c.Lessons, l); isNew {
				c.Skills, isNew = append(c.Skills, domain.WrittenSkill{Name: name, Description: descriptionOf(s)}), false
			}
		}
	}
	return c
}

// lesson returns a line as a lesson of the named skill, or a [check.Refusal].
func (d *Desk) lesson(line check.Line, skill string) (domain.Lesson, error) {
	l, err := d.checker.Line(line, d.items)
	if err != nil {
		return l, err
	}
	l.Topic = domain.WrittenTopic(skill)
	if l.Personal && l.Subject != "" && !strings.Contains(l.Text, d.Name) {
		l.Text = "In " + skillmd.Prose(d.Name) + ": " + l.Text // the person's own skills are read in every project
	}
	if findings := verify.Written(l, d.Event); findings.Refused() {
		return l, check.Refusal{Guard: guard.Unverified, Detail: findings.String()}
	}
	if d.library.Scrub(l.Text) != l.Text {
		return l, check.Refusal{Guard: guard.Unverified, Detail: "it has text that ingest.mask_patterns masks"}
	}
	l.ID = d.idOf(l)
	if _, g := d.Recheck(l); g != "" {
		return l, check.Refusal{Guard: g}
	}
	if slices.ContainsFunc(d.library.Retired, l.SameClaim) {
		return l, check.Refusal{Guard: guard.Retired}
	}
	return l, nil
}

// idOf returns the ID of the earlier line that a lesson rewords, or else its own. Several earlier lines may make the same
// claim; the one closest in wording wins.
func (d *Desk) idOf(l domain.Lesson) string {
	id, best := l.ID, -1
	for _, earlier := range d.Notes.Lessons {
		likeness := likeness(l.Text, earlier.Text)
		sameClaim := l.SameClaim(earlier) || strings.HasPrefix(earlier.ID, l.ID+"-")
		sharesEvidence := slices.ContainsFunc(l.Evidence, func(e domain.Evidence) bool { return slices.Contains(earlier.Evidence, e) })
		isRewording := l.Kind == earlier.Kind && l.Remedy == earlier.Remedy && l.SameCommands(earlier) && sharesEvidence && likeness >= threshold.Rewording
		if (sameClaim || isRewording) && likeness > best {
			id, best = earlier.ID, likeness
		}
	}
	return id
}

// likeness returns the percentage of their words that two lines have in common.
func likeness(a, b string) int {
	x, y := dossier.Words(a), dossier.Words(b)
	shared := dossier.Shared(x, y)
	return 100 * shared / max(1, len(x)+len(y)-shared)
}

// withoutLosses keeps each present line whose rewording was refused for a correctable mistake, since the writer meant to keep
// it.
func (d *Desk) withoutLosses(c Checked) Checked {
	for _, r := range c.Refused {
		for _, item := range d.items {
			old := item.Lesson
			if item.Kind != dossier.Line || !slices.Contains(correctable, r.Guard) || slices.ContainsFunc(c.Lessons, old.SameClaim) ||
				!slices.Contains(r.Evidence, item.ID) && likeness(r.Text, old.Text) < threshold.Rewording {
				continue
			}
			kept := d.Check(Reply{[]Skill{{Name: r.Skill, Lessons: []check.Line{{Kind: old.Kind, Text: old.Line()}}}}}, Checked{Lessons: c.Lessons, Skills: c.Skills})
			c.Lessons, c.Skills = kept.Lessons, kept.Skills
		}
	}
	return c
}

// Take replaces the project's written lessons with the checked lines, and returns the present lines that this drops. If every
// checked line needs approval, nothing is replaced, and they wait beside the present ones.
func (d *Desk) Take(c Checked) (dropped []domain.Lesson) {
	d.markSeen(nil)
	replaces := slices.ContainsFunc(c.Lessons, func(l domain.Lesson) bool { return !d.library.Waits(l) })
	d.markWeighed(replaces)
	if !replaces {
		d.addWaiting(c)
		return nil
	}
	c = d.withoutLosses(c)
	// Assign IDs to unchanged lines first, so that they keep theirs.
	taken := map[string]bool{}
	for _, kept := range []bool{true, false} {
		for i, l := range c.Lessons {
			if kept != slices.ContainsFunc(d.Notes.Lessons, l.Says) {
				continue
			}
			for n := 2; taken[c.Lessons[i].ID]; n++ {
				c.Lessons[i].ID = l.ID + "-" + strconv.Itoa(n)
			}
			taken[c.Lessons[i].ID] = true
		}
	}
	// A rejected line stays in the notes, unused, so that it can be restored.
	rejected := slices.DeleteFunc(slices.Clone(d.Notes.Lessons), func(l domain.Lesson) bool { return taken[l.ID] || !d.Rejects(l) })
	d.Notes.Lessons, d.Notes.Skills, d.Notes.Replied = slices.Concat(c.Lessons, rejected), c.Skills, true
	d.Notes.Why, d.Notes.Topics = nil, nil
	for _, item := range d.items {
		if old := item.Lesson; item.Kind == dossier.Line && old.Modelled() && !slices.ContainsFunc(c.Lessons, old.SameClaim) {
			dropped = append(dropped, old)
		}
	}
	return dropped
}

// addWaiting adds to the notes those of a reply's lines that claim something new.
func (d *Desk) addWaiting(c Checked) {
	for _, l := range c.Lessons {
		isPresent := slices.ContainsFunc(d.items, func(item dossier.Item) bool { return item.Kind == dossier.Line && item.Lesson.SameClaim(l) })
		if isPresent || slices.ContainsFunc(d.Notes.Lessons, l.SameClaim) {
			continue
		}
		d.Notes.Lessons = append(d.Notes.Lessons, l)
		isOfLine := func(s domain.WrittenSkill) bool { return domain.WrittenTopic(s.Name) == l.Topic }
		if !slices.ContainsFunc(d.Notes.Skills, isOfLine) {
			d.Notes.Skills = append(d.Notes.Skills, c.Skills[slices.IndexFunc(c.Skills, isOfLine)])
		}
	}
}

func (d *Desk) nameOf(s Skill) string {
	if name := distill.Slug(s.Name); name != "" {
		return name
	}
	return distill.Slug("working in " + d.Name)
}

// descriptionOf returns a skill's description, or "" if it does more than say when to use the skill. Agents are shown it in every session.
func descriptionOf(s Skill) string {
	const longest = 400
	text := skillmd.Inert(strings.NewReplacer("<", "", ">", "").Replace(skillmd.Brief(s.Description, longest)))
	if len(screen.Description(text)) > 0 {
		return ""
	}
	return text
}
