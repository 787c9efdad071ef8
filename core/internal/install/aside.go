package install

import (
	"fmt"
	"path/filepath"

	"github.com/knack/knack/core/internal/install/disk"
)

// freeAside returns a path in knack's home, that nothing has yet, for the person's version of a skill.
func (o Options) freeAside(skill string) string {
	base := filepath.Join(o.Dir, "edited", skill)
	aside := base
	for n := 2; !disk.Absent(aside); n++ {
		aside = fmt.Sprintf("%s-%d", base, n)
	}
	return aside
}

// KeepAside saves files of a skill that are about to be replaced, and returns their folder.
func (in *Installer) KeepAside(skill string, files map[string][]byte) (string, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	aside := in.opts.freeAside(skill)
	for name, data := range files {
		if err := disk.WriteFile(filepath.Join(aside, filepath.FromSlash(name)), data, 0o600); err != nil {
			return "", err
		}
	}
	return aside, nil
}
