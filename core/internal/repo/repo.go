// Package repo writes a project's skills and rules into one of its checkouts, as plain files for a person to commit.
// Package repotext decides their text.
package repo

import (
	"bytes"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/checkout"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/repo/repotext"
)

// Export is what a library has for a checkout.
type Export struct {
	// Root is the checkout's top folder, with links resolved.
	Root   string
	Key    repotext.Key
	Skills []repotext.Skill
	Rules  []repotext.Rule
	// Held has the lessons of each live skill that is not among Skills, by its name. What was exported of it stays.
	Held map[string][]domain.Lesson
	// HoldAll keeps what was exported of every skill that is not among Skills.
	HoldAll bool
	// Installed reports whether a path is a link or a copy that knack installed, and so may be replaced.
	Installed func(path string) bool
}

// Change is a change to one file.
type Change struct {
	Path string
	// New says that there is no such file yet, and Remove that it is to go.
	New, Remove bool
	content     []byte
	mode        fs.FileMode
}

// Problem is something that the person should know about a path.
type Problem struct{ Path, Reason string }

// Plan is what an export would do.
type Plan struct {
	root    string
	Changes []Change
	// Replaced are the installed links and copies, which must be taken away first.
	Replaced []string
	// Skills are the names of the library's skills that the checkout will have.
	Skills   []string
	Problems []Problem
	// kept holds each AGENTS.md, SKILL.md and the like that is part of the export.
	kept []string
}

// planner builds a plan.
type planner struct {
	Export
	Plan
}

// NewPlan reads the checkout, and writes nothing. It fails if a file that it would merge into is damaged.
func NewPlan(e Export) (Plan, error) {
	p := planner{Export: e, Plan: Plan{root: e.Root}}
	if err := p.planSkills(); err != nil {
		return Plan{}, err
	}
	err := p.planRules()
	return p.Plan, err
}

func (p *planner) warn(path, format string, args ...any) {
	p.Problems = append(p.Problems, Problem{path, fmt.Sprintf(format, args...)})
}

// resolve returns the real place of a path from the root. It refuses a link that leads out of the work tree, since a
// cloned repository can hold any link.
func (p *planner) resolve(rel string) (path string, ok bool) {
	path = filepath.Join(p.Root, filepath.FromSlash(rel))
	resolved := disk.RealPath(path)
	if !isInWorkTree(p.Root, resolved) {
		p.warn(path, "a link leads from here to %s, where knack does not write; remove the link to export here", resolved)
		return "", false
	}
	return resolved, true
}

func isInWorkTree(root, path string) bool {
	parts := strings.Split(strings.ToLower(filepath.ToSlash(strings.TrimPrefix(path, root))), "/")
	return disk.Within(root, path) && !slices.Contains(parts, ".git")
}

// Apply makes the changes. Each file changes in one step.
func (p Plan) Apply() error {
	for _, c := range p.Changes {
		if disk.RealParent(c.Path) != c.Path {
			return fmt.Errorf("a folder above %s has become a link", c.Path)
		}
		if !c.Remove {
			if err := disk.WriteFile(c.Path, c.content, c.mode); err != nil {
				return err
			}
			continue
		}
		if err := disk.RemoveFile(c.Path); err != nil {
			return err
		}
		for dir := filepath.Dir(c.Path); dir != p.root && disk.RemoveEmptyFolder(dir); {
			dir = filepath.Dir(dir)
		}
	}
	return nil
}

// Ignored returns a problem for each exported file that git would not add. Tracked reports whether git has a file already.
func (p Plan) Ignored(tracked func(path string) bool) (problems []Problem) {
	for _, path := range p.kept {
		if checkout.Ignores(p.root, path) && !tracked(path) {
			if filepath.Base(path) == domain.SkillFile {
				path = filepath.Dir(path)
			}
			problems = append(problems, Problem{path, "git ignores this, so no clone would get it; add it with `git add -f`, or change your .gitignore"})
		}
	}
	return problems
}

// setFile adds the change, if any, that gives a file a content. Was is the file as it is.
func (p *planner) setFile(path string, was disk.SharedFile, content []byte, mode fs.FileMode) {
	if !was.Exists || !bytes.Equal(was.Text, content) || was.Perm != mode {
		p.Changes = append(p.Changes, Change{Path: path, New: !was.Exists, content: content, mode: mode})
	}
}
