package core

import (
	"github.com/knack/knack/core/internal/fault"
)

var (
	// ErrNotFound matches the error of a request for something that does not exist.
	ErrNotFound = fault.ErrNotFound
	// ErrInvalid matches the error of a request that cannot be carried out as it is.
	ErrInvalid = fault.ErrInvalid
	// ErrMoved matches the error of a decision about a version that has changed since the person saw it. It is an [ErrInvalid].
	ErrMoved = fault.ErrMoved
	// ErrFull matches the error of a request that a quota has no room for.
	ErrFull = fault.ErrFull
	// ErrAway matches the error of a request that failed because the hub's database could not be reached. It may work later.
	ErrAway = fault.ErrAway
	// ErrNoStore matches the error of a home whose store does not open, as when it is damaged or the disk is full.
	ErrNoStore = fault.ErrNoStore
)
