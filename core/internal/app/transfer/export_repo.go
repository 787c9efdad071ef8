package transfer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/repo"
	"github.com/knack/knack/sdk/client"
)

// ExportToRepo merges the live skills and rules of a checkout's project into its files. It commits nothing.
func (svc *Service) ExportToRepo(ctx context.Context, req client.RepoExportRequest) (client.RepoExport, error) {
	if err := fault.CheckPath(req.Dir); err != nil {
		return client.RepoExport{}, err
	}
	if !disk.IsFolder(req.Dir) || svc.home.IsTenant() {
		return client.RepoExport{}, fault.Invalid("%s is not a folder that this library can export to\nhint: name a folder of the project's checkout", req.Dir)
	}
	unlock, err := svc.home.Lock(ctx)
	if err != nil {
		return client.RepoExport{}, err
	}
	defer unlock()
	p, err := svc.passes.Begin(req.Check)
	if err != nil {
		return client.RepoExport{}, err
	}
	export, err := p.gatherForRepo(ctx, req)
	if err != nil {
		return client.RepoExport{}, err
	}
	plan, err := repo.NewPlan(export)
	if err != nil {
		return client.RepoExport{}, fault.Invalid("nothing was exported: %v\nhint: mend that file, and export again", err)
	}
	if !req.Check {
		if err := p.applyToRepo(ctx, export.Root, plan); err != nil {
			return client.RepoExport{}, err
		}
		plan.Problems = append(plan.Problems, plan.Ignored(func(path string) bool {
			tracked, _ := library.Tracked(export.Root, path) // in doubt, the person is told
			return tracked
		})...)
	}
	result := client.RepoExport{Root: export.Root, Skills: lists.OrEmpty(plan.Skills), Rules: len(export.Rules), Files: []client.Write{}, Skipped: lists.OrEmpty(p.Skipped)}
	for _, c := range plan.Changes {
		action := client.ActionUpdate
		if c.New {
			action = client.ActionWrite
		} else if c.Remove {
			action = client.ActionRemove
		}
		result.Files = append(result.Files, client.Write{Action: action, Path: c.Path})
	}
	for _, problem := range plan.Problems {
		result.Skipped = append(result.Skipped, client.Problem(problem))
	}
	return result, nil
}

// gatherForRepo returns what may be exported to a checkout. It adds a warning to the pass for each skill that may not.
func (p *Pass) gatherForRepo(ctx context.Context, req client.RepoExportRequest) (e repo.Export, _ error) {
	root, projects, err := p.deliver.CheckoutOf(req.Dir)
	switch {
	case err != nil:
		return e, err
	case root == "":
		return e, fault.Invalid("%s is not in a git checkout\nhint: name a folder of the project's checkout", req.Dir)
	case len(projects) == 0 && !req.Check:
		return e, fault.Invalid("knack has learnt nothing about the project in %s\nhint: run `knack learn`; `knack project list` shows the projects that it knows", root)
	}
	// Whoever exports has finished editing.
	edited, unabsorbed := p.deliver.AbsorbEditsNow()
	if edited {
		if err := p.Process(ctx); err != nil {
			return e, err
		}
		if !p.DryRun {
			p.PutOff("", p.deliver.WriteHints())
		}
	}
	named := len(req.Names) > 0
	e = repo.Export{Root: root, Held: map[string][]domain.Lesson{}, Installed: p.svc.installer.Installed, HoldAll: named || len(projects) == 0 || len(p.Shelf.Damaged) > 0}
	p.Skipped = append(p.Skipped, p.Shelf.Problems()...)
	names := slices.DeleteFunc(p.Shelf.Names(), func(name string) bool { return !slices.Contains(projects, p.Shelf.Skills[name][domain.Main].Project) })
	for _, name := range req.Names {
		if !slices.Contains(names, name) {
			return e, fault.Invalid("%s is not a live skill of the project in %s\nhint: `knack skill list` shows each skill's state and project", name, root)
		}
	}
	for _, name := range names {
		live := p.Shelf.Skills[name][domain.Main]
		// An adopted skill stays the person's own, unless they name it.
		if (named || live.Adopted() != nil) && !slices.Contains(req.Names, name) || slices.Contains(unabsorbed, name) {
			e.Held[name] = live.Lessons
		} else if err := p.addForRepo(&e, name, live, named); err != nil && named {
			return e, err
		} else if err != nil {
			reason, _ := fault.SplitHint(err)
			e.Held[name], p.Skipped = live.Lessons, append(p.Skipped, client.Problem{Path: name, Reason: reason})
		}
	}
	e.Key, err = p.Store.MakeExportKey()
	return e, err
}

// addForRepo adds a skill and its rules to an export, if it may leave this machine.
func (p *Pass) addForRepo(e *repo.Export, name string, live skillset.Version, named bool) error {
	if err := p.svc.mayLeave(name, live, named); err != nil {
		return err
	}
	s, rules := live.ForRepo(name)
	// Package verify knows a home folder only in the usual places.
	if home := filepath.ToSlash(p.Home.Env.Home); len(home) > 1 {
		for _, file := range lists.SortedKeys(s.Files) {
			if bytes.Contains(s.Files[file], []byte(home+"/")) {
				return fault.Invalid("skill %s may not leave this machine: %s has a path in your home folder\nhint: reword that line in the installed skill", name, file)
			}
		}
	}
	e.Skills, e.Rules = append(e.Skills, s), append(e.Rules, rules...)
	return nil
}

// applyToRepo writes the files, and then installs, which takes the replaced links out of git's exclude file.
func (p *Pass) applyToRepo(ctx context.Context, root string, plan repo.Plan) error {
	err := p.svc.installer.Release(plan.Replaced)
	if err == nil {
		err = plan.Apply()
	}
	if err != nil {
		err = fmt.Errorf("the export is unfinished: %w", err)
	}
	if !p.deliver.HasInstalled() && len(plan.Replaced) == 0 {
		return err
	}
	installation, failure := p.deliver.InstallUnlessPaused(ctx, root, true)
	for _, problem := range installation.Problems {
		if slices.Contains(installation.Unfinished, problem.Path) {
			p.Skipped = append(p.Skipped, problem)
		}
	}
	return errors.Join(err, failure)
}
