package identity

import (
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
)

// remoteURL matches https://user@host:port/path, ssh://… and user@host:path.
var remoteURL = lazy.MustCompile(`^(?:[a-z+]+://(?:[^/]*@)?([^/:@]+)(?::\d*)?/|(?:[^/:]+@)?([^/:@\\]{2,}):/?)([^/].*)$`)

// remoteEnd matches what may follow a repository's name, as in shop.git/ and shop/.git.
var remoteEnd = lazy.MustCompile(`(?:[/\pZ\pC]|\.git)+$`)

// Remote returns a git remote without its scheme, user, port and ending, such as
// github.com/acme/shop. A remote that is a local path gives "".
func Remote(url string) string {
	m := remoteURL.FindStringSubmatch(strings.ToLower(strings.TrimSpace(url)))
	if m == nil || m[2] == "file" {
		return ""
	}
	name := remoteEnd.ReplaceAllString(m[3], "")
	if name == "" {
		return ""
	}
	return m[1] + m[2] + "/" + name
}

// worktreeFolder matches the folders in which tools keep a checkout's worktrees.
var worktreeFolder = lazy.MustCompile(`/(?:\.worktrees|\.[\w-]+/worktrees)/.*`)

var homeFolder = lazy.MustCompile(`^(?i:(?:[a-z]:)?/(?:home|users)/[^/]+|/root)$`)

// drivePrefix matches what may come before a Windows drive, as in \\?\C:\shop and /C:/shop.
var drivePrefix = lazy.MustCompile(`^(?:[\\/]{1,2}\?)?[\\/]([A-Za-z]:[\\/])`)

func withoutDrivePrefix(dir string) string {
	if !strings.Contains(dir, ":") {
		return dir
	}
	return drivePrefix.ReplaceAllString(dir, "$1")
}

// folderKey returns a text that all spellings of [folderOf] share. Only Windows paths have several.
func folderKey(cwd string) string {
	if domain.IsWindowsPath(withoutDrivePrefix(cwd)) {
		return folderOf(strings.ToLower(cwd))
	}
	return folderOf(cwd)
}

// folderOf returns the checkout that cwd belongs to, as far as its name says.
func folderOf(cwd string) string {
	if cwd == "" {
		return ""
	}
	cwd = path.Clean(strings.ReplaceAll(withoutDrivePrefix(cwd), `\`, "/"))
	// Worktrees kept under the home folder are those of any project.
	if main := worktreeFolder.ReplaceAllString(cwd, ""); main != "" && !homeFolder.MatchString(main) {
		return main
	}
	return cwd
}

var vagueNames = []string{
	"api", "app", "backend", "cli", "client", "code", "core", "docs", "frontend", "lib", "main",
	"monorepo", "repo", "sdk", "server", "site", "src", "ui", "web", "website", "workspace",
}

// nameOf names a project after its remote, with the owner where the repository's name alone says nothing.
func nameOf(remote string) string {
	owner, name := path.Split(remote)
	if slices.Contains(vagueNames, name) && strings.Count(remote, "/") > 1 {
		return path.Base(owner) + "-" + name
	}
	return name
}
