package cli

import (
	"context"
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) quotaCommand() *cobra.Command {
	var change client.QuotaChange
	cmd := a.command("quota", "Show or set how much a tenant may store, and spend on a model", cobra.NoArgs,
		func(ctx context.Context, c *client.Client, _ []string) (err error) {
			var use client.QuotaUse
			if change == (client.QuotaChange{}) {
				use, err = c.Quota(ctx)
			} else {
				use, err = c.SetQuota(ctx, change)
			}
			if err != nil {
				return err
			}
			return a.report(use, func() { a.sayQuota(use) })
		})
	cmd.Example = "  knack team quota --tenant acme --storage 5GB --model-tokens 50000"
	cmd.Flags().Func("storage", "the most that its sessions may take, as a `size` such as 5GB; 0 is no limit", func(value string) error {
		bytes, err := humanize.ParseBytes(value)
		// A bare 5 was hardly meant as bytes, and a part of a byte must not come to mean no limit.
		unclear := strings.ContainsAny(value, "123456789") && (bytes == 0 || !strings.ContainsFunc(value, unicode.IsLetter))
		if err != nil || bytes > math.MaxInt64 || unclear {
			return errors.New("give a size such as 500MB or 5GB")
		}
		change.Storage = new(int64(bytes))
		return nil
	})
	cmd.Flags().Func("model-tokens", "the most `tokens` that it may spend in a day; 0 is no limit", func(value string) error {
		tokens, err := strconv.ParseUint(value, 10, 31)
		change.ModelTokens = new(int(tokens))
		return err
	})
	return cmd
}

func (s *streams) sayQuota(use client.QuotaUse) {
	storage, tokens := "with no quota", "with no quota but the cap in config.yaml"
	if use.Storage > 0 {
		storage = "of " + humanize.Bytes(uint64(use.Storage))
	}
	if use.ModelTokens > 0 {
		tokens = "of " + strconv.Itoa(use.ModelTokens)
	}
	s.say("Sessions:      %s %s", humanize.Bytes(uint64(use.Stored)), storage)
	s.say("Model tokens:  %d today, %s", use.Spent, tokens)
}
