package mining

import (
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

// adoptedMarkers returns, by each name that a log may give it, a marker for each adopted skill that a project's agents have.
// The person's own files have none.
func (p *Pass) adoptedMarkers(project domain.Project) map[string]adapter.Marker {
	markers := map[string]adapter.Marker{}
	for _, name := range p.Shelf.Names() {
		v := p.Shelf.Skills[name].Current()
		if v.Adopted() == nil || v.Project != "" && !project.WasKnownAs(v.Project) {
			continue
		}
		for _, known := range v.Adopted().Names() {
			if _, taken := markers[known]; !taken || v.Project != "" {
				markers[known] = adapter.Marker{Name: name, Side: string(domain.Main), SHA: v.Commit}
			}
		}
	}
	return markers
}

// marked returns copies of the runs in which each load of an adopted skill on this machine has its marker.
func marked(runs []domain.Run, markers map[string]adapter.Marker) []domain.Run {
	runs = slices.Clone(runs)
	for i, run := range runs {
		copied := false
		for j := range run.Events {
			e := &run.Events[j]
			if e.Type != adapter.SkillEvent || e.SHA != "" || run.Member != "" || markers[e.Name].Name == "" {
				continue
			}
			if !copied {
				runs[i].Events, copied = slices.Clone(run.Events), true
			}
			m, load := markers[e.Name], &runs[i].Events[j]
			load.Name, load.Side, load.SHA = m.Name, m.Side, m.SHA
		}
	}
	return runs
}
