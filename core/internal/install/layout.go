package install

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/knack/knack/sdk/adapter"
)

// Layout returns the files that an agent wants for the skills in an empty
// checkout, by their path from its root. It writes nothing. Links become copies
// with no marker, and settings name files by relative paths, so that the files can move.
func (in *Installer) Layout(ctx context.Context, agent Agent, skills []Skill) (map[string][]byte, error) {
	l := layout{manifest: agent.Manifest, vet: in.opts.Vet, skills: map[string]Skill{}, files: content{}, lists: map[string]map[string][]string{}}
	req := adapter.EmitRequest{Scope: adapter.ProjectScope}
	for _, s := range skills {
		r, err := render(s, "")
		if err != nil {
			return nil, fmt.Errorf("skill %s: %w", s.Name, err)
		}
		l.skills[s.Name], l.rendered, req.Skills = s, append(l.rendered, r), append(req.Skills, r.Skill)
	}
	proposals, err := agent.Emit(ctx, req)
	if err != nil {
		return nil, err
	}
	for _, proposal := range entriesLast(proposals) {
		if err := l.accept(proposal); err != nil {
			return nil, err
		}
	}
	for file, lists := range l.lists {
		if l.files[file], err = yaml.Marshal(lists); err != nil {
			return nil, err
		}
	}
	return l.files, nil
}

// layout holds an agent's proposals to the rules of [proposer], with no disk to look at.
type layout struct {
	manifest adapter.Manifest
	vet      func(text string) error
	skills   map[string]Skill
	rendered []*rendered
	files    content
	// lists holds each settings file's lists by key.
	lists map[string]map[string][]string
}

func (l layout) accept(p adapter.Proposal) error {
	switch p.Type {
	case adapter.LinkProposal:
		skill, ok := l.skills[p.Skill]
		if !ok {
			return fmt.Errorf("unknown skill %q", p.Skill)
		}
		dir, err := l.locate(p.Target, adapter.SkillsTarget, skill.Name)
		for name, data := range skill.Files {
			l.files[dir+"/"+name] = data
		}
		return err
	case adapter.FileProposal:
		if l.vet != nil {
			if err := l.vet(addedByAdapter(p.Content, l.rendered)); err != nil {
				return fmt.Errorf("file %q is not safe: %w", p.Path, err)
			}
		}
		file, err := l.locate(p.Target, adapter.FilesTarget, p.Path)
		l.files[file] = []byte(p.Content)
		return err
	case adapter.EntryProposal:
		if !keyPattern.MatchString(p.Key) {
			return fmt.Errorf("%q is not a settings key", p.Key)
		}
		file, err := l.locate(p.FileTarget, adapter.FilesTarget, p.Path)
		if _, proposed := l.files[file]; err != nil || !proposed {
			return fmt.Errorf("an entry names the file %q, which was not proposed", p.Path)
		}
		settings, err := l.target(p.Target, adapter.YAMLTarget)
		if l.lists[settings] == nil {
			l.lists[settings] = map[string][]string{}
		}
		l.lists[settings][p.Key] = append(l.lists[settings][p.Key], file)
		return err
	}
	return fmt.Errorf("unknown type of proposal %q", p.Type)
}

func (l layout) locate(target string, kind adapter.TargetKind, name string) (string, error) {
	if !isLocal(name) {
		return "", fmt.Errorf("path %q is outside target %q", name, target)
	}
	dir, err := l.target(target, kind)
	return path.Join(dir, name), err
}

func (l layout) target(name string, kind adapter.TargetKind) (string, error) {
	if i := slices.IndexFunc(l.manifest.Targets, func(t adapter.Target) bool {
		return t.Name == name && t.Kind == kind && t.Scope == adapter.ProjectScope
	}); i >= 0 {
		for _, alternative := range l.manifest.Targets[i].Path {
			if rest, ok := strings.CutPrefix(alternative, "{checkout}/"); ok && isLocal(rest) {
				return rest, nil
			}
		}
	}
	return "", fmt.Errorf("no %s target %q is declared and granted in a checkout", kind, name)
}
