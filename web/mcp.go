package web

import (
	"context"
	"io"
	"net/http"

	"github.com/gofiber/fiber/v2"
	"github.com/gofiber/fiber/v2/middleware/adaptor"

	"github.com/knack/knack/sdk/client"
	"github.com/knack/knack/web/internal/api"
	"github.com/knack/knack/web/internal/mcp"
)

// MCPOptions configure [ServeMCP].
type MCPOptions struct {
	// Connect calls use with a client of the hub. It is called for each request
	// that needs one, so that nothing is held in between, and may be called concurrently.
	Connect func(ctx context.Context, use func(*client.Client) error) error
	// Hint, if set, gives hints in the hub's stead, so that they need not wait for it.
	Hint func(context.Context, client.HintRequest) (client.Hint, error)
	// Dir is the working folder. Searches keep to its project.
	Dir string
	// SkillTools offers each live runnable skill as a tool of its own.
	SkillTools bool
	// Rules go before the server's instructions, for an agent that no hook gives the brief.
	Rules string
	// Changes, if set, receives when the skills may have changed.
	Changes <-chan struct{}
}

// ServeMCP speaks the Model Context Protocol with one client, until in or ctx ends.
func ServeMCP(ctx context.Context, in io.Reader, out io.Writer, opts MCPOptions) error {
	return mcp.Serve(ctx, in, out, opts.Changes, mcp.Options{Connect: opts.Connect, Hint: opts.Hint, Dir: opts.Dir, SkillTools: opts.SkillTools, Rules: opts.Rules})
}

// mountMCP adds /mcp to an app that has the API, and so already demands a token.
// Tools call anonymous with the caller's token.
func mountMCP(app *fiber.App, anonymous *client.Client, skillTools bool) {
	app.All("/mcp", func(c *fiber.Ctx) error {
		secret, _ := api.Credential(c)
		caller := anonymous.WithToken(secret).WithTenant(c.Get(api.TenantHeader))
		handler := mcp.Handler(c.UserContext(), mcp.Options{
			Connect: func(_ context.Context, use func(*client.Client) error) error { return use(caller) },
			Project: c.Query("project"), SkillTools: skillTools,
		})
		return adaptor.HTTPHandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			handler.ServeHTTP(w, r.WithContext(c.UserContext())) // the adaptor's own context is reused by the next request
		})(c)
	})
}
