package home

import (
	"errors"

	"github.com/knack/knack/sdk/client"
)

func (h *Home) HeldMasks() (held []client.HeldMask) {
	for _, mask := range h.Masks().Held() {
		held = append(held, client.HeldMask{Number: mask.Number, Matched: mask.Matched, Words: mask.Words, Sessions: mask.Sessions, Skills: mask.Skills})
	}
	return held
}

// ErrHeldMask is why a skill stays on the machine while a pattern waits.
var ErrHeldMask = errors.New("it has text that a waiting mask matches; `knack status` says how to go on")
