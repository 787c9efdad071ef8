//go:build !linux && !darwin && !freebsd

package kv

// freeSpace is not known here. Windows allots a file's space before it is mapped, and so reports a full disk as an error.
func freeSpace(string) (bytes uint64, known bool) { return 0, false }
