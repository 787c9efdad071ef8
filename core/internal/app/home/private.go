package home

import (
	"io/fs"
	"os"

	"github.com/knack/knack/core/internal/domain"
)

// closeToOthers takes other users' access away from knack's folder, which the person may have made.
// A folder that is not knack's alone, such as /tmp or the person's home, keeps its mode.
func closeToOthers(dir, userHome string) {
	info, err := os.Stat(dir)
	if err != nil || info.Mode().Perm()&0o077 == 0 || info.Mode()&fs.ModeSticky != 0 || domain.Within(dir, userHome) {
		return
	}
	_ = os.Chmod(dir, info.Mode()&^0o077) // fails unless we own the folder; the files that knack puts in it are private anyway
}
