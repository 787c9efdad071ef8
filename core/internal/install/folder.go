package install

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/install/disk"
)

// isTheirs reports whether what is at path is the person's own. Without a
// record, knack still recognises exactly what it would put there.
func isTheirs(path string, rec record, w *want) bool {
	if disk.Absent(path) || linksTo(path, rec.Link) || linksTo(path, w.link) {
		return false
	}
	if target, err := os.Readlink(path); err == nil {
		// A link to a rendered skill that is not there came from another machine, with the person's dotfiles.
		return w.link == "" || !disk.Absent(target) || !filepath.IsAbs(target) ||
			!strings.HasSuffix(target, filepath.Join(string(filepath.Separator), renderedFolder, filepath.Base(path)))
	}
	if len(rec.Sums) > 0 {
		return false
	}
	found, err := surveyPath(path, w.files.sums())
	return err == nil && !found.shows(w.files)
}

func theirs(path string) Problem {
	return Problem{Path: path, Reason: "this is not knack's, so knack's own of that name is not installed; rename or remove it to get knack's"}
}

func linksTo(path, target string) bool {
	found, err := os.Readlink(path)
	return err == nil && found == target
}

// placeSkill puts a link or a copy at a path that is free or knack's.
func (r *reconciler) placeSkill(path string, w want) {
	old := r.old[path]
	_, err := os.Readlink(path)
	isLink := err == nil
	switch {
	case w.copied && isLink:
		r.change(Copy, path, record{purpose: w.purpose, Sums: w.files.sums()}, func() error {
			if err := os.Remove(path); err != nil {
				return err
			}
			return survey{root: path}.replace(w.files, w.executable...)
		})
	case w.copied:
		r.placeFiles(path, w, Copy)
	case linksTo(path, w.link):
		r.next[path] = record{purpose: w.purpose, Link: w.link}
	case isLink || disk.Absent(path):
		r.link(path, w, func() error { return disk.RemoveIfThere(path) })
	default:
		found, err := surveyPath(path, old.Sums.or(w.files.sums()))
		if err == nil && found.untouched() && !old.Fallback {
			r.link(path, w, func() error { return found.replace(nil) })
		} else {
			r.placeFiles(path, w, Copy)
		}
	}
}

// link adds the step that vacates path and links the skill there, or copies it
// if the link cannot be made.
func (r *reconciler) link(path string, w want, vacate func() error) {
	old := r.old[path]
	r.next[path] = record{purpose: w.purpose, Link: w.link}
	copied := record{purpose: w.purpose, Sums: w.files.sums(), Fallback: true}
	during := record{purpose: w.purpose, Link: cmp.Or(old.Link, w.link), Sums: old.Sums.or(copied.Sums)}
	r.addStep(Link, path, during, func() error {
		if !disk.IsFolder(linkTarget(path, w.link)) {
			return errors.New("the skill could not be rendered to " + w.link)
		}
		if err := errors.Join(vacate(), os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
			return err
		}
		// Wine reports success and makes no link, so the disk decides.
		if err := r.symlink(w.link, path); !disk.Absent(path) {
			return err
		}
		r.next[path] = copied
		return survey{root: path}.replace(w.files, w.executable...)
	})
}

// placeFiles writes or updates a file or a folder of files, unless it was edited.
func (r *reconciler) placeFiles(path string, w want, action Action) {
	old := r.old[path]
	rec := record{purpose: w.purpose, Sums: w.files.sums(), Fallback: old.Fallback}
	found, err := surveyPath(path, old.Sums.or(rec.Sums))
	switch {
	case err != nil:
		r.leave(path, Fault(path, err))
	case len(found.edited) > 0:
		r.leave(path, Problem{
			Path:   found.path(found.edited[0]),
			Reason: "edited by hand, so knack does not update it; move it away to get knack's version",
			Edited: w.skill(),
		})
	case found.shows(w.files) && !slices.ContainsFunc(w.executable, found.lacksExecutableBit):
		r.next[path] = rec
	default:
		if !disk.Absent(path) {
			action = Update
		}
		r.change(action, path, rec, func() error { return found.replace(w.files, w.executable...) })
	}
}

// removeFiles removes a file or a folder of files, but for the person's work in it.
func (r *reconciler) removeFiles(path string, rec record) {
	found, err := surveyPath(path, rec.Sums)
	if err != nil {
		r.leave(path, Fault(path, err))
		return
	}
	if !found.untouched() && r.goal.uninstall && rec.Kind == renderedKind {
		r.setAside(path)
		return
	}
	if len(found.edited) == 0 && (len(found.ours) > 0 || found.untouched()) {
		r.remove(path, func() error { return found.replace(nil) })
	}
	if found.untouched() {
		return
	}
	kept := Problem{
		Path:   found.path(slices.Concat(found.edited, found.added)[0]),
		Reason: "your edit is kept here, though knack no longer installs this; delete it when you are done with it",
	}
	if len(found.edited) > 0 && rec.Kind != renderedKind { // no link leads to a rendered skill any more
		kept.Edited = rec.skill()
	}
	if r.goal.uninstall {
		r.problems = append(r.problems, kept)
	} else {
		r.leave(path, kept)
	}
}

// setAside moves an edited skill out of the rendered folder, which may be
// deleted at any time.
func (r *reconciler) setAside(path string) {
	aside := r.opts.freeAside(filepath.Base(path))
	r.remove(path, func() error {
		if err := os.MkdirAll(filepath.Dir(aside), 0o700); err != nil {
			return err
		}
		return os.Rename(path, aside)
	})
	r.problems = append(r.problems, Problem{
		Path:   aside,
		Reason: "your edited version of the skill is kept here; delete it when you are done with it",
	})
}
