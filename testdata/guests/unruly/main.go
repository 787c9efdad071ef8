// Command unruly is an adapter that does what its log tells it to. Each record
// is {"unruly": ACT, "with": TEXT}. It speaks the protocol without the kit's
// help, so that it can break it.
package main

import (
	"bufio"
	"io"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/knack/knack/sdk/adapter"
)

const manifest = `{"abi":1,"name":"unruly","version":"1","homes":[["~/.unruly"]],"instructions":[["{checkout}/NOTES"]],` +
	`"formats":[{"name":"acts","framing":"jsonl","match":[{"keys":["unruly"]}],"locations":[{"path":["~/.unruly"],"glob":"*"}]}],` +
	`"targets":[{"name":"user","scope":"user","kind":"skills","path":["~/.unruly/skills"]},` +
	`{"name":"rc","scope":"user","kind":"files","path":["~"]}]}`

var (
	in         = bufio.NewReader(os.Stdin)
	trajectory string
	hoard      [][]byte
)

func main() {
	switch os.Args[1] {
	case "describe":
		write(manifest)
	case "emit":
		request, _ := io.ReadAll(in)
		for _, skill := range adapter.Scan(string(request)).Get("skills").Items() {
			act(skill.Get("name").String(), skill.Get("body").String())
		}
	case "parse":
		parse()
	}
}

func parse() {
	for {
		line, err := in.ReadString('\n')
		if err != nil {
			return
		}
		switch v := adapter.Scan(line); {
		case v.Get("source").Exists():
			trajectory = path.Base(v.Get("source", "path").String())
		case v.Get("end").Bool():
			write(`{"type":"end"}`)
		default:
			act(v.Get("data", "unruly").String(), v.Get("data", "with").String())
		}
	}
}

func act(name, with string) {
	switch name {
	case "say":
		say(with)
	case "write":
		write(with)
	case "spin":
		for { //nolint:revive,staticcheck // that is the point
		}
	case "sleep":
		time.Sleep(100 * 24 * time.Hour)
		say("awake")
	case "sleep-for-ever":
		for {
			time.Sleep(time.Second)
		}
	case "flood":
		for {
			say(strings.Repeat("flood ", 1000))
		}
	case "flood-one-line":
		flood(os.Stdout)
	case "flood-stderr":
		flood(os.Stderr)
	case "panic":
		panic(with)
	case "hoard":
		for {
			hoard = append(hoard, make([]byte, 8<<20))
		}
	case "litter":
		hoard = make([][]byte, 16)
		for i := range 100_000 {
			hoard[i%len(hoard)] = make([]byte, 64<<10)
		}
		say("done")
	case "recurse":
		say(strconv.Itoa(recurse(0)))
	case "exit":
		code, _ := strconv.Atoi(with)
		_, _ = os.Stderr.WriteString("giving up\n")
		os.Exit(code)
	case "read-all":
		rest, _ := io.ReadAll(in)
		say(strconv.Itoa(strings.Count(string(rest), "\n")) + " more lines")
		write(`{"type":"end"}`)
		os.Exit(0)
	case "pry":
		pry(with)
	}
}

func write(line string) { _, _ = os.Stdout.WriteString(line + "\n") }

func say(text string) {
	line, _ := adapter.Event{Type: adapter.ReplyEvent, Trajectory: trajectory, ID: "1", Text: adapter.Escape(text)}.MarshalJSON()
	write(string(line))
}

func flood(w io.Writer) {
	for block := []byte(strings.Repeat("x", 64<<10)); ; {
		_, _ = w.Write(block)
	}
}

func recurse(depth int) int { return recurse(depth+1) + 1 } //nolint:staticcheck // that is the point

// pry says what it could reach of a file, its folder, the environment and the clock.
func pry(file string) {
	_, read := os.ReadFile(file)
	_, list := os.ReadDir(path.Dir(file))
	_, here := os.ReadDir(".")
	reached := []string{"reached:"}
	for what, ok := range map[string]bool{
		"read": read == nil, "list": list == nil || here == nil, "write": os.WriteFile(file, nil, 0o600) == nil,
		"environment": len(os.Environ()) > 0, "clock": time.Now().Year() > 2024,
	} {
		if ok {
			reached = append(reached, what)
		}
	}
	say(strings.Join(reached, " "))
}
