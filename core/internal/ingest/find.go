package ingest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/sdk/adapter"
)

// Log is a file or folder that may hold trajectories.
type Log struct {
	Path string
	// formats are those that it may be in.
	formats []format
	// assumed says that it lies where only such logs do, and so is in the
	// first of formats if its content does not say.
	assumed bool
	// expected says that the person would want to know if it is not recognised.
	expected bool
}

// Place is somewhere that logs were looked for.
type Place struct {
	// Agent is empty for a path that was named or registered.
	Agent, Path string
	Logs        int
}

// Search is the outcome of looking for logs.
type Search struct {
	Logs    []Log
	Places  []Place
	Skipped []Skip
	// Folders are those in which a new file may be a log.
	Folders []string
}

// InHomes looks where the agents keep their logs for all projects, in each of the person's profiles.
func (in *Ingester) InHomes(env place.Env) Search {
	var s Search
	in.locate(&s, env.Profiles(), "")
	return s
}

// InCheckouts looks where agents keep logs inside each of the checkouts.
func (in *Ingester) InCheckouts(env place.Env, checkouts []string) Search {
	var s Search
	for _, checkout := range checkouts {
		in.locate(&s, []place.Env{env}, checkout)
	}
	return s
}

func (in *Ingester) locate(s *Search, envs []place.Env, checkout string) {
	index := map[string]int{} // in s.Logs
	for _, f := range in.formats {
		for _, location := range f.Locations {
			if place.PerCheckout(location.Path) != (checkout != "") {
				continue
			}
			for _, root := range place.ResolveAll(envs, location.Path, checkout) {
				here := s.place(f.adapter.Manifest.Name, root)
				for _, path := range s.below(root, location.Glob, f) {
					if i, found := index[path]; found {
						s.Logs[i].formats = append(s.Logs[i].formats, f)
						continue
					}
					index[path] = len(s.Logs)
					s.Logs = append(s.Logs, Log{Path: path, formats: []format{f}, assumed: true})
					here.Logs++
				}
			}
		}
	}
}

func (s *Search) place(agent, path string) *Place {
	i := slices.IndexFunc(s.Places, func(p Place) bool { return p.Agent == agent && p.Path == path })
	if i < 0 {
		i, s.Places = len(s.Places), append(s.Places, Place{Agent: agent, Path: path})
	}
	return &s.Places[i]
}

// below returns the logs at one location.
func (s *Search) below(path, glob string, f format) []string {
	root, err := filepath.EvalSymlinks(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		s.Skipped = append(s.Skipped, Skip{path, reason(err)})
		return nil
	case f.Framing == adapter.Folder:
		return slices.DeleteFunc(s.glob(root, glob), func(dir string) bool { return !f.MatchesFolder(dir) })
	}
	return s.glob(root, glob, doublestar.WithFilesOnly())
}

// glob returns the paths below root that match. An empty pattern matches root itself.
func (s *Search) glob(root, pattern string, options ...doublestar.GlobOption) []string {
	if pattern == "" {
		return []string{root}
	}
	names, err := doublestar.Glob(reportingFS{os.DirFS(root), root, s}, pattern, options...)
	if err != nil {
		s.Skipped = append(s.Skipped, Skip{root, reason(err)})
	}
	for i, name := range names {
		names[i] = filepath.Join(root, name)
	}
	return names
}

// reportingFS reports the folders that cannot be entered or listed, which a glob passes over in silence.
type reportingFS struct {
	fs.FS
	root   string
	search *Search
}

func (r reportingFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(r.FS, name)
	if err == nil {
		r.search.Folders = append(r.search.Folders, filepath.Join(r.root, name))
	}
	r.report(name, err)
	return entries, err
}

func (r reportingFS) Stat(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(r.FS, name)
	r.report(name, err)
	return info, err
}

// report notes, once, any error but that nothing is there.
func (r reportingFS) report(name string, err error) {
	if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return
	}
	if skip := (Skip{filepath.Join(r.root, name), reason(err)}); !slices.Contains(r.search.Skipped, skip) {
		r.search.Skipped = append(r.search.Skipped, skip)
	}
}

var (
	// skippedFolders hold many files and no logs.
	skippedFolders = []string{".git", "node_modules", ".venv", "__pycache__"}
	logExtensions  = []string{".jsonl", ".zst"}
)

// AtPaths takes each named file, and all that lies below each named folder, as a possible log.
func (in *Ingester) AtPaths(paths []string) Search {
	var s Search
	for _, path := range paths {
		root, err := filepath.EvalSymlinks(path)
		if err != nil {
			s.Skipped = append(s.Skipped, Skip{path, reason(err)})
			continue
		}
		before := len(s.Logs)
		in.walk(&s, root)
		s.place("", path).Logs = len(s.Logs) - before
	}
	return s
}

func (in *Ingester) walk(s *Search, root string) {
	// The function returns no error but SkipDir, and so the walk returns none.
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			s.Skipped = append(s.Skipped, Skip{path, reason(err)})
		case !entry.IsDir() && strings.HasSuffix(path, "-shm"):
			// Closing SQLite's shared memory file would drop this process's locks
			// on it, perhaps while another worker reads the database.
		case !entry.IsDir():
			expected := path == root || slices.Contains(logExtensions, filepath.Ext(path))
			if expected || entry.Type().IsRegular() {
				s.Logs = append(s.Logs, Log{Path: path, formats: in.formats, expected: expected})
			}
		case path != root && slices.Contains(skippedFolders, entry.Name()):
			return fs.SkipDir
		default:
			if i := slices.IndexFunc(in.formats, func(f format) bool { return f.MatchesFolder(path) }); i >= 0 {
				s.Logs = append(s.Logs, Log{Path: path, formats: in.formats[i : i+1], assumed: true})
				if !in.formats[i].adapter.IsConfined() { // or it could hide other agents' logs
					return fs.SkipDir
				}
			}
			s.Folders = append(s.Folders, path)
		}
		return nil
	})
}

// reason words an error for a Skip, which already names the path.
func reason(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return "cannot be read: " + pathErr.Err.Error()
	}
	return err.Error()
}
