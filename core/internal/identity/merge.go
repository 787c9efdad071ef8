package identity

import (
	"cmp"
	"slices"
)

// mergeByFiles joins the groups that work on the same files: checkouts on
// other machines whose logs show no remote, forks, and renamed repositories.
func mergeByFiles(groups []*group) []*group {
	for {
		merged := map[*group]bool{}
		gone := map[*group]bool{}
		for _, p := range overlaps(groups) {
			if !merged[p.a] && !merged[p.b] && p.oneProject() && !p.a.partedFrom(p.b) {
				p.a.absorb(p.b)
				p.a.matched = append(append(p.a.matched, p.b), p.b.matched...)
				merged[p.a], merged[p.b], gone[p.b] = true, true, true
			}
		}
		if len(gone) == 0 {
			return groups
		}
		groups = slices.DeleteFunc(groups, func(g *group) bool { return gone[g] })
	}
}

type pair struct{ a, b *group }

type overlap struct {
	pair
	// touched counts the files that both worked on, and known those that both have.
	touched, known int
}

// overlaps returns the pairs of groups that share files, those that share most first.
func overlaps(groups []*group) []overlap {
	users := map[string][]*group{}
	shared := map[pair]*overlap{}
	for _, g := range groups {
		for path := range g.known {
			for _, earlier := range users[path] {
				p := pair{earlier, g}
				if shared[p] == nil {
					shared[p] = &overlap{pair: p}
				}
				shared[p].known++
				if earlier.touched[path] && g.touched[path] {
					shared[p].touched++
				}
			}
			users[path] = append(users[path], g)
		}
	}
	var all []overlap
	for _, o := range shared {
		all = append(all, *o)
	}
	slices.SortFunc(all, func(x, y overlap) int {
		return cmp.Or(cmp.Compare(y.touched, x.touched), cmp.Compare(y.known, x.known),
			cmp.Compare(x.a.key, y.a.key), cmp.Compare(x.b.key, y.b.key))
	})
	return all
}

func (o overlap) oneProject() bool {
	sameName := intersects(o.a.names(), o.b.names())
	manyFiles := o.touched >= 3 && 10*o.touched >= 3*min(len(o.a.touched), len(o.b.touched))
	if o.a.identified() && o.b.identified() {
		// Projects made from one template share files too, so the name must agree as well.
		return sameName && manyFiles
	}
	// A listing shows a template's files along with the project's own, so listed files count only if the names match too.
	return manyFiles || (sameName && (o.touched >= 1 || o.known >= 3))
}

// identified reports whether git itself said which repository the group is.
func (g *group) identified() bool { return g.local || len(g.remotes) > 0 }

func intersects(a, b map[string]bool) bool {
	for key := range a {
		if b[key] {
			return true
		}
	}
	return false
}
