package demo

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/knack/knack/sdk/client"
)

// Prepare writes the settings that [Home.Fill] needs before the hub opens.
func (h Home) Prepare() error {
	if err := os.MkdirAll(h.path(".knack"), 0o700); err != nil {
		return err
	}
	return os.WriteFile(h.path(".knack/config.yaml"), []byte(config), 0o600)
}

// team acts out the plot. It only writes logs and calls the API.
type team struct {
	home Home
	// owner is a client of the hub's owner, and remote one that needs a token.
	owner, remote *client.Client
	projects      map[string]*project
	members       map[string]*client.Client
}

// Fill has the hub in h learn from the sample, and from made-up logs of the weeks before now.
// Owner is a client of its owner, and remote one that reaches it as a member does.
func (h Home) Fill(ctx context.Context, owner, remote *client.Client, now time.Time) error {
	t := team{home: h, owner: owner, remote: remote, projects: map[string]*project{}, members: map[string]*client.Client{}}
	for name := range checksOf {
		var err error
		if t.projects[name], err = readProject(name); err != nil {
			return err
		}
	}
	if _, err := owner.Register(ctx, client.FolderRequest{Path: h.path("exports")}); err != nil {
		return err
	}
	const cutShort = `{"type":"session_meta","payload":{"id":"01a2` + "\n"
	if err := os.WriteFile(h.path(".codex/sessions/rollout-damaged.jsonl"), []byte(cutShort), 0o600); err != nil {
		return err
	}
	day := now.UTC().Truncate(24 * time.Hour)
	for _, c := range plot {
		day = day.AddDate(0, 0, -c.days)
	}
	for i, c := range plot {
		if err := t.play(ctx, c, day); err != nil {
			return fmt.Errorf("chapter %d of the demo: %w", i+1, err)
		}
		day = day.AddDate(0, 0, c.days)
	}
	return nil
}

func (t team) play(ctx context.Context, c chapter, first time.Time) error {
	for i, w := range c.work {
		offered, load, err := t.skillsFor(ctx, w)
		if err != nil {
			return err
		}
		for n := range w.sessions {
			p := t.projects[w.project]
			script, err := p.nextScript(load, w.parts)
			if err != nil {
				return err
			}
			day := first.AddDate(0, 0, (i+n*c.days/w.sessions)%c.days)
			if err := t.home.writeSession(p, script, day, offered); err != nil {
				return err
			}
		}
	}
	if _, err := t.owner.Learn(ctx, client.LearnRequest{}, nil); err != nil {
		return err
	}
	for _, do := range c.then {
		if err := do(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

// skillsFor returns the skills that are listed to the sessions of w, and the step that loads one.
func (t team) skillsFor(ctx context.Context, w work) (offered []string, load string, err error) {
	if offered, err = t.liveSkills(ctx, w.project); err != nil || w.loads == unaided {
		return offered, "", err
	}
	skill, err := t.skillWith(ctx, w.project, checksOf[w.project])
	if err == nil {
		skill, err = t.owner.Skill(ctx, skill.Name, string(w.loads))
	}
	_, body, _ := strings.Cut(skill.Text, "\n---\n")
	return offered, fmt.Sprintf("@skill %s %s %s\n%s", skill.Name, w.loads, skill.Commit, body), err
}

func (t team) liveSkills(ctx context.Context, project string) (names []string, err error) {
	skills, err := t.owner.Skills(ctx)
	for _, s := range skills {
		if s.Project == projectID(project) && s.Main != "" {
			names = append(names, s.Name)
		}
	}
	return names, err
}

// skillWith returns the project's live skill that has the given words.
func (t team) skillWith(ctx context.Context, project, words string) (client.SkillVersion, error) {
	names, err := t.liveSkills(ctx, project)
	if err != nil {
		return client.SkillVersion{}, err
	}
	for _, name := range names {
		if skill, err := t.owner.Skill(ctx, name, string(live)); err != nil || strings.Contains(skill.Text, words) {
			return skill, err
		}
	}
	return client.SkillVersion{}, fmt.Errorf("no live skill of %s says %q", project, words)
}

// A deed is something that a person does. It names a skill by its project and some of its words.
type deed func(context.Context, team) error

func freeze(project, words string) deed {
	return func(ctx context.Context, t team) error {
		skill, err := t.skillWith(ctx, project, words)
		if err == nil {
			_, err = t.owner.FreezeSkill(ctx, skill.Name)
		}
		return err
	}
}

// edit adds a remark to the lesson that has the words, by hand, in the installed skill.
func edit(project, words, remark string) deed {
	return func(ctx context.Context, t team) error {
		skill, err := t.skillWith(ctx, project, words)
		if err != nil {
			return err
		}
		path := t.home.path("work/" + project + "/.agents/skills/" + skill.Name + "/SKILL.md")
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		line := regexp.MustCompile(`(?m)^- .*` + regexp.QuoteMeta(words) + `.*`)
		return os.WriteFile(path, line.ReplaceAll(text, []byte("$0 "+remark)), 0o600)
	}
}

// join gives a teammate a token, with which they sync some projects. It is an admin's, since no other sees the owner's library.
func join(member string, projects ...string) deed {
	return func(ctx context.Context, t team) error {
		token, err := t.owner.CreateToken(ctx, client.TokenRequest{Name: member, Role: client.Admin})
		if err != nil {
			return err
		}
		var req client.OfferRequest
		for _, name := range projects {
			req.Projects = append(req.Projects, projectID(name))
		}
		t.members[member] = t.remote.WithToken(token.Secret)
		_, err = t.members[member].Offer(ctx, req)
		return err
	}
}

// propose has a member send an edit that adds a line.
func propose(member, project, words, line string) deed {
	return func(ctx context.Context, t team) error {
		skill, err := t.skillWith(ctx, project, words)
		if err != nil {
			return err
		}
		receipt, err := t.members[member].Upload(ctx, client.Upload{Edits: []client.SkillEdit{{
			SkillRef: client.SkillRef{Name: skill.Name, Side: skill.Side, Commit: skill.Commit},
			Files:    map[string][]byte{"SKILL.md": []byte(skill.Text + line + "\n")},
		}}})
		if err == nil && len(receipt.Refused) > 0 {
			return fmt.Errorf("the edit by %s: %s", member, receipt.Refused[0].Reason)
		}
		return err
	}
}
