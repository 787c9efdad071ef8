package domain

import "testing"

func TestAnAbsurdDateIsNoTime(t *testing.T) {
	for date, absurd := range map[string]bool{
		"9999-12-31T23:30:00-05:00": true, "0000-01-01T00:30:00+05:00": true, "2300-01-01T00:00:00Z": true, "1601-01-01T00:00:00Z": true,
		"+275760-09-13T00:00:00.000Z": true, "2026-02-30T10:00:00Z": true, "2026-03-01T10:00:00+14:00": false, "1999-12-31 23:59:59Z": false,
	} {
		if got := ParseTime(date); got.IsZero() != absurd {
			t.Errorf("%s is read as %v", date, got)
		}
	}
}
