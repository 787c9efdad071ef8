package trial

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"
)

// Share returns the part of the time that staging should be installed:
// probability, or at least half while staging has MinSamples scores and is
// less than half a point behind.
func Share(r Result, rule Rule, probability float64) float64 {
	if r.Staging.N >= max(rule.MinSamples, 1) && r.Difference > -effect/2 {
		return max(probability, 0.5)
	}
	return probability
}

// OnStaging reports whether the time window that contains now belongs to a skill's staging side. Raising share never moves a
// window from staging to main.
func OnStaging(skill string, now time.Time, window time.Duration, share float64) bool {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d:%s", now.Truncate(window).UnixNano(), skill))
	return float64(binary.BigEndian.Uint32(sum[:])) < share*(1<<32)
}

// MembersOnStaging returns which of two or more members get the staging side of
// the trial that key names: about share of them, and at least one on each side.
// They stay on it if share grows.
func MembersOnStaging(key string, members []string, share float64) []string {
	lots := map[string]string{}
	for _, member := range members {
		lots[fmt.Sprintf("%x", sha256.Sum256([]byte(key+"\x00"+member)))] = member
	}
	var chosen []string
	n := max(1, min(int(math.Round(share*float64(len(members)))), len(members)-1))
	for _, lot := range slices.Sorted(maps.Keys(lots))[:n] {
		chosen = append(chosen, lots[lot])
	}
	return chosen
}
