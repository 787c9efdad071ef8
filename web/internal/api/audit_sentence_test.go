package api

import (
	"strings"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

func TestEachAuditedRouteReadsAsPlainWords(t *testing.T) {
	for _, r := range routes(&core.Hub{}, &gate{}) {
		if got := (client.AuditEntry{Actor: "ada", Action: r.pattern}).Sentence(); r.changes() && strings.ContainsAny(got, "/{[") {
			t.Errorf("the audit log would say %q: add the route to sdk/client/audit_sentence.go", got)
		}
	}
	for want, e := range map[string]client.AuditEntry{
		"ada approved test-ledger":                              {Actor: "ada", Action: "POST /skills/:name/approve", Target: "name=test-ledger commit=0a1b"},
		"the owner made a token for bo as admin in tenant acme": {Actor: "(owner)", Action: "POST /tokens", Target: "tenant=acme name=bo role=admin"},
		`ada ignored "/srv/my {path} x=y"`:                      {Actor: "ada", Action: "POST /ignored", Target: `path="/srv/my {path} x=y"`},
		`ada ignored "/srv/cut`:                                 {Actor: "ada", Action: "POST /ignored", Target: `path="/srv/cut sho…`},
		"ada erased project shop, which failed on the way":      {Actor: "ada", Action: "POST /forget", Target: "project=shop", Failed: true},
		"ada changed the team's settings: approval is off":      {Actor: "ada", Action: "POST /team/settings", Target: "approval=false"},
		"knack created test-ledger at 0123456789ab":             {Actor: "(knack)", Action: "skill created", Target: "name=test-ledger commit=0123456789abcdef"},
		"ada POST /later key=value":                             {Actor: "ada", Action: "POST /later", Target: "key=value"},
	} {
		if got := e.Sentence(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
