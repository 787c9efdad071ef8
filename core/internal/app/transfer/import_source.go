package transfer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/place"

	"aead.dev/minisign"

	"github.com/knack/knack/core/internal/bundle"
	"github.com/knack/knack/core/internal/checkout"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/identity"
	"github.com/knack/knack/core/internal/intake"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

const (
	// keysFolder, in knack's home, holds a minisign public key for each trusted signer, as NAME.pub.
	keysFolder = "trusted-keys"
	fetchTime  = 5 * time.Minute
)

// importSource is all that was read from what an import names.
type importSource struct {
	// name is safe to show and commit: it holds none of the person's folders, and no password.
	name string
	// location is the full path or URL of a folder or a repository, and empty for an archive.
	location  string
	skills    []intake.Skill
	signature client.Signature
	skipped   []client.Problem
	// adopted is set if the source is one skill's folder, which the library follows.
	adopted *domain.Adopted
}

func (svc *Service) readSource(ctx context.Context, req client.ImportRequest) (*importSource, error) {
	src := &importSource{name: filepath.Base(req.Source), signature: client.Signature{Trust: client.Unsigned}}
	var err error
	switch {
	case (req.Source == "") == (len(req.Archive) == 0):
		return nil, fault.Invalid("an import takes either a source or an archive")
	case req.Source == "":
		src.name = svc.home.CleanText(filepath.Base(cmp.Or(req.Name, "upload")))
		err = svc.readArchive(src, req.Archive)
	case !filepath.IsAbs(req.Source) && strings.Contains(req.Source, ":"):
		err = src.readRemote(ctx, req.Source)
	default:
		if err := fault.CheckPath(req.Source); err != nil {
			return nil, err
		}
		err = svc.readPath(src, place.Resolved(req.Source))
	}
	if err == nil && len(src.skills) == 0 {
		var passed strings.Builder
		for _, problem := range src.skipped {
			passed.WriteString("\n" + problem.Reason)
		}
		err = fmt.Errorf("it holds no skill%s\nhint: a skill is a folder with a %s in it", &passed, domain.SkillFile)
	}
	if err != nil {
		return nil, fault.Invalid("nothing was imported from %s: %v", src.name, err)
	}
	return src, nil
}

func (svc *Service) readPath(src *importSource, name string) error {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return svc.readFolder(src, name)
	case strings.EqualFold(info.Name(), domain.SkillFile):
		return errors.New("it is one file of a skill\nhint: name the folder that it is in")
	case !info.Mode().IsRegular():
		return errors.New("it is neither a file nor a folder")
	case info.Size() > bundle.MaxSize:
		return fmt.Errorf("it is larger than %d MiB", bundle.MaxSize>>20)
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	return svc.readArchive(src, data)
}

func (svc *Service) readFolder(src *importSource, dir string) error {
	if folder, ok := intake.XskillFolder(dir, svc.home.Top.Env.Home); ok {
		dir = place.Resolved(folder)
	}
	src.location = filepath.ToSlash(dir)
	files, passed, err := intake.Folder(dir)
	if err != nil {
		return err
	}
	for _, reason := range passed {
		src.skipped = append(src.skipped, client.Problem{Reason: reason})
	}
	if src.skills, err = intake.Find(filepath.Base(dir), files); err != nil {
		return err
	}
	for i, s := range src.skills {
		folder := filepath.Join(dir, s.Path)
		if s.Exported {
			c, _ := checkout.Find(folder)
			src.skills[i].Project = identity.Remote(c.Remote)
		}
		if !intake.IsXskill(folder) {
			continue
		}
		var repo intake.Repository
		if repo.Branches, repo.Shown, err = library.History(folder, "baby", "main", "staging"); err != nil {
			s.Notes = append(s.Notes, "its history cannot be read: "+err.Error())
			s.Holds = append(s.Holds, "without its history, it is not known whether xskill had made it live")
		}
		src.skills[i] = intake.FromXskill(s, folder, repo)
	}
	return nil
}

// readRemote reads a git URL, which may end in # and a branch or a tag.
func (src *importSource) readRemote(ctx context.Context, source string) error {
	address, ref, _ := strings.Cut(source, "#")
	src.name = cmp.Or(identity.Remote(address), path.Base(address))
	src.name, _, _ = strings.Cut(src.name[strings.LastIndex(src.name, "@")+1:], "?")
	src.location = cmp.Or(identity.Remote(address), strings.TrimPrefix(address, "file://"))
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	files, err := library.Fetch(ctx, address, ref)
	if err != nil {
		cause := err.Error()
		if u, err := url.Parse(address); err == nil && u.User != nil {
			cause = strings.NewReplacer(u.User.String()+"@", "", u.User.Username()+":***@", "", u.User.Username()+":REDACTED@", "").Replace(cause)
		}
		return fmt.Errorf("%s\nhint: check the URL, or clone it with git and import the folder", skillmd.Brief(verify.Scrub(cause), 600))
	}
	src.skills, err = intake.Find(path.Base(src.name), files)
	for i, s := range src.skills {
		if s.Exported {
			src.skills[i].Project = identity.Remote(address)
		}
	}
	return err
}

func (svc *Service) readArchive(src *importSource, data []byte) error {
	b, err := bundle.Read(data)
	if errors.Is(err, bundle.ErrNoManifest) {
		files, err := bundle.Unzip(data)
		if err == nil {
			src.skills, err = intake.Find(strings.TrimSuffix(src.name, path.Ext(src.name)), intake.List(files, bundle.ExecutableEntries(data)...))
		}
		return err
	} else if err != nil {
		return err
	}
	if src.signature, err = svc.checkSignature(b); err != nil {
		return err
	}
	projects, err := svc.store.Projects.All()
	for _, packed := range b.Skills {
		s := intake.Read(packed.Name, intake.List(packed.Files, packed.Executable...))
		s.Project, s.Lessons = packed.Project, skillset.ForeignLessons(packed.Lessons)
		switch {
		case s.Name != packed.Name:
			s.Name, s.Err = packed.Name, errors.New("its "+domain.SkillFile+" gives another name")
		case s.Project != "" && identity.Remote("https://"+s.Project) != s.Project:
			s.Err = fmt.Errorf("its project, %q, is not a git remote", s.Project)
		case s.Project == "" && packed.Folder != "":
			if s.Project = folderProject(projects, packed.Folder); s.Project == "" {
				s.Notes = append(s.Notes, fmt.Sprintf("it was learnt in a folder called %q, with no remote to find it by, so it goes to your own folders", packed.Folder))
			}
		}
		for _, c := range packed.History {
			s.AddPast(domain.Snapshot{Message: c.Message, Time: c.Time, Files: intake.List(c.Files, c.Executable...)}, skillset.ForeignLessons(c.Lessons))
		}
		src.skills = append(src.skills, s)
	}
	return err
}

// folderProject returns the one project with no remote whose folder has the name, or "".
func folderProject(projects map[string]domain.Project, name string) (found string) {
	for id, project := range projects {
		if len(project.Remotes) == 0 && path.Base(id) == name {
			if found != "" {
				return ""
			}
			found = id
		}
	}
	return found
}

func (svc *Service) checkSignature(b *bundle.Bundle) (client.Signature, error) {
	if b.Signature == nil {
		return client.Signature{Trust: client.Unsigned}, nil
	}
	keys, names, err := svc.trustedKeys()
	if err != nil {
		return client.Signature{}, err
	}
	key, err := b.Verify(keys)
	if errors.Is(err, bundle.ErrUnknownKey) {
		id, err := b.Signer()
		return client.Signature{Trust: client.UnknownSigner, Key: id}, err
	}
	return client.Signature{Trust: client.TrustedSigner, Key: bundle.KeyID(key.ID()), Signer: names[key.ID()]}, err
}

func (svc *Service) trustedKeys() (keys []minisign.PublicKey, names map[uint64]string, err error) {
	dir := filepath.Join(svc.home.Top.Dir, keysFolder)
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	names = map[uint64]string{}
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), ".pub")
		if !ok {
			continue
		}
		var key minisign.PublicKey
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err == nil {
			err = key.UnmarshalText(bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff"))))
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s is not a minisign public key: %w\nhint: fix it, or move it out of that folder", filepath.Join(keysFolder, entry.Name()), err)
		}
		keys, names[key.ID()] = append(keys, key), name
	}
	return keys, names, nil
}
