// Package opencode reads OpenCode's sessions and installs skills for it.
//
// A session holds messages and a message holds parts. The same objects are
// stored in three ways: as rows of a SQLite database, as the document that
// "opencode export" prints, and as the tree of JSON files that came before the
// database.
//
// OpenCode 2 has its own tables and export, which the files named v2*.go read.
//
// Checked against databases of OpenCode 1.18, 1.19.5 and 2.2.5 and exports of 1.3,
// 1.4, 1.14 and 2.2.5. The tree was checked only against another project's test fixture.
package opencode

import (
	_ "embed"
	"errors"

	"github.com/knack/knack/sdk/adapter"
)

//go:embed manifest.json
var manifest string

// Adapter returns the adapter for OpenCode.
func Adapter() adapter.Adapter {
	return adapter.Adapter{Manifest: manifest, Parse: parse, Emit: adapter.LinkSkills}
}

func parse(in *adapter.Source, out *adapter.Events) error {
	store := newStore(out)
	var add func(adapter.Record)
	switch in.Format {
	case "database", "database-2":
		add = store.addRow
	case "export-2":
		add = store.addExportV2
	case "export":
		add = store.addExport
	case "storage":
		add = store.addFile
	default:
		return errors.New(`unknown format "` + in.Format + `"`)
	}
	for record := range in.Records() {
		add(record)
	}
	for _, s := range store.sessions {
		writeSession(s, out)
	}
	return nil
}
