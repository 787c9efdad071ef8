//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/knack/knack/sdk/client"
)

// knack is a binary and the scratch home that it runs in.
type knack struct{ binary, home string }

// run is the result and the cost of one learn.
type run struct {
	client.LearnResult
	wall, cpu time.Duration
	peak      int64 // resident bytes
}

func (k knack) exec(args ...string) ([]byte, *os.ProcessState, error) { return k.execIn("", args...) }

// execIn runs knack on the hub in a database, or on its home if that is "".
func (k knack) execIn(database string, args ...string) ([]byte, *os.ProcessState, error) {
	if err := os.MkdirAll(k.home, 0o700); err != nil {
		return nil, nil, err
	}
	var stderr bytes.Buffer
	cmd := exec.Command(k.binary, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = k.home, []string{"HOME=" + k.home, "KNACK_DATABASE_URL=" + database}, &stderr
	stdout, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", filepath.Base(k.binary), strings.Join(args, " "), err, &stderr)
	}
	return stdout, cmd.ProcessState, err
}

// learn reads the logs, and installs nothing.
func (k knack) learn(logs string) (run, error) { return k.learnWith("--no-install", logs) }

func (k knack) learnWith(args ...string) (run, error) {
	r, stdout, err := k.timed(append([]string{"learn", "--json"}, args...)...)
	if err == nil {
		err = json.Unmarshal(stdout, &r.LearnResult)
	}
	return r, err
}

func (k knack) timed(args ...string) (run, []byte, error) {
	start := time.Now()
	stdout, process, err := k.exec(args...)
	if err != nil {
		return run{}, nil, err
	}
	r := run{wall: time.Since(start), cpu: process.UserTime() + process.SystemTime()}
	r.peak = int64(process.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // it has 32 bits on some systems
	if runtime.GOOS != "darwin" {
		r.peak <<= 10 // the others count kibibytes
	}
	return r, stdout, nil
}

func (k knack) dir(name string) string { return filepath.Join(k.home, ".knack", name) }

// takeCache gives k the adapters that another has compiled.
func (k knack) takeCache(from knack) error {
	return os.CopyFS(k.dir("cache"), os.DirFS(from.dir("cache")))
}

// state returns what knack lists, and the content of each file in its home but for
// the store, whose files change whenever it is opened.
func (k knack) state() (map[string]string, error) {
	state := map[string]string{}
	for _, noun := range []string{"traj", "skill"} {
		list, _, err := k.exec(noun, "list", "--json")
		if err != nil {
			return nil, err
		}
		state[noun] = string(list)
	}
	return state, filepath.WalkDir(k.home, func(path string, entry fs.DirEntry, err error) error {
		if path == k.dir("store") || path == k.dir("cache") {
			return fs.SkipDir
		}
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		state[path] = string(content)
		return err
	})
}
