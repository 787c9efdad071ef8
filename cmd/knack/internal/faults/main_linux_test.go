package faults

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/knack/knack/cmd/knack/internal/cli"
)

// ownMountsVar is set once the tests have a mount namespace of their own.
const ownMountsVar = "FAULTS_OWN_MOUNTS"

// requiredVar, which CI sets, makes a test fail where it would be skipped.
const requiredVar = "FAULTS_REQUIRED"

// errNoNamespace is why the tests have no mount namespace of their own.
var errNoNamespace error

// cannotRun ends a test that needs something which this system lacks.
func cannotRun(t *testing.T, format string, args ...any) {
	t.Helper()
	cause := fmt.Sprintf(format, args...)
	if os.Getenv(requiredVar) != "" {
		t.Fatalf("this crash test cannot run, and %s forbids skipping it: %s", requiredVar, cause)
	}
	t.Skip(cause)
}

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "knack" {
		if os.Getenv(traceVar) != "" {
			if err := watchWrites(); err != nil {
				fmt.Fprintln(os.Stderr, err)
				os.Exit(cannotWatch)
			}
		}
		os.Exit(cli.Main())
	}
	if os.Getenv(ownMountsVar) == "" {
		var code int
		if code, errNoNamespace = rerunWithOwnMounts(); errNoNamespace == nil {
			os.Exit(code)
		}
	}
	m.Run()
}

// rerunWithOwnMounts runs the tests in a new mount namespace. A user namespace around it spares the need for root.
func rerunWithOwnMounts() (code int, err error) {
	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Env = append(os.Environ(), ownMountsVar+"=1")
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		Pdeathsig:   syscall.SIGKILL,
	}
	err = cmd.Run()
	if exit, ran := errors.AsType[*exec.ExitError](err); ran {
		return exit.ExitCode(), nil
	}
	return 0, err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
