package writing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/dossier"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/model"
	"github.com/knack/knack/core/internal/skillmd"
)

const (
	// mostOutput is the number of tokens that a full reply takes, and leastOutput that of a short one.
	mostOutput, leastOutput = 6000, 1000
	// leastEvidence is the fewest tokens of evidence, beyond a request's fixed parts, that make a call worthwhile.
	leastEvidence = 1000
)

// Due reports whether the project has enough new evidence to justify a model call.
func (d *Desk) Due() bool {
	_, buffer := d.newItems()
	return buffer.Weight() >= domain.RewriteWeight
}

// Consulted is the result of asking a model.
type Consulted struct {
	Checked
	// Empty says that its reply had no line at all.
	Empty bool
}

// Consult sends a model what is new in the project, and applies its reply. It makes one call, and at most one more: either
// because the reply cannot be read, or to have refused lines corrected.
func (d *Desk) Consult(ctx context.Context, client *model.Client) (Consulted, error) {
	items, _ := d.newItems()
	onlyNew := len(d.Notes.Seen) > 0
	whole := d.request(items, dossier.MostTokens, onlyNew)
	// Unless max_context is set, only the server's refusal reveals the model's limit. A refusal is free, so halve the request and
	// retry.
	var request dossier.Request
	var reply Reply
	output, attempts := 0, 0
	for most := dossier.MostTokens; ; most = model.Tokens(request.Text) / 2 {
		smaller, room, err := d.fit(client, items, onlyNew, most)
		if err != nil {
			return Consulted{}, err
		}
		request, output, attempts = smaller, room, 0
		if reply, err = ask(ctx, client, request.Text, output, 2, &attempts); err == nil {
			break
		} else if !errors.Is(err, model.ErrOverflow) || model.Tokens(request.Text) <= d.leastRequest(items, onlyNew) {
			return Consulted{}, err
		}
	}
	result := Consulted{d.Check(reply, Checked{}), reply.IsEmpty()}
	if attempts < 2 {
		var err error
		if result.Checked, err = d.repair(ctx, client, result.Checked, output); err != nil {
			return Consulted{}, err
		}
	}
	d.Take(result.Checked)
	d.markSeen(slices.DeleteFunc(whole.Items, func(item dossier.Item) bool {
		return slices.ContainsFunc(request.Items, func(sent dossier.Item) bool { return sent.ID == item.ID })
	}))
	return result, ctx.Err()
}

// leastRequest returns the size of a request with its fixed parts, and with little evidence.
func (d *Desk) leastRequest(items []dossier.Item, onlyNew bool) int {
	return model.Tokens(d.request(slices.DeleteFunc(slices.Clone(items), isEvidence), 0, onlyNew).Text) + leastEvidence
}

// fit returns a request within the given number of tokens, cut further to fit the daily cap and the model's context. It also
// returns the room for the reply. If even the smallest request does not fit, the model call later fails with the reason.
func (d *Desk) fit(client *model.Client, items []dossier.Item, onlyNew bool, most int) (_ dossier.Request, output int, _ error) {
	least := d.leastRequest(items, onlyNew)
	wanted := d.request(items, max(most, least), onlyNew)
	size := model.Tokens(wanted.Text)
	for output = min(mostOutput, max(leastOutput, size/2)); ; output = max(leastOutput, output/2) {
		room, err := client.Room(model.Write, output)
		room -= model.Tokens(system) + model.Tokens(string(schema))
		switch {
		case err != nil || room >= size:
			return wanted, output, err
		case room >= max(least, 3*output) || output == leastOutput:
			return d.request(items, max(room, least), onlyNew), output, nil
		}
	}
}

const system = "You write Agent Skills from a dossier."

func isEvidence(item dossier.Item) bool { return item.Kind != dossier.Line }

// ask sends a request and parses the reply. It adds the number of calls made to *calls.
func ask(ctx context.Context, client *model.Client, request string, output, attempts int, calls *int) (reply Reply, err error) {
	before := client.Used().Calls
	req := model.Request{Stage: model.Write, System: system, Prompt: request, Schema: schema, MaxOutput: output, Attempts: attempts}
	err = client.Ask(ctx, req, func(text []byte, _ bool) (err error) {
		reply, err = ParseReply(string(text))
		return err
	})
	*calls += client.Used().Calls - before
	return reply, err
}

// correctable are the guards that a refused line may pass if it is written again.
var correctable = []domain.Guard{guard.Malformed, guard.BareCommand, guard.NoEvidence, guard.Unsupported, guard.NeverPassed, guard.NeverPrinted}

// repair asks the model to correct the refused lines that are correctable, and shows it the items that they cite and the
// commands that they name. If that call fails, the lines stay refused. The only error is [model.ErrNotAsked].
func (d *Desk) repair(ctx context.Context, client *model.Client, c Checked, output int) (Checked, error) {
	const mostFaults, mostTokens = 20, 10_000
	var faults []string
	var items []dossier.Item
	final := Checked{Lessons: c.Lessons, Skills: c.Skills}
	for _, r := range c.Refused {
		if !slices.Contains(correctable, r.Guard) || len(faults) == mostFaults {
			final.Refused = append(final.Refused, r)
			continue
		}
		faults = append(faults, fmt.Sprintf("- In %s, citing %q: %s\n  Refused, since %v.", r.Skill, r.Evidence, skillmd.Brief(r.Text, 600), r.Refusal))
		for _, item := range d.items {
			head, _, _ := strings.Cut(strings.TrimPrefix(item.Text, "`"), "`")
			if (slices.Contains(r.Evidence, item.ID) || item.Kind == dossier.Command && strings.Contains(r.Text, head)) &&
				!slices.ContainsFunc(items, func(other dossier.Item) bool { return other.ID == item.ID }) {
				items = append(items, item)
			}
		}
	}
	if len(items) == 0 {
		return c, nil
	}
	request := dossier.Repair(faults, items, dossier.Size{Tokens: mostTokens, Count: model.Tokens})
	reply, err := ask(ctx, client, request, min(output, leastOutput+200*len(faults)), 1, new(int))
	switch {
	case errors.Is(err, model.ErrNotAsked):
		return c, err
	case err != nil && !errors.Is(err, context.Canceled):
		return c, nil
	}
	return d.Check(reply, final), nil
}
