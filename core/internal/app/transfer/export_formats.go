package transfer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/fault"

	"github.com/knack/knack/core/internal/bundle"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// packer returns the function that makes an archive in a format, and whether the format is a folder.
func (svc *Service) packer(ctx context.Context, format client.ExportFormat) (pack func([]exported) ([]byte, error), folder bool, err error) {
	switch format {
	case client.BundleFormat:
		return func(all []exported) ([]byte, error) { return fits(bundle.Write(bundled(all))) }, false, nil
	case client.SkillFormat:
		return zipped(func(all []exported) (bundle.Files, error) {
			if len(all) > 1 {
				return nil, fault.Invalid("a .skill file holds one skill, not %d\nhint: name one, such as %s", len(all), all[0].Name)
			}
			return bundle.Folders("", bundled(all)), nil
		}), false, nil
	case client.FolderFormat:
		return zipped(func(all []exported) (bundle.Files, error) { return bundle.Folders("", bundled(all)), nil }), true, nil
	case client.MarketplaceFormat:
		return zipped(func(all []exported) (bundle.Files, error) { return bundle.Marketplace(bundled(all)) }), true, nil
	}
	adapters, _, err := svc.adapterset.WorkingAdapters()
	if err != nil {
		return nil, false, err
	}
	known := []string{string(client.BundleFormat), string(client.SkillFormat), string(client.FolderFormat), string(client.MarketplaceFormat)}
	for _, a := range adapters {
		if !slices.ContainsFunc(a.Manifest.Targets, func(t adapter.Target) bool { return t.Scope == adapter.ProjectScope }) {
			continue
		}
		if known = append(known, a.Manifest.Name); a.Manifest.Name == string(format) {
			return zipped(func(all []exported) (bundle.Files, error) {
				return svc.layOut(ctx, install.Agent{Manifest: a.Manifest, Emit: a.Emit}, all)
			}), true, nil
		}
	}
	return nil, false, fault.Invalid("there is no format %q\nhint: the formats are %s", format, strings.Join(known, ", "))
}

func (svc *Service) layOut(ctx context.Context, agent install.Agent, all []exported) (bundle.Files, error) {
	skills := make([]install.Skill, len(all))
	for i, s := range all {
		skills[i] = install.Skill{Name: s.Name, Commit: s.commit, Side: domain.Main, Files: s.Files}
	}
	files, err := svc.installer.Layout(ctx, agent, skills)
	if err != nil {
		return nil, fmt.Errorf("adapter %s: %w", agent.Manifest.Name, err)
	}
	return files, nil
}

func zipped(lay func([]exported) (bundle.Files, error)) func([]exported) ([]byte, error) {
	return func(all []exported) ([]byte, error) {
		files, err := lay(all)
		if err != nil {
			return nil, err
		}
		return fits(bundle.Zip(files, bundle.Executables(files, bundled(all))...))
	}
}

func fits(archive []byte, err error) ([]byte, error) {
	if err != nil {
		return nil, fault.Invalid("these skills cannot be packed: %v\nhint: name fewer skills, or leave out --history", err)
	}
	return archive, nil
}

func bundled(all []exported) []bundle.Skill {
	skills := make([]bundle.Skill, len(all))
	for i, s := range all {
		skills[i] = s.Skill
	}
	return skills
}
