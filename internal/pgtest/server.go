package pgtest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// BinVariable holds the folder of PostgreSQL's programs, for a test that needs a server of its own.
const BinVariable = "KNACK_TEST_POSTGRES_BIN"

// Server is a PostgreSQL server on loopback, with its data in a temporary folder. It asks for no password.
type Server struct {
	// URL is that of its superuser.
	URL string

	bin, dir, port string
	attr           *syscall.SysProcAttr
	// process is nil while the server is down. Ended is closed when it ends.
	process *os.Process
	ended   chan struct{}
}

// OwnServer starts a server that the test may stop, and removes it when the test ends. It skips the test without $KNACK_TEST_POSTGRES_BIN.
func OwnServer(t testing.TB) *Server {
	t.Helper()
	bin := os.Getenv(BinVariable)
	if bin == "" {
		t.Skip("this needs PostgreSQL's programs: run `make test-postgres`")
	}
	s, err := NewServer(bin)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Remove(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// NewServer makes and starts a server with the programs in bin.
func NewServer(bin string) (*Server, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer func() { _ = free.Close() }() // it is closed below, unless something fails
	s := &Server{URL: "postgres://knack@" + free.Addr().String() + "/postgres?sslmode=disable", bin: bin, port: strconv.Itoa(free.Addr().(*net.TCPAddr).Port)}
	if s.dir, err = os.MkdirTemp("", "knack-pg"); err != nil {
		return nil, err
	}
	if s.attr, err = serverUser(s.dir); err == nil {
		err = s.initialise()
	}
	if err == nil {
		err = errors.Join(free.Close(), s.Start())
	}
	if err != nil {
		return nil, errors.Join(err, s.Remove())
	}
	return s, nil
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, program), append([]string{"-D", filepath.Join(s.dir, "data")}, args...)...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.dir, []string{"LC_ALL=C"}, s.attr
	return cmd
}

func (s *Server) initialise() error {
	if out, err := s.command("initdb", "--username=knack", "--auth=trust", "--encoding=UTF8", "--no-sync").CombinedOutput(); err != nil {
		return fmt.Errorf("run initdb: %w\n%shint: root runs PostgreSQL as the user nobody, who must be able to reach %s and %s", err, out, s.bin, s.dir)
	}
	return nil
}

// Start starts a server that is down, and waits until it answers.
func (s *Server) Start() error {
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }() // the server writes to its own copy
	// Without fsync, what was committed still outlives a crash of the server, though not one of the machine.
	cmd := s.command("postgres", "-p", s.port, "-h", "127.0.0.1", "-k", "", "-c", "fsync=off", "-c", "max_connections=300")
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan struct{})
	s.process, s.ended = cmd.Process, ended
	go func() {
		defer close(ended)
		_ = cmd.Wait() // its log says more
	}()
	for giveUp := time.After(time.Minute); ; {
		if err = execute(s.URL, "SELECT"); err == nil {
			return nil
		}
		select {
		case <-time.After(50 * time.Millisecond):
			continue
		case <-ended:
		case <-giveUp:
		}
		said, _ := os.ReadFile(log.Name())
		return fmt.Errorf("PostgreSQL did not start: %w\n%s", err, said)
	}
}

// Crash stops the server with no checkpoint, so that it must recover from its log. Unlogged tables are lost.
func (s *Server) Crash() {
	if s.process != nil {
		_ = s.process.Signal(syscall.SIGQUIT) // it may have ended
		<-s.ended
		s.process = nil
	}
}

// Remove stops the server and deletes its data.
func (s *Server) Remove() error {
	s.Crash()
	return os.RemoveAll(s.dir)
}
