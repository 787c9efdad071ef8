package faults

import (
	"flag"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"
)

var (
	points = flag.Int("points", 2, "the number of points in each operation at which a fault strikes")
	seed   = flag.Uint64("seed", 1, "chooses the points")
)

// rehearse prepares an operation in dir, and runs it unbroken. It returns the outcome, and the number of writes of each kind.
func rehearse(t *testing.T, dir string, prepare func(*testing.T, *home) operation) (op operation, want map[string]string, writes map[string]int) {
	op = prepare(t, furnish(t, dir))
	op.restore = op.keep(t)
	want = op.play(t, func() {
		var r result
		if r, writes = op.suffer(t, ""); !r.Success() {
			t.Fatalf("the unbroken run: %v", r)
		}
	})
	t.Log("writes:", writes)
	return op, want, writes
}

// suffer runs the command as a victim, and counts the writes that it came to.
func (op operation) suffer(t *testing.T, fault string) (result, map[string]int) {
	trace := filepath.Join(t.TempDir(), "trace")
	r := op.try(t, []string{traceVar + "=" + trace, faultVar + "=" + fault}, op.args...)
	if r.ExitCode() == cannotWatch {
		cannotRun(t, "this system does not let a process watch its calls with seccomp: %s", r.output)
	}
	kinds, err := os.ReadFile(trace)
	must(t, err)
	writes := map[string]int{}
	for kind := range strings.FieldsSeq(string(kinds)) {
		writes[kind]++
	}
	return r, writes
}

// choose draws points from each kind of write in turn, so that the rare kinds have their share.
func choose(t *testing.T, writes map[string]int) (chosen []point) {
	random := rand.New(rand.NewPCG(*seed, uint64(crc32.ChecksumIEEE([]byte(t.Name())))))
	kinds := slices.Sorted(maps.Keys(writes))
	random.Shuffle(len(kinds), func(i, j int) { kinds[i], kinds[j] = kinds[j], kinds[i] })
	var rounds [][]point
	for _, kind := range kinds {
		for round, n := range random.Perm(writes[kind]) {
			if round == len(rounds) {
				rounds = append(rounds, nil)
			}
			rounds[round] = append(rounds[round], point{kind, n + 1})
		}
	}
	chosen = slices.Concat(rounds...)
	return chosen[:min(*points, len(chosen))]
}

func requireSame(t *testing.T, want, got map[string]string) {
	t.Helper()
	for key, text := range want {
		if found, ok := got[key]; !ok {
			t.Errorf("%s is missing", key)
		} else if found != text {
			t.Errorf("%s differs (-unbroken +broken):\n%s", key, cmp.Diff(text, found))
		}
	}
	for key := range got {
		if _, ok := want[key]; !ok {
			t.Errorf("%s is left over", key)
		}
	}
}

func TestKill(t *testing.T) {
	for _, o := range operations {
		t.Run(o.name, func(t *testing.T) {
			op, want, writes := rehearse(t, filepath.Join(t.TempDir(), "ada"), o.prepare)
			t.Parallel() // only now, so that the adapters are compiled once
			for _, at := range choose(t, writes) {
				t.Run(at.String(), func(t *testing.T) {
					requireSame(t, want, op.play(t, func() {
						if r, _ := op.suffer(t, kill+" "+at.String()); r.Sys().(syscall.WaitStatus).Signal() != syscall.SIGKILL {
							t.Fatalf("it was not killed: %v", r)
						}
						op.rerun(t)
					}))
				})
			}
		})
	}
}

const (
	mib    = 1 << 20
	plenty = 512 * mib
)

// smallDisk returns a folder that is a file system of its own.
func smallDisk(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "ada")
	must(t, os.Mkdir(dir, 0o700))
	mount(t, "tmpfs", dir, "tmpfs", 0, fmt.Sprint("size=", plenty))
	return dir
}

var fullDiskAdvice = regexp.MustCompile(`too full, with \d+ MiB free: make that \d+ MiB or more, and try again`)

func requireRefusal(t *testing.T, r result, advice *regexp.Regexp) {
	t.Helper()
	if r.ExitCode() != 1 || !advice.MatchString(r.output) {
		t.Errorf("want exit status 1 and %#q, got %v", advice, r)
	}
}

// Another program takes all that is left of the disk, while knack is at work.
func TestDiskFills(t *testing.T) {
	for _, o := range operations {
		t.Run(o.name, func(t *testing.T) {
			op, want, writes := rehearse(t, smallDisk(t), o.prepare)
			t.Parallel()
			// Between the store's look at the disk and Badger's use of it, that ends the process as a kill does.
			delete(writes, storeFiles)
			for _, at := range choose(t, writes) {
				t.Run(at.String(), func(t *testing.T) {
					requireSame(t, want, op.play(t, func() {
						r, _ := op.suffer(t, fill+" "+at.String())
						must(t, leaveFree(op.dir, plenty))
						requireRefusal(t, r, fullDiskAdvice)
						op.rerun(t)
					}))
				})
			}
		})
	}
}

func TestDiskIsFull(t *testing.T) {
	op, want, _ := rehearse(t, smallDisk(t), laterLearn)
	requireSame(t, want, op.play(t, func() {
		for _, free := range []int64{0, 4096, 64 << 10, mib, 63 * mib, 65 * mib, 127 * mib} {
			must(t, leaveFree(op.dir, free))
			requireRefusal(t, op.try(t, nil, op.args...), fullDiskAdvice)
		}
		find(t, `\t(live)\t`, op.run(t, "skill", "list"))
		// With each step, the pass gets further before it has used up its room.
		for free := int64(128 * mib); ; free += 24 << 10 {
			must(t, leaveFree(op.dir, free))
			r := op.try(t, nil, op.args...)
			if r.Success() && !fullDiskAdvice.MatchString(r.output) {
				break
			}
			if requireRefusal(t, r, fullDiskAdvice); t.Failed() {
				break
			}
		}
		must(t, leaveFree(op.dir, plenty))
	}))
}

func TestReadOnly(t *testing.T) {
	op, want, _ := rehearse(t, filepath.Join(t.TempDir(), "ada"), laterLearn)
	for _, c := range []struct {
		dir, advice string
		code        int
	}{
		{".", `read-only file system\nhint: .*KNACK_HOME`, 1},
		{".knack/store", `read-only file system\nhint: .*KNACK_HOME`, 1},
		{".knack/skill", `read-only file system.*tries again`, 0},
		{".knack/rendered", `read-only file system.*try again`, 0},
		{"shop", `read-only file system.*try again`, 0},
	} {
		t.Run(c.dir, func(t *testing.T) {
			requireSame(t, want, op.play(t, func() {
				t.Run("first", func(t *testing.T) {
					dir := op.path(c.dir)
					mount(t, dir, dir, "", unix.MS_BIND, "")
					if err := unix.MountSetattr(unix.AT_FDCWD, dir, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}); err != nil {
						cannotRun(t, "make the mount read-only: %v", err)
					}
					r := op.try(t, nil, op.args...)
					if r.ExitCode() != c.code || !regexp.MustCompile(c.advice).MatchString(r.output) {
						t.Errorf("want exit status %d and %#q, got %v", c.code, c.advice, r)
					}
				})
				op.rerun(t)
			}))
		})
	}
}
