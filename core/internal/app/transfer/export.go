package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/fault"

	"aead.dev/minisign"

	"github.com/knack/knack/core/internal/bundle"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

// Export returns the live versions of skills as an archive. One that may not
// leave the machine is skipped, or is an error if it was named.
func (svc *Service) Export(ctx context.Context, req client.ExportRequest) (client.Export, error) {
	format := cmp.Or(req.Format, client.BundleFormat)
	if req.History && format != client.BundleFormat {
		return client.Export{}, fault.Invalid("only a bundle holds history\nhint: leave out --history or --format")
	}
	pack, folder, err := svc.packer(ctx, format)
	if err != nil {
		return client.Export{}, err
	}
	e := exporter{Service: svc, skipped: []client.Problem{}}
	skills, err := e.gather(req)
	if err != nil {
		return client.Export{}, err
	}
	result := client.Export{Skipped: e.skipped, Folder: folder}
	for _, s := range skills {
		result.Skills = append(result.Skills, s.Name)
	}
	result.Archive, err = pack(skills)
	return result, err
}

// SignBundle returns a bundle with a signature by an unencrypted minisign secret key, given as the text of its file. It is not
// a method of Service, because a home never holds the key.
func SignBundle(archive, secretKey []byte) ([]byte, error) {
	var key minisign.PrivateKey
	if err := key.UnmarshalText(secretKey); err != nil {
		return nil, err
	}
	return bundle.Sign(archive, key)
}

// exported is a skill in its portable form, and the commit that it was taken from.
type exported struct {
	bundle.Skill
	commit string
}

type exporter struct {
	*Service
	skipped []client.Problem
}

func (e *exporter) gather(req client.ExportRequest) (skills []exported, err error) {
	names, named := slices.Compact(slices.Sorted(slices.Values(req.Names))), len(req.Names) > 0
	if !named {
		if names, err = e.library.Names(); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		s, err := e.take(name, named, req.History)
		switch {
		case err == nil:
			skills = append(skills, s)
		case named:
			return nil, err
		case !errors.Is(err, errNotLive):
			reason, _ := fault.SplitHint(err)
			e.skipped = append(e.skipped, client.Problem{Path: name, Reason: reason})
		}
	}
	if len(skills) > 0 {
		return skills, nil
	}
	var reasons strings.Builder
	for _, problem := range e.skipped {
		fmt.Fprintf(&reasons, "\n%s: %s", problem.Path, problem.Reason)
	}
	return nil, fault.Invalid("there is no skill to export%s\nhint: only live skills are exported; `knack skill list` shows the states", &reasons)
}

var errNotLive = fmt.Errorf("not live: %w", fault.ErrInvalid)

func (e *exporter) take(name string, named, withHistory bool) (exported, error) {
	s, err := skillset.ReadSkill(e.library, name)
	if errors.Is(err, library.ErrNotFound) {
		return exported{}, skillset.NoSuchSkill(name)
	} else if err != nil { // the error may name paths on the server, which a reader must not see
		return exported{}, fault.Invalid("skill %s cannot be read; `knack check` says why", name)
	}
	v, live := s[domain.Main]
	switch {
	case !live:
		return exported{}, fault.Of(errNotLive, "skill %s has no live version: its state is %s\nhint: only live skills are exported", name, skillset.StateOf(s.Current().Branch))
	case v.Adopted() != nil && !named:
		return exported{}, errors.New("left out, since it is adopted; name it to export it")
	case v.IsPersonal() && !named:
		return exported{}, errors.New("left out, since it is about this machine; name it to export it")
	}
	if err := e.mayLeave(name, v, named); err != nil {
		return exported{}, err
	}
	result := exported{bundle.Skill{Name: name, Personal: v.IsPersonal(), Topic: v.Topic, Lessons: skillset.PortableLessons(v.Lessons), Files: v.Files}, v.Commit}
	result.Executable = v.Executable.In(v.Files)
	result.Project, result.Folder = portableProject(v.Project)
	if withHistory {
		result.History, err = e.history(name, v.Commit, clearedIn(v.Revision, named))
	}
	return result, err
}

// mayLeave says why a version may not leave this machine, if it may not. Named says that the person asked for this very skill.
func (svc *Service) mayLeave(name string, v skillset.Version, named bool) error {
	if svc.home.Masks().HeldIn(v.Files) {
		return fault.Invalid("skill %s may not leave this machine: %v", name, home.ErrHeldMask)
	}
	if err := checkPrivacy(v.Revision); err != nil {
		return fault.Invalid("skill %s may not leave this machine: %v\nhint: fix it in its repository in the library, and commit that", name, err)
	}
	cleared := clearedIn(v.Revision, named)
	if err := cleared.check(v.Revision); err != nil && clearedIn(v.Revision, true).check(v.Revision) == nil {
		return fmt.Errorf("left out, since %w; name the skill to export it as you wrote it", err)
	} else if err != nil {
		return fault.Invalid("skill %s may not leave this machine: %v\nhint: fix it in its repository in the library, and commit that", name, err)
	}
	return nil
}

// portableProject returns a project's ID if that is a remote, and else only the last name of its folder.
func portableProject(id string) (remote, folder string) {
	id = strings.ReplaceAll(id, `\`, "/")
	if host, _, nested := strings.Cut(id, "/"); id == "" || nested && strings.Trim(host, ".~") != "" && !strings.HasSuffix(host, ":") {
		return id, ""
	}
	return "", path.Base(id)
}

// history returns main's commits up to head, oldest first. Of a message it keeps
// only the subject, since the rest may name the trajectory behind it.
func (e *exporter) history(name, head string, cleared clearedLines) (commits []bundle.Commit, err error) {
	entries, err := e.library.Log(name, domain.Main)
	for _, entry := range slices.Backward(entries) {
		subject, _, _ := strings.Cut(entry.Message, "\n")
		rev, err := e.library.Read(name, entry.Commit)
		if err == nil && e.home.Masks().HeldIn(rev.Files) {
			err = home.ErrHeldMask
		} else if err == nil {
			err = cmp.Or(checkPrivacy(rev), cleared.check(rev))
		}
		if err != nil {
			e.skipped = append(e.skipped, client.Problem{Path: name, Reason: fmt.Sprintf("commit %.12s is left out of its history: %v", entry.Commit, err)})
			continue
		}
		if len(verify.Private(subject)) > 0 {
			subject = "(withheld)"
		}
		commits = append(commits, bundle.Commit{
			ID: entry.Commit, Time: entry.Time, Message: verify.Scrub(subject), Lessons: skillset.PortableLessons(rev.Lessons),
			Files: rev.Files, Executable: rev.Executable.In(rev.Files),
		})
		if entry.Commit == head { // a pass may have added more since
			break
		}
	}
	return commits, err
}

// checkPrivacy fails if a revision holds a secret or a private path. It checks again on export, because a commit made with
// plain git skips package verify.
func checkPrivacy(rev domain.Revision) error {
	if rev.Files[domain.SkillFile] == nil {
		return errors.New("it has no " + domain.SkillFile)
	}
	for _, file := range slices.Sorted(maps.Keys(rev.Files)) {
		if found := verify.PrivateIn(rev, file); len(found) > 0 {
			return fmt.Errorf("%s has %s", file, found[0].Detail)
		}
	}
	var texts []string
	for _, l := range rev.Lessons {
		texts = slices.Concat(texts, []string{l.Text, l.Why, l.Cause, l.Subject, l.Failed}, l.Commands, l.Paths)
	}
	if len(verify.Private(strings.Join(texts, "\n"))) > 0 {
		return errors.New("a lesson has a secret or a path in someone's home folder")
	}
	return nil
}
