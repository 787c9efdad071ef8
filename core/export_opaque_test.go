package core_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knack/knack/internal/leaktest"
	"github.com/knack/knack/sdk/client"
)

func TestGeneratedValueLeavesOnlyByThePersonsChoice(t *testing.T) {
	const value = "Qw7Zk2Xp9Lm4Vb8Nc3Rt6Hy"
	home := tempDir(t)
	workIn(t, home, "shop")
	hub := openHub(t, home)
	name := learnPaths(t, hub).Skills[0].Name
	edit := func(change func(string) string) {
		live, err := hub.Queries().Skill(t.Context(), name, "main")
		must(t, err)
		_, err = hub.Decisions().EditSkill(t.Context(), name, client.EditRequest{Text: change(live.Text)})
		must(t, err)
	}
	holds := func(export client.Export, err error) bool {
		t.Helper()
		must(t, err)
		return len(leaktest.Bytes(t, "bundle", export.Archive, value)) > 0
	}
	const line = "\nOur board is " + value + " on the tracker.\n"
	edit(func(text string) string { return text + line })
	if _, err := hub.Transfer().Export(t.Context(), client.ExportRequest{}); err == nil || !strings.Contains(err.Error(), "name the skill") {
		t.Errorf("got %v, want the skill left out, and the way to export it", err)
	}
	named, err := hub.Transfer().Export(t.Context(), client.ExportRequest{Names: []string{name}, History: true})
	if !holds(named, err) {
		t.Error("a skill that was named did not leave as it was written")
	}

	file := filepath.Join(tempDir(t), "skills.knack")
	must(t, os.WriteFile(file, named.Archive, 0o600))
	other := openHub(t, tempDir(t))
	_, err = other.Transfer().Import(t.Context(), client.ImportRequest{Source: file})
	if must(t, err); !holds(other.Transfer().Export(t.Context(), client.ExportRequest{})) {
		t.Error("an imported skill did not leave as it came")
	}

	edit(func(text string) string { return strings.Replace(text, line, "", 1) })
	export, err := hub.Transfer().Export(t.Context(), client.ExportRequest{Names: []string{name}, History: true})
	if holds(export, err) || len(export.Skipped) != 1 {
		t.Errorf("the history has a value that was deleted, or its absence is not reported: %v", export.Skipped)
	}
}
