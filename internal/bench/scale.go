//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"
)

const (
	copies   = 10
	longSize = 500 * mb
	longID   = "00000000-0000-4000-8000-000000000000"
)

// benchScale learns from ten times the logs, and from one long log, and then from a little more of each.
// The logs that it makes are kept in dir, unless that is empty.
func benchScale(binary, logs, dir string) (err error) {
	scratch, err := os.MkdirTemp("", "knack-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if dir == "" {
		dir = scratch
	}
	many, long := filepath.Join(dir, "many"), filepath.Join(dir, "long.jsonl")
	transcripts, err := transcriptsIn(logs)
	if err != nil {
		return err
	}
	if err := errors.Join(writeCopies(many, transcripts), writeLong(long, transcripts)); err != nil {
		return err
	}
	first := knack{binary, filepath.Join(scratch, "first")}
	if _, err := first.learn(logs); err != nil {
		return err
	}
	// A machine's speed drifts, so the unit is the median of runs before and after the long one.
	before, err := learnAfresh(first, logs, 2)
	if err != nil {
		return err
	}
	once, onceMore, err := learnAndMore(first, logs, func(k knack) (run, error) { return learnNew(k, filepath.Join(scratch, "new.jsonl"), transcripts) })
	if err != nil {
		return err
	}
	tenfold, tenfoldMore, err := learnAndMore(first, many, func(k knack) (run, error) { return learnNew(k, filepath.Join(scratch, "new.jsonl"), transcripts) })
	if err != nil {
		return err
	}
	if tenfold.Trajectories != copies*once.Trajectories {
		return fmt.Errorf("the copies hold %d trajectories, not %d times %d", tenfold.Trajectories, copies, once.Trajectories)
	}
	after, err := learnAfresh(first, logs, 2)
	if err != nil {
		return err
	}
	once = median(slices.Concat(before, after, []run{once}))
	whole, turn, err := learnAndMore(first, long, func(k knack) (run, error) { return learnTurn(k, long) })
	if err != nil {
		return err
	}
	return report("the first", once.wall,
		row{name: "the logs", run: once},
		row{name: "  and one new trajectory", run: onceMore},
		row{name: "ten times the logs", run: tenfold, limit: 12 * once.wall, memory: 1000 * mb},
		row{name: "  and one new trajectory", run: tenfoldMore},
		row{name: "one log of 500 MB", run: whole, memory: longSize},
		row{name: "  and one more turn", run: turn, limit: time.Second})
}

// learnAfresh learns n times, each in a new home that has the compiled adapters of another.
func learnAfresh(compiled knack, logs string, n int) (runs []run, err error) {
	runs = make([]run, n)
	for i := 0; i < n && err == nil; i++ {
		k := knack{compiled.binary, compiled.home + "-afresh"}
		if err = errors.Join(os.RemoveAll(k.home), k.takeCache(compiled)); err == nil {
			runs[i], err = k.learn(logs)
		}
	}
	return runs, err
}

// learnAndMore learns in a new home that has the compiled adapters of another, and then does more there.
func learnAndMore(compiled knack, logs string, more func(knack) (run, error)) (first, second run, err error) {
	k := knack{compiled.binary, compiled.home + "-" + filepath.Base(logs)}
	if err = k.takeCache(compiled); err == nil {
		first, err = k.learn(logs)
	}
	if err == nil {
		second, err = more(k)
	}
	return first, second, err
}

// learnNew learns one more copy of a transcript, taken from the folder that has the most.
func learnNew(k knack, path string, transcripts []string) (run, error) {
	pick := inFullestFolder(transcripts)[0]
	content, err := os.ReadFile(pick)
	if err != nil {
		return run{}, err
	}
	if err := os.WriteFile(path, earlier(content, copies), 0o600); err != nil {
		return run{}, err
	}
	r, err := k.learn(path)
	if err == nil && r.New == 0 {
		err = fmt.Errorf("a copy of %s gave no new trajectory", pick)
	}
	return r, err
}

// learnTurn appends a prompt, a command and its failure to the long log, learns, and takes them off again.
func learnTurn(k knack, path string) (_ run, err error) {
	row := `{"type":%q,"sessionId":"` + longID + `","uuid":%q,"timestamp":"` + time.Now().UTC().Format(time.RFC3339) + `","message":{"content":%s}}` + "\n"
	before, _, err := k.exec("traj", "list", "--json")
	if err != nil {
		return run{}, err
	}
	log, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		return run{}, err
	}
	n, err := fmt.Fprintf(log, row+row+row,
		"user", "turn-1", `"Run the tests once more."`,
		"assistant", "turn-2", `[{"type":"tool_use","id":"turn-call","name":"Bash","input":{"command":"go test ./..."}}]`,
		"user", "turn-3", `[{"type":"tool_result","tool_use_id":"turn-call","is_error":true,"content":"Exit code 1\ngo: cannot find main module"}]`)
	defer func() {
		info, statErr := log.Stat()
		if statErr == nil {
			statErr = log.Truncate(info.Size() - int64(n))
		}
		err = errors.Join(err, statErr, log.Close())
	}()
	if err != nil {
		return run{}, err
	}
	r, err := k.learn(path)
	if err != nil {
		return run{}, err
	}
	after, _, err := k.exec("traj", "list", "--json")
	if err == nil && bytes.Equal(before, after) {
		err = errors.New("the appended turn was not read")
	}
	return r, err
}

func transcriptsIn(dir string) (paths []string, err error) {
	err = filepath.WalkDir(dir+"/", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".jsonl" {
			paths = append(paths, path)
		}
		return err
	})
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("%s holds no transcripts", dir)
	}
	return paths, err
}

// earlier returns a transcript as that of other sessions in the same project, n years before.
func earlier(transcript []byte, n int) []byte {
	if n == 0 {
		return transcript
	}
	for _, key := range []string{"sessionId", "agentId", "uuid", "id", "tool_use_id"} {
		transcript = bytes.ReplaceAll(transcript, fmt.Appendf(nil, `"%s":"`, key), fmt.Appendf(nil, `"%s":"%d-`, key, n))
	}
	const key = `"timestamp":"`
	for rest := transcript; ; {
		var found bool
		if _, rest, found = bytes.Cut(rest, []byte(key)); !found || len(rest) < 4 {
			return transcript
		}
		if year, err := strconv.Atoi(string(rest[:4])); err == nil {
			copy(rest, strconv.Itoa(year-n))
		}
	}
}

func writeCopies(dir string, transcripts []string) error {
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for i, path := range transcripts {
		content, err := os.ReadFile(path)
		for n := 0; n < copies && err == nil; n++ {
			err = os.WriteFile(filepath.Join(dir, fmt.Sprintf("%d-%d.jsonl", n, i)), earlier(content, n), 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var sessionID = regexp.MustCompile(`"sessionId":"[^"]*"`)

// writeLong joins transcripts, those of sub-agents too, into one session.
func writeLong(path string, transcripts []string) (err error) {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	log, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.Close()) }()
	for i, size := 0, 0; size < longSize; i++ {
		content, err := os.ReadFile(transcripts[i%len(transcripts)])
		if err != nil {
			return err
		}
		content = bytes.ReplaceAll(earlier(content, i/len(transcripts)), []byte(`"isSidechain":true`), []byte(`"isSidechain":false`))
		n, err := log.Write(append(bytes.TrimSpace(sessionID.ReplaceAllLiteral(content, []byte(`"sessionId":"`+longID+`"`))), '\n'))
		if err != nil {
			return err
		}
		size += n
	}
	return nil
}
