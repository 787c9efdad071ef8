package core_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knack/knack/internal/modeltest"
	"github.com/knack/knack/sdk/client"
)

func TestDoctorTriesEachEndpointOnceAndShowsNoKey(t *testing.T) {
	const key = "key-0123456789"
	server, home := modeltest.New(t), tempDir(t)
	server.Handle(func(request modeltest.Request) modeltest.Reply {
		if request.Model == "large" {
			return modeltest.Fail(403, "not for "+key)
		}
		return modeltest.Say(`{"ok": true}`)
	})
	must(t, os.Mkdir(filepath.Join(home, ".knack"), 0o700))
	must(t, os.WriteFile(filepath.Join(home, ".knack", "config.yaml"), fmt.Appendf(nil, `
llm: {base_url: %q, model: small, api_key: %s}
llm_agents: {edit: {model: large}}
embedding: {base_url: %[1]q, model: mini}`, server.URL, key), 0o600))
	hub := openHub(t, home)

	diagnosis, err := hub.Maintenance().Doctor(t.Context())
	must(t, err)
	status, err := hub.Queries().Status(t.Context(), client.Admin)
	must(t, err)
	shown := strings.ReplaceAll(fmt.Sprint(diagnosis, status), server.URL, "URL")
	for _, want := range []string{
		"model ok small at URL answers", "model fault large at URL: HTTP 403", "check that llm.api_key",
		"embedding ok mini at URL gives vectors of 32", "[large at URL small at URL]",
	} {
		if !strings.Contains(shown, want) || strings.Contains(shown, key) {
			t.Errorf("want %q and no key in %s", want, shown)
		}
	}
	if today := status.Model.Today; today.Calls != 3 || today.Input == 0 {
		t.Errorf("today's usage is %+v", today)
	}
}
