// Package builtin embeds the adapters that ship with knack.
//
// `make adapters` builds the .wasm files from the folders beside this one, and
// copies each one's manifest, so that describing them needs no compilation.
package builtin

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed *.wasm *.json
var files embed.FS

// Adapter is a built-in adapter.
type Adapter struct {
	Name string
	// WASM returns a copy of its module.
	WASM func() ([]byte, error)
	// Description is its reply to describe.
	Description []byte
}

// All returns the built-in adapters in the order of their names.
func All() ([]Adapter, error) {
	names, err := fs.Glob(files, "*.wasm")
	if err != nil {
		return nil, err
	}
	all := make([]Adapter, len(names))
	for i, name := range names {
		all[i].Name = strings.TrimSuffix(name, ".wasm")
		all[i].WASM = func() ([]byte, error) { return files.ReadFile(name) }
		if all[i].Description, err = files.ReadFile(all[i].Name + ".json"); err != nil {
			return nil, err
		}
	}
	return all, nil
}
