// Package hook reads an agent's hook payload and words the reply, as the agent's manifest says to.
package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// Read maps a payload, which is valid JSON, by the first of the agent's hooks that fits it.
func Read(m adapter.Manifest, data []byte) (req client.HintRequest, h adapter.Hook, ok bool) {
	payload := adapter.Scan(string(data))
	holds := func(condition string) bool {
		path, wanted, _ := strings.Cut(condition, "=")
		return scalar(at(payload, path)) == wanted
	}
	i := slices.IndexFunc(m.Hooks, func(h adapter.Hook) bool {
		return !slices.ContainsFunc(h.When, func(c string) bool { return !holds(c) }) && !slices.ContainsFunc(h.Unless, holds)
	})
	if i < 0 {
		return req, h, false
	}
	h = m.Hooks[i]
	req = client.HintRequest{Cwd: at(payload, h.Cwd).String(), Command: at(payload, h.Command).String(), Status: h.Status}
	if session := scalar(at(payload, h.Session)); session != "" {
		req.Session = m.Name + "/" + session
	}
	for _, path := range h.Output {
		part := at(payload, path).String()
		if req.Output != "" && part != "" && !strings.HasSuffix(req.Output, "\n") {
			req.Output += "\n"
		}
		req.Output += part
	}
	var code string
	code, req.Output = exitCode(h.Exit, payload, req.Output)
	req.Status = cmp.Or(statusOf(code), req.Status)
	return req, h, req.Cwd != "" && (req.Command != "" || h.Moment == adapter.SessionStart)
}

// exitCode returns the code as it is written, if it is found, and the output without it.
func exitCode(exit adapter.Exit, payload adapter.Value, output string) (code, rest string) {
	switch {
	case exit.Log != nil:
		return at(findRecord(*exit.Log, payload), exit.Path).Raw(), output
	case exit.Pattern == "":
		return at(payload, exit.Path).Raw(), output
	}
	if pattern, err := regexp.Compile(exit.Pattern); err == nil {
		if match := pattern.FindStringSubmatchIndex(output); len(match) > 2 && match[2] >= 0 {
			return output[match[2]:match[3]], output[:match[0]] + output[match[1]:]
		}
	}
	return "", output
}

func statusOf(code string) adapter.Status {
	const sigint = 130
	switch n, err := strconv.Atoi(code); {
	case err != nil:
		return ""
	case n == 0:
		return adapter.OK
	case n == sigint:
		return adapter.Interrupted
	}
	return adapter.Failed
}

// findRecord returns the last record of the call in the end of the log, or no value.
func findRecord(log adapter.Lookup, payload adapter.Value) adapter.Value {
	id := scalar(at(payload, log.ID))
	for _, line := range slices.Backward(bytes.Split(tail(at(payload, log.File).String()), []byte("\n"))) {
		if id != "" && bytes.Contains(line, []byte(id)) && json.Valid(line) {
			if record := adapter.Scan(string(line)); scalar(at(record, log.RecordID)) == id {
				return record
			}
		}
	}
	return adapter.Value{}
}

// tail returns as much of the end of a file as it can read, which is room for a few records with long output.
func tail(path string) []byte {
	const size = 1 << 20
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	data := make([]byte, min(size, info.Size()))
	n, _ := file.ReadAt(data, info.Size()-int64(len(data)))
	return data[:n]
}

// at follows a dotted path.
func at(v adapter.Value, path string) adapter.Value {
	for key := range strings.SplitSeq(path, ".") {
		next := v.Get(key)
		for i, item := range v.Items() {
			if strconv.Itoa(i) == key {
				next = item
			}
		}
		v = next
	}
	return v
}

func scalar(v adapter.Value) string {
	if v.IsString() || !v.Exists() {
		return v.String()
	}
	return v.Raw()
}

// Reply returns what to print for a text, in one of a hook's shapes. It is empty if either is.
func Reply(reply any, hint string) ([]byte, error) {
	if reply == nil || hint == "" {
		return nil, nil
	}
	shape, err := json.Marshal(reply)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // agents log the reply, where a marker should stay legible
	err = encoder.Encode(hint)
	return append(bytes.ReplaceAll(shape, []byte(`"{hint}"`), bytes.TrimSpace(text.Bytes())), '\n'), err
}
