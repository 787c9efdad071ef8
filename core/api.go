package core

import (
	"context"

	"github.com/knack/knack/sdk/client"
)

// Learn runs one pass over the logs as they are now. A pass that is stopped
// loses nothing: the next one goes on from there. Progress may be nil.
func (h *Hub) Learn(ctx context.Context, req client.LearnRequest, progress func(client.Progress)) (client.LearnResult, error) {
	return h.pipeline.Learn(ctx, req, progress)
}

// Skills lists all skills by name.
func (h *Hub) Skills(ctx context.Context) ([]client.Skill, error) { return h.query.Skills(ctx) }

// Lessons lists the lessons of all skills, and then the rejected ones.
func (h *Hub) Lessons(ctx context.Context) ([]client.Lesson, error) { return h.query.Lessons(ctx) }

// SearchSkills returns the skills that best fit a query.
func (h *Hub) SearchSkills(ctx context.Context, req client.SearchRequest) (client.SearchResult[client.SkillHit], error) {
	return h.search.SearchSkills(ctx, req)
}

// Register adds a folder to those that every pass searches for logs, or sets its label.
func (h *Hub) Register(ctx context.Context, req client.FolderRequest) (client.Registered, error) {
	return h.sessions.Register(ctx, req)
}

// Registry lists the folders that every pass searches for logs.
func (h *Hub) Registry(ctx context.Context) ([]client.Registered, error) {
	return h.sessions.Registry(ctx)
}

// EvaluateMerge finds the skill most like the given one that it could be merged into, and says whether it should be.
func (h *Hub) EvaluateMerge(ctx context.Context, name string) (client.MergeAdvice, error) {
	return h.decisions.EvaluateMerge(ctx, name)
}

// CreateToken makes a token for the HTTP API. Only a hash of its secret is stored. The default tenant can make tokens for any
// tenant, and a new tenant is created along with its first token. Any other tenant can make tokens only for itself.
func (h *Hub) CreateToken(ctx context.Context, req client.TokenRequest) (client.NewToken, error) {
	return h.auth.CreateToken(ctx, req)
}
