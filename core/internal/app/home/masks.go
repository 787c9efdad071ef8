package home

import (
	"errors"

	"github.com/knack/knack/sdk/client"
)

// HeldMasks lists the mask patterns that wait for the person to confirm them.
func (h *Home) HeldMasks() (held []client.HeldMask) {
	for _, mask := range h.Masks().Held() {
		held = append(held, client.HeldMask{Number: mask.Number, Matched: mask.Matched, Words: mask.Words, Sessions: mask.Sessions, Skills: mask.Skills})
	}
	return held
}

// ErrHeldMask is the error for a skill that may not leave the machine, because an unconfirmed mask pattern matches it.
var ErrHeldMask = errors.New("it has text that a waiting mask matches; `knack status` says how to go on")
