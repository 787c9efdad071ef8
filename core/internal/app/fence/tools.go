package fence

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
)

// installed are the folders of package managers that would pass for a person's own: those in
// the home that are not hidden, and those that are git checkouts. A relative one is below the home.
var installed = strings.Fields(`go/bin go/pkg sdk miniconda3 anaconda3 miniforge3 scoop
	Library/Caches Library/pnpm Library/Python Library/Android Library/Java AppData/Local/Programs AppData/Roaming/npm
	.nvm .pyenv .rbenv .nodenv .goenv .asdf .cargo/git .cargo/registry /opt/homebrew /usr/local/Homebrew /home/linuxbrew/.linuxbrew`)

// IsInstalled reports whether path is in a folder of installed programs or downloaded dependencies.
func IsInstalled(home, path string) bool {
	// Go's module cache may lie anywhere.
	if _, module, ok := strings.Cut(filepath.ToSlash(path), "/pkg/mod/"); ok && strings.Contains(module, "@v") {
		return true
	}
	return slices.ContainsFunc(installed, func(dir string) bool { return domain.Within(join(home, dir), path) })
}

// IsTemporary reports whether path is in a folder for temporary files.
func IsTemporary(path string) bool {
	return slices.ContainsFunc([]string{os.TempDir(), "/tmp", "/private/tmp", "/var/tmp", "/var/folders", "/private/var/folders"},
		func(dir string) bool { return domain.Within(dir, path) })
}
