// Package sessions reads logs into the store, and tells which project each session belongs to.
package sessions

import (
	"sync"

	"github.com/knack/knack/core/internal/app/adapterset"
	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/ingest"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// Service is this package's part of one open home.
type Service struct {
	home       *home.Home
	store      *store.Store
	installer  *install.Installer
	adapterset *adapterset.Service

	traces traceCache
}

// New returns the service of one home.
func New(home *home.Home, store *store.Store, installer *install.Installer, adapterset *adapterset.Service) *Service {
	return &Service{home: home, store: store, installer: installer, adapterset: adapterset}
}

// Pass is this package's part of one pass.
type Pass struct {
	*pass.State
	svc *Service

	// Settled picks the logs to read. If it is nil, all are read.
	Settled func(ingest.Log) bool
	// dir is the person's working folder, if the pass knows it.
	dir string
	// ingested says that this pass reads logs, and does not only follow a decision.
	ingested bool
	// traced keeps the events that Identify has decoded, up to a size, for LoadRuns.
	traced sync.Map
	// inHomes is where Ingest found the agents' logs for all projects.
	inHomes ingest.Search
	// Created counts the sessions that this pass stored for the first time.
	Created int
	// Looked lists where this pass searched for logs.
	Looked []client.Place
}

// NewPass returns this package's part of a pass.
func (svc *Service) NewPass(state *pass.State) *Pass {
	return &Pass{State: state, svc: svc}
}
