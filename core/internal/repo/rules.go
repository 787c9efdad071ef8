package repo

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/repo/repotext"
)

// The rules go into agentsFile. The others are what agents read in its place.
const (
	agentsFile       = "AGENTS.md"
	claudeFile       = "CLAUDE.md"
	nestedClaudeFile = ".claude/CLAUDE.md"
	geminiFile       = "GEMINI.md"
)

// CommonInstructions are the files in which a repository states its rules for several agents.
var CommonInstructions = []string{agentsFile, claudeFile}

// instructions is one such file. Its path is empty if it may not be written.
type instructions struct {
	path string
	file disk.SharedFile
	repotext.Instructions
}

func (p *planner) readInstructions(rel string) (in instructions, err error) {
	path, ok := p.resolve(rel)
	if !ok {
		return in, nil
	}
	if in.file, err = disk.ReadShared(path); err != nil {
		return in, err
	}
	// Where git cannot make links, as on Windows, it writes a link as a file that holds only its target.
	if text := string(in.file.Text); strings.HasSuffix(text, ".md") && !strings.ContainsAny(text, " \n@\x00") {
		if target := disk.RealPath(filepath.Join(filepath.Dir(path), text)); isInWorkTree(p.Root, target) && !disk.Absent(target) {
			path = target
			if in.file, err = disk.ReadShared(path); err != nil {
				return in, err
			}
		}
	}
	if in.Instructions, err = repotext.ParseInstructions(string(in.file.Text)); err != nil {
		return in, fmt.Errorf("%s: %w", path, err)
	}
	in.path = path
	return in, nil
}

func (p *planner) planRules() error {
	files := map[string]instructions{}
	for _, rel := range []string{agentsFile, claudeFile, geminiFile} {
		in, err := p.readInstructions(rel)
		if err != nil {
			return err
		}
		files[rel] = in
	}
	agents, claude, gemini := files[agentsFile], files[claudeFile], files[geminiFile]
	merge := repotext.RuleMerge{Key: p.Key, Rules: p.Rules, Held: slices.Concat(slices.Collect(maps.Values(p.Held))...), HoldAll: p.HoldAll}
	if agents.path != "" {
		first := merge
		first.PointOn = !agents.file.Exists && claude.HasOwnText()
		agents = p.setInstructions(agents, first.Into(agents.Instructions))
	}
	if claude.path != "" && claude.path != agents.path {
		nested, _ := disk.ReadShared(filepath.Join(p.Root, nestedClaudeFile)) // it is only read, and most checkouts have none
		in, _ := repotext.ParseInstructions(string(nested.Text))
		p.passOn(merge, agents, claude, in.Imports(true))
	}
	// A file for each agent would be clutter, so this one is not created. The skills hold the rules too.
	if gemini.file.Exists && !slices.Contains([]string{"", agents.path, claude.path}, gemini.path) {
		p.passOn(merge, agents, gemini, false)
	}
	return nil
}

// passOn gives the rules to an agent that reads another file than AGENTS.md. That file imports AGENTS.md if it is new, or
// if AGENTS.md holds only the rules. Otherwise it gets its own block, since the rest of AGENTS.md may not be meant for it.
func (p *planner) passOn(merge repotext.RuleMerge, agents, other instructions, importedElsewhere bool) {
	mayImport := agents.path != "" && filepath.Dir(other.path) == p.Root && !other.HasRules() && (!other.file.Exists || !agents.HasOwnText())
	switch imported := other.Imports(false) || importedElsewhere; {
	case imported && agents.path != "" && !agents.file.Exists:
		p.setInstructions(other, other.WithoutImport())
	case imported && agents.path != "":
		merge.Rules = nil
		p.setInstructions(other, merge.Into(other.Instructions))
	case mayImport && agents.HasRules():
		p.setInstructions(other, other.WithImport())
		p.kept = append(p.kept, other.path)
	default:
		p.setInstructions(other, merge.Into(other.Instructions))
	}
}

// setInstructions adds the change that gives a file a text, and returns the file as it will be. One that is left empty goes.
func (p *planner) setInstructions(in instructions, text string) instructions {
	switch {
	case text == string(in.file.Text):
	case text == "":
		p.Changes, in.file.Exists = append(p.Changes, Change{Path: in.path, Remove: true}), false
	default:
		p.setFile(in.path, in.file, []byte(text), in.file.Perm)
		in.file.Exists = true
	}
	in.Instructions, _ = repotext.ParseInstructions(text) // a merge leaves no damage
	if in.HasRules() {
		p.kept = append(p.kept, in.path)
	}
	return in
}
