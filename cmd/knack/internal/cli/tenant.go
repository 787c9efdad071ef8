package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

// checkTenant refuses --tenant for the commands that act on this machine without asking the hub, which would refuse.
func (a *app) checkTenant(cmd *cobra.Command, _ []string) error {
	if cmd.Flags().Changed("tenant") && a.tenant == "" {
		return fmt.Errorf("--tenant is empty: name a tenant, such as %s", client.DefaultTenant)
	}
	local := []string{"backup", "demo", "doctor", "hint", "mcp", "open", "restore", "serve", "service", "setup", "uninstall", "writer"}
	if words := strings.Fields(cmd.CommandPath()); a.inOtherTenant() && len(words) > 1 && slices.Contains(local, words[1]) {
		return fmt.Errorf("`%s` acts on this machine, in which only the default tenant has a part: leave out --tenant", cmd.CommandPath())
	}
	return nil
}

func (a *app) inOtherTenant() bool { return a.tenant != "" && a.tenant != client.DefaultTenant }

// inTenant returns a command for a hint, so that it acts in the same tenant as this one.
func (a *app) inTenant(command string) string {
	if a.inOtherTenant() {
		return command + " --tenant " + a.tenant
	}
	return command
}
