package client

import (
	"context"
	"net/http"
)

// ImportRequest names skills to take into the library. It has a Source or an Archive.
type ImportRequest struct {
	// Source is a git URL, or the path of an archive, a folder of skills or an xskill home.
	Source string `json:"source,omitempty"`
	// Archive is a bundle, a .skill file or another zip of skills, and Name what it is called.
	Archive []byte `json:"archive,omitempty"`
	Name    string `json:"name,omitempty"`
	// Dir is where the person is. If that is a checkout of a skill's project, the skill is installed there too.
	Dir    string `json:"dir,omitempty"`
	DryRun bool   `json:"dry_run,omitempty"`
	// Expect is the Digest of a dry run. If it is set, a source that has changed since is refused.
	Expect string `json:"expect,omitempty"`
}

// ImportResult says what an import did, or would do.
type ImportResult struct {
	// Digest stands for all that the source's skills hold.
	Digest    string          `json:"digest"`
	Signature Signature       `json:"signature"`
	Skills    []ImportedSkill `json:"skills"`
	// Skipped holds what was passed over.
	Skipped []Problem    `json:"skipped"`
	Install Installation `json:"install"`
}

// Signature says who vouches for a source. One with a bad signature is refused.
type Signature struct {
	Trust SignerTrust `json:"trust"`
	// Key is the ID of the key, and Signer the name under which it is trusted.
	Key    string `json:"key,omitempty"`
	Signer string `json:"signer,omitempty"`
}

// SignerTrust is what is known of a source's signer.
type SignerTrust string

// The kinds of trust.
const (
	Unsigned      SignerTrust = "unsigned"
	UnknownSigner SignerTrust = "unknown"
	TrustedSigner SignerTrust = "trusted"
)

// ImportedSkill is what became of one skill.
type ImportedSkill struct {
	Name        string       `json:"name"`
	Change      ImportChange `json:"change"`
	Description string       `json:"description"`
	// Project is empty for a skill that goes to the person's own folders.
	Project string `json:"project"`
	// Folder is where the person keeps an adopted skill.
	Folder string `json:"folder,omitempty"`
	// Reasons say why it waits or was refused, and Notes what was changed, left out or brought along.
	Reasons []string `json:"reasons"`
	Notes   []string `json:"notes"`
	// Diff is the change to the live version, as a unified diff.
	Diff string `json:"diff"`
}

// ImportChange is what an import can do with a skill.
type ImportChange string

// The changes.
const (
	ImportAdded   ImportChange = "added"
	ImportUpdated ImportChange = "updated"
	// ImportMerged says that both sides had changed the skill, and that it has both changes.
	ImportMerged    ImportChange = "merged"
	ImportUnchanged ImportChange = "unchanged"
	// ImportInReview says that it waits for [Client.ApproveSkill]. A live version stays as it is.
	ImportInReview ImportChange = "review"
	ImportRefused  ImportChange = "refused"
)

// Import takes skills into the library, and installs those that need no approval.
func (c *Client) Import(ctx context.Context, req ImportRequest) (ImportResult, error) {
	return call[ImportResult](ctx, c, http.MethodPost, "/import", req)
}
