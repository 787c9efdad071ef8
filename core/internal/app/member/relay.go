package member

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/sdk/client"
)

// Relay passes a request on to the team's hub, which allows what the member's role allows. The token never leaves this home.
func (svc *Service) Relay(ctx context.Context, req client.RelayRequest) (client.Relayed, error) {
	if !strings.HasPrefix(req.Path, "/") {
		return client.Relayed{}, fault.Invalid("%q is not the path of a route, such as /skills", req.Path)
	}
	m, err := svc.Connected()
	if err != nil {
		return client.Relayed{}, err
	}
	hub, done, err := dialHub(m)
	if err != nil {
		return client.Relayed{}, err
	}
	defer done()
	body, err := hub.Forward(ctx, req)
	if refusal, answered := errors.AsType[*client.Error](err); answered && refusal.Status != http.StatusUnauthorized {
		return client.Relayed{Error: refusal}, nil
	} else if err != nil {
		return client.Relayed{}, hubFault(m.URL, err)
	}
	return client.Relayed{Body: body}, nil
}
