package teamhub

import (
	"crypto/rand"
	"strconv"
	"strings"

	"github.com/knack/knack/core/internal/fault"
)

// Each upload's receipt carries a mark: a random series name and the upload's number in that series. Each start of the hub
// begins a new series, and the store keeps the last number of each. A store that was restored from a backup therefore knows
// only the marks given before the backup, which tells members when to send everything again.

// newMark returns the mark for an upload that has just been stored.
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

// knowsMark reports whether a mark is still valid: the hub has lost no upload up to that mark, and wants none of them again.
func (svc *Service) knowsMark(mark string) (bool, error) {
	series, number, _ := strings.Cut(mark, "-")
	n, malformed := strconv.Atoi(number)
	if malformed != nil || len(series) > 64 {
		return false, fault.Invalid("%.80q is not the mark of a receipt", mark)
	}
	last, _, err := svc.store.Marks().Get(series)
	return n <= last, err
}

// VoidMarks invalidates all marks, which makes every member send everything again.
func (svc *Service) VoidMarks() error {
	svc.team.marking.Lock()
	defer svc.team.marking.Unlock()
	svc.team.series = ""
	return svc.store.Marks().Clear()
}
