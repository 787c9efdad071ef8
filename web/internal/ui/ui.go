// Package ui serves the web pages. It is a client of the API with each visitor's
// own credential, so a page can show and do no more than its visitor can.
package ui

import (
	"context"
	"crypto/hmac"
	"net/url"

	"github.com/gofiber/fiber/v2"

	"github.com/knack/knack/sdk/client"
	"github.com/knack/knack/web/internal/api"
	"github.com/knack/knack/web/internal/login"
)

// Site is the pages of one daemon.
type Site struct {
	ctx      context.Context
	hub      *client.Client
	sessions login.Sessions
}

// New returns the pages of the API that hub reaches with no token. Their calls are cancelled when ctx ends.
func New(ctx context.Context, hub *client.Client, sessions login.Sessions) *Site {
	return &Site{ctx: ctx, hub: hub, sessions: sessions}
}

// Mount adds the pages. It must come before the API, whose refusals are not pages.
func (s *Site) Mount(app *fiber.App) {
	app.Get("/static/:file", serveStatic)
	app.Add(fiber.MethodGet, "/login", s.loginByLink) // a HEAD must not spend the code
	app.Post("/login", s.loginByForm)
	app.Post("/unsaved", s.signedIn(offerUnsaved))

	get := func(path string, h handler) { app.Get(path, s.signedIn(h)) }
	post := func(path string, h handler) { app.Post(path, s.signedIn(fromOwnForm(h))) }
	post("/logout", logout)
	get("/", overview)
	get("/report", report)
	get("/skills", skills)
	get("/skills/:name", skill)
	get("/skills/:name/history", history)
	get("/skills/:name/export", export)
	get("/skills/:name/edit", editForm)
	post("/skills/:name/edit", saveEdit)
	post("/skills/:name/lessons/:id/reject", rejectLesson)
	post("/skills/:name/:action", steer)
	get("/review", review)
	post("/review", decide)
	get("/review/new", newLines)
	get("/review/rejected", rejectedLessons)
	post("/review/rejected", restoreLesson)
	post("/review/lines", decideLine)
	get("/trajectories", trajectories)
	get("/trajectories/+", timeline)
	get("/adapters", adapters)
	get("/import", importForm)
	post("/import", importArchive)
	get("/admin", admin)
	post("/admin/tokens", createToken)
	post("/admin/tokens/revoke", revokeToken)
	post("/admin/approval", setApproval)
}

type handler func(*visit) error

// visit is a request of someone who is signed in.
type visit struct {
	*fiber.Ctx
	site *Site
	ctx  context.Context
	hub  *client.Client
	me   visitor
	// credential is the ID of their session, or their token.
	credential string
	// formToken is what each of their forms must send back.
	formToken string
}

type visitor struct{ client.Token }

func (v visitor) IsAdmin() bool { return v.Role == client.Admin }

func (v visitor) IsOperator() bool { return v.IsAdmin() && v.Tenant == client.DefaultTenant }

type visitKey struct{}

func (s *Site) signedIn(h handler) fiber.Handler {
	return func(c *fiber.Ctx) error {
		secret, _ := api.Credential(c)
		v := &visit{Ctx: c, site: s, ctx: s.ctx, hub: s.hub.WithToken(secret), credential: secret, formToken: login.FormToken(secret)}
		var err error
		if v.me.Token, err = v.hub.WhoAmI(v.ctx); err != nil {
			return err
		}
		api.SetCaller(c, v.me.Token)
		c.Locals(visitKey{}, v)
		if c.Get(fiber.HeaderContentEncoding) != "" { // it would be unpacked past any limit
			return fiber.ErrUnsupportedMediaType
		}
		return h(v)
	}
}

// fromOwnForm refuses a request that lacks the visitor's form token.
func fromOwnForm(h handler) handler {
	return func(v *visit) error {
		if !hmac.Equal([]byte(v.FormValue("csrf")), []byte(v.formToken)) {
			return fiber.NewError(fiber.StatusForbidden, "this form is not from your present session\nhint: go back, load the page again, and repeat the change")
		}
		return h(v)
	}
}

// Redirect sends the visitor to a page within their session's area.
func (v *visit) Redirect(path string, status int) error {
	area, _ := login.CutArea(v.OriginalURL())
	return v.Ctx.Redirect(area+path, status)
}

// param returns a segment of the path.
func (v *visit) param(key string) string {
	raw := v.Params(key)
	if value, err := url.PathUnescape(raw); err == nil {
		return value
	}
	return raw
}
