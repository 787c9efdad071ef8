package core

import (
	"github.com/knack/knack/core/internal/app/adapterset"
	"github.com/knack/knack/core/internal/app/auth"
	"github.com/knack/knack/core/internal/app/decisions"
	"github.com/knack/knack/core/internal/app/deliver"
	"github.com/knack/knack/core/internal/app/maintain"
	"github.com/knack/knack/core/internal/app/member"
	"github.com/knack/knack/core/internal/app/mining"
	"github.com/knack/knack/core/internal/app/proposals"
	"github.com/knack/knack/core/internal/app/query"
	"github.com/knack/knack/core/internal/app/report"
	"github.com/knack/knack/core/internal/app/rules"
	"github.com/knack/knack/core/internal/app/search"
	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/app/teamhub"
	"github.com/knack/knack/core/internal/app/transfer"
)

// The methods of this file give package web the use cases that it serves. They may change in any
// release: other programs reach the same operations through package client.

// Adapters lists, adds and trusts adapters.
func (h *Hub) Adapters() *adapterset.Service { return h.adapters }

// Auth handles tokens and the audit log.
func (h *Hub) Auth() *auth.Service { return h.auth }

// Sessions reads logs, and finds projects.
func (h *Hub) Sessions() *sessions.Service { return h.sessions }

// Decisions approves, rejects and edits skills and lessons.
func (h *Hub) Decisions() *decisions.Service { return h.decisions }

// Rules takes the rules that a person dictates.
func (h *Hub) Rules() *rules.Service { return h.rules }

// Mining makes dossiers, takes writers' replies, and runs backtests.
func (h *Hub) Mining() *mining.Service { return h.mining }

// Delivery installs skills, gives hints, and renders runnable skills.
func (h *Hub) Delivery() *deliver.Service { return h.deliver }

// Transfer imports and exports skills.
func (h *Hub) Transfer() *transfer.Service { return h.transfer }

// Proposals suggests skills to write and to retire.
func (h *Hub) Proposals() *proposals.Service { return h.proposals }

// Team serves a team's members.
func (h *Hub) Team() *teamhub.Service { return h.teamhub }

// Member syncs with a team's hub.
func (h *Hub) Member() *member.Service { return h.member }

// Queries answers questions that change nothing.
func (h *Hub) Queries() *query.Service { return h.query }

// Reports says what repeats cost, and what came of lessons.
func (h *Hub) Reports() *report.Service { return h.report }

// Search finds sessions and skills.
func (h *Hub) Search() *search.Service { return h.search }

// Maintenance checks, repairs, backs up, forgets and ignores.
func (h *Hub) Maintenance() *maintain.Service { return h.maintain }
