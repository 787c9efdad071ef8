package kv

import (
	"fmt"
)

// Badger writes through memory maps, where a full disk is not an error but a signal that ends
// the process. So the store stops while its disk still has room for Badger's own housekeeping.
// It stops writing first, which leaves a store that filled its disk readable.
const (
	RoomToWrite = 128 << 20
	RoomToOpen  = 64 << 20
	roomToClose = 32 << 20
)

// NeedRoom fails if the disk that holds dir is known to have less than that many bytes free.
func NeedRoom(dir string, bytes uint64) error {
	if free, known := freeSpace(dir); known && free < bytes {
		return fmt.Errorf("the disk that holds %s is too full, with %d MiB free: make that %d MiB or more, and try again", dir, free>>20, RoomToWrite>>20)
	}
	return nil
}
