package pgtest

import (
	"os"
	"syscall"
)

// serverUser returns how to start a server that owns dir. PostgreSQL refuses to run as root, so root runs it as nobody.
// The server ends with this process, even if that is killed.
func serverUser(dir string) (*syscall.SysProcAttr, error) {
	const nobody = 65534
	attr := &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() != 0 {
		return attr, nil
	}
	attr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	return attr, os.Chown(dir, nobody, nobody)
}
