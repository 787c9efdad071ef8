// Package atif reads the Agent Trajectory Interchange Format, in which Harbor
// and other harnesses record the runs of any agent.
//
// A document holds steps, and an agent's step holds tool calls and their
// results. The format does not say which tools are shells or editors, nor how a
// call ended, so those are known only for the names, extras and wordings listed here.
//
// Checked against Terminus 2's files of ATIF 1.6 and 1.7, and the source of Harbor 0.26.0 (ATIF 1.8).
package atif

import (
	"cmp"
	_ "embed"
	"errors"
	"hash/fnv"
	"strconv"
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/adapters/internal/localtime"
	"github.com/knack/knack/sdk/adapter"
)

//go:embed manifest.json
var manifest string

// Adapter returns the adapter for ATIF, which installs nothing.
func Adapter() adapter.Adapter { return adapter.Adapter{Manifest: manifest, Parse: parse} }

func parse(in *adapter.Source, out *adapter.Events) error {
	if in.Format != "trajectory" {
		return errors.New(`unknown format "` + in.Format + `"`)
	}
	for record := range in.Records() {
		doc := record.Data
		extra := doc.Get("agent", "extra")
		run := adapter.Event{
			Type:   adapter.TrajectoryEvent,
			ID:     cmp.Or(doc.Get("session_id").String(), doc.Get("trajectory_id").String()),
			Parent: extra.Get("parent_session_id").String(),
			Cwd:    cmp.Or(extra.Get("cwd").String(), shortest(extra.Get("cwds"))),
			Remote: extra.Get("git", "repository_url").String(),
			Branch: cmp.Or(extra.Get("git", "branch").String(), shortest(extra.Get("git_branches"))),
		}
		// Terminus goes on in a new document once it has summarised its context, with or without a numbered id.
		if n := extra.Get("continuation_index").Int(); n > 0 && run.ID != "" {
			run.Parent, _, _ = strings.Cut(run.ID, "-cont-")
			run.ID = run.Parent + "-cont-" + strconv.FormatInt(n, 10)
		}
		writeDocument(doc, run, out)
	}
	return nil
}

// shortest picks from a list that is in no order. Of a run's folders, that is the one it started in or above.
func shortest(list adapter.Value) (s string) {
	for _, item := range list.Items() {
		if s == "" || len(item.String()) < len(s) {
			s = item.String()
		}
	}
	return s
}

func writeDocument(doc adapter.Value, run adapter.Event, out *adapter.Events) {
	var steps []adapter.Value
	for _, step := range doc.Get("steps").Items() {
		if !step.Get("is_copied_context").Bool() {
			steps = append(steps, step)
			run.Model = cmp.Or(run.Model, step.Get("model_name").String())
		}
	}
	key, started := fingerprint(run.ID, steps)
	if !started {
		return
	}
	run.ID = cmp.Or(run.ID, "atif-"+key)
	run.Model = cmp.Or(doc.Get("agent", "model_name").String(), run.Model)
	run.Time = localtime.AsUTC(steps[0].Get("timestamp").String())
	out.Add(run)
	w := writer{out: out, run: run, running: map[string]*adapter.Event{}}
	w.terminus = strings.HasPrefix(doc.Get("agent", "name").String(), "terminus")
	for i, step := range steps {
		w.id, w.time = key+"-"+strconv.Itoa(i+1), localtime.AsUTC(step.Get("timestamp").String())
		w.step(step)
	}
	for i, sub := range doc.Get("subagent_trajectories").Items() {
		if !sub.Get("steps").Exists() {
			out.Skip("sub-agent that has no steps, or is embedded in another")
			continue
		}
		child := run
		child.ID, child.Parent, child.Model = run.ID+"/"+cmp.Or(sub.Get("trajectory_id").String(), strconv.Itoa(i)), run.ID, ""
		writeDocument(sub, child, out)
	}
}

// fingerprint tells apart the documents of one run, whose steps are each numbered
// from 1. It covers the steps up to the agent's first, so it lasts while a document grows.
func fingerprint(run string, steps []adapter.Value) (key string, started bool) {
	h := fnv.New64a()
	for _, step := range steps {
		_, _ = h.Write([]byte(run + string(step.Get("timestamp").Text()+escaped.Content(step.Get("message"))))) // a hash never fails
		if step.Get("source").Text() == "agent" {
			return strconv.FormatUint(h.Sum64(), 36), true
		}
	}
	return "", false
}
