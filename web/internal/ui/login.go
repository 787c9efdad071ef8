package ui

import (
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/knack/knack/web/internal/api"
	"github.com/knack/knack/web/internal/login"
)

type loginPage struct {
	// Refusal says why the last try failed, and Next is where to go after this one.
	Refusal, Next string
	// Unsaved, if it is not nil, was sent to Next.
	Unsaved *unsaved
}

func loginForm(c *fiber.Ctx, refusal string) error {
	p := loginPage{Refusal: refusal, Unsaved: unsavedIn(c)}
	if c.Path() == "/login" || c.Path() == "/unsaved" {
		p.Next = c.FormValue("next")
	} else if c.Method() == fiber.MethodGet || p.Unsaved != nil {
		_, p.Next = login.CutArea(c.OriginalURL())
	}
	if refusal != "" {
		c.Status(fiber.StatusUnauthorized)
	}
	return send(c, "login", page{Title: "Sign in", Data: p})
}

func (s *Site) loginByLink(c *fiber.Ctx) error {
	if code := c.Query("code"); code != "" {
		return s.redeem(c, code, "/")
	}
	return loginForm(c, "")
}

func (s *Site) redeem(c *fiber.Ctx, code, next string) error {
	id, ok, err := s.sessions.Redeem(s.ctx, code)
	switch {
	case err != nil:
		return api.Withhold(c, err)
	case !ok:
		return loginForm(c, "That link has been used, or has expired.")
	}
	return enter(c, id, next)
}

// loginByForm takes a token, or a login link, with which the owner can sign in without leaving the page.
func (s *Site) loginByForm(c *fiber.Ctx) error {
	secret := strings.TrimSpace(c.FormValue("token"))
	if _, code, isLink := strings.Cut(secret, "/login?code="); isLink {
		return s.redeem(c, code, c.FormValue("next"))
	}
	// A session's ID, which has a dot, is no token: a session that was made from it would outlive it.
	if strings.ContainsFunc(secret, func(r rune) bool { return r < '!' || r > '~' || r == '.' }) {
		return loginForm(c, "That is not a token.")
	}
	me, err := s.hub.WithToken(secret).WhoAmI(s.ctx)
	if err != nil && failureOf(err).Status == fiber.StatusUnauthorized {
		return loginForm(c, "That token is unknown, or has been revoked.")
	} else if err != nil {
		return err
	}
	api.SetCaller(c, me)
	id, err := s.sessions.Start(s.ctx, secret)
	if err != nil {
		return api.Withhold(c, err)
	}
	return enter(c, id, c.FormValue("next"))
}

// enter gives the browser a session's cookie, and sends it into the session's area. No other answer names an area that its request did not.
func enter(c *fiber.Ctx, session, next string) error {
	area, cookie := login.Split(session)
	setCookie(c, area, cookie, time.Now().Add(login.SessionLife))
	switch {
	case !isOwnPath(next):
		next = "/"
	case unsavedIn(c) != nil:
		return c.Redirect(area+"/unsaved", fiber.StatusTemporaryRedirect) // the browser sends the form again
	}
	return c.Redirect(area+next, fiber.StatusSeeOther)
}

// isOwnPath reports whether a browser that is sent to path stays on this site. It reads a backslash as a slash, and drops tabs.
func isOwnPath(path string) bool {
	return strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "//") && !strings.ContainsFunc(path, func(r rune) bool { return r == '\\' || r <= ' ' })
}

func logout(v *visit) error {
	if err := v.site.sessions.End(v.ctx, v.credential); err != nil {
		return api.Withhold(v.Ctx, err)
	}
	area, _ := login.CutArea(v.OriginalURL())
	setCookie(v.Ctx, area, "", time.Unix(0, 0))
	return v.Ctx.Redirect("/login", fiber.StatusSeeOther)
}

func setCookie(c *fiber.Ctx, area, value string, expires time.Time) {
	c.Cookie(&fiber.Cookie{
		Name: login.Cookie, Value: value, Path: area + "/", Expires: expires,
		HTTPOnly: true, SameSite: fiber.CookieSameSiteLaxMode, Secure: c.Protocol() == "https",
	})
}
