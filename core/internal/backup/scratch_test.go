package backup

import (
	"os"
	"path/filepath"
	"testing"
)

func TestScratchRemovesOnlyWhatAKilledRestoreLeft(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	running, removeRunning, err := Scratch()
	must(t, err)
	killed := filepath.Join(temp, scratchPrefix+"killed")
	must(t, os.MkdirAll(filepath.Join(killed, "home"), 0o700))
	must(t, os.WriteFile(filepath.Join(killed, "lock"), nil, 0o600))

	_, remove, err := Scratch()
	must(t, err)
	if exists(killed) || !exists(running) {
		t.Errorf("the killed restore's folder exists: %v; the running one's: %v", exists(killed), exists(running))
	}
	must(t, remove())
	must(t, removeRunning())
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}
