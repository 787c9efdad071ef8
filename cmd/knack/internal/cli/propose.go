package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/knack/knack/sdk/client"
)

func (a *app) proposeCommand() *cobra.Command {
	return &cobra.Command{
		Use: "propose PROJECT FILE", Short: "Check a model's reply to a dossier, and install what passes", Args: asInUsage,
		Long: `Check a model's reply to "knack dossier", and install the lines that pass.
PROJECT is a name, an ID or a folder. FILE holds the reply; - is standard input.

The reply is the project's whole set of lines. A line that its evidence does not
bear out is refused, and one that is risky waits for "knack review".`,
		Example: "  knack propose . reply.json",
		RunE: func(cmd *cobra.Command, args []string) error {
			// The reply is read before the home is locked, since "knack dossier" may be at the other end of the pipe.
			a.running = true
			reply, err := a.readReply(args[1])
			if err != nil {
				return err
			}
			return a.connected(cmd.Context(), a.getenv, func(c *client.Client) error {
				req := client.ProposeRequest{Reply: reply}
				if req.Project, err = a.project(cmd.Context(), args[0]); err != nil {
					return err
				}
				if !a.onHub {
					req.Dir = absolute(".")
				}
				result, err := c.Propose(cmd.Context(), req)
				if err != nil {
					return err
				}
				return a.reportOutcome(result, result.Outcome, describeProposed(result))
			})
		},
	}
}

func (a *app) readReply(path string) (string, error) {
	in := a.in
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", fmt.Errorf("read the reply: %w\nhint: name the file that holds it, or - for standard input", err)
		}
		defer func() { _ = file.Close() }()
		in = file
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), client.LargestReply+1))
	if err != nil {
		return "", fmt.Errorf("read the reply: %w\nhint: name the file that holds it, or - for standard input", err)
	}
	return string(text), nil
}

func describeProposed(result client.Proposed) string {
	if result.Empty {
		return "The reply has no lines, so nothing was changed.\nIf you agree that the project needs no skills, `knack mine` lists them for you to retire."
	}
	lines := []string{fmt.Sprintf("%s accepted, %d waiting for `knack review`, %d refused.", count(result.Accepted, "line"), result.Review, len(result.Refused))}
	for _, line := range result.Refused {
		lines = append(lines, "  refused: "+brief(line.Text, 200), "    since "+oneLine(line.Reason))
	}
	for _, line := range result.Waiting {
		lines = append(lines, "  waits: "+brief(line.Text, 200), "    since "+oneLine(line.Reason))
	}
	for _, line := range result.Dropped {
		lines = append(lines, "  left out: "+brief(line, 200))
	}
	if result.Accepted+result.Review == 0 {
		lines = append(lines, "No line passed, so the skills stay as they were.")
	}
	return strings.Join(lines, "\n")
}
