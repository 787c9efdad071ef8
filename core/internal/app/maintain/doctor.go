package maintain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/adapterset"
	"github.com/knack/knack/core/internal/app/deliver"

	"github.com/knack/knack/core/internal/config"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/install/setup"
	"github.com/knack/knack/core/internal/model"
	"github.com/knack/knack/sdk/client"
)

// Doctor examines the settings, the models, the adapters, the installed
// skills and what [core.Setup] registered. It makes a small call to each model.
func (svc *Service) Doctor(ctx context.Context) (client.Diagnosis, error) {
	var d client.Diagnosis
	parts := []func(context.Context) []client.Finding{svc.examineConfig, svc.examineModels, svc.examineEmbedder, svc.examineAdapters}
	if svc.home.Database != nil { // such a hub has nothing to do with this machine's agents
		parts = append(parts, svc.examineDatabase, svc.examineSkills)
	} else {
		parts = append(parts, svc.examineAgents, svc.examineSkills, svc.examineSetup)
	}
	for _, examine := range parts {
		d.Findings = append(d.Findings, examine(ctx)...)
	}
	return d, ctx.Err()
}

// Diagnose stands in for [Service.Doctor] when [core.Open] fails with err.
func Diagnose(err error) client.Diagnosis {
	finding := faultIn("home", err)
	if errors.Is(err, config.ErrInvalid) {
		finding = configFault(err)
	} else if errors.Is(err, fault.ErrAway) {
		finding.Part = "database"
	}
	return client.Diagnosis{Findings: []client.Finding{finding}}
}

func healthy(part, detail string) client.Finding {
	return client.Finding{Part: part, Health: client.HealthOK, Detail: detail}
}

func noteOn(part, detail, hint string) client.Finding {
	return client.Finding{Part: part, Health: client.HealthNote, Detail: detail, Hint: hint}
}

func faultIn(part string, err error) client.Finding {
	detail, hint := fault.SplitHint(err)
	if errors.Is(err, model.ErrCap) {
		return noteOn(part, "not tried, since "+detail, hint)
	}
	return client.Finding{Part: part, Health: client.HealthFault, Detail: detail, Hint: hint}
}

func configFault(err error) client.Finding {
	return faultIn("config", fmt.Errorf("%w\nhint: fix the file, or move it away to use the defaults; then run `knack doctor` again", err))
}

func (svc *Service) examineConfig(context.Context) []client.Finding {
	path := filepath.Join(svc.home.Dir, "config.yaml")
	cfg, warnings, err := config.Load(path, svc.home.Env.Getenv)
	if err != nil {
		return []client.Finding{configFault(err)}
	}
	findings := []client.Finding{healthy("config", path+" is valid")}
	if _, err := os.Stat(path); err != nil {
		findings[0].Detail = "there is no " + path + ", so the defaults apply"
	}
	for _, warning := range warnings {
		findings = append(findings, noteOn("config", strings.TrimPrefix(warning, path+": "), "remove them, unless another tool reads this file"))
	}
	if !reflect.DeepEqual(cfg, svc.home.Config) {
		findings = append(findings, noteOn("config", "the file has changed since knack read it", "restart knack"))
	}
	return findings
}

func (svc *Service) examineDatabase(ctx context.Context) []client.Finding {
	if err := svc.home.Database.Ping(ctx); err != nil {
		return []client.Finding{faultIn("database", err)}
	}
	findings := []client.Finding{healthy("database", svc.home.Database.String()+" answers")}
	if svc.home.Config.SkillDir != "" {
		findings = append(findings, noteOn("database", "skill_dir has no effect, since the skills are in the database", "remove it, unless a library on disk uses this config.yaml too"))
	}
	return findings
}

func (svc *Service) examineModels(ctx context.Context) []client.Finding {
	var findings []client.Finding
	for _, stages := range svc.model.Distinct() {
		if err := svc.model.Probe(ctx, stages[0]); err != nil {
			findings = append(findings, faultIn("model", err))
		} else {
			findings = append(findings, healthy("model", svc.model.Name(stages[0])+" answers"))
		}
	}
	if findings == nil {
		return []client.Finding{healthy("model", "none is set, so the built-in stages do the work")}
	}
	return findings
}

func (svc *Service) examineEmbedder(ctx context.Context) []client.Finding {
	embedder := svc.model.Embedder()
	if embedder == nil {
		return []client.Finding{healthy("embedding", "none is set, so search goes by words alone")}
	}
	vectors, err := embedder.Embed(ctx, []string{"Run the tests."})
	if err != nil {
		return []client.Finding{faultIn("embedding", err)}
	}
	return []client.Finding{healthy("embedding", fmt.Sprintf("%s gives vectors of %d dimensions", embedder.Name(), len(vectors[0])))}
}

func (svc *Service) examineAdapters(ctx context.Context) []client.Finding {
	adapters, err := svc.adapterset.Adapters(ctx)
	if err != nil {
		return []client.Finding{faultIn("adapters", err)}
	}
	var findings []client.Finding
	var present []string
	for _, a := range adapters {
		if a.Error != "" {
			dir := filepath.Join(svc.home.Dir, "adapters")
			findings = append(findings, faultIn("adapters", fmt.Errorf("%s is not loaded: %s\nhint: rebuild it, or remove it from %s", a.Name, a.Error, dir)))
		} else if a.Present {
			present = append(present, a.Name)
			if slices.ContainsFunc(a.Grants, func(g client.Grant) bool { return g.Kind == client.GrantRead && !g.Granted }) {
				findings = append(findings, noteOn("adapters", a.Name+" is not trusted, so it reads only named and registered paths",
					"`knack adapter trust "+a.Name+"` shows what it asks for"))
			}
		}
	}
	if svc.home.Database != nil {
		return findings
	} else if present == nil {
		return append(findings, noteOn("adapters", "no agent was found", "if your logs are elsewhere, run `knack registry add DIR`"))
	}
	return append(findings, healthy("adapters", "found "+strings.Join(present, ", ")))
}

func (svc *Service) examineAgents(ctx context.Context) []client.Finding {
	p, err := svc.passes.Begin(true)
	if err != nil {
		return []client.Finding{faultIn("agents", err)}
	}
	findings, err := p.sessions.ExamineAgents(ctx)
	if err != nil {
		return []client.Finding{faultIn("agents", err)}
	}
	return findings
}

func (svc *Service) examineSkills(ctx context.Context) []client.Finding {
	check, err := svc.Check(ctx)
	if err != nil {
		return []client.Finding{faultIn("skills", err)}
	}
	var findings []client.Finding
	add := func(health client.Health, problems []client.Problem) {
		for _, p := range problems {
			findings = append(findings, client.Finding{Part: "skills", Health: health, Detail: strings.TrimPrefix(p.Path+": "+p.Reason, ": ")})
		}
	}
	add(client.HealthFault, check.Faults)
	if findings == nil && svc.home.Database != nil {
		findings = append(findings, healthy("skills", "the store and the repositories agree"))
	} else if findings == nil {
		findings = append(findings, healthy("skills", "the store, the repositories and the links agree"))
	}
	add(client.HealthNote, check.Notes)
	return findings
}

func (svc *Service) examineSetup(context.Context) []client.Finding {
	const hint = "run `knack setup`"
	manifests, err := adapterset.TrustedManifests(svc.home.Dir)
	if err != nil {
		return []client.Finding{faultIn("setup", err)}
	}
	agents, problems, err := setup.Examine(svc.home.Dir)
	if err != nil {
		return []client.Finding{faultIn("setup", err)}
	}
	var findings []client.Finding
	for _, p := range problems {
		finding := noteOn("setup", p.Path+": "+p.Reason, hint)
		if p.Fault {
			finding.Health = client.HealthFault
		}
		findings = append(findings, finding)
	}
	if len(agents) > 0 && findings == nil {
		findings = append(findings, healthy("setup", "knack is registered with "+strings.Join(agents, ", ")))
	}
	var lacking []string
	for _, m := range deliver.AgentsToSetUp(svc.home.Env, manifests) {
		if !slices.Contains(agents, m.Name) {
			lacking = append(lacking, m.Name)
		}
	}
	if lacking != nil {
		findings = append(findings, noteOn("setup", "the hook and the MCP server are not registered with "+strings.Join(lacking, ", "), hint))
	}
	return findings
}
