package core

import (
	"cmp"
	"context"
	"time"

	"github.com/knack/knack/core/internal/app/mining"
	"github.com/knack/knack/core/internal/app/pipeline"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/model"
	"github.com/knack/knack/core/internal/postgres"
	"github.com/knack/knack/core/internal/postgres/visits"
)

// The names of this file give package web what it needs to run as one of several processes, and to say how the hub is doing.

// DatabaseVariable is the environment variable that names a hub's PostgreSQL database.
const DatabaseVariable = postgres.Variable

// SignIns returns where a hub in PostgreSQL keeps browsers' sign-ins.
func (h *Hub) SignIns() visits.SignIns { return visits.SignIns{DB: h.home.Database.DB} }

// RateLimit returns a limit that holds across the processes of a hub in PostgreSQL.
func (h *Hub) RateLimit(name string, perMinute int) *visits.Limit {
	return visits.NewLimit(h.home.Database.DB, name, perMinute)
}

// Pools describes this process's connections to PostgreSQL, if it has any.
func (h *Hub) Pools() []postgres.PoolUse {
	if !h.InDatabase() {
		return nil
	}
	return h.home.Database.Pools()
}

// TenantNames lists the default tenant and the others. It is for the default tenant's Hub.
func (h *Hub) TenantNames(ctx context.Context) ([]string, error) {
	others, err := h.home.Tenants(ctx)
	return append([]string{h.home.TenantName()}, others...), err
}

// Vitals says how one tenant's learning is doing.
type Vitals struct {
	// Waiting counts the uploads that no pass has finished with, and Behind is the age of the oldest.
	Waiting int64
	Behind  time.Duration
	// Passes are those of this process, and Mined counts a session each time that it has mined its project.
	Passes pipeline.Tally
	Mined  int64
	// Spent is what went to models today.
	Spent domain.Spend
	// AwaitingModel counts the projects that have work for a model.
	AwaitingModel int
}

// Vitals returns those of the Hub's tenant.
func (h *Hub) Vitals() (v Vitals, _ error) {
	received, learnt, err := h.store.Uploads()
	if v.Waiting = max(0, received-learnt); err == nil && v.Waiting > 0 {
		v.Behind, err = h.store.OldestUpload()
	}
	if v.Passes, v.Mined = h.pipeline.Tally(), h.mining.SessionsMined(); err == nil {
		v.Spent, err = h.store.Ledger().Spent(model.Today())
	}
	pending, unread := mining.AwaitingModel(h.store)
	v.AwaitingModel = len(pending)
	return v, cmp.Or(err, unread)
}
