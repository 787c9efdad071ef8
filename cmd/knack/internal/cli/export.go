package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

type exportOptions struct {
	client.ExportRequest
	output, keyFile string
	sign            bool
	// repo is the checkout to export to, and checkOnly asks only whether that would change it.
	repo      string
	checkOnly bool
}

// exportResult is what export reports.
type exportResult struct {
	Path    string           `json:"path"`
	Skills  []string         `json:"skills"`
	Skipped []client.Problem `json:"skipped"`
	// PublicKey verifies the signature, if there is one.
	PublicKey string `json:"public_key,omitempty"`
}

func (a *app) exportCommand() *cobra.Command {
	var o exportOptions
	cmd := &cobra.Command{
		Use:   "export [NAME...] (-o FILE | --repo DIR)",
		Short: "Write live skills to a bundle, or into a repository",
		Long: `Write live skills to a bundle, in another format, or into a repository.

With no name it takes all live skills but those about this machine. A bundle
holds no logs or personal paths, and the same skills give the same bytes.
A folder is written only where there is none, or an empty one.

With --repo it writes the checkout's own skills as plain files, and its rules
into AGENTS.md, for you to commit. They work for people who have no knack.
It keeps what others wrote there, and never commits.`,
		Example: `  knack export -o team.zip
  knack export --repo .
  knack export --repo . --check`,
		Args: func(cmd *cobra.Command, _ []string) error { return o.check(cmd.Flags().Changed) },
		RunE: func(cmd *cobra.Command, names []string) error {
			if o.Names = names; o.repo != "" {
				return a.exportToRepo(cmd.Context(), client.RepoExportRequest{Dir: absolute(o.repo), Names: names, Check: o.checkOnly})
			}
			return a.export(cmd.Context(), o)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&o.output, "output", "o", "", "the `file` or folder to write")
	flags.StringVar((*string)(&o.Format), "format", string(client.BundleFormat), "bundle, skill, folder, marketplace, or an adapter's `name`")
	flags.BoolVar(&o.History, "history", false, "add each skill's earlier versions")
	flags.BoolVar(&o.sign, "sign", false, "sign with your key, which is made on first use")
	flags.StringVar(&o.keyFile, "key", "", "sign with the minisign secret key in this `file`")
	flags.StringVar(&o.repo, "repo", "", "write into the checkout that holds this `folder`")
	flags.BoolVar(&o.checkOnly, "check", false, "with --repo: write nothing, and exit 1 if a file would change")
	return cmd
}

func (o exportOptions) check(given func(flag string) bool) error {
	switch {
	case o.repo != "" && slices.ContainsFunc([]string{"output", "format", "history", "sign", "key"}, given):
		return errors.New("--repo writes plain files into the checkout, and takes none of -o, --format, --history, --sign and --key")
	case o.repo != "":
	case o.checkOnly || given("repo"):
		return errors.New("--repo must name a folder of the checkout")
	case o.output == "" || o.output == "-":
		return errors.New("-o must name the file or folder to write")
	case (o.sign || o.keyFile != "" || o.History) && cmp.Or(o.Format, client.BundleFormat) != client.BundleFormat:
		return errors.New("only a bundle holds a signature or history")
	}
	return nil
}

func (a *app) export(ctx context.Context, o exportOptions) error {
	var export client.Export
	err := a.connected(ctx, a.getenv, func(c *client.Client) (err error) {
		export, err = c.Export(ctx, o.ExportRequest)
		return err
	})
	if err != nil {
		return err
	}
	result := exportResult{Path: absolute(o.output), Skills: export.Skills, Skipped: export.Skipped}
	if o.sign || o.keyFile != "" {
		if export.Archive, result.PublicKey, err = a.sign(ctx, export.Archive, o.keyFile); err != nil {
			return err
		}
	}
	write := writeArchive
	if export.Folder {
		write = writeFolder
	}
	if err := write(result.Path, export.Archive); err != nil {
		return err
	}
	a.warnOf(result.Skipped)
	return a.report(result, func() {
		a.say("Exported %s to %s.", count(len(result.Skills), "skill"), a.short(result.Path))
		if result.PublicKey != "" {
			a.say("Signed. The public key is %s", result.PublicKey)
		}
	})
}
