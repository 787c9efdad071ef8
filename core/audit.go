package core

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// Record adds an entry to the audit log, with the next ID and the time. The hub records what
// becomes of skills by itself; who asked for a change is for the caller to record, as package web does.
func (h *Hub) Record(_ context.Context, e client.AuditEntry) error { return h.audit(e) }

func (h *Hub) audit(e client.AuditEntry) error {
	const longest = 1000
	e.Time, e.Target = time.Now().UTC().Truncate(time.Second), h.masks().Storing().Text(e.Target)
	if len(e.Target) > longest {
		e.Target = strings.ToValidUTF8(e.Target[:longest], "") + "…"
	}
	if err := h.store.AppendAudit(store.AuditEntry(e)); err != nil {
		return fmt.Errorf("write to the audit log: %w", err)
	}
	return nil
}

// recordChange notes what the pass has just done to a skill.
func (p *pass) recordChange(name string, change client.Change, v version) {
	if p.dryRun {
		return
	}
	err := p.audit(client.AuditEntry{Actor: "(knack)", Action: "skill " + string(change), Target: "name=" + name + " commit=" + v.commit})
	if err != nil {
		p.skipped = append(p.skipped, client.Problem{Path: name, Reason: err.Error()})
	}
}

// Audit returns a page of the audit log, newest first.
func (h *Hub) Audit(_ context.Context, req client.AuditRequest) (client.AuditPage, error) {
	page := client.AuditPage{Entries: []client.AuditEntry{}}
	if req.Before < 0 || req.Limit < 0 || req.Limit > client.MaxPageLimit {
		return page, invalid("the limit must be from 1 to %d, and before must be an entry's ID", client.MaxPageLimit)
	}
	entries, err := h.store.Audit(req.Before, cmp.Or(req.Limit, client.DefaultPageLimit))
	for _, e := range entries {
		page.Entries = append(page.Entries, client.AuditEntry(e))
	}
	if n := len(entries); n > 0 && entries[n-1].ID > 1 {
		page.Next = entries[n-1].ID
	}
	return page, err
}
