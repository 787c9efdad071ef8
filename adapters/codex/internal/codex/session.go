package codex

import (
	"cmp"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/knack/knack/sdk/adapter"
)

const uuidLength = 36

// sessionMeta reads a header. The first is the file's own. It is repeated on
// resuming, and another thread's opens the history that was copied from there.
func (p *parser) sessionMeta(r row) {
	id := r.Get("id").String()
	if p.run.ID != "" {
		if id != p.run.ID && p.state[keyFirstOwn] == "" {
			p.state[keyCopying] = max(r.time, p.run.Time)
			p.fill(&p.run.Parent, id)
		}
		return
	}
	source := r.Get("source")
	p.run = adapter.Event{
		Type: adapter.TrajectoryEvent,
		ID:   cmp.Or(id, idInName(p.path)),
		Time: cmp.Or(r.Get("timestamp").String(), r.time),
		Parent: cmp.Or(
			r.Get("parent_thread_id").String(),
			source.Get("subagent", "thread_spawn", "parent_thread_id").String(),
			r.Get("forked_from_id").String(),
		),
		Cwd:    plainPath(r.Get("cwd").String()),
		Remote: r.Get("git", "repository_url").String(),
		Branch: r.Get("git", "branch").String(),
	}
	p.writeRun()
	if source.Get("subagent").Exists() || source.Get("internal").Exists() || r.Get("thread_source").Text() == "subagent" {
		p.state[keySubagent] = yes
	}
	switch originator := r.Get("originator").String(); {
	case strings.HasPrefix(originator, "codex_sdk"):
		p.state[keySender] = string(adapter.BySDK)
	case source.Text() == "exec", source.Text() == "mcp", originator == "codex_exec":
		p.state[keySender] = string(adapter.ByScript)
	}
	if r.Get("history_mode").Text() == "paginated" {
		p.state[keyItemised] = yes
	}
	if first := r.Get("subagent_history_start_ordinal"); first.Exists() {
		p.state[keyFirstOwn] = first.Raw()
	}
}

// ensureRun starts the trajectory of a file that has lost its header.
func (p *parser) ensureRun(r row) {
	if p.run.ID == "" {
		p.run = adapter.Event{Type: adapter.TrajectoryEvent, ID: idInName(p.path), Time: r.time}
	}
}

// idInName returns the thread's ID from a name like rollout-TIME-ID.jsonl.
func idInName(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".jsonl")
	return name[max(0, len(name)-uuidLength):]
}

func (p *parser) writeRun() {
	p.out.Add(p.run)
	p.written = true
}

// fill sets one of the run's fields unless it is already known.
func (p *parser) fill(field *string, value string) {
	if *field == "" && value != "" {
		*field = value
		p.writeRun()
	}
}

func (p *parser) turnContext(r row) {
	p.setCwd(r, r.Get("cwd").String())
	p.fill(&p.run.Model, r.Get("model").String())
}

func (p *parser) setCwd(r row, cwd string) {
	p.ensureRun(r)
	if cwd = plainPath(cwd); cwd != "" {
		p.state[keyCwd] = cwd
		p.fill(&p.run.Cwd, cwd)
	}
}

// resolve makes a path absolute against the current turn's folder, if that is known.
func (p *parser) resolve(name string) string {
	return joinPath(cmp.Or(p.state[keyCwd], p.run.Cwd), plainPath(name))
}

// inherited reports whether a row was copied from the parent thread. Copies
// get new times, so the host could not tell. The newest versions say where the
// copy ends. In the others it ends with the first turn that is younger than the
// thread, or failing that with the first pause, since it is written at once.
func (p *parser) inherited(r row, ordinal adapter.Value) bool {
	if first := p.state[keyFirstOwn]; first != "" && ordinal.Exists() {
		n, _ := strconv.ParseInt(first, 10, 64) // what is no number skips nothing
		return ordinal.Int() < n
	}
	last := p.state[keyCopying]
	if last == "" {
		return false
	}
	turn := r.Get("turn_id").String()
	if sortsByTime(turn) && sortsByTime(p.run.ID) && turn > p.run.ID || paused(last, r.time) {
		delete(p.state, keyCopying)
		return false
	}
	p.state[keyCopying] = max(last, r.time)
	if total := totalTokens(r); total != "" {
		p.state[keyTotal] = total
	}
	return true
}

// sortsByTime reports whether id is a version 7 UUID.
func sortsByTime(id string) bool { return len(id) == uuidLength && id[14] == '7' }

func paused(from, to string) bool {
	if from == to {
		return false
	}
	a, errA := time.Parse(time.RFC3339, from)
	b, errB := time.Parse(time.RFC3339, to)
	return errA == nil && errB == nil && b.Sub(a) >= time.Second
}
