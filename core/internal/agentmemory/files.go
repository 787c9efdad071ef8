// Package agentmemory finds and reads the notes that agents keep for themselves. It never writes.
package agentmemory

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/sdk/adapter"
)

// mostBytes is how much of a file is read. Agents themselves load far less.
const mostBytes = 1 << 20

// File is a file of notes.
type File struct {
	Agent, Path string
	Size        int64
	Modified    time.Time

	format adapter.Memory
	// root is the folder that the adapter names, and name the file's slash-separated path below it.
	root, name string
}

// Find lists the files of notes that the agents have, in each of their profiles.
func Find(env place.Env, agents []adapter.Manifest) (files []File) {
	profiles := env.Profiles()
	for _, agent := range agents {
		for _, format := range agent.Memories {
			for _, root := range place.ResolveAll(profiles, format.Path, "") {
				names, _ := fs.Glob(os.DirFS(root), format.Glob) // the pattern was checked when the adapter was loaded
				for _, name := range names {
					f := File{Agent: agent.Name, Path: filepath.Join(root, name), format: format, root: root, name: name}
					if info, err := os.Lstat(f.Path); err == nil && !info.IsDir() {
						f.Size, f.Modified = info.Size(), info.ModTime()
						files = append(files, f)
					}
				}
			}
		}
	}
	return files
}

// Stamp returns a text that changes whenever one of the files is added, changed or deleted.
func Stamp(files []File) string {
	sum := sha256.New()
	for _, f := range files {
		fmt.Fprintln(sum, f.Path, f.Size, f.Modified.UnixNano())
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// FileKey returns a hash of a file's name and the two folders above it, which is the same however a log spells the rest.
func FileKey(file string) string {
	parts := strings.Split(strings.ReplaceAll(file, `\`, "/"), "/")
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(parts[max(0, len(parts)-3):], "/"))))
}

// CoversMany reports whether the file has a section for each project. Otherwise [File.Folders] tells its one project.
func (f File) CoversMany() bool { return f.format.FolderPattern != "" }

// Folders returns the folders that a file of one project may be about. Known are the folders that its name is compared with.
func (f File) Folders(known []string) []string {
	top, _, _ := strings.Cut(f.name, "/")
	if f.format.FolderName {
		return slices.DeleteFunc(slices.Clone(known), func(folder string) bool { return hyphenated(folder) != top })
	}
	folder, err := readText(f.root, path.Join(top, f.format.FolderFile))
	if folder = strings.TrimSpace(folder); err != nil || !filepath.IsAbs(folder) {
		return nil
	}
	return []string{filepath.Clean(folder)}
}

// hyphenated puts a hyphen for each UTF-16 unit that is not an ASCII letter or a digit, as JavaScript programs do.
func hyphenated(folder string) string {
	var name []byte
	for _, unit := range utf16.Encode([]rune(folder)) {
		if (unit < 'a' || unit > 'z') && (unit < 'A' || unit > 'Z') && (unit < '0' || unit > '9') {
			unit = '-'
		}
		name = append(name, byte(unit))
	}
	return string(name)
}

// Errors for a file that is no note, whatever it held before.
var (
	ErrLeavesFolder = errors.New("a link leads out of its folder, and is not followed")
	ErrNotText      = errors.New("it is not a text file")
)

// readText returns the start of a file below root, as UTF-8 with Unix line ends.
func readText(root, name string) (string, error) {
	target, err := filepath.EvalSymlinks(filepath.Join(root, name))
	if err != nil {
		return "", err
	}
	if filepath.Dir(target) != filepath.Join(place.Resolved(root), path.Dir(name)) || filepath.Ext(target) != path.Ext(name) {
		return "", ErrLeavesFolder
	}
	if info, err := os.Stat(target); err == nil && !info.Mode().IsRegular() { // opening a pipe would block
		return "", ErrNotText
	}
	file, err := os.Open(target)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // it was only read
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), mostBytes))
	if err != nil {
		return "", err
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.ToValidUTF8(string(data), "\ufffd"))
	if strings.Contains(text, "\x00") {
		return "", ErrNotText
	}
	if len(data) == mostBytes { // half a line could end in half a secret
		text = text[:strings.LastIndexByte(text, '\n')+1]
	}
	return text, nil
}
