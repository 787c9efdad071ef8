package install

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/knack/knack/core/internal/install/disk"
)

const (
	pauseFile = "paused"
	pauseNote = "Installing is paused while this file exists. `knack skill install` resumes it.\n"
)

// Paused reports whether the person's last word on installing was no.
// It is for the caller to heed: [Installer.Apply] does not.
func (in *Installer) Paused() bool { return !disk.Absent(filepath.Join(in.opts.Dir, pauseFile)) }

// Pause records that the person wants nothing installed.
func (in *Installer) Pause() error {
	err := os.MkdirAll(in.opts.Dir, 0o700)
	if err == nil {
		err = disk.WriteFile(filepath.Join(in.opts.Dir, pauseFile), []byte(pauseNote), 0o600)
	}
	if err != nil {
		return fmt.Errorf("pause installing: %w", err)
	}
	return nil
}

// Resume undoes Pause.
func (in *Installer) Resume() error {
	if err := disk.RemoveIfThere(filepath.Join(in.opts.Dir, pauseFile)); err != nil {
		return fmt.Errorf("resume installing: %w", err)
	}
	return nil
}
