package teamhub

import (
	"crypto/rand"
	"strconv"
	"strings"

	"github.com/knack/knack/core/internal/fault"
)

// A receipt's mark is a series and the upload's number in it. Each start of the hub begins a series, and the
// store holds the last number of each. So a store from a backup knows just the marks that are older than it.

// newMark numbers an upload that has been stored.
func (svc *Service) newMark() (string, error) {
	svc.team.marking.Lock()
	defer svc.team.marking.Unlock()
	if svc.team.series == "" {
		svc.team.series = rand.Text()
	}
	last, _, err := svc.store.Marks().Get(svc.team.series)
	if err != nil {
		return "", err
	}
	return svc.team.series + "-" + strconv.Itoa(last+1), svc.store.Marks().Put(svc.team.series, last+1)
}

// knowsMark reports whether all that the hub had when it gave a mark, or refused, still stands.
func (svc *Service) knowsMark(mark string) (bool, error) {
	series, number, _ := strings.Cut(mark, "-")
	n, malformed := strconv.Atoi(number)
	if malformed != nil || len(series) > 64 {
		return false, fault.Invalid("%.80q is not the mark of a receipt", mark)
	}
	last, _, err := svc.store.Marks().Get(series)
	return n <= last, err
}

// VoidMarks has every member send all again.
func (svc *Service) VoidMarks() error {
	svc.team.marking.Lock()
	defer svc.team.marking.Unlock()
	svc.team.series = ""
	return svc.store.Marks().Clear()
}
