package claudecode

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/knack/knack/adapters/internal/turns"
	"github.com/knack/knack/sdk/adapter"
)

// run is a trajectory. One file can hold several: sub-agents in older logs, and
// rows of an earlier session under that session's ID.
type run struct {
	adapter.Event
	written bool // as it is now
}

// fields maps keys of the state to the fields that they keep.
func (r *run) fields() map[string]*string {
	return map[string]*string{
		"parent:" + r.ID: &r.Parent, "started:" + r.ID: &r.Time,
		"cwd:" + r.ID: &r.Cwd, "branch:" + r.ID: &r.Branch, "model:" + r.ID: &r.Model,
	}
}

// fill sets one of the run's fields unless it is already known.
func (r *run) fill(field *string, value string) {
	if *field == "" && value != "" {
		*field, r.written = value, false
	}
}

// row is a record of the conversation, placed in its trajectory.
type row struct {
	adapter.Value
	run       *run
	id, time  string
	sidechain bool
}

// event starts an event. A fork copies a row's uuid and time, so both carry over.
func (r row) event(kind adapter.EventType) adapter.Event {
	return adapter.Event{Type: kind, Trajectory: r.run.ID, ID: r.id, Time: r.time}
}

// partID is the ID of the event for the i-th block of the row.
func (r row) partID(i int) string {
	if i == 0 {
		return r.id
	}
	return r.id + "-" + strconv.Itoa(i)
}

func (p *parser) row(record adapter.Record) row {
	v := record.Data
	r := row{Value: v, id: v.Get("uuid").String(), time: v.Get("timestamp").String(), sidechain: v.Get("isSidechain").Bool()}
	session := cmp.Or(v.Get("sessionId").String(), p.state[keySession])
	if session == "" {
		session, _, _ = strings.Cut(path.Base(p.path), ".")
	}
	if r.id == "" {
		r.id = session + "-" + strconv.Itoa(record.Line)
	}
	if r.sidechain {
		r.run = p.run(p.subagentID(r, session), session)
	} else {
		r.run = p.mainRun(session)
	}
	r.run.fill(&r.run.Time, r.time)
	if r.run.Cwd == "" {
		r.run.fill(&r.run.Cwd, v.Get("cwd").String())
	}
	if r.run.Branch == "" {
		if branch := v.Get("gitBranch").String(); branch != "HEAD" {
			r.run.fill(&r.run.Branch, branch)
		}
	}
	if version := v.Get("version").String(); version != "" && version != p.state[keyVersion] {
		p.state[keyVersion] = version
	}
	return r
}

// mainRun returns a session's run. One that follows another's history in the
// same file was resumed from it.
func (p *parser) mainRun(session string) *run {
	parent := ""
	if last := p.state[keySession]; last != session {
		p.state[keySession], p.turns = session, turns.Parse("")
		if p.state[keyActive+last] != "" {
			parent = last
		}
	}
	return p.run(session, parent)
}

// subagentID names the trajectory of a sidechain row.
func (p *parser) subagentID(r row, session string) string {
	// Before they grew, agent IDs were unique only within their session.
	const uniqueLength = 16
	switch agent := r.Get("agentId").String(); {
	case len(agent) >= uniqueLength:
		return agent
	case agent != "":
		return agent + "-" + session
	}
	// With no ID, sub-agents that ran at once differ only in their chains of rows.
	parent := r.Get("parentUuid").String()
	id := p.pop(keyChain + parent)
	if id == "" && parent != "" {
		id = p.state[keyInline] // a branch off a row that is no longer the last
	}
	id = cmp.Or(id, r.id)
	p.state[keyChain+r.id], p.state[keyInline] = id, id
	return id
}

// run returns a run as the cursor left it, or a new one with this parent.
func (p *parser) run(id, parent string) *run {
	r := p.runs[id]
	if r == nil {
		r = &run{Event: adapter.Event{Type: adapter.TrajectoryEvent, ID: id}}
		for key, field := range r.fields() {
			*field = p.state[key]
		}
		if r.Time == "" {
			r.Parent = cmp.Or(r.Parent, parent)
		}
		p.runs[id] = r
	}
	return r
}

// followFork takes a user or assistant row, and learns from it where a fork
// came from and when it began. Copied rows keep their times, so unless the file
// opened with a row of the fork's own, the start is that of the first prompt
// after them. Some versions mark only the copied rows of the assistant.
func (p *parser) followFork(r row, fromAssistant bool) {
	const noGuess = "-"
	if r.sidechain {
		return
	}
	origin := cmp.Or(r.Get("forkedFrom", "sessionId").String(), r.Get("requestSessionId").String())
	if origin != "" && origin != r.run.ID {
		if r.run.Parent != origin { // in a fork of a fork, the last origin is the nearest
			r.run.Parent, r.run.written = origin, false
		}
		if r.time >= r.run.Time {
			p.state[keyFork+r.run.ID] = noGuess
		}
		return
	}
	if r.run.Parent == "" {
		return
	}
	key := keyFork + r.run.ID
	if p.state[key] == noGuess && (fromAssistant || r.Get("message", "content").IsString()) {
		p.state[key] = r.time
	}
	if fromAssistant && p.state[key] != "" {
		r.run.Time, r.run.written = p.pop(key), false
	}
}
