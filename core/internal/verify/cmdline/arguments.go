package cmdline

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/verify/vocab"
)

// Inputs returns the files that are redirected into the call.
func (c Call) Inputs() []string {
	var files []string
	for _, r := range c.Redirects {
		if file, ok := strings.CutPrefix(r, "<"); ok && !strings.HasPrefix(file, "<") {
			files = append(files, file)
		}
	}
	return files
}

var searchers = vocab.SetOf("grep egrep rg")

// Files returns the words that may name a file whose content the call takes.
func (c Call) Files() []string {
	words := c.Words
	switch program := c.Program(); {
	case searchers[program] && len(c.Operands()) > 0: // the first is the pattern
		words = c.Operands()[1:]
	case program == "scp" || program == "sftp":
		if i := slices.Index(words, "-i"); i >= 0 && i+1 < len(words) { // the key to log in with
			words = slices.Concat(words[:i], words[i+2:])
		}
	}
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return strings.Contains(word, " ") || strings.HasPrefix(word, "--exclude")
	})
}

// Subcommand returns git's options, and the call that follows them.
func Subcommand(git Call) (options []string, sub Call) {
	args := git.Args()
	i := 0
	for ; i < len(args) && strings.HasPrefix(args[i], "-"); i++ {
		if slices.Contains([]string{"-c", "-C", "--git-dir", "--work-tree", "--config-env"}, args[i]) {
			i++
		}
	}
	i = min(i, len(args))
	return args[:i], Call{Words: args[i:]}
}

var messageFlag = lazy.MustCompile(`^(?:-[a-z]*m|--message)$`)

// WithoutMessages returns a git call without the values of its -m and --message flags.
func WithoutMessages(c Call) Call {
	var words []string
	for i := 0; i < len(c.Words); i++ {
		words = append(words, c.Words[i])
		if messageFlag.MatchString(c.Words[i]) {
			i++
		}
	}
	return Call{Words: words}
}

// FlagValues returns the values that args give to any of the flags.
func FlagValues(args []string, flags map[string]bool) []string {
	var values []string
	for i, arg := range args {
		if name, value, joined := strings.Cut(arg, "="); flags[name] && joined {
			values = append(values, value)
		} else if flags[arg] && i+1 < len(args) {
			values = append(values, args[i+1])
		}
	}
	return values
}
