package pipeline

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/app/revision"
	"github.com/knack/knack/sdk/client"
)

// CleanNow redacts the stored text again. If that changes any, it also brings the skills up to date.
func (svc *Service) CleanNow(ctx context.Context) ([]client.Problem, error) {
	unlock, err := svc.home.Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	p, err := svc.Begin(false)
	if err != nil {
		return nil, err
	}
	err = p.Scrub.CleanStored(ctx)
	problems := slices.Clone(p.Skipped)
	if changed, _, _ := p.Store.Cleaned().Get(""); changed {
		for _, aside := range []string{"replaced", "edited"} {
			if copies, _ := os.ReadDir(filepath.Join(svc.home.Dir, aside)); len(copies) > 0 {
				problems = append(problems, client.Problem{Reason: "stored text was redacted again, but not the copies in " + filepath.Join(svc.home.Dir, aside) + "; delete those when you are done with them"})
			}
		}
		outcome, failed := p.followUp(ctx)
		for _, line := range outcome.Withdrawn {
			problems = append(problems, client.Problem{Reason: revision.DescribeWithdrawal(line)})
		}
		return problems, errors.Join(err, failed)
	}
	return problems, errors.Join(err, p.Search.Purge(ctx))
}
