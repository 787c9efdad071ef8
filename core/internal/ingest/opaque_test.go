package ingest_test

import (
	"testing"

	"github.com/knack/knack/core/internal/ingest"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

func TestBareSecretThatACommandAskedFor(t *testing.T) {
	m := newMachine(t)
	m.write("a.jsonl", call("s", "1", "printenv DEPLOY_TOKEN"), result("1", secret[4:]))
	m.read()
	m.wantNoSecret("printenv DEPLOY_TOKEN", redact.Mask)
}

func TestGeneratedValueIsNotUploaded(t *testing.T) {
	part := client.UploadPart{Events: []adapter.Event{{Type: adapter.CommandEvent, Command: adapter.Escape("LC_ALL=C.UTF-8 ZED=" + secret[4:] + " make")}}}
	got := ingest.Outgoing(part, new(redact.Redactor), redact.Opaque).Events[0].Command.String()
	if want := "LC_ALL=C.UTF-8 ZED=" + redact.Mask + " make"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
