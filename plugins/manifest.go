package plugins

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/knack/knack/sdk/adapter"
)

var (
	validName       = regexp.MustCompile(`^[a-z][a-z0-9-]{0,39}$`)
	validIdentifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
)

func readManifest(description []byte) (adapter.Manifest, error) {
	// The ABI comes first, since another one may shape the rest differently.
	var version struct {
		ABI int `json:"abi"`
	}
	var m adapter.Manifest
	if err := json.Unmarshal(description, &version); err != nil {
		return m, fmt.Errorf("its reply to describe is not a JSON object: %w", err)
	}
	if version.ABI != adapter.ABI {
		return m, fmt.Errorf("it speaks ABI %d and this knack speaks ABI %d: upgrade knack, or rebuild the adapter", version.ABI, adapter.ABI)
	}
	if err := json.Unmarshal(description, &m); err != nil {
		return m, fmt.Errorf("its reply to describe is malformed: %w", err)
	}
	if !validName.MatchString(m.Name) {
		return m, fmt.Errorf("its name %q is not made of lower-case letters, digits and hyphens", m.Name)
	}
	for i, f := range m.Formats {
		if slices.ContainsFunc(m.Formats[:i], func(other adapter.Format) bool { return other.Name == f.Name }) {
			return m, fmt.Errorf("it has two formats named %q", f.Name)
		}
		if err := checkFormat(f); err != nil {
			return m, fmt.Errorf("its format %q: %w", f.Name, err)
		}
	}
	for _, memory := range m.Memories {
		if err := checkMemory(memory); err != nil {
			return m, fmt.Errorf("its memories at %q: %w", memory.Glob, err)
		}
	}
	return m, checkPlaces(m)
}

func checkMemory(m adapter.Memory) error {
	if _, err := path.Match(m.Glob, ""); err != nil || !fs.ValidPath(m.Glob) || !strings.HasSuffix(m.Glob, ".md") {
		return errors.New("the glob must be a valid one, for files that end in .md")
	}
	pattern, err := regexp.Compile(m.FolderPattern)
	if _, badSkip := regexp.Compile(m.Skip); err != nil || badSkip != nil {
		return errors.Join(err, badSkip)
	}
	ways := slices.DeleteFunc([]bool{m.FolderName, m.FolderFile != "", m.FolderPattern != ""}, func(set bool) bool { return !set })
	switch {
	case len(ways) != 1:
		return errors.New("exactly one of folder_name, folder_file and folder_pattern must be set")
	case m.FolderPattern != "" && pattern.NumSubexp() != 1:
		return errors.New("folder_pattern must have one group")
	}
	return nil
}

func checkFormat(f adapter.Format) error {
	for _, key := range f.Skip {
		if path, value, _ := strings.Cut(key, "="); path == "" || value == "" || f.Framing != adapter.JSONLines {
			return fmt.Errorf("it skips %q, and only a jsonl format can skip, by PATH=STRING", key)
		}
	}
	switch f.Framing {
	case adapter.JSONLines, adapter.Document, adapter.TextLines:
		return checkSignatures(f.Match)
	case adapter.SQLite:
		return checkTables(f.Tables)
	case adapter.Folder:
		if len(f.Files) == 0 {
			return errors.New("it lists no files")
		}
		return nil
	default:
		return fmt.Errorf("unknown framing %q", f.Framing)
	}
}

func checkSignatures(signatures []adapter.Signature) error {
	if len(signatures) == 0 {
		return errors.New("it has no signature to match")
	}
	for _, s := range signatures {
		if len(s.Keys) == 0 && s.Pattern == "" {
			return errors.New("a signature is empty")
		}
		if _, err := regexp.Compile(s.Pattern); err != nil {
			return err
		}
	}
	return nil
}

func checkTables(tables []adapter.Table) error {
	if len(tables) == 0 {
		return errors.New("it lists no tables")
	}
	if !slices.ContainsFunc(tables, func(t adapter.Table) bool { return !t.Optional }) {
		return errors.New("all of its tables are optional, so it would fit any database")
	}
	for _, t := range tables {
		if len(t.Columns) == 0 {
			return fmt.Errorf("it lists no columns of %q", t.Name)
		}
		names := slices.Concat([]string{t.Name, t.Group}, t.Columns, t.Required, t.Order)
		if t.Updated != "" {
			names = append(names, t.Updated)
		}
		for _, name := range names {
			if !validIdentifier.MatchString(name) {
				return fmt.Errorf("%q is not the name of a table or a column", name)
			}
		}
		if err := checkSecrets(t); err != nil {
			return err
		}
	}
	return nil
}

// Confined returns the adapter with only what any dropped-in file is granted:
// reading the paths that are named or registered, and installing skill folders.
func (a *Adapter) Confined() *Adapter {
	m := a.Manifest
	m.Instructions, m.Setup, m.Hooks, m.Formats = nil, adapter.Setup{}, nil, slices.Clone(m.Formats)
	m.Memories = nil
	for i := range m.Formats {
		m.Formats[i].Locations = nil
	}
	m.Targets = slices.DeleteFunc(slices.Clone(m.Targets), func(t adapter.Target) bool { return t.Kind != adapter.SkillsTarget })
	return &Adapter{Manifest: m, Revision: a.Revision, confined: true, code: a.code}
}

// IsConfined reports whether the adapter came from [Adapter.Confined].
func (a *Adapter) IsConfined() bool { return a.confined }
