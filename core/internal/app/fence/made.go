package fence

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/domain"
)

// Origin says how the session itself made a folder, which the disk cannot tell once the folder is gone.
type Origin int

// The origins of a folder.
const (
	Unknown Origin = iota
	// Empty is a folder that mkdir or git init made, before anything was cloned or came from a place that is off limits.
	Empty
	// Worktree is one that git worktree add made, from a checkout that is not off limits.
	Worktree
)

// made holds the folders that a session has made so far.
type made struct{ empty, worktrees []string }

// after returns the folders as they are once a script has run in dir.
func (m made) after(dir string, script []shell.Command) made {
	m = made{slices.Clip(m.empty), slices.Clip(m.worktrees)}
	clones := false
	for _, c := range script {
		words := operands(c)
		clones = clones || slices.Contains(words, "clone")
		if c.Dir == shell.Elsewhere || len(words) < 2 {
			continue
		}
		switch at := join(dir, c.Dir); {
		case words[0] == "mkdir", words[0] == "git" && words[1] == "init":
			for _, name := range words[1:] {
				m.empty = append(m.empty, join(at, name))
			}
		case len(words) > 3 && slices.Equal(words[:3], []string{"git", "worktree", "add"}):
			m.worktrees = append(m.worktrees, join(at, words[3]))
		}
	}
	if clones {
		m.empty = nil
	}
	return m
}

// operands returns a command's words without its flags, and without the branch that -b names.
func operands(c shell.Command) (words []string) {
	for i, word := range c.Words {
		if !strings.HasPrefix(word.Text, "-") && (i == 0 || !strings.EqualFold(c.Words[i-1].Text, "-b")) {
			words = append(words, word.Text)
		}
	}
	return words
}

func (m made) origin(path string) Origin {
	holds := func(dir string) bool { return domain.Within(dir, path) }
	switch {
	case slices.ContainsFunc(m.worktrees, holds):
		return Worktree
	case slices.ContainsFunc(m.empty, holds):
		return Empty
	}
	return Unknown
}
