package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// asInUsage accepts the arguments that a command's usage line names, such as
// "NAME", "[DIR]" and "WORDS...", and says which one is missing or is too many.
func asInUsage(cmd *cobra.Command, args []string) error {
	names := strings.Fields(cmd.Use)[1:]
	usage := cmd.Parent().CommandPath() + " " + cmd.Use
	switch {
	case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
		return fmt.Errorf("%s is missing from `%s`", names[len(args)], usage)
	case len(args) > len(names) && !strings.HasSuffix(cmd.Use, "..."):
		return fmt.Errorf("%q is one argument too many for `%s`", args[len(names)], usage)
	}
	return nil
}
