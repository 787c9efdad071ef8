package core_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/client"
)

func TestTokenIsKeptOnlyAsADigest(t *testing.T) {
	home := tempDir(t)
	hub := openHub(t, home)
	token, err := hub.CreateToken(t.Context(), client.TokenRequest{Name: "ada"})
	must(t, err)
	must(t, logtest.Session{ID: "one", Cwd: home, Script: "> Make one.\n$ knack token create ada\n" + token.Secret}.WriteClaudeCode(filepath.Join(home, ".claude")))
	_, err = hub.Learn(t.Context(), client.LearnRequest{}, nil)
	must(t, err)
	content, err := hub.Queries().Trajectory(t.Context(), "one")
	must(t, err)
	if output := string(content.Events[len(content.Events)-1].Output); output == "" || strings.Contains(output, token.Secret) {
		t.Errorf("the log's output was stored as %q", output)
	}
	tables, err := filepath.Glob(filepath.Join(hub.Dir(), "store", "*.mem"))
	must(t, err)
	var stored strings.Builder
	for _, path := range tables {
		data, err := os.ReadFile(path)
		must(t, err)
		stored.Write(data)
	}
	if !strings.Contains(stored.String(), "token/ada") || strings.Contains(stored.String(), token.Secret) {
		t.Error("want the store to hold the token's name, and not its secret")
	}
}
