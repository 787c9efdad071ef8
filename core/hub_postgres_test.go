package core_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knack/knack/internal/pgtest"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

func TestPostgresMasksWhatAProcessWithOlderSettingsReceived(t *testing.T) {
	database, home := pgtest.URL(t), tempDir(t)
	must(t, os.Mkdir(filepath.Join(home, ".knack"), 0o700))
	must(t, os.WriteFile(filepath.Join(home, ".knack", "config.yaml"), []byte(`ingest: {mask_patterns: ['CUST-\d+']}`), 0o600))
	older, newer := openHubIn(t, tempDir(t), database), openHubIn(t, home, database)
	part := promptPart("run", "")
	part.Events[0].Text = adapter.Escape("Refund the customer CUST-48151.")
	_, err := older.Team().Upload(t.Context(), client.Token{Name: "ada", Role: client.Member}, client.Upload{Parts: []client.UploadPart{part}})
	must(t, err)
	_, err = newer.Learn(t.Context(), client.LearnRequest{}, nil)
	must(t, err)
	stored, err := newer.Queries().Trajectory(t.Context(), part.Agent+"/run")
	must(t, err)
	if text := stored.Events[0].Text.String(); !strings.HasPrefix(text, "Refund") || strings.Contains(text, "48151") {
		t.Errorf("the hub holds %q", text)
	}
}
