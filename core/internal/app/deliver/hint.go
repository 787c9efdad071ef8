package deliver

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/config"
	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/hints"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// Hint returns the live fix for a command's failure, or the zero hint. It opens
// no store, and so never waits for one that another process holds.
func Hint(getenv func(string) string, req client.HintRequest) (client.Hint, error) {
	env, dir, err := home.Locate(getenv)
	if err != nil {
		return client.Hint{}, err
	}
	file, err := hints.Read(dir)
	if err != nil {
		return client.Hint{}, err
	}
	return hint(file, dir, env.Home, req, func() (*redact.Redactor, error) { return masksOnDisk(dir, getenv) })
}

// Hint is like the function [Hint], for a home that is open.
func (svc *Service) Hint(_ context.Context, req client.HintRequest) (client.Hint, error) {
	if svc.home.IsTenant() {
		req.Cwd = "" // it is not on this machine
	}
	file, err := svc.hints()
	if err != nil {
		return client.Hint{}, err
	}
	return hint(file, svc.home.Dir, svc.home.Env.Home, req, func() (*redact.Redactor, error) {
		if svc.home.IsTenant() {
			return svc.home.Redactor, nil
		}
		return masksOnDisk(svc.home.Dir, svc.home.Env.Getenv)
	})
}

// masksOnDisk reads the person's mask patterns from the settings, which may be newer than the hints' file.
func masksOnDisk(dir string, getenv func(string) string) (*redact.Redactor, error) {
	path := filepath.Join(dir, "config.yaml")
	cfg, _, err := config.Load(path, getenv)
	if err != nil { // every other command reports the mistake
		cfg, _ = config.LastGood(path).Load(getenv)
	}
	return redact.New(cfg.Ingest.MaskPatterns)
}

// hint calls masks only once it has found a fix, so that the usual call reads no settings.
func hint(file hints.File, dir, home string, req client.HintRequest, masks func() (*redact.Redactor, error)) (client.Hint, error) {
	statuses := []adapter.Status{"", adapter.OK, adapter.Failed, adapter.Denied, adapter.Interrupted, adapter.Unknown}
	if !slices.Contains(statuses, req.Status) {
		return client.Hint{}, fault.Invalid("%q is not a status\nhint: give one of %s, or none", req.Status, statuses[1:])
	}
	if req.Cwd != "" {
		if err := fault.CheckPath(req.Cwd); err != nil {
			return client.Hint{}, err
		}
	}
	scope, root, err := scopeOf(file, home, req, workFolders(req, home, "")[0])
	fixes := scope.Fixes
	if err != nil || len(fixes) == 0 {
		return client.Hint{}, err
	}
	// Causes were learnt from clipped and redacted text.
	const kept = 32 << 10
	redactor, err := redact.New(nil)
	if err != nil {
		return client.Hint{}, err
	}
	failure := distill.Recognise(req.Command, redactor.Text(redactor.Clip(req.Output, kept)), req.Status)
	if req.Cwd != "" && slices.ContainsFunc(fixes, func(f hints.Fix) bool { return len(f.Paths) > 0 }) {
		failure = failure.In(root, req.Cwd)
	}
	i := slices.IndexFunc(fixes, func(f hints.Fix) bool {
		return failure.IsAnswered(domain.Lesson{Cause: f.Cause, Subject: f.Subject, Commands: f.Commands, Paths: f.Paths})
	})
	if i < 0 {
		return client.Hint{}, nil
	}
	f := fixes[i]
	current, err := masks()
	if err != nil {
		return client.Hint{}, err
	}
	mask := redact.Only(current.Patterns()...).InSkill
	if req.Session != "" {
		if first, err := hints.Claim(dir, req.Session, f.Subject+"\x00"+f.Cause); !first {
			return client.Hint{}, err
		}
	}
	return client.Hint{
		Text:  notice(f.Origin, domain.HintLead, mask(f.Line)),
		Skill: f.Skill, Lesson: f.Lesson, Cause: mask(f.Cause), Sessions: f.Sessions,
	}, nil
}

// notice returns what an agent is told of one line.
func notice(from hints.Origin, lead, line string) string {
	return from.Marker().String() + "\n" + lead + "\n" + line + "\n"
}

// scopeOf returns what holds in a request's project and then what holds anywhere, with the top folder of the checkout.
// The project is that of the folder where the work is done, or if that has none, of the request's own.
func scopeOf(file hints.File, home string, req client.HintRequest, work string) (_ hints.Scope, root string, _ error) {
	general, _, err := file.In(hints.Anywhere)
	if err != nil {
		return hints.Scope{}, "", err
	}
	for _, folder := range slices.Compact([]string{work, req.Cwd}) {
		for _, place := range append([]string{req.Project}, sessions.PlacesOf(folder, home)...) {
			if place == "" {
				continue
			}
			if own, known, err := file.In(place); known || err != nil {
				return own.And(general), checkoutOf(folder), err
			}
		}
	}
	return general, checkoutOf(req.Cwd), nil
}

// workFolders returns the folders in which a script runs the commands that have a word, the last first. It returns the request's own if there is none.
func workFolders(req client.HintRequest, home, word string) (folders []string) {
	// The parser leaves the home folder unknown, since it also reads other machines' logs.
	commands := shell.Parse(strings.ReplaceAll(req.Command, "cd ~/", "cd "+filepath.ToSlash(home)+"/"))
	for _, c := range slices.Backward(commands) {
		switch {
		case req.Cwd == "" || !slices.ContainsFunc(c.Words, func(w shell.Word) bool { return strings.Contains(strings.ToLower(w.Text), word) }):
		case c.Dir == shell.Elsewhere:
			folders = append(folders, req.Cwd)
		case shell.IsAbs(c.Dir):
			folders = append(folders, filepath.FromSlash(c.Dir))
		default:
			folders = append(folders, filepath.Join(req.Cwd, c.Dir))
		}
	}
	if len(folders) == 0 {
		return []string{req.Cwd}
	}
	return slices.Compact(folders)
}

// checkoutOf returns the top folder of the checkout or worktree that holds a folder, or else the folder itself.
func checkoutOf(dir string) string {
	for top := filepath.Clean(dir); top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return top
		}
	}
	return dir
}
