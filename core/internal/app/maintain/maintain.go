// Package maintain checks, repairs, backs up and restores a home, and forgets or ignores sessions.
package maintain

import (
	"context"

	"github.com/knack/knack/core/internal/app/adapterset"
	"github.com/knack/knack/core/internal/app/deliver"
	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/member"
	"github.com/knack/knack/core/internal/app/mining"
	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/app/query"
	"github.com/knack/knack/core/internal/app/search"
	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/app/teamhub"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/model"
	"github.com/knack/knack/core/internal/store"
)

// Service is this package's part of one open home.
type Service struct {
	home       *home.Home
	store      *store.Store
	library    *library.Library
	installer  *install.Installer
	model      *model.Client
	adapterset *adapterset.Service
	sessions   *sessions.Service
	teamhub    *teamhub.Service
	member     *member.Service
	query      *query.Service
	search     *search.Service
	passes     pass.Runner[*Pass]

	reopen func()
	// openOther returns the service of another tenant.
	openOther func(ctx context.Context, name string) (*Service, error)
}

// New returns the service of one home.
func New(home *home.Home, store *store.Store, library *library.Library, installer *install.Installer, model *model.Client, adapterset *adapterset.Service, sessions *sessions.Service, teamhub *teamhub.Service, member *member.Service, query *query.Service, search *search.Service, passes pass.Runner[*Pass],
	openOther func(ctx context.Context, tenant string) (*Service, error), reopen func(),
) *Service {
	return &Service{home: home, store: store, library: library, installer: installer, model: model, adapterset: adapterset, sessions: sessions, teamhub: teamhub, member: member, query: query, search: search, passes: passes,
		openOther: openOther, reopen: reopen,
	}
}

// Pass is this package's part of one pass.
type Pass struct {
	*pass.State
	svc      *Service
	sessions *sessions.Pass
	mining   *mining.Pass
	deliver  *deliver.Pass
	teamhub  *teamhub.Pass
	member   *member.Pass
}

// NewPass returns this package's part of a pass.
func (svc *Service) NewPass(state *pass.State, sessions *sessions.Pass, mining *mining.Pass, deliver *deliver.Pass, teamhub *teamhub.Pass, member *member.Pass) *Pass {
	return &Pass{State: state, svc: svc, sessions: sessions, mining: mining, deliver: deliver, teamhub: teamhub, member: member}
}
