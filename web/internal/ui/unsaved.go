package ui

import (
	"net/url"

	"github.com/gofiber/fiber/v2"
)

// unsaved is a form with typed text, which was sent after its sign-in had ended.
// It travels in the sign-in form, so the hub keeps nothing for a stranger.
type unsaved struct {
	Text string
	// Fields are the form's others, encoded as a query.
	Fields string
}

// unsavedIn returns the form that a request sends or carries along, or nil. A link cannot supply one.
func unsavedIn(c *fiber.Ctx) *unsaved {
	form := c.Request().PostArgs()
	if c.Method() != fiber.MethodPost || len(form.Peek("text")) == 0 {
		return nil
	}
	u := &unsaved{Text: string(form.Peek("text")), Fields: string(form.Peek("fields"))}
	if !form.Has("fields") {
		fields, _ := url.ParseQuery(string(c.BodyRaw())) // a malformed field is left out
		fields.Del("text")
		fields.Del("csrf")
		u.Fields = fields.Encode()
	}
	return u
}

type unsavedPage struct {
	Action, Text string
	Fields       url.Values
}

// offerUnsaved shows an unsaved form to the visitor who has just signed in. It changes nothing, so it needs no form token.
func offerUnsaved(v *visit) error {
	u, action := unsavedIn(v.Ctx), v.FormValue("next")
	if u == nil || !isOwnPath(action) {
		return v.Redirect("/", fiber.StatusSeeOther)
	}
	fields, _ := url.ParseQuery(u.Fields) // the form's own handler checks them
	return v.render("unsaved", "Not saved yet", unsavedPage{action, u.Text, fields})
}
