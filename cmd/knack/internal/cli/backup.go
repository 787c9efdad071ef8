package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) backupCommand() *cobra.Command {
	cmd := a.command("backup FILE", "Write all that knack keeps to one file", asInUsage,
		func(ctx context.Context, c *client.Client, args []string) error {
			if args[0] == "-" || strings.HasSuffix(filepath.ToSlash(args[0]), "/") {
				return fmt.Errorf("%q is not a file's name\nhint: name a file, such as knack.tar.zst", args[0])
			}
			made, err := c.Backup(ctx, client.BackupRequest{Path: absolute(args[0])})
			if err != nil {
				return err
			}
			a.warnOf(made.Faults)
			return a.report(made, func() {
				a.say("Backed up %s to %s.", contents(made), a.short(made.Path))
				a.say("It holds your sessions and keys, and is not encrypted: keep it to yourself.")
			})
		})
	cmd.Long = `Write the store, the skills' repositories, the settings, the dropped-in adapters
and the tokens, of all tenants, to one file. A daemon can run meanwhile. FILE is
a tar archive in zstd, so name it like knack.tar.zst. "knack restore" reads it.`
	return cmd
}

func contents(b client.Backup) string {
	text := fmt.Sprintf("%s and %s", count(b.Trajectories, "session"), count(b.Skills, "skill"))
	if len(b.Tenants) > 0 {
		text += " of " + count(len(b.Tenants)+1, "tenant")
	}
	return text
}
