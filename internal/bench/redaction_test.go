//go:build unix

package main

import (
	"testing"

	"github.com/google/pprof/profile"
)

func TestRedactionOverItsLimitFails(t *testing.T) {
	sample := func(function string, nanoseconds int64) *profile.Sample {
		frame := &profile.Location{Line: []profile.Line{{Function: &profile.Function{Name: function}}}}
		return &profile.Sample{Location: []*profile.Location{frame}, Value: []int64{1, nanoseconds}}
	}
	for percent, passes := range map[int64]bool{0: false, 19: true, 21: false} {
		samples := []*profile.Sample{sample("knack/core/internal/redact.Opaque", percent), sample("main.main", 100-percent)}
		if err := reportRedaction(&profile.Profile{Sample: samples}); (err == nil) != passes {
			t.Errorf("at %d%%: got %v", percent, err)
		}
	}
}
