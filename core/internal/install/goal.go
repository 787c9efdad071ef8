package install

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/sdk/adapter"
)

// goal is what should be on the disk.
type goal struct {
	// wants are keyed by real path.
	wants map[string]*want
	// What a failed agent or a broken skill has installed is held as it is.
	failed    map[agentScope]bool
	broken    map[string]bool
	problems  []Problem
	uninstall bool
	// addsOnly holds all that is installed as it is.
	addsOnly bool
	// An uninstall takes back the strays too, and leaves copies of the person's own skills.
	strays strays
	own    []OwnSkill
}

// agentScope is one agent in one checkout, or in the user scope if that is empty.
type agentScope struct{ agent, checkout string }

// want is what should be at one path.
type want struct {
	purpose
	files      content
	executable domain.Executables
	// link is the rendered folder of a skill.
	link string
	// copied says that the skill is copied, and not linked.
	copied bool
	// lists maps a settings file's keys to the files that they should list.
	lists map[string][]string
	// shadows is the settings file whose lists those hide.
	shadows string
}

// failedAgents returns those of the record's agents that could not say what they want.
func (g *goal) failedAgents(rec record) []string {
	return slices.DeleteFunc(slices.Clone(rec.Agents), func(agent string) bool {
		return !g.failed[agentScope{agent, rec.Checkout}]
	})
}

func (g *goal) holds(rec record) bool {
	return g.addsOnly || len(g.failedAgents(rec)) > 0 || slices.ContainsFunc(rec.Skills, func(name string) bool { return g.broken[name] })
}

// gatherer asks the agents for their proposals and builds the goal from them.
type gatherer struct {
	goal
	opts    Options
	records map[string]record
	// emitted spares a run of the adapter for each worktree of a project.
	emitted map[string]emission
	// placed are the agents of the scope that is being gathered.
	placed []placedAgent
}

type emission struct {
	proposals []adapter.Proposal
	err       error
}

// scope is a checkout, or the user's own folders, with the skills for it.
type scope struct {
	checkout string
	skills   map[string]*rendered
}

func (s scope) name() adapter.Scope {
	if s.checkout == "" {
		return adapter.UserScope
	}
	return adapter.ProjectScope
}

func gather(ctx context.Context, opts Options, records map[string]record, agents []Agent, skills []Skill, checkouts []string) *goal {
	g := gatherer{
		goal: goal{wants: map[string]*want{}, failed: map[agentScope]bool{}, broken: map[string]bool{}},
		opts: opts, records: records, emitted: map[string]emission{},
	}
	for _, s := range g.scopes(skills, checkouts) {
		placed := inProfiles(opts.Env, agents, s)
		g.placed = placed
		if s.checkout != "" {
			g.findCommitted(s, placed)
		}
		taken := g.takenNames(s, placed)
		for _, agent := range placed {
			if ctx.Err() == nil && len(s.skills) > 0 {
				g.ask(ctx, agent, s, taken)
			}
		}
	}
	g.hideReincluded()
	for _, path := range lists.SortedKeys(g.wants) {
		if w := g.wants[path]; w.Kind == skillKind && !w.copied && !w.Mirror {
			g.wants[w.link] = &want{purpose: purpose{Kind: renderedKind, Skills: w.Skills}, files: w.files, executable: w.executable}
		}
	}
	return &g.goal
}

// placedAgent is an agent with the environment in which its targets are resolved.
type placedAgent struct {
	Agent
	env place.Env
}

// inProfiles returns each agent once for a checkout. For the user's own folders, it returns it once for each profile that it has.
func inProfiles(env place.Env, agents []Agent, s scope) (placed []placedAgent) {
	for _, agent := range agents {
		var profiles []place.Env
		if s.checkout == "" {
			profiles = env.ProfilesOf(agent.Manifest)
		}
		if len(profiles) == 0 {
			profiles = []place.Env{env}
		}
		for _, profile := range profiles {
			placed = append(placed, placedAgent{agent, profile})
		}
	}
	return placed
}

// scopes renders the skills and groups them. A checkout that has vanished gets none.
func (g *gatherer) scopes(skills []Skill, checkouts []string) []scope {
	renderedDir := g.opts.renderedDir()
	byCheckout := map[string]map[string]*rendered{}
	for _, root := range checkouts {
		byCheckout[disk.RealPath(root)] = map[string]*rendered{}
	}
	add := func(checkout string, r *rendered) {
		if byCheckout[checkout] == nil {
			byCheckout[checkout] = map[string]*rendered{}
		}
		byCheckout[checkout][r.Name] = r
	}
	for _, s := range skills {
		if s.Frozen {
			g.broken[s.Name] = true
			continue
		}
		r, err := render(s, renderedDir)
		switch {
		case err != nil:
			g.broken[s.Name] = true
			g.report(Problem{Reason: fmt.Sprintf("skill %s cannot be installed: %v; correct it in the library", s.Name, err), Fault: true})
		case s.Personal:
			add("", r)
		default:
			for _, root := range s.Checkouts {
				if filepath.IsAbs(root) && disk.IsFolder(root) {
					add(disk.RealPath(root), r)
				}
			}
		}
	}
	var scopes []scope
	for _, checkout := range lists.SortedKeys(byCheckout) {
		scopes = append(scopes, scope{checkout, byCheckout[checkout]})
	}
	return scopes
}

// takenNames finds the skills for which the person has one of the same name in
// any folder of the scope. Some agents read several folders and pick at random.
func (g *gatherer) takenNames(s scope, agents []placedAgent) map[string]bool {
	taken := map[string]bool{}
	for _, agent := range agents {
		for _, target := range agent.Manifest.Targets {
			if target.Scope != s.name() || target.Kind != adapter.SkillsTarget {
				continue
			}
			dir, ok := agent.env.Resolve(target.Path, s.checkout)
			if !ok {
				continue
			}
			dir = disk.RealPath(dir)
			for _, name := range lists.SortedKeys(s.skills) {
				path, skill := filepath.Join(dir, name), s.skills[name]
				if skill.adopted == nil && !skill.committed && isTheirs(path, g.records[path], &want{files: skill.files, link: skill.dir}) {
					taken[name] = true
					g.report(theirs(path))
				}
			}
		}
	}
	return taken
}

func (g *gatherer) ask(ctx context.Context, agent placedAgent, s scope, taken map[string]bool) {
	m := agent.Manifest
	if agent.Emit == nil || !slices.ContainsFunc(m.Targets, func(t adapter.Target) bool { return t.Scope == s.name() }) {
		return
	}
	fail := func(err error) {
		g.failed[agentScope{m.Name, s.checkout}] = true
		cause := fmt.Sprintf("adapter %s: %v", m.Name, err)
		g.report(Problem{
			Path: s.checkout, Fault: true, Cause: cause,
			Reason: cause + "; what it installed before stays until the adapter is mended or removed",
		})
	}
	proposals, err := g.emit(ctx, agent.Agent, s)
	if err != nil {
		fail(err)
	}
	p := proposer{gatherer: g, scope: s, manifest: m, env: agent.env, taken: taken, files: map[targetFile]string{}}
	for _, proposal := range entriesLast(proposals) {
		var unsafe *unsafeLinkError
		if err := p.accept(proposal); errors.As(err, &unsafe) {
			g.report(Problem{Path: unsafe.path, Reason: unsafe.Error()})
		} else if err != nil {
			fail(err)
		}
	}
}

func (g *gatherer) emit(ctx context.Context, agent Agent, s scope) ([]adapter.Proposal, error) {
	names := lists.SortedKeys(s.skills)
	parts := append([]string{agent.Manifest.Name, string(s.name())}, names...)
	for _, name := range names {
		if skill := s.skills[name]; skill.committed { // each worktree may have another version
			parts = append(parts, sum(skill.files[domain.SkillFile]))
		}
	}
	key := strings.Join(parts, "/")
	e, ok := g.emitted[key]
	if !ok {
		req := adapter.EmitRequest{Scope: s.name()}
		for _, name := range names {
			req.Skills = append(req.Skills, s.skills[name].Skill)
		}
		if e.proposals, e.err = agent.Emit(ctx, req); e.err != nil {
			e.proposals = nil
		}
		g.emitted[key] = e
	}
	return e.proposals, e.err
}

// entriesLast puts each entry after the file that it names.
func entriesLast(proposals []adapter.Proposal) []adapter.Proposal {
	var entries, others []adapter.Proposal
	for _, p := range proposals {
		if p.Type == adapter.EntryProposal {
			entries = append(entries, p)
		} else {
			others = append(others, p)
		}
	}
	return append(others, entries...)
}

func (g *goal) report(p Problem) {
	if !slices.Contains(g.problems, p) {
		g.problems = append(g.problems, p)
	}
}
