package web

import (
	"net/url"

	"github.com/gofiber/fiber/v2"

	"github.com/knack/knack/core"
	"github.com/knack/knack/web/internal/api"
)

// skillIndex is the document of the Agent Skills discovery draft.
type skillIndex struct {
	Schema string       `json:"$schema"`
	Skills []indexEntry `json:"skills"`
}

type indexEntry struct {
	Name        string `json:"name"`
	Type        string `json:"type"`
	Description string `json:"description"`
	URL         string `json:"url"`
	Digest      string `json:"digest"`
}

// mountIndex publishes the hub's public skills. It must come before the API, which asks for a token.
func mountIndex(app *fiber.App, hub *core.Hub) {
	app.Get("/.well-known/agent-skills/:file", func(c *fiber.Ctx) error {
		if err := hub.Refresh(c.UserContext()); err != nil {
			return api.Withhold(c, err)
		}
		if err := api.RefuseDuringRestore(c, hub); err != nil {
			return err
		}
		skills, err := hub.Transfer().PublicSkills(c.UserContext())
		if err != nil {
			return api.Withhold(c, err) // it names paths, which are not for the public
		}
		index := skillIndex{Schema: "https://schemas.agentskills.io/discovery/0.2.0/schema.json", Skills: []indexEntry{}}
		for _, s := range skills {
			file := url.PathEscape(s.Name) + ".zip"
			if file == c.Params("file") {
				return c.Type("zip").Send(s.Archive)
			}
			index.Skills = append(index.Skills, indexEntry{s.Name, "archive", s.Description, file, s.Digest})
		}
		if c.Params("file") != "index.json" {
			return fiber.NewError(fiber.StatusNotFound, "no such skill is published\nhint: index.json lists those that are")
		}
		return c.JSON(index)
	})
}
