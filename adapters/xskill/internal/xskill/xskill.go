// Package xskill reads the traj_*.md files into which xskill bridges other
// agents' sessions, for those whose own logs are gone.
//
// A file is a title and a few facts, then a section for each message, tool call
// and tool output. It has no times, and most bridges cut long text short.
//
// Written from the bridges of xskill 0.4 to 0.7, and checked against a
// published file of its Claude Code bridge.
package xskill

import (
	_ "embed"
	"path"
	"strings"

	"github.com/knack/knack/sdk/adapter"
)

//go:embed manifest.json
var manifest string

// Adapter returns the adapter for xskill, which only parses.
func Adapter() adapter.Adapter {
	return adapter.Adapter{Manifest: manifest, Parse: parse}
}

func parse(in *adapter.Source, out *adapter.Events) error {
	var lines []string
	for record := range in.Records() {
		lines = append(lines, trimFence(record.Data.String()))
	}
	markOtherRoles(lines)
	header, sections := splitSections(lines)
	name, _, _ := strings.Cut(path.Base(in.Path), ".md")
	t := newTranscript(name, header)
	t.read(sections)
	out.Add(t.trajectory)
	for _, e := range t.events {
		out.Add(e)
	}
	return nil
}
