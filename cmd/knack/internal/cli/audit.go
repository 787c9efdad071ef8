package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) auditCommand() *cobra.Command {
	var req client.AuditRequest
	check := func(cmd *cobra.Command, args []string) error {
		if req.Limit < 1 || req.Limit > client.MaxPageLimit || req.Before < 0 {
			return fmt.Errorf("--limit must be from 1 to %d, and --before an entry's ID", client.MaxPageLimit)
		}
		return asInUsage(cmd, args)
	}
	cmd := a.command("audit", "Show who changed what, newest first", check, func(ctx context.Context, c *client.Client, _ []string) error {
		page, err := c.Audit(ctx, req)
		if err != nil {
			return err
		}
		return a.report(page, func() { a.showAudit(page) })
	})
	cmd.Flags().IntVar(&req.Limit, "limit", client.DefaultPageLimit, "show at most `N` entries")
	cmd.Flags().IntVar(&req.Before, "before", 0, "start below the entry with this `ID`")
	return cmd
}

func (a *app) showAudit(page client.AuditPage) {
	var rows [][]any
	for _, e := range page.Entries {
		rows = append(rows, []any{e.ID, e.Time.Format(time.RFC3339), e.Sentence()})
	}
	a.table("ID TIME CHANGE", rows)
	a.hintIfEmpty(len(rows), "No change has been recorded.")
	if page.Next > 0 {
		fmt.Fprintf(a.err, "There are older entries: add --before %d.\n", page.Next)
	}
}
