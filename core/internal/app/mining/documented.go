package mining

import (
	"github.com/knack/knack/core/internal/app/adapterset"
	"github.com/knack/knack/core/internal/repo/repotext"
	"github.com/knack/knack/sdk/adapter"
)

// Instructions returns the text of the files in checkouts that agents read at every start.
// It leaves out what was exported to them, or each exported lesson would be withdrawn as already documented.
func (svc *Service) Instructions(checkouts []string) (string, error) {
	adapters, _, err := svc.adapterset.WorkingAdapters()
	var files []adapter.Path
	for _, a := range adapters {
		files = append(files, a.Manifest.Instructions...)
	}
	return repotext.WithoutExported(adapterset.Instructions(svc.home.Env, files, checkouts)), err
}
