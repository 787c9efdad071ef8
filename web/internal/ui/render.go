package ui

import (
	"bytes"
	"embed"
	"errors"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"

	"github.com/gofiber/fiber/v2"

	"github.com/knack/knack/sdk/client"
	"github.com/knack/knack/web/internal/api"
	"github.com/knack/knack/web/internal/login"
)

//go:embed templates static
var assets embed.FS

// The pages have no script and no inline style, so the policy allows neither.
const policy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// templates holds each page by its file's name. They are parsed when first needed, since most commands show none.
var templates = sync.OnceValue(func() map[string]*template.Template {
	shared := template.Must(template.New("").Funcs(functions()).ParseFS(assets, "templates/layout.html", "templates/parts.html"))
	files, _ := fs.Glob(assets, "templates/*.html") // the pattern is well formed
	all := map[string]*template.Template{}
	for _, file := range files {
		all[strings.TrimSuffix(path.Base(file), ".html")] = template.Must(template.Must(shared.Clone()).ParseFS(assets, file))
	}
	return all
})

// page is what the layout is given.
type page struct {
	Title string
	// Section is the first segment of the path.
	Section string
	// Me is zero for someone who is not signed in.
	Me      visitor
	CSRF    string
	Waiting int
	Notices []notice
	// Data is the page's own.
	Data any
}

func (v *visit) render(name, title string, data any) error {
	p := page{Title: title, Me: v.me, CSRF: v.formToken, Data: data}
	p.Section, _, _ = strings.Cut(strings.TrimPrefix(v.Path(), "/"), "/")
	if queue, err := v.hub.ReviewQueue(v.ctx, client.Page{Limit: 1}); err == nil { // the review page reports a failure
		p.Waiting = queue.Total
	}
	p.Notices = v.takeNotices()
	return send(v.Ctx, name, p)
}

func send(c *fiber.Ctx, name string, p page) error {
	var out bytes.Buffer
	if err := templates()[name].ExecuteTemplate(&out, "layout", p); err != nil {
		return err
	}
	c.Set(fiber.HeaderContentSecurityPolicy, policy)
	area, _ := login.CutArea(c.OriginalURL())
	return c.Type("html", "utf-8").SendString(linkWithin(area, out.String()))
}

// linkWithin points a page's links and forms into a session's area. Text on the page cannot match, since its quotes are escaped.
func linkWithin(area, html string) string {
	return strings.NewReplacer(`href="/`, `href="`+area+"/", `action="/`, `action="`+area+"/").Replace(html)
}

func serveStatic(c *fiber.Ctx) error {
	file := c.Params("file")
	data, err := assets.ReadFile("static/" + file)
	if err != nil {
		return fiber.ErrNotFound
	}
	return c.Type(path.Ext(file)).Send(data)
}

// failure is an error as a page tells it.
type failure struct {
	Status        int
	Message, Hint string
}

func failureOf(err error) *failure {
	told, ok := errors.AsType[*client.Error](err)
	if !ok {
		told = api.Describe(err)
	}
	message, hint := told.Parts()
	return &failure{told.Status, message, hint}
}

// failureOf also marks the skill's name as code where it starts the message, so that it is not capitalised.
func (v *visit) failureOf(err error) *failure {
	f := failureOf(err)
	if name := v.param("name"); name != "" && strings.HasPrefix(f.Message, name+" ") {
		f.Message = "`" + name + "`" + f.Message[len(name):]
	}
	return f
}

// HandleError answers with a page, unless the path is one that programs call.
func (s *Site) HandleError(c *fiber.Ctx, err error) error {
	unseen := api.HandleError(c, err)
	for _, prefix := range []string{"/api/", "/mcp", "/metrics", "/.well-known/"} {
		if strings.HasPrefix(c.Path(), prefix) {
			return unseen
		}
	}
	v, signedIn := c.Locals(visitKey{}).(*visit)
	f := failureOf(err)
	if signedIn {
		f = v.failureOf(err)
	}
	if c.Status(f.Status); f.Status == fiber.StatusUnauthorized {
		return loginForm(c, "")
	} else if f.Status == fiber.StatusRequestEntityTooLarge {
		f.Message, f.Hint = "that is more than a page can send to the hub", "`knack import FILE`, on the hub's machine, takes larger archives"
	}
	if signedIn {
		return v.render("error", http.StatusText(f.Status), f)
	}
	return send(c, "error", page{Title: http.StatusText(f.Status), Data: f})
}
