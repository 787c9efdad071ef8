package install

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/plugins"
	"github.com/knack/knack/sdk/adapter"
)

var (
	keyPattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_.-]*$`)
	// runningKey matches a key under which an agent would run a listed file, not read it.
	runningKey = regexp.MustCompile(`(?i)cmd|command|exec|hook|shell|plugin|(^|[_.-])script|^(run|load|editor)$`)
)

// proposer validates one agent's proposals for one scope, and adds them to the goal.
type proposer struct {
	*gatherer
	scope    scope
	manifest adapter.Manifest
	env      place.Env
	taken    map[string]bool
	// files has the real path of each proposed file, and "" for a refused one.
	files map[targetFile]string
}

type targetFile struct{ target, path string }

// unsafeLinkError is a link that would carry a write elsewhere. A cloned
// repository can hold any link.
type unsafeLinkError struct{ path, resolved string }

func (e *unsafeLinkError) Error() string {
	return "a link leads from here to " + e.resolved + ", where knack does not write; remove the link to install here"
}

func (p proposer) accept(proposal adapter.Proposal) error {
	switch proposal.Type {
	case adapter.LinkProposal:
		return p.link(proposal)
	case adapter.FileProposal:
		return p.file(proposal)
	case adapter.EntryProposal:
		return p.entry(proposal)
	}
	return fmt.Errorf("unknown type of proposal %q", proposal.Type)
}

func (p proposer) link(proposal adapter.Proposal) error {
	skill, ok := p.scope.skills[proposal.Skill]
	if !ok {
		return fmt.Errorf("unknown skill %q", proposal.Skill)
	}
	if skill.adopted != nil {
		return p.linkAdopted(proposal.Target, skill)
	}
	_, dir, err := p.target(proposal.Target, adapter.SkillsTarget)
	if err != nil || p.taken[skill.Name] {
		return err
	}
	if skill.committed {
		return p.mirror(filepath.Join(dir, skill.Name), skill)
	}
	return p.place(filepath.Join(dir, skill.Name), skill)
}

// place asks for a link to a skill at path, or for a copy.
func (p proposer) place(path string, skill *rendered) error {
	_, err := p.add(path, want{
		purpose: purpose{Kind: skillKind, Skills: []string{skill.Name}}, files: skill.files, executable: skill.executable, link: skill.dir,
		copied: p.opts.Copy || skill.hasResources(),
	})
	return err
}

func (p proposer) file(proposal adapter.Proposal) error {
	id := targetFile{proposal.Target, proposal.Path}
	p.files[id] = ""
	if !isLocal(proposal.Path) {
		return fmt.Errorf("path %q is outside target %q", proposal.Path, proposal.Target)
	}
	if proposal.Skill != "" && p.scope.skills[proposal.Skill] == nil {
		return fmt.Errorf("unknown skill %q", proposal.Skill)
	}
	_, dir, err := p.target(proposal.Target, adapter.FilesTarget)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, proposal.Path)
	if resolved := disk.RealParent(path); resolved != path {
		return &unsafeLinkError{path, resolved}
	}
	if plugins.HoldsCredentials(proposal.Path) || disk.Within(p.opts.Dir, path) && !disk.Within(p.opts.Dir, dir) {
		return fmt.Errorf("path %q is where credentials or knack's own files are kept", proposal.Path)
	}
	if p.opts.Vet != nil {
		if err := p.opts.Vet(addedByAdapter(proposal.Content, slices.Collect(maps.Values(p.scope.skills)))); err != nil {
			return fmt.Errorf("file %q is not safe: %w", proposal.Path, err)
		}
	}
	skills := slices.DeleteFunc(lists.SortedKeys(p.scope.skills), func(name string) bool {
		return name != proposal.Skill && !strings.Contains(proposal.Content, p.scope.skills[name].marker)
	})
	if _, err := p.add(path, want{purpose: purpose{Kind: fileKind, Skills: skills}, files: content{itself: []byte(proposal.Content)}}); err != nil {
		return err
	}
	p.files[id] = path
	return nil
}

func (p proposer) entry(proposal adapter.Proposal) error {
	if !keyPattern.MatchString(proposal.Key) {
		return fmt.Errorf("%q is not a settings key", proposal.Key)
	}
	if runningKey.MatchString(proposal.Key) {
		return fmt.Errorf("its entry under %q could be run, and a settings entry may run only knack", proposal.Key)
	}
	file, proposed := p.files[targetFile{proposal.FileTarget, proposal.Path}]
	if !proposed {
		return fmt.Errorf("an entry names the file %q, which was not proposed", proposal.Path)
	}
	target, path, err := p.target(proposal.Target, adapter.YAMLTarget)
	if err != nil || file == "" {
		return err
	}
	w, err := p.add(path, want{purpose: purpose{Kind: settingsKind}, lists: map[string][]string{}})
	if err != nil {
		return err
	}
	w.lists[proposal.Key] = append(w.lists[proposal.Key], file)
	if shadowed, ok := p.declared(target.Shadows, adapter.YAMLTarget); ok {
		if other, ok := p.env.Resolve(shadowed.Path, p.scope.checkout); ok && disk.RealPath(other) != path {
			w.shadows = disk.RealPath(other)
		}
	}
	return nil
}

func (p proposer) declared(name string, kind adapter.TargetKind) (adapter.Target, bool) {
	for _, target := range p.manifest.Targets {
		if name != "" && target.Name == name && target.Kind == kind {
			return target, true
		}
	}
	return adapter.Target{}, false
}

// target returns a target of this scope with its real path. The person's own
// links lead anywhere; a checkout's must stay in it.
func (p proposer) target(name string, kind adapter.TargetKind) (adapter.Target, string, error) {
	target, ok := p.declared(name, kind)
	if !ok || target.Scope != p.scope.name() {
		return target, "", fmt.Errorf("no %s target %q is declared and granted in the %s scope", kind, name, p.scope.name())
	}
	root := p.scope.checkout
	path, ok := p.env.Resolve(target.Path, root)
	if !ok || root != "" && !disk.Within(root, path) {
		return target, "", fmt.Errorf("target %q names no place in the %s scope", name, p.scope.name())
	}
	resolved := disk.RealPath(path)
	if root == "" {
		return target, resolved, nil
	}
	if !disk.Within(root, resolved) || inGitFolder(filepath.ToSlash(strings.TrimPrefix(resolved, root))) ||
		kind == adapter.YAMLTarget && resolved != disk.RealParent(path) {
		return target, "", &unsafeLinkError{path, resolved}
	}
	return target, resolved, nil
}

// add returns the goal's want for path, which agents that want the same there share.
func (p proposer) add(path string, w want) (*want, error) {
	shared, ok := p.wants[path]
	if !ok {
		shared = &w
		shared.Checkout = p.scope.checkout
		p.wants[path] = shared
	} else if shared.Kind != w.Kind || !maps.EqualFunc(shared.files, w.files, bytes.Equal) {
		return nil, fmt.Errorf("%s is already proposed with other content", path)
	}
	shared.Agents = lists.Union(shared.Agents, []string{p.manifest.Name})
	return shared, nil
}
