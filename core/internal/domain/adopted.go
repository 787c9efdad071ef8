package domain

import (
	"path/filepath"
	"slices"
)

// Adopted says where the person keeps a skill that the library only follows. knack never writes there.
type Adopted struct {
	// Folder is the skill's own, by the path at which it was found.
	Folder string `json:"folder"`
	// Checkout is the top folder of the project that it is for, and empty if it is for all.
	Checkout string `json:"checkout,omitempty"`
	// Name is what agents call it. The library numbers it if another project's skill has that name.
	Name string `json:"name"`
}

// Names returns the names by which a log may know the skill, since some agents go by its folder's.
func (a Adopted) Names() []string { return slices.Compact([]string{a.Name, filepath.Base(a.Folder)}) }

// Adopted returns where the person keeps the skill, or nil if it was not adopted.
func (p Provenance) Adopted() *Adopted {
	if p.Imported == nil {
		return nil
	}
	return p.Imported.Adopted
}

// FolderState is an adopted skill's folder as knack last saw it.
type FolderState struct {
	Folder string `json:"folder"`
	// Stamp changes when a file in it does. It is empty if the skill is gone.
	Stamp string `json:"stamp,omitempty"`
}
