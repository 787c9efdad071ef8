package lifecycle

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

func recipe(command string) domain.Lesson {
	return domain.Lesson{
		ID: command, Kind: domain.Recipe, Text: "Run `" + command + "`.", Commands: []string{command}, Sessions: 2,
		Evidence: []domain.Evidence{{Role: domain.Pass, Agent: "any", Trajectory: "a", Event: "1"}},
	}
}

var (
	gen, lint, docs, risky = recipe("make gen"), recipe("make lint"), recipe("make docs"), recipe("sudo make install")

	letters = map[rune]domain.Branch{'b': domain.Baby, 'm': domain.Main, 's': domain.Staging, 'r': domain.Review, 'x': domain.Retired}
	// states are the table's columns. A small letter is a branch, F is frozen, R is retired for good, and 0 is no skill.
	states = strings.Fields("0 b r m mr ms msr mF x xR")
)

const name = "build-shop"

func draftWith(lessons ...domain.Lesson) skillset.Draft {
	return skillset.Draft{Skill: name, Project: domain.Project{ID: "shop", Name: "shop"}, Topic: domain.Topic{Key: "build", Lessons: lessons}}
}

func revisionWith(t *testing.T, lessons ...domain.Lesson) domain.Revision {
	rev, _, err := skillset.Compose(draftWith(lessons...), skillset.Version{}, false)
	if err != nil {
		t.Fatal(err)
	}
	return rev
}

// passIn returns a dry run whose one skill is in a state of the table.
func passIn(t *testing.T, column string) *Pass {
	versions, life := skillset.Skill{}, domain.Life{Frozen: strings.Contains(column, "F")}
	extra := map[domain.Branch][]domain.Lesson{domain.Staging: {docs}, domain.Review: {risky}}
	for _, letter := range column {
		if branch, ok := letters[letter]; ok {
			versions[branch] = skillset.Version{Branch: branch, Commit: "at-" + string(branch), Revision: revisionWith(t, append([]domain.Lesson{gen, lint}, extra[branch]...)...)}
		}
	}
	if strings.Contains(column, "s") {
		life.Trial = &domain.Trial{Main: []string{"at-main"}, Staging: []string{"at-staging"}}
	}
	if strings.Contains(column, "R") {
		life.Retired, life.WasLive, life.MergedInto = true, true, "test-shop"
	}
	return New(nil, nil).NewPass(&pass.State{
		Store: store.InMemory(), DryRun: true, Lives: map[string]domain.Life{name: life},
		Shelf: &skillset.Shelf{Skills: map[string]skillset.Skill{name: versions}},
	})
}

func describe(s state) (column string) {
	for _, letter := range "bmsrx" {
		if _, ok := s.versions[letters[letter]]; ok {
			column += string(letter)
		}
	}
	if s.life.Frozen {
		column += "F"
	}
	if s.life.Retired {
		column += "R"
	}
	return cmp.Or(column, "0")
}

type row struct {
	event Event
	// want has the state that follows each of the states, or a dash where the event is refused.
	want string
}

func table(t *testing.T) []row {
	more, all := draftWith(gen, lint, docs), draftWith(gen, lint, risky)
	live, other := revisionWith(t, gen, lint), revisionWith(t, gen)
	edited := map[string][]byte{domain.SkillFile: bytes.Replace(live.Files[domain.SkillFile], []byte("\n# "), []byte("\n# My "), 1)}
	return []row{
		//  0   b   r   m   mr  ms  msr mF  x   xR
		{want: "b   b   -   -   -   -   -   -   -   -  ", event: Draft{Draft: more}},
		{want: "m   m   m   m   m   m   m   -   m   -  ", event: Publish{Draft: more}},
		{want: "m   m   m   ms  ms  ms  ms  -   m   -  ", event: Publish{Draft: more, Traffic: Traffic{busy: true}}},
		{want: "mr  mr  mr  mr  mr  mr  mr  -   mr  -  ", event: Publish{Draft: all}},
		{want: "m   m   m   m   m   m   m   -   m   -  ", event: Publish{Draft: all, Approved: []domain.Lesson{risky}}},
		{want: "r   br  r   mr  mr  mr  mr  -   rx  -  ", event: Publish{Draft: more, NeedsAdmin: true}},
		{want: "-   -   -   m   mr  ms  msr mF  -   -  ", event: Prune{Branch: domain.Main, Draft: draftWith(gen)}},
		{want: "-   -   -   x   x   x   x   xF  -   -  ", event: Prune{Branch: domain.Main, Draft: draftWith()}},
		{want: "-   -   -   -   -   m   mr  -   -   -  ", event: Prune{Branch: domain.Staging, Draft: draftWith()}},
		{want: "-   -   0   -   m   -   ms  -   -   -  ", event: Prune{Branch: domain.Review}},
		{want: "0   x   x   x   x   x   x   xF  x   xR ", event: Lapse{}},
		{want: "0   0   0   0   0   0   0   0   0   0  ", event: Delete{}},
		{want: "0   b   r   m   mr  ms  msr mF  x   xR ", event: Recover{}},

		{want: "-   -   -   -   -   ms  msr -   -   -  ", event: OpenTrial{}},
		{want: "-   -   -   -   -   ms  msr -   -   -  ", event: Score{Share: 0.2}},
		{want: "-   -   -   -   -   m   m   -   -   -  ", event: promoteEvent{outcome: domain.Promoted}},
		{want: "-   -   -   -   -   m   m   -   -   -  ", event: Discard{Outcome: domain.Discarded}},
		{want: "-   -   -   -   -   m   mr  -   -   -  ", event: EndTrial{Outcome: domain.Withdrawn}},

		{want: "-   -   m   -   m   -   m   -   -   -  ", event: Approve{}},
		{want: "-   -   r   -   mr  -   msr -   -   -  ", event: Reject{}}, // the rest of the pass prunes what it rejects
		{want: "-   -   m   m   m   ms  msr mF  -   -  ", event: Line{Revisions: map[domain.Branch]domain.Revision{domain.Main: revisionWith(t, all.Lessons...)}, Pending: all}},
		{want: "r   br  r   mr  mr  msr msr mrF rx  -  ", event: Queue{Draft: all}},
		{want: "m   m   mr  m   mr  m   mr  -   m   -  ", event: Remember{Draft: draftWith(), Rule: docs}},
		{want: "r   br  r   mr  mr  msr msr -   rx  -  ", event: Remember{Draft: draftWith(), Rule: risky, Waits: true}},

		{want: "-   -   -   mF  mrF msF msrF mF -   -  ", event: Freeze{Frozen: true}},
		{want: "-   b   r   m   mr  ms  msr m   x   xR ", event: Freeze{}},
		{want: "-   xR  xR  xR  xR  xR  xR  xFR xR  xR ", event: Retire{Reason: domain.Retirement{Code: domain.RetiredByPerson}}},
		{want: "-   -   -   -   -   -   -   -   -   m  ", event: Restore{}},
		{want: "-   -   -   -   -   -   -   -   x   m  ", event: Restore{Rejections: []string{"0123456789"}}},
		{want: "-   -   -   m   m   m   m   mF  -   -  ", event: Rollback{To: other}},
		{want: "-   -   -   m   m   m   m   -   -   -  ", event: Merge{Draft: more}},
		{want: "r   -   -   -   -   -   -   -   -   -  ", event: createEvent{files: live.Files}},
		{want: "-   -   -   m   mr  ms  msr mF  -   -  ", event: Edit{Base: live, Side: domain.Main, Files: edited, pending: all}},
		{want: "-   -   -   m   mr  ms  msr mF  -   -  ", event: Amend{Branch: domain.Main, Revision: other}},

		{want: "m   m   m   m   m   m   m   mF  m   -  ", event: Import{Revision: other}},
		{want: "r   r   r   mr  mr  msr msr mrF rx  -  ", event: Import{Revision: other, Holds: domain.NoteHolds("it has a script")}},
		{want: "m   m   m   m   m   m   m   -   m   -  ", event: Receive{Revision: other}},
		{want: "-   -   -   mr  -   msr -   mrF -   -  ", event: Offer{Revision: other, Holds: domain.NoteHolds("it is from a branch")}},

		{want: "0   b   r   m   mr  ms  msr mF  x   xR ", event: Recount{}},
		{want: "0   b   r   m   mr  ms  msr mF  x   xR ", event: Rewrite{Commit: strings.Clone}},
		{want: "0   b   r   m   mr  ms  msr mF  x   xR ", event: Scrub{}},
		{want: "-   -   -   m   mr  ms  msr mF  -   -  ", event: Unwanted{Unwanted: true}},
		{want: "-   b   r   m   mr  ms  msr mF  x   xR ", event: Folder{Folder: "skills"}},
		{want: "-   b   r   m   mr  ms  msr mF  x   xR ", event: Follow{State: domain.FolderState{Folder: "skills", Stamp: "1"}}},
		{want: "-   x   x   x   x   x   x   xF  x   xR ", event: Follow{State: domain.FolderState{Folder: "skills"}}},
		{want: "-   -   -   -   -   -   -   -   -   xR ", event: Redirect{Into: "check-shop"}},
	}
}

func TestEveryEventInEveryState(t *testing.T) {
	for n, r := range table(t) {
		for i, want := range strings.Fields(r.want) {
			p, pair := passIn(t, states[i]), fmt.Sprintf("row %d, %T in %s", n, r.event, states[i])
			if _, _ = next(p.stateOf(name), r.event, time.Now()); !reflect.DeepEqual(p.stateOf(name), passIn(t, states[i]).stateOf(name)) {
				t.Errorf("%s: planning changed the state", pair)
			}
			err := p.Apply(name, r.event)
			after := p.stateOf(name)
			got := describe(after)
			if errors.Is(err, fault.ErrInvalid) || errors.Is(err, fault.ErrNotFound) {
				got = "-"
			} else if err != nil || len(p.Skipped) > 0 {
				t.Errorf("%s: %v %v", pair, err, p.Skipped)
			}
			if got != want {
				t.Errorf("%s: got %s, want %s (%v)", pair, got, want, err)
			}
			if _, staged := after.versions[domain.Staging]; staged != (after.life.Trial != nil) {
				t.Errorf("%s: the trial is %v, with the branches %s", pair, after.life.Trial, describe(after))
			}
			ended := strings.Contains(states[i], "s") && after.life.Trial == nil
			if ended && !slices.ContainsFunc(p.Changes, func(c client.SkillChange) bool {
				return c.Change == client.SkillTrialEnded || c.Change == client.SkillPromoted || c.Change == client.SkillDiscarded
			}) {
				t.Errorf("%s: the trial ended, and the report is %v", pair, p.Changes)
			}
		}
	}
}

func TestTheTableHasEveryEvent(t *testing.T) {
	listed := map[string]bool{}
	for _, r := range table(t) {
		if listed[reflect.TypeOf(r.event).Name()] = true; len(strings.Fields(r.want)) != len(states) {
			t.Errorf("the row of %T lacks a state", r.event)
		}
	}
	files, _ := filepath.Glob("*.go")
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range regexp.MustCompile(`(?m)^func \((?:e )?(\w+)\) plan\(`).FindAllSubmatch(source, -1) {
			if !listed[string(m[1])] {
				t.Errorf("%s is not in the table", m[1])
			}
			delete(listed, string(m[1]))
		}
	}
	if len(listed) > 0 {
		t.Errorf("the source of these events was not found: %v", listed)
	}
}

func TestADecisionNamesTheVersionThatWasSeen(t *testing.T) {
	for _, c := range []struct {
		state, seen string
		event       func(seen string) Event
	}{
		{"msr", "at-staging", func(seen string) Event { return promoteEvent{seen: seen} }},
		{"msr", "at-staging", func(seen string) Event { return Discard{Seen: seen} }},
		{"msr", "at-review", func(seen string) Event { return Approve{Seen: seen} }},
		{"msr", "at-review", func(seen string) Event { return Reject{Seen: seen} }},
		{"msr", "at-main", func(seen string) Event { return Freeze{Seen: seen, Frozen: true} }},
		{"mF", "at-main", func(seen string) Event { return Freeze{Seen: seen} }},
		{"msr", "at-main", func(seen string) Event { return Retire{Seen: seen} }},
		{"msr", "at-main", func(seen string) Event { return Rollback{Seen: seen, To: revisionWith(t, gen)} }},
		{"msr", "at-main", func(seen string) Event { return Merge{Seen: seen, Draft: draftWith(gen, lint, docs)} }},
		{"xR", "at-retired", func(seen string) Event { return Restore{Seen: seen} }},
	} {
		p := passIn(t, c.state)
		if err := p.Apply(name, c.event("earlier")); !errors.Is(err, fault.ErrMoved) || describe(p.stateOf(name)) != c.state {
			t.Errorf("%T on another version gave %v", c.event(""), err)
		}
		if err := p.Apply(name, c.event(c.seen)); err != nil {
			t.Errorf("%T on the version that was seen gave %v", c.event(""), err)
		}
	}
}
