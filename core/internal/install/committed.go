package install

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/knack/knack/core/internal/checkout"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/repo"
	"github.com/knack/knack/core/internal/repo/repotext"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/sdk/adapter"
)

// A committed skill is a folder that git tracks, or that was exported to be committed. It belongs to the repository, so
// it is never changed, removed or taken for a hand edit. In its checkout it stands in for the library's skill of that name.

// isCommitted reports whether the skill at path is committed. Rec is the ledger's record of that path.
func (o Options) isCommitted(path string, rec record) bool {
	file := filepath.Join(path, domain.SkillFile)
	switch _, err := os.Readlink(path); {
	case err == nil && rec.Mirror:
		file = path
	case err == nil, disk.Absent(file):
		return false
	case !rec.Mirror && repo.IsExported(path):
		return true
	}
	c, ok := checkout.Find(filepath.Dir(path))
	if !ok || o.Tracked == nil {
		return false
	}
	tracked, _ := o.Tracked(c.Root, file) // git cannot use an index that is damaged either
	return tracked
}

// findCommitted puts a checkout's committed skills into its scope: those with the name of one of the library's, and all that were exported.
func (g *gatherer) findCommitted(s scope, agents []placedAgent) {
	var dirs []string
	for _, rel := range repotext.SkillFolders {
		dirs = append(dirs, disk.RealPath(filepath.Join(s.checkout, rel)))
	}
	var manifests []adapter.Manifest
	for _, agent := range agents {
		manifests = append(manifests, agent.Manifest)
	}
	for _, dir := range lists.Union(dirs, recogniser{Leaving: Leaving{Agents: manifests}, opts: g.opts}.targets(s.checkout, adapter.SkillsTarget)) {
		entries, _ := os.ReadDir(dir) // most checkouts lack most of them
		for _, entry := range entries {
			name, path := entry.Name(), filepath.Join(dir, entry.Name())
			known := s.skills[name]
			standsIn := known != nil && known.adopted == nil || known == nil && repo.IsExported(path)
			if !standsIn || !entry.IsDir() || !disk.Within(s.checkout, path) || !g.opts.isCommitted(path, g.records[path]) {
				continue
			}
			g.wants[path] = &want{purpose: purpose{Kind: committedKind, Skills: []string{name}, Checkout: s.checkout}}
			if known == nil || !known.committed {
				s.skills[name] = readCommitted(path)
			}
			if s.skills[name].SHA == "" {
				g.report(Problem{Path: path, Reason: "git tracks this, so agents get it here in place of knack's skill of that name; rename it to get knack's"})
			}
		}
	}
}

// readCommitted returns as much of a committed skill as can be read. Agents read the folder itself just as it is.
func readCommitted(dir string) *rendered {
	found, _ := surveyPath(dir, nil)
	read, _, _ := found.edit(filepath.Base(dir))
	doc, _ := skillmd.Parse(read.Files[domain.SkillFile])
	_, marker := skillmd.CutMarker(read.Files[domain.SkillFile])
	return &rendered{
		Skill:  adapter.Skill{Name: read.Skill, Description: doc.Description, Body: doc.Body, Side: string(domain.Main), SHA: marker.SHA},
		marker: marker.String(), files: read.Files, executable: read.Executable, dir: dir, committed: true,
	}
}

// mirror gives an agent a committed skill, by a link to it if the agent's own folder lacks it.
func (p proposer) mirror(path string, skill *rendered) error {
	if w := p.wants[path]; w != nil && w.Kind == committedKind {
		w.Agents = lists.Union(w.Agents, []string{p.manifest.Name})
		return nil
	}
	rel, err := filepath.Rel(filepath.Dir(path), skill.dir)
	if err != nil {
		return err
	}
	// The link is relative, to survive a move. Its "./" tells it from one that the person made.
	w := want{
		purpose: purpose{Kind: skillKind, Skills: []string{skill.Name}, Mirror: true},
		files:   skill.files, executable: skill.executable, link: "." + string(filepath.Separator) + rel, copied: p.opts.Copy,
	}
	if !isTheirs(path, p.records[path], &w) && !p.opts.isCommitted(path, record{purpose: w.purpose}) {
		_, err = p.add(path, w)
	}
	return err
}

// linkTarget returns where a link at path leads.
func linkTarget(path, link string) string {
	if filepath.IsAbs(link) {
		return link
	}
	return filepath.Join(filepath.Dir(path), link)
}

// disownCommitted forgets the links and copies whose place a committed skill has taken, as by `git pull`.
func (r *reconciler) disownCommitted() {
	for _, path := range lists.SortedKeys(r.old) {
		rec := r.old[path]
		if rec.Kind != skillKind || rec.Checkout == "" && !r.goal.uninstall || !r.opts.isCommitted(path, rec) {
			continue
		}
		delete(r.old, path)
		// Git leaves the file that hid the copy, which would go on hiding new files of the skill.
		hider := filepath.Join(path, ignoreFile)
		if file, _ := disk.ReadShared(hider); string(file.Text) == ignoreAll && r.opts.Tracked != nil {
			c, _ := r.checkouts.of(path)
			if tracked, err := r.opts.Tracked(c.Root, hider); !tracked && err == nil {
				r.remove(hider, func() error { return disk.RemoveFile(hider) })
			}
		}
	}
}

// Committed returns, by skill, the checkouts that had it committed at the last install.
func (in *Installer) Committed() map[string][]string {
	in.mu.Lock()
	defer in.mu.Unlock()
	roots := map[string][]string{}
	for _, rec := range in.ledger.Records {
		if rec.Kind == committedKind {
			roots[rec.skill()] = lists.Union(roots[rec.skill()], []string{rec.Checkout})
		}
	}
	return roots
}

// Installed reports whether path is a link to a skill or a copy of one that knack put there.
func (in *Installer) Installed(path string) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	rec := in.ledger.relocated()[path]
	if _, err := os.Readlink(path); err == nil {
		return !isTheirs(path, rec, &want{link: filepath.Join(in.opts.renderedDir(), filepath.Base(path))}) && !in.opts.isCommitted(path, rec)
	}
	return rec.Kind == skillKind && len(rec.Sums) > 0 && !in.opts.isCommitted(path, rec)
}

// Release takes away what is installed at the paths, to make room for exported skills. It leaves what the person edited.
// The next plan brings git's exclude file up to date.
func (in *Installer) Release(paths []string) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(paths) == 0 || in.damage != nil {
		return in.damage
	}
	next := ledger{Records: in.ledger.relocated(), Folders: in.ledger.Folders}
	for _, path := range paths {
		found, err := surveyPath(path, next.Records[path].Sums)
		switch _, notLink := os.Readlink(path); {
		case notLink == nil:
			err = os.Remove(path)
		case err == nil && len(found.edited) > 0:
			err = errors.New(found.path(found.edited[0]) + " was edited by hand; move it away")
		case err == nil:
			err = found.replace(nil)
		}
		if err != nil {
			return err
		}
		delete(next.Records, path)
	}
	return in.save(next)
}
