package observe

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/parallel"
)

// Which words of a command are its head, and which flags take a value, is
// learnt from how the project's sessions use them.

const maxHead = 6

var (
	subcommand = lazy.MustCompile(`^(?:@[\w-]+/)?:?[a-z][a-zA-Z0-9]*(?:[-_:]+[a-zA-Z][a-zA-Z0-9]*)*$`)
	scriptName = lazy.MustCompile(`^[\w./@:-]+$`)
	// endpoint matches a path with a number or a variable in it, such as repos/x/pulls/12/comments.
	endpoint     = lazy.MustCompile(`^[\w/.${}-]+/(?:\d+|\$\{?\w+\}?)(?:/[\w/.${}-]+)?$`)
	endpointPart = lazy.MustCompile(`\$\{?\w+\}?|\b\d+\b`)
)

// IsEndpoint reports whether a word is a path with parameters in it.
func IsEndpoint(word string) bool { return strings.Count(word, "/") > 1 && endpoint.MatchString(word) }

// headWords returns the positions of the words that may belong to a step's head.
func headWords(words []shell.Word) []int {
	chain := []int{0}
	for i := 1; i < len(words) && len(chain) < maxHead; i++ {
		word, last := words[i].Text, words[chain[len(chain)-1]].Text
		launching, task := Launches(last), TaskOf(headOf(words, chain))
		launched := len(chain) > 1 && Launches(words[chain[len(chain)-2]].Text) && task == Tool
		switch {
		case (word == "--" && launchers[last]) || (word == "-m" && IsInterpreter(last)):
			chain = append(chain, i)
		case isFlag(word) && word != "--" && (len(chain) == 1 || launching || launched):
			if leadsWithValue(words[i:], task) {
				i++
			}
		case IsEndpoint(word) && len(chain) > 1:
			return append(chain, i)
		case continuesHead(words[i], launching, task):
			chain = append(chain, i)
		default:
			return chain
		}
	}
	return chain
}

// continuesHead reports whether a word can name a sub-command, a task or a script, after a head that does the given task.
func continuesHead(w shell.Word, launching bool, task Task) bool {
	switch {
	case w.Quoted || w.Expands:
		return false
	case task.Checks() && !launching && !Launches(w.Text) && TaskOf(w.Text) == Tool:
		return false // it is what the check is run on
	}
	return subcommand.MatchString(w.Text) || (launching && scriptName.MatchString(w.Text) && !isFlag(w.Text) && task == Tool)
}

// leadsWithValue reports whether the flag that words start with, which comes before any sub-command, takes the next word.
func leadsWithValue(words []shell.Word, task Task) bool {
	flag := words[0].Text
	if strings.Contains(flag, "=") || flag[0] == '+' || incidentalFlags[flag] || switches[flag] || flag == "-s" || len(words) < 2 || isFlag(words[1].Text) {
		return false
	}
	next := words[1].Text
	followed := len(words) > 2 && (subcommand.MatchString(words[2].Text) || words[2].Text == "--")
	namesTask := subcommand.MatchString(next) && (TaskOf(next) != Tool || Launches(next) || inspections[next])
	switch {
	case targetFlags[flag] || task.Checks():
		return true
	case flag[1] == '-':
		return followed || !namesTask
	}
	return followed && (len(flag) == 2 || !namesTask)
}

// isFlag takes a toolchain such as +nightly for one too.
func isFlag(word string) bool {
	name, _, _ := strings.Cut(word, "=")
	return len(name) > 1 && (name[0] == '-' || name[0] == '+') && !strings.ContainsAny(name, " \n")
}

func headOf(words []shell.Word, chain []int) string {
	parts := make([]string, len(chain))
	for i, at := range chain {
		if parts[i] = words[at].Text; IsEndpoint(parts[i]) {
			parts[i] = endpointPart.ReplaceAllString(parts[i], "<id>")
		}
	}
	if len(parts) > 2 && parts[1] == "run" && (parts[0] == "pnpm" || parts[0] == "yarn") {
		parts = slices.Delete(parts, 1, 2) // it is optional there
	}
	return strings.Join(parts, " ")
}

// Roots is a set of root trajectories.
type Roots map[string]bool

// Tally counts the roots in which each key was seen.
type Tally map[string]Roots

// Add notes that a key was seen at a moment.
func (t Tally) Add(key string, at Moment) {
	if t[key] == nil {
		t[key] = Roots{}
	}
	t[key][at.Session.Root] = true
}

// Top returns the key with the most roots, and their number. A tie goes to the shortest key.
func (t Tally) Top() (top string, roots int) {
	for key, in := range t {
		if n := len(in); n > roots || (n == roots && (len(key) < len(top) || (len(key) == len(top) && key < top))) {
			top, roots = key, n
		}
	}
	return top, roots
}

func (p *Project) learnGrammar(heads func([]*Step) [][]int) {
	var steps []*Step
	for _, s := range p.Sessions {
		for _, c := range s.Calls {
			steps = append(steps, c.Steps...)
		}
	}
	chains := heads(steps)
	valued := valuedFlags(steps, chains)
	parallel.For(len(steps), func(i int) {
		s := steps[i]
		s.Head, s.Args = headOf(s.Words, chains[i]), argsOf(s, chains[i], valued)
		s.Signature = signatureOf(s)
	})
	p.byHead, p.bySignature = map[string][]*Step{}, map[string][]*Step{}
	for _, s := range steps {
		p.byHead[s.Head], p.bySignature[s.Signature] = append(p.byHead[s.Head], s), append(p.bySignature[s.Signature], s)
	}
}

// longestHeads returns, for each step, the positions of all words that may belong to its head.
func longestHeads(steps []*Step) [][]int {
	chains := make([][]int, len(steps))
	parallel.For(len(steps), func(i int) {
		s := steps[i]
		if chains[i] = []int{0}; (!s.Reads() && !Utilities[s.Program()]) || s.Program() == "git" {
			chains[i] = headWords(s.Words)
		}
		if s.Program() == "git" {
			chains[i] = chains[i][:min(len(chains[i]), 2)] // what follows is a branch or a remote
		}
	})
	return chains
}

// cutHeads keeps a word in a head if it recurs across sessions, or if most words in its place do.
func cutHeads(steps []*Step) [][]int {
	chains, seen := longestHeads(steps), Tally{}
	for i, s := range steps {
		for n := 2; n <= len(chains[i]); n++ {
			seen.Add(headOf(s.Words, chains[i][:n]), s.Call.Moment)
		}
	}
	// closed counts, for each prefix, the sightings of words after it that recur, less those of words that do not.
	closed := map[string]int{}
	for head, roots := range seen {
		if prefix := head[:strings.LastIndexByte(head, ' ')]; len(roots) > 1 {
			closed[prefix] += len(roots)
		} else {
			closed[prefix]--
		}
	}
	for i, s := range steps {
		for n := 2; n <= len(chains[i]); n++ {
			last, prefix := s.Words[chains[i][n-2]].Text, headOf(s.Words, chains[i][:n-1])
			recurs := len(seen[headOf(s.Words, chains[i][:n])]) > 1
			named := TaskOf(s.Words[chains[i][n-1]].Text) != Tool && TaskOf(prefix) == Tool
			if !recurs && !named && closed[prefix] <= 0 && !Launches(last) {
				chains[i] = chains[i][:n-1]
			}
		}
	}
	return chains
}

// valuedFlags finds the flags, by program, that take the next word as their value.
func valuedFlags(steps []*Step, chains [][]int) map[string]bool {
	operands := map[string]bool{}
	for i, s := range steps {
		for at := chains[i][len(chains[i])-1] + 1; at < len(s.Words); at++ {
			if before := s.Words[at-1].Text; !isFlag(before) || before == "--" || strings.Contains(before, "=") {
				operands[s.Program()+" "+s.Words[at].Text] = true
			}
		}
	}
	valued, bare := map[string]bool{}, map[string]bool{}
	for i, s := range steps {
		inHead := positions(chains[i])
		for at, word := range s.Words {
			if !isFlag(word.Text) || strings.Contains(word.Text, "=") || inHead[at] {
				continue
			}
			key := s.Program() + " " + word.Text
			switch {
			case at+1 == len(s.Words) || isFlag(s.Words[at+1].Text) || inHead[at+1] || switches[word.Text] || word.Text[0] == '+':
				bare[key] = true
			case !operands[s.Program()+" "+s.Words[at+1].Text] && (!incidentalFlags[word.Text] || len(s.Words[at+1].Text) <= 6):
				valued[key] = true
			}
		}
	}
	for key := range bare {
		delete(valued, key)
	}
	return valued
}

func positions(chain []int) map[int]bool {
	set := make(map[int]bool, len(chain))
	for _, at := range chain {
		set[at] = true
	}
	return set
}

func argsOf(s *Step, chain []int, valued map[string]bool) []Arg {
	inHead := positions(chain)
	args := make([]Arg, 0, len(s.Words))
	for at := 0; at < len(s.Words); at++ {
		word := s.Words[at]
		flag, value, joined := strings.Cut(word.Text, "=")
		switch {
		case inHead[at] || !isFlag(word.Text):
			args = append(args, Arg{InHead: inHead[at], Value: word})
		case joined:
			word.Text = value
			args = append(args, Arg{Flag: flag, Separator: "=", Value: word})
		case valued[s.Program()+" "+flag]:
			at++
			args = append(args, Arg{Flag: flag, Separator: " ", Value: s.Words[at]})
		default:
			args = append(args, Arg{Flag: flag})
		}
	}
	return args
}
