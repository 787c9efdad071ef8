package drift

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var (
	// foreignFolders hold what was installed or checked out in an agent's home, and none of its logs.
	foreignFolders = []string{"skills", "plugins", "extensions", "node_modules", "cache", "worktree", "worktrees", "snapshot", "agents", "commands"}
	logEndings     = []string{".jsonl", ".ndjson", ".jsonl.gz", ".jsonl.zst"}
	sessionWords   = []string{"session", "conversation", "thread", "chats", "rollout", "transcript"}
)

// InPlace reports files in an agent's home folders that look like its logs, though they are not where those are looked for.
// Logs are those that were found, the newest first, and isRead reports whether a file or folder is one that knack reads.
func InPlace(homes []string, logs []Log, isRead func(path string) bool, now time.Time) (Sign, bool) {
	const day = 24 * time.Hour
	// With no logs, any recent trace of a session counts. Beside logs, agents keep an
	// index or two, so it takes several files that were written well after the last log.
	since, needed, words := now.Add(-30*day), 1, sessionWords
	if len(logs) > 0 {
		since, needed, words = logs[0].Changed.Add(day), 3, nil
	}
	if since.After(now) {
		return Sign{}, false
	}
	var strays []string
	for _, home := range homes {
		strays = append(strays, straysIn(home, since, words, isRead)...)
	}
	if len(strays) < needed {
		return Sign{}, false
	}
	// An index lies at the top, and the logs deeper down.
	example := slices.MaxFunc(strays, func(a, b string) int {
		return strings.Count(a, string(filepath.Separator)) - strings.Count(b, string(filepath.Separator))
	})
	return Sign{
		Cause: fmt.Sprintf("it has been used, but has no new logs where knack looks; %s looks like one", example),
		Hint:  "if its logs are elsewhere, run `knack registry add DIR`; if that reads none, " + upgrade,
	}, true
}

// straysIn returns the files below home that changed after since, are not read, and end like a log or have one of the words in their path.
func straysIn(home string, since time.Time, words []string, isRead func(path string) bool) (strays []string) {
	const mostVisited = 20000
	visited := 0
	// What cannot be listed shows nothing, so the walk has no error to return.
	_ = filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		if visited++; visited > mostVisited {
			return fs.SkipAll
		}
		if err != nil || path == home {
			return nil //nolint:nilerr // the search goes on past what cannot be listed
		}
		below, hidden := strings.ToLower(path[len(home):]), strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() && (hidden || slices.Contains(foreignFolders, entry.Name()) || isRead(path)) {
			return fs.SkipDir
		}
		likeLog := slices.ContainsFunc(logEndings, func(end string) bool { return strings.HasSuffix(below, end) }) ||
			slices.ContainsFunc(words, func(word string) bool { return strings.Contains(below, word) })
		if !likeLog || hidden || !entry.Type().IsRegular() || isRead(path) {
			return nil
		}
		if info, err := entry.Info(); err == nil && info.Size() > 0 && info.ModTime().After(since) {
			strays = append(strays, path)
		}
		return nil
	})
	return strays
}
