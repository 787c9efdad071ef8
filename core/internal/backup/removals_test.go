package backup

import (
	"errors"
	"testing"

	"github.com/knack/knack/core/internal/dropin"
)

func TestRestoreGivesBackNoTrustThatWasWithdrawn(t *testing.T) {
	swap, pin := Swap(t.TempDir()), &dropin.Pin{SHA256: "00"}
	home, backup := dropin.Home(swap), dropin.Home(swap.path(ready, "home"))
	err := errors.Join(backup.SetPin("kept", pin), backup.SetPin("withdrawn", pin), home.SetPin("kept", pin))
	if err = errors.Join(err, swap.KeepRemovals(func(warning string) { t.Error(warning) })); err != nil {
		t.Fatal(err)
	}
	pins, err := backup.Pins()
	if _, kept := pins["kept"]; err != nil || !kept || len(pins) != 1 {
		t.Errorf("got %v, %v; want only kept", pins, err)
	}
}
