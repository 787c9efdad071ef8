package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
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
	create.Flags().Var((*roleFlag)(&req.Role), "role", "admin, member, reader, or monitor, which only reads /metrics")
	create.Flags().Func("expires", "`when` it stops working: a date, or a span such as 90d or 12h", func(value string) (err error) {
		req.Expires, err = parseExpiry(value)
		return err
	})
	return group("token", "Manage the tokens of the daemon's API",
		create,
		a.command("list", "List the tokens", cobra.NoArgs, a.listTokens),
		a.command("revoke NAME", "Delete a token, with effect at once", asInUsage, a.revokeToken),
	)
}

// parseExpiry reads a time, a date, which counts to its end, or a span from now.
func parseExpiry(value string) (time.Time, error) {
	now := time.Now().Truncate(time.Second)
	if at, err := time.Parse(time.RFC3339, value); err == nil {
		return at, nil
	}
	if date, err := time.ParseInLocation(time.DateOnly, value, time.Local); err == nil {
		return date.AddDate(0, 0, 1), nil
	}
	if number, inDays := strings.CutSuffix(value, "d"); inDays {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			return now.AddDate(0, 0, int(days)), nil
		}
	}
	if span, err := time.ParseDuration(value); err == nil {
		return now.Add(span), nil
	}
	return time.Time{}, errors.New("give a date such as 2030-06-30, or a span such as 90d or 12h")
}

// roleFlag makes an unknown role a usage error.
type roleFlag client.TokenRole

func (r *roleFlag) String() string { return string(*r) }
func (r *roleFlag) Type() string   { return "role" }

func (r *roleFlag) Set(value string) error {
	switch client.TokenRole(value) {
	case client.Admin, client.Member, client.Reader, client.Monitor:
		*r = roleFlag(value)
		return nil
	}
	return errors.New("the roles are admin, member, reader and monitor")
}

func (a *app) listTokens(ctx context.Context, c *client.Client, _ []string) error {
	tokens, err := c.Tokens(ctx)
	if err != nil {
		return err
	}
	tokens = slices.DeleteFunc(tokens, func(t client.Token) bool { return a.tenant != "" && t.Tenant != a.tenant })
	return a.report(tokens, func() {
		header, anyExpires := "NAME ROLE TENANT CREATED", slices.ContainsFunc(tokens, func(t client.Token) bool { return !t.Expires.IsZero() })
		if anyExpires {
			header += " EXPIRES"
		}
		var rows [][]any
		for _, t := range tokens {
			row := []any{t.Name, t.Role, t.Tenant, t.Created.Format(time.RFC3339)}
			switch {
			case !t.Expires.IsZero():
				row = append(row, t.Expires.Format(time.RFC3339))
			case anyExpires:
				row = append(row, "")
			}
			rows = append(rows, row)
		}
		a.table(header, rows)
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
