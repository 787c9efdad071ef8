package install

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/install/yamllist"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/sdk/adapter"
)

// Leaving says what an uninstall has to go by beside the ledger.
type Leaving struct {
	// Dirs are searched for checkouts, with the person's home folder.
	Dirs []string
	// Agents say where skills are installed.
	Agents []adapter.Manifest
	// Skills are the names in the library.
	Skills []string
	Own    []OwnSkill
}

// recogniser finds, by their markers, the copies and the adapters' files that the ledger does not list.
type recogniser struct {
	Leaving
	opts     Options
	recorded map[string]record
	strays   *strays
}

// targets returns the real paths of the agents' targets of one kind in a checkout, or in the person's own folders if root is empty.
func (r recogniser) targets(root string, kind adapter.TargetKind) (paths []string) {
	profiles := []place.Env{r.opts.Env}
	if root == "" {
		profiles = r.opts.Env.Profiles()
	}
	for _, m := range r.Agents {
		for _, target := range m.Targets {
			if target.Kind != kind || target.Scope != (scope{checkout: root}).name() {
				continue
			}
			for _, declared := range target.Paths() {
				for _, path := range place.ResolveAll(profiles, declared, root) {
					if path = disk.RealPath(path); root == "" || disk.Within(root, path) {
						paths = append(paths, path)
					}
				}
			}
		}
	}
	return lists.Union(paths, nil)
}

func (r recogniser) entriesOf(root string, kind adapter.TargetKind) (paths []string) {
	for _, dir := range r.targets(root, kind) {
		entries, _ := os.ReadDir(dir) // most agents are not there
		for _, e := range entries {
			paths = append(paths, filepath.Join(dir, e.Name()))
		}
	}
	return paths
}

// examine takes up what this home left in a checkout, or in the person's own folders if root is empty, and reports whether there is any.
// Anything but a link counts only beside a link into this home, or if the ledger is lost.
func (r recogniser) examine(root string, lost bool) (found bool) {
	skills, linked := r.entriesOf(root, adapter.SkillsTarget), false
	for _, path := range skills {
		target, err := os.Readlink(path)
		switch link := filepath.Join(r.opts.renderedDir(), filepath.Base(path)); {
		case err != nil:
		case target == link:
			r.strays.add(path, record{purpose: purpose{Kind: skillKind, Skills: []string{filepath.Base(path)}}, Link: link})
			linked = true
		case filepath.Base(filepath.Dir(target)) == filepath.Base(r.opts.renderedDir()) && disk.IsFolder(target):
			lost = false // another knack home installs here
		}
	}
	if !lost && (!linked || root == "") {
		return linked
	}
	var files []string
	for _, path := range skills {
		found = (disk.IsFolder(path) && r.takeMarked(path, filepath.Join(path, domain.SkillFile), skillKind, linked)) || found
	}
	for _, path := range r.entriesOf(root, adapter.FilesTarget) {
		if r.takeMarked(path, path, fileKind, linked) {
			files, found = append(files, path), true
		}
	}
	for _, path := range r.targets(root, adapter.YAMLTarget) {
		r.takeEntries(path, files)
	}
	if lost && root != "" {
		for _, dir := range slices.Concat(r.targets(root, adapter.SkillsTarget), r.targets(root, adapter.FilesTarget)) {
			for ; dir != root && disk.Within(root, dir); dir = filepath.Dir(dir) {
				r.strays.folders = append(r.strays.folders, dir)
			}
		}
	}
	return found || linked
}

// takeMarked takes up path if file has the marker of a skill that may be this home's.
func (r recogniser) takeMarked(path, file string, k kind, linked bool) bool {
	_, recorded := r.recorded[path]
	_, taken := r.strays.records[path]
	if _, err := os.Readlink(path); err == nil || recorded || taken {
		return false
	}
	shared, _ := disk.ReadShared(file) // with no text there is no marker
	_, marker := skillmd.CutMarker(shared.Text)
	// The default home may have been lost with its library. Any other takes only what it knows.
	ours := linked || slices.Contains(r.Skills, marker.Name) || r.opts.Dir == disk.RealPath(filepath.Join(r.opts.Env.Home, ".knack"))
	if marker.Name == "" || !ours || (k == skillKind && marker.Name != filepath.Base(path)) {
		return false
	}
	r.strays.add(path, record{purpose: purpose{Kind: k, Skills: []string{marker.Name}}, Unverified: true})
	return true
}

// takeEntries takes up the items of a settings file that name the files, perhaps by the path that their checkout had before.
func (r recogniser) takeEntries(path string, files []string) {
	tail := func(file string) string { return filepath.Join(filepath.Base(filepath.Dir(file)), filepath.Base(file)) }
	shared, err := disk.ReadShared(path)
	var keys map[string]yaml.Node
	if len(files) == 0 || err != nil || yaml.Unmarshal(shared.Text, &keys) != nil {
		return
	}
	rec := record{purpose: purpose{Kind: settingsKind}, Lists: map[string]yamllist.Claim{}, Created: true}
	for key := range keys {
		items, _ := yamllist.Items(shared.Text, key) // knack writes to no other kind of value
		own := slices.DeleteFunc(slices.Clone(items), func(item string) bool {
			return !slices.ContainsFunc(files, func(file string) bool { return tail(file) == tail(item) })
		})
		if len(own) > 0 {
			rec.Lists[key] = yamllist.Claim{Items: own, Introduced: len(own) == len(items)}
		}
	}
	if len(rec.Lists) > 0 {
		r.strays.add(path, rec)
	}
}

// keepAndRemove takes back a file or a folder that the person may have edited, and keeps a copy in knack's home.
func (r *reconciler) keepAndRemove(path string) {
	r.remove(path, func() error {
		aside := r.opts.freeAside(filepath.Base(path))
		if err := os.MkdirAll(filepath.Dir(aside), 0o700); err != nil {
			return err
		}
		file, err := disk.ReadShared(path)
		if disk.IsFolder(path) {
			err = os.CopyFS(aside, os.DirFS(path))
		} else if err == nil {
			err = disk.WriteFile(aside, file.Text, 0o600)
		}
		if err != nil {
			return errors.Join(err, os.RemoveAll(aside))
		}
		return os.RemoveAll(path)
	})
	r.problems = append(r.problems, Problem{
		Path:   path,
		Reason: "knack has no record of this and cannot tell whether you edited it, so a copy is kept in " + filepath.Dir(r.opts.freeAside(filepath.Base(path))),
	})
}
