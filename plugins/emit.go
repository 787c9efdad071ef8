package plugins

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/knack/knack/sdk/adapter"
)

// Emit asks the adapter how to install skills. The proposals are well-formed;
// whether they are allowed is for the caller to decide.
func (a *Adapter) Emit(ctx context.Context, req adapter.EmitRequest) ([]adapter.Proposal, error) {
	var input bytes.Buffer
	encoder := json.NewEncoder(&input)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(req); err != nil {
		return nil, err
	}
	output, err := a.callCached(ctx, "emit", input.Bytes())
	if err != nil {
		return nil, a.named(err)
	}
	var proposals []adapter.Proposal
	for line := range bytes.Lines(output) {
		var p adapter.Proposal
		if err := json.Unmarshal(line, &p); err != nil {
			return nil, a.named(fmt.Errorf("it wrote a malformed proposal: %w", err))
		}
		proposals = append(proposals, p)
	}
	return proposals, nil
}
