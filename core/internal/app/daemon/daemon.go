// Package daemon runs a pass whenever one falls due.
package daemon

import (
	"github.com/knack/knack/core/internal/app/adapterset"
	"github.com/knack/knack/core/internal/app/deliver"
	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/member"
	"github.com/knack/knack/core/internal/app/pipeline"
	"github.com/knack/knack/core/internal/app/query"
	"github.com/knack/knack/core/internal/app/search"
	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/app/teamhub"
	"github.com/knack/knack/core/internal/store"
)

// Service is this package's part of one open home.
type Service struct {
	home       *home.Home
	store      *store.Store
	adapterset *adapterset.Service
	sessions   *sessions.Service
	deliver    *deliver.Service
	teamhub    *teamhub.Service
	member     *member.Service
	query      *query.Service
	search     *search.Service
	pipeline   *pipeline.Service
}

// New returns the service of one home.
func New(home *home.Home, store *store.Store, adapterset *adapterset.Service, sessions *sessions.Service, deliver *deliver.Service, teamhub *teamhub.Service, member *member.Service, query *query.Service, search *search.Service, pipeline *pipeline.Service) *Service {
	return &Service{home: home, store: store, adapterset: adapterset, sessions: sessions, deliver: deliver, teamhub: teamhub, member: member, query: query, search: search, pipeline: pipeline}
}
