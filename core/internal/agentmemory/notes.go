package agentmemory

import (
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/core/internal/skillmd"
)

const (
	// shortNote is the size in bytes up to which a file with front matter, or a run of paragraphs, is one note.
	shortNote = 900
	// longestNote is the size in bytes to which a note is clipped.
	longestNote = 2000
	// mostNotes is how many notes are taken from one section. It is more than a dossier has room for.
	mostNotes = 200
	// exportTag starts the comment that ends each line which knack exports to a repository.
	exportTag = "<!-- knack "
)

// Section is the part of a file that is about one project. Its text is not yet redacted.
type Section struct {
	// Folders are those that the section names. It is empty unless the file [File.CoversMany] projects.
	Folders []string

	file File
	text string
}

var (
	topHeading  = lazy.MustCompile(`(?m)^# `)
	folderBreak = lazy.MustCompile(`, *| +(?:and|or) +| +\(| +\| +`)
	frontMatter = lazy.MustCompile(`(?s)\A\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\z)`)
	sessionID   = lazy.MustCompile(`(?i)(?:session|thread)_?id["' ]*[:=]["' ]*([\w-]+)`)
	// knacksMark starts a skill, a hint, a brief or a dossier.
	knacksMark = lazy.MustCompile(`(?:<!-- |\b)knack:(?:skill=|dossier)|<!-- knack:`)
	heading    = lazy.MustCompile(`^#{1,6} +(.*)`)
	listItem   = lazy.MustCompile(`^(?:[-*+]|\d+[.)]) +`)
	// indexEntry matches a line that only points to another file of notes.
	indexEntry = lazy.MustCompile(`^\[[^\]]*\]\([^):]*\.md\)`)
)

// Read returns the file's sections.
func (f File) Read() ([]Section, error) {
	text, err := readText(f.root, f.name)
	if err != nil {
		return nil, err
	}
	if !f.CoversMany() {
		return []Section{{file: f, text: text}}, nil
	}
	pattern, err := regexp.Compile(f.format.FolderPattern)
	if err != nil {
		return nil, err
	}
	var sections []Section
	for _, part := range topHeading.Split(text, -1) {
		if m := pattern.FindStringSubmatch(part); m != nil {
			sections = append(sections, Section{Folders: foldersIn(m[1]), file: f, text: "# " + part})
		}
	}
	return sections, nil
}

// foldersIn returns the absolute paths in a list that a model wrote.
func foldersIn(list string) (folders []string) {
	for _, word := range folderBreak.Split(list, -1) {
		if word = strings.Trim(word, " \t`\"'*"); filepath.IsAbs(word) {
			folders = append(folders, filepath.Clean(word))
		}
	}
	return folders
}

// Notes returns the section's notes, redacted, with none of knack's own text. Folder is the one that they are about.
func (s Section) Notes(folder string, r *redact.Redactor) (notes []domain.Memory) {
	var sessions []string
	for _, m := range sessionID.FindAllStringSubmatch(r.Text(s.text), -1) {
		sessions = append(sessions, m[1])
	}
	// The text is redacted before it is cut up, since a secret may span paragraphs.
	passages := s.passages(r.Text(s.text))
	// IDs come from the words without the person's masks, so that a new mask does not bring back a forgotten note.
	unmasked := passages
	if len(r.Patterns()) > 0 {
		if plain := s.passages(new(redact.Redactor).Text(s.text)); len(plain) == len(passages) {
			unmasked = plain
		}
	}
	key := FileKey(s.file.Path)
	for i, p := range passages[:min(len(passages), mostNotes)] {
		sum := sha256.Sum256(fmt.Append(nil, key, "\x00", folder, "\x00", strings.Fields(unmasked[i].text)))
		notes = append(notes, domain.Memory{
			Ref:  domain.Ref{Agent: s.file.Agent, ID: fmt.Sprintf("note-%.6x", sum)},
			Text: r.Clip(p.text, longestNote), Heading: skillmd.Brief(p.heading, 80), File: r.Text(path.Base(s.file.name)), Folder: r.Text(folder),
			Time: s.file.Modified.UTC(), FileKey: key, Sessions: slices.Compact(sessions),
		})
	}
	return notes
}

// passage is the text of one note, and the heading above it.
type passage struct{ heading, text string }

// passages cuts a section's text into notes, and leaves out the agent's bookkeeping and what knack wrote.
func (s Section) passages(text string) []passage {
	front := frontMatter.FindString(text)
	text = text[len(front):]
	if at := knacksMark.FindStringSubmatchIndex(text); at != nil { // nothing says where a pasted skill ends
		text = text[:at[0]]
	}
	passages := cut(text)
	if front != "" && len(text) <= shortNote && len(passages) > 1 {
		passages = []passage{{text: strings.TrimSpace(text)}}
	}
	skip, _ := regexp.Compile(s.file.format.Skip) // it was checked when the adapter was loaded
	return slices.DeleteFunc(passages, func(p passage) bool {
		isBookkeeping := s.file.format.Skip != "" && (skip.MatchString(p.heading) || skip.MatchString(p.text))
		return isBookkeeping || indexEntry.MatchString(p.text) || len(strings.Fields(p.text)) < 2 && len(p.text) < 20 ||
			strings.Contains(p.text, exportTag) || domain.Event{Text: p.text}.HoldsWriterText()
	})
}

// cut returns a passage for each item of a list, and for each short run of paragraphs. Code stays with the text before it.
func cut(text string) (passages []passage) {
	var current passage
	var inCode, inItem, afterBlank bool
	flush := func() {
		if current.text = strings.TrimSpace(current.text); current.text != "" {
			passages = append(passages, current)
		}
		current.text, inItem = "", false
	}
	for line := range strings.Lines(text) {
		bare := strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(bare, "```") || strings.HasPrefix(bare, "~~~"):
			inCode = !inCode
		case inCode:
		case heading.MatchString(line):
			flush()
			current.heading, line = strings.TrimSpace(heading.FindStringSubmatch(line)[1]), ""
		case listItem.MatchString(line):
			flush()
			inItem, line = true, line[len(listItem.FindString(line)):]
		case afterBlank && bare != "" && strings.HasPrefix(line, bare) && (inItem || len(current.text)+len(line) > shortNote):
			flush()
		}
		if afterBlank = bare == ""; len(current.text) < 8*longestNote { // the rest would be clipped anyway
			current.text += line
		}
	}
	flush()
	return passages
}
