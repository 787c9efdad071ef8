package adapterset

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// askedBy lists the permissions that a manifest asks for. None is marked as granted.
func askedBy(m adapter.Manifest) (asked []client.Grant) {
	ask := func(kind client.GrantKind, path adapter.Path, glob string, detail ...string) {
		places := slices.Clone(path)
		for i := range places {
			if glob != "" {
				places[i] += "/" + glob
			}
		}
		if g := (client.Grant{Kind: kind, Path: strings.Join(places, " or "), Detail: strings.Join(detail, "\n")}); !slices.Contains(asked, g) {
			asked = append(asked, g)
		}
	}
	for _, f := range m.Formats {
		parts := slices.Clone(f.Files)
		for _, t := range f.Tables {
			parts = append(parts, "table "+t.Name+": "+strings.Join(t.Columns, ", "))
		}
		for _, l := range f.Locations {
			ask(client.GrantRead, l.Path, l.Glob, parts...)
		}
	}
	for _, path := range m.Instructions {
		ask(client.GrantRead, path, "")
	}
	for _, memory := range m.Memories {
		ask(client.GrantRead, memory.Path, memory.Glob, "the agent's own notes")
		if memory.FolderFile != "" {
			ask(client.GrantRead, memory.Path, "*/"+memory.FolderFile, "which project the notes are about")
		}
	}
	for _, t := range m.Targets {
		switch t.Kind {
		case adapter.SkillsTarget:
			for _, path := range t.Paths() {
				ask(client.GrantInstall, path, "", "skill folders")
			}
		case adapter.YAMLTarget:
			ask(client.GrantSettings, t.Path, "", "lists of the files that it writes")
		default:
			ask(client.GrantInstall, t.Path, "", "files of any name and content, at any depth")
		}
	}
	for _, s := range m.Setup.Settings {
		var values []string
		for _, e := range s.Entries {
			values = append(values, strings.Join(e.Key, ".")+": "+compact(e.Value))
		}
		for _, path := range s.Paths {
			ask(client.GrantSettings, path, "", values...)
		}
	}
	for _, r := range m.Setup.Refusals {
		for _, path := range r.Paths {
			ask(client.GrantRead, path, "", "whether hooks are allowed")
		}
	}
	for _, p := range m.Setup.Plugins {
		ask(client.GrantCode, p.Path, "", p.Lines...)
	}
	for _, hook := range m.Hooks {
		for _, reply := range []any{hook.Reply, hook.Block} {
			if reply != nil {
				ask(client.GrantHook, adapter.Path{"knack hook " + m.Name}, "", compact(reply))
			}
		}
	}
	return asked
}

func compact(value any) string {
	text, _ := json.Marshal(value) // it was read from JSON
	return string(text)
}

// grants lists the permissions that the adapter asks for, and marks those that it was granted.
func (l loaded) grants() []client.Grant {
	grants := askedBy(l.whole.Manifest)
	if l.Adapter != nil {
		kept := askedBy(l.Manifest)
		for i, g := range grants {
			grants[i].Granted = slices.Contains(kept, g)
		}
	}
	return grants
}
