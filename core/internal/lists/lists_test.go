package lists

import (
	"errors"
	"testing"

	"github.com/knack/knack/core/internal/fault"
)

func TestCompleteID(t *testing.T) {
	ids := []string{"ab12", "ab34", "cd56", "cd56"}
	for prefix, want := range map[string]string{"ab1": "ab12", "ab34": "ab34", "c": "cd56", "e": "", "": ""} {
		if got, err := CompleteID("lessons", prefix, ids); got != want || err != nil {
			t.Errorf("completeID(%q) = %q, %v, want %q", prefix, got, err, want)
		}
	}
	if got, err := CompleteID("lessons", "ab", ids); got != "" || !errors.Is(err, fault.ErrInvalid) {
		t.Errorf("an ambiguous prefix gave %q, %v", got, err)
	}
}
