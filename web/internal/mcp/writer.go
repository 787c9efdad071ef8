package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/knack/knack/sdk/client"
)

type dossierInput struct {
	Project    string `json:"project,omitempty" jsonschema:"a project's name, ID or folder; by default that of the working folder"`
	Page       int    `json:"page,omitempty" jsonschema:"the page to read, from 1"`
	SmallPages bool   `json:"small_pages,omitempty" jsonschema:"use pages of at most 9 KB, if larger ones reach you cut short"`
}

// lastDossier is the request whose first page was read last. Its other pages are cut from the
// same text, which spares mining the project for each, and keeps them in step while logs grow.
type lastDossier struct {
	mu               sync.Mutex
	project, request string
}

func (s *server) getDossier(ctx context.Context, in dossierInput) (string, error) {
	project, err := s.projectToWrite(in.Project)
	if err != nil {
		return "", err
	}
	s.dossier.mu.Lock()
	defer s.dossier.mu.Unlock()
	if in.Page <= 1 || s.dossier.project != project {
		dossier, err := ask(ctx, s, func(ctx context.Context, c *client.Client) (client.Dossier, error) { return c.Dossier(ctx, project) })
		if err != nil {
			return "", err
		}
		s.dossier.project, s.dossier.request = project, dossier.Request
	}
	return dossierPage(s.dossier.request, in)
}

// projectToWrite returns the name, ID or full path of the project that a call is about.
func (s *server) projectToWrite(named string) (string, error) {
	if first, _, _ := strings.Cut(filepath.ToSlash(named), "/"); first == "." || first == ".." {
		if s.Dir != "" {
			return filepath.Join(s.Dir, named), nil
		}
		named = ""
	}
	if project := cmp.Or(named, s.Dir, s.Project); project != "" {
		return project, nil
	}
	return "", errors.New("this server does not know your working folder\nhint: give the project's name or ID as project")
}

type proposeInput struct {
	Reply   json.RawMessage `json:"reply"`
	Project string          `json:"project,omitempty"`
}

func (s *server) addProposeTool() {
	const name = "propose_skills"
	s.fixed[name] = true
	tool := &sdk.Tool{
		Name: name,
		Description: "Hand in the project's whole set of skills, written as get_dossier asks. It replaces the present set. " +
			"knack checks each line against the evidence, installs those that pass, and holds risky ones for the person.",
		Annotations: &sdk.ToolAnnotations{IdempotentHint: true, OpenWorldHint: new(false)},
		InputSchema: &jsonschema.Schema{Type: "object", Required: []string{"reply"}, Properties: map[string]*jsonschema.Schema{
			"reply": {
				Description: `{"skills": [...]} as the dossier describes it: the object, or its JSON text`,
				AnyOf:       []*jsonschema.Schema{{Type: "string"}, {Type: "object"}},
			},
			"project": {Type: "string", Description: "as for get_dossier"},
		}, AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}}, // a misspelt project must not replace another's skills
	}
	sdk.AddTool(s.protocol, tool, func(ctx context.Context, _ *sdk.CallToolRequest, in proposeInput) (*sdk.CallToolResult, any, error) {
		return result(s.proposeSkills(ctx, in)), nil, nil
	})
}

func (s *server) proposeSkills(ctx context.Context, in proposeInput) (string, error) {
	project, err := s.projectToWrite(in.Project)
	if err != nil {
		return "", err
	}
	req := client.ProposeRequest{Project: project, Dir: s.Dir}
	if json.Unmarshal(in.Reply, &req.Reply) != nil { // it is an object, and not a text
		req.Reply = string(in.Reply)
	}
	proposed, err := ask(ctx, s, func(ctx context.Context, c *client.Client) (client.Proposed, error) { return c.Propose(ctx, req) })
	if err != nil {
		return "", err
	}
	return describeProposed(proposed), nil
}

func describeProposed(p client.Proposed) string {
	const lineLimit = 500
	if p.Empty {
		return "The reply has no line, so no skill was changed. Only the person can retire them all."
	}
	var out strings.Builder
	fmt.Fprintf(&out, "Lines accepted: %d. Waiting for the person: %d. Refused: %d.\n", p.Accepted, p.Review, len(p.Refused))
	for _, line := range p.Refused {
		fmt.Fprintf(&out, "- %s: %s\n", quote(line.Text, lineLimit), line.Reason)
	}
	if len(p.Refused) > 0 {
		out.WriteString("You may call propose_skills once more, with the whole set: the other lines as they were, and these mended or left out.\n")
	}
	for _, problem := range p.Skipped {
		fmt.Fprintf(&out, "Not brought up to date: %s: %s\n", problem.Path, problem.Reason)
	}
	if p.Review > 0 {
		out.WriteString("Tell the person that `knack review` shows the waiting lines. Only they may approve one.\n")
	}
	if !p.Install.Applied && (p.Install.Paused || len(p.Install.Writes) > 0) {
		out.WriteString("Tell the person that the skills are not installed until they run `knack skill install`.\n")
	}
	return out.String()
}
