//go:build linux || darwin || freebsd

package kv

import (
	"syscall"
)

func freeSpace(dir string) (bytes uint64, known bool) {
	var disk syscall.Statfs_t
	err := syscall.Statfs(dir, &disk)
	// Some file systems in user space give no size.
	return uint64(max(disk.Bavail, 0)) * uint64(disk.Bsize), err == nil && disk.Blocks > 0 //nolint:unconvert // signed on FreeBSD
}
