package auth

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/fault"

	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// Record adds an entry to the audit log, with the next ID and the time. Changes to skills are recorded automatically. The
// caller must record who asked for a change, as package web does.
func (svc *Service) Record(_ context.Context, e client.AuditEntry) error { return svc.Append(e) }

// Append is [Service.Record] for a caller that has no context.
func (svc *Service) Append(e client.AuditEntry) error {
	const longest = 1000
	e.Time, e.Target = time.Now().UTC().Truncate(time.Second), svc.home.Masks().Storing().Text(e.Target)
	if len(e.Target) > longest {
		e.Target = strings.ToValidUTF8(e.Target[:longest], "") + "…"
	}
	if err := svc.store.AppendAudit(store.AuditEntry(e)); err != nil {
		return fmt.Errorf("write to the audit log: %w", err)
	}
	return nil
}

// Audit returns a page of the audit log, newest first.
func (svc *Service) Audit(_ context.Context, req client.AuditRequest) (client.AuditPage, error) {
	page := client.AuditPage{Entries: []client.AuditEntry{}}
	if req.Before < 0 || req.Limit < 0 || req.Limit > client.MaxPageLimit {
		return page, fault.Invalid("the limit must be from 1 to %d, and before must be an entry's ID", client.MaxPageLimit)
	}
	entries, err := svc.store.Audit(req.Before, cmp.Or(req.Limit, client.DefaultPageLimit))
	for _, e := range entries {
		page.Entries = append(page.Entries, client.AuditEntry(e))
	}
	if n := len(entries); n > 0 && entries[n-1].ID > 1 {
		page.Next = entries[n-1].ID
	}
	return page, err
}
