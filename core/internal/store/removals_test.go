package store

import (
	"errors"
	"slices"
	"testing"
	"time"
)

func TestARevocationInTheAuditLogOutlastsARestore(t *testing.T) {
	now := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	home, tenant, restored := InMemory(), InMemory(), InMemory()
	var err error
	for name, created := range map[string]time.Time{"revoked": now, "renewed": now, "later": now.Add(time.Hour)} {
		token := Token{Digest: []byte(name), Created: created}
		err = errors.Join(err, restored.Tokens().Put("acme/"+name, token), tenant.AppendAudit(AuditEntry{Time: now, Action: "DELETE /tokens/:name", Target: "name=" + name}))
	}
	err = errors.Join(err, home.Tokens().Put("acme/renewed", Token{Digest: []byte("renewed")}), restored.Tokens().Put("revoked", Token{Digest: []byte("a namesake")}))
	own, ownErr := home.Removals()
	other, otherErr := tenant.Removals()
	if err = errors.Join(err, ownErr, otherErr, restored.AddRemovals(own.WithTenant("acme", other))); err != nil {
		t.Fatal(err)
	}
	if left, err := restored.Tokens().Keys(); err != nil || !slices.Equal(left, []string{"acme/later", "acme/renewed", "revoked"}) {
		t.Errorf("the tokens are %v, %v", left, err)
	}
}
