// Package install makes the agents' folders agree with the skills that should
// be installed, and can take everything back.
//
// It changes only what its ledger says it wrote. The ledger is saved before a
// change as well as after, so a killed process leaves nothing unaccounted for.
package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/sdk/adapter"
)

// Agent is an agent that is present. Its manifest lists only the targets that
// it was granted.
type Agent struct {
	Manifest adapter.Manifest
	Emit     func(context.Context, adapter.EmitRequest) ([]adapter.Proposal, error)
}

// Skill is a revision to install.
type Skill struct {
	Name, Commit string
	Side         domain.Branch
	// Files are as committed, with no marker.
	Files      map[string][]byte
	Executable domain.Executables
	// Checkouts are the top folders of the skill's project. They need not be in git.
	Checkouts []string
	// Personal sends the skill to the user's folders in place of Checkouts.
	Personal bool
	// Adopted, if set, says where the person keeps the original. Only the agents that do not read it there get the skill.
	Adopted *domain.Adopted
	// Frozen leaves the skill as it is installed. Only its Name counts.
	Frozen bool
}

// Options configure an [Installer].
type Options struct {
	// Dir is knack's home, which holds the ledger and the rendered skills.
	Dir string
	Env place.Env
	// Copy installs copies in place of links.
	Copy bool
	// Vet, if set, refuses the content of a file that an adapter proposes.
	Vet func(text string) error
	// Tracked, if set, reports whether git tracks a file in the checkout at root.
	Tracked func(root, path string) (bool, error)
}

// Action says what a [Change] does.
type Action string

// The actions.
const (
	// Link links a skill's folder.
	Link Action = "link"
	// Copy copies a skill's folder.
	Copy Action = "copy"
	// Write makes an adapter's file or a rendered skill.
	Write Action = "write"
	// Entry sets knack's entries in a file that is not knack's own.
	Entry Action = "entry"
	// Update brings what is there up to date, or takes knack's entries out of it.
	Update Action = "update"
	// Remove deletes a link, a file or a folder.
	Remove Action = "remove"
)

// Change is a change to one path, in which links are resolved.
type Change struct {
	Action Action
	Path   string
	// Skill is empty unless the path holds just one skill.
	Skill string
	// Agents is empty for a rendered skill and for git's exclude file.
	Agents []string
}

// Problem is something that was not installed or not removed.
type Problem struct {
	// Path is empty if the problem has no place.
	Path string
	// Reason names the cause and the next step.
	Reason string
	// Cause is the first part of Reason, without the next step. Only an adapter's failure has one.
	Cause string
	// Fault is false where knack stands back from what is the person's.
	Fault bool
	// Edited names the skill that agents get from Path as the person edited it, if there is just one.
	Edited string
}

// Plan is the difference between the disk and what should be installed.
type Plan struct {
	Changes  []Change
	Problems []Problem
	goal     *goal
}

// Placement is a path through which agents get a skill. Skill is empty for a
// settings file, and for a file that holds no skill's marker.
type Placement struct {
	Skill, Path string
	Agents      []string
}

// Installer installs skills. It is safe for concurrent use, by one process.
type Installer struct {
	opts    Options
	symlink func(target, path string) error

	mu     sync.Mutex
	ledger ledger
	// damage is why the ledger could not be read, until an uninstall replaces it.
	damage error
}

// Open reads the ledger. It writes nothing.
func Open(opts Options) (*Installer, error) {
	dir, err := filepath.Abs(opts.Dir)
	if err != nil {
		return nil, fmt.Errorf("find knack's home: %w", err)
	}
	opts.Dir = disk.RealPath(dir)
	saved, err := loadLedger(opts.Dir)
	if disk.IsDamaged(err) {
		return &Installer{opts: opts, symlink: os.Symlink, damage: err}, nil
	} else if err != nil {
		return nil, err
	}
	return &Installer{opts: opts, symlink: os.Symlink, ledger: saved}, nil
}

// Plan says what it would take for exactly these skills to be installed, and
// writes nothing. It fails only if ctx ends or the ledger is damaged. An agent
// whose emit fails keeps what it has. Checkouts are searched for committed skills, even if none of the skills is theirs.
func (in *Installer) Plan(ctx context.Context, agents []Agent, skills []Skill, checkouts ...string) (Plan, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.damage != nil {
		return Plan{}, in.damage
	}
	g := gather(ctx, in.opts, in.ledger.relocated(), agents, skills, checkouts)
	if err := ctx.Err(); err != nil {
		return Plan{}, err
	}
	return in.reconcile(g).plan(), nil
}

// PlanUninstall says what it would take to remove all that knack installed, and to leave the person their own skills.
// Checkouts that have moved, and what the ledger lacks, are looked for. What the person edited is kept, and a Problem says where.
func (in *Installer) PlanUninstall(l Leaving) Plan {
	in.mu.Lock()
	defer in.mu.Unlock()
	g := &goal{uninstall: true, own: l.Own}
	g.strays, g.problems = in.findStrays(l)
	return in.reconcile(g).plan()
}

// Apply carries out a plan and returns what was done. It looks at the disk
// afresh, so an edit made since planning is safe. A change that fails becomes a
// Problem; the error is for a ledger that cannot be saved.
func (in *Installer) Apply(p Plan) (Plan, error) {
	if p.goal == nil {
		return Plan{}, nil
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	r := in.reconcile(p.goal)
	for path := range r.old {
		_ = disk.RemoveIfThere(path + disk.TempSuffix) // left by a kill, and harmless if it stays
	}
	if err := in.saveMoved(p.goal.strays.found); err != nil {
		return Plan{}, fmt.Errorf("save the list of checkouts that are gone: %w", err)
	}
	if err := in.save(r.writeAhead(lists.Union(in.ledger.Folders, p.goal.strays.folders))); err != nil {
		return Plan{}, err
	}
	r.closeRendered()
	done := r.run()
	return done, in.save(ledger{Records: r.next, Folders: r.prune(in.ledger.Folders)})
}

// Placements returns where skills are installed, sorted by path.
func (in *Installer) Placements() []Placement {
	in.mu.Lock()
	defer in.mu.Unlock()
	var placements []Placement
	for _, path := range lists.SortedKeys(in.ledger.Records) {
		rec := in.ledger.Records[path]
		if len(rec.Agents) == 0 {
			continue
		}
		skills := rec.Skills
		if len(skills) == 0 {
			skills = []string{""}
		}
		for _, skill := range skills {
			placements = append(placements, Placement{Skill: skill, Path: path, Agents: slices.Clone(rec.Agents)})
		}
	}
	return placements
}

// Checkouts returns the sorted top folders in which skills are installed.
func (in *Installer) Checkouts() []string {
	in.mu.Lock()
	defer in.mu.Unlock()
	roots := map[string]bool{}
	for _, rec := range in.ledger.Records {
		roots[rec.Checkout] = true
	}
	delete(roots, "")
	return lists.SortedKeys(roots)
}

func (in *Installer) save(l ledger) error {
	if err := l.save(in.opts.Dir); err != nil {
		return fmt.Errorf("save the list of installed files: %w", err)
	}
	in.ledger, in.damage = l, nil
	return nil
}
