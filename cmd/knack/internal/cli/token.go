package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) tokenCommand() *cobra.Command {
	req := client.TokenRequest{Role: client.Member}
	create := a.command("create NAME", "Make a token, and print it this once; a new --tenant is made with it", asInUsage,
		func(ctx context.Context, c *client.Client, args []string) error {
			req.Name, req.Tenant = args[0], a.tenant
			token, err := c.WithTenant("").CreateToken(ctx, req) // the tenant need not exist yet
			if err != nil {
				return err
			}
			if token.Tenant == client.TeamTenant && a.tenant != client.TeamTenant {
				a.warn(fmt.Sprintf("this home holds your own work, which %s will not see: the token is of the tenant %s\nhint: manage that with --tenant %[2]s, or use --role admin for a token of your own", token.Name, token.Tenant))
			}
			return a.report(token, func() { a.say("%s", token.Secret) })
		})
	create.Flags().Var((*roleFlag)(&req.Role), "role", "admin, member or reader")
	return group("token", "Manage the tokens of the daemon's API",
		create,
		a.command("list", "List the tokens", cobra.NoArgs, a.listTokens),
		a.command("revoke NAME", "Delete a token, with effect at once", asInUsage, a.revokeToken),
	)
}

// roleFlag makes an unknown role a usage error.
type roleFlag client.TokenRole

func (r *roleFlag) String() string { return string(*r) }
func (r *roleFlag) Type() string   { return "role" }

func (r *roleFlag) Set(value string) error {
	switch client.TokenRole(value) {
	case client.Admin, client.Member, client.Reader:
		*r = roleFlag(value)
		return nil
	}
	return errors.New("the roles are admin, member and reader")
}

func (a *app) listTokens(ctx context.Context, c *client.Client, _ []string) error {
	tokens, err := c.Tokens(ctx)
	if err != nil {
		return err
	}
	tokens = slices.DeleteFunc(tokens, func(t client.Token) bool { return a.tenant != "" && t.Tenant != a.tenant })
	return a.report(tokens, func() {
		var rows [][]any
		for _, t := range tokens {
			rows = append(rows, []any{t.Name, t.Role, t.Tenant, t.Created.Format(time.RFC3339)})
		}
		a.table("NAME ROLE TENANT CREATED", rows)
		a.hintIfEmpty(len(rows), "There is no token. `knack token create NAME` makes one.")
	})
}

func (a *app) revokeToken(ctx context.Context, c *client.Client, args []string) error {
	token, err := c.RevokeToken(ctx, args[0])
	if err != nil {
		return err
	}
	return a.report(token, func() { a.say("Revoked %s.", token.Name) })
}
