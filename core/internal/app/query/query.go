// Package query answers questions about sessions, skills and what waits for review. It changes nothing.
package query

import (
	"sync"

	"github.com/knack/knack/core/internal/app/adapterset"
	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/member"
	"github.com/knack/knack/core/internal/app/mining"
	"github.com/knack/knack/core/internal/app/proposals"
	"github.com/knack/knack/core/internal/app/report"
	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/app/teamhub"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/model"
	"github.com/knack/knack/core/internal/store"
)

// Service answers the queries of one open home.
type Service struct {
	home       *home.Home
	store      *store.Store
	library    *library.Library
	installer  *install.Installer
	model      *model.Client
	skillset   *skillset.Service
	adapterset *adapterset.Service
	sessions   *sessions.Service
	mining     *mining.Service
	proposals  *proposals.Service
	teamhub    *teamhub.Service
	member     *member.Service
	report     *report.Service

	views *views
	// revisions caches each live skill's latest change, by the skill's name.
	revisions sync.Map
	recent    recentRuns
}

// New returns the service of one home.
func New(home *home.Home, store *store.Store, library *library.Library, installer *install.Installer, model *model.Client, skillset *skillset.Service, adapterset *adapterset.Service, sessions *sessions.Service, mining *mining.Service, proposals *proposals.Service, teamhub *teamhub.Service, member *member.Service, report *report.Service) *Service {
	return &Service{
		home: home, store: store, library: library, installer: installer, model: model,
		skillset: skillset, adapterset: adapterset, sessions: sessions, mining: mining, proposals: proposals, teamhub: teamhub, member: member, report: report,
		views: newViews(store),
	}
}
