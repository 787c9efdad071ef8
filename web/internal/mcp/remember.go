package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/knack/knack/sdk/client"
)

type rememberInput struct {
	Rule       string `json:"rule" jsonschema:"the rule, word for word as the person typed it"`
	Project    string `json:"project,omitempty" jsonschema:"a project's name, ID or folder; by default that of the working folder"`
	Everywhere bool   `json:"everywhere,omitempty" jsonschema:"the rule is for all of the person's projects"`
	Block      string `json:"block,omitempty" jsonschema:"a command that the person wants stopped before it runs"`
}

func (s *server) addRememberTool() {
	const name = "remember"
	s.fixed[name] = true
	tool := &sdk.Tool{
		Name:        name,
		Description: "Propose a standing rule that the person has stated, for all later sessions of all their agents. Unless they typed those words, it waits for their approval.",
		Annotations: &sdk.ToolAnnotations{IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)},
	}
	sdk.AddTool(s.protocol, tool, func(ctx context.Context, _ *sdk.CallToolRequest, in rememberInput) (*sdk.CallToolResult, any, error) {
		return result(s.remember(ctx, in)), nil, nil
	})
}

func (s *server) remember(ctx context.Context, in rememberInput) (_ string, err error) {
	req := client.RememberRequest{Text: in.Rule, Project: in.Project, Everywhere: in.Everywhere, Proposed: true, Dir: s.Dir}
	if in.Block != "" {
		req.Blocks = []string{in.Block}
	}
	if !in.Everywhere {
		if req.Project, err = s.projectToWrite(in.Project); err != nil {
			return "", err
		}
	}
	rule, err := ask(ctx, s, func(ctx context.Context, c *client.Client) (client.Remembered, error) { return c.Remember(ctx, req) })
	if err != nil {
		return "", err
	}
	if rule.State == client.Live {
		return "The rule is live, as lesson " + rule.ID + ".", nil
	}
	return "The rule waits for the person. Tell them to run `knack review` in their own terminal. Only they may approve it.", nil
}
