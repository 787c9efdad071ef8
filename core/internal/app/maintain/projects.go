package maintain

import (
	"context"

	"github.com/knack/knack/sdk/client"
)

// JoinProjects makes two projects one, and learns from their sessions together.
func (svc *Service) JoinProjects(ctx context.Context, pair client.ProjectPair) (client.Outcome, error) {
	return svc.passes.Decide(ctx, false, func(p *Pass) error { return p.sessions.Join(ctx, pair) })
}

// PartProjects makes two remotes or folders of one project different projects, and learns from each alone.
func (svc *Service) PartProjects(ctx context.Context, pair client.ProjectPair) (client.Outcome, error) {
	return svc.passes.Decide(ctx, false, func(p *Pass) error { return p.sessions.Part(ctx, pair) })
}
