package observe

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/knack/knack/core/internal/distill/codec"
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

// Roots is a set of root trajectories, by [Session.Family].
type Roots map[int]bool

// Tally counts the roots in which each key was seen.
type Tally map[string]Roots

// Add notes that a key was seen at a moment.
func (t Tally) Add(key string, at Moment) {
	roots := t[key]
	if roots == nil {
		roots = Roots{}
		t[key] = roots
	}
	roots[at.Session.family] = true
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

// learnGrammar gives each invocation its head and its arguments. CutHeads, which may be nil, shortens the longest possible heads.
func (p *Project) learnGrammar(cutHeads func(*Project, []*Invocation)) {
	var all []*Invocation
	for s := range stepsIn(p.Sessions) {
		if s.chain == nil {
			all, s.chain = append(all, s.Invocation), onlyProgram
		}
	}
	parallel.For(len(all), func(i int) { all[i].chain = longestHead(all[i]) })
	if cutHeads != nil {
		cutHeads(p, all)
	}
	valued := valuedFlags(all)
	parallel.For(len(all), func(i int) {
		v := all[i]
		v.Head, v.Args = headOf(v.Words, v.chain), argsOf(v, valued)
		v.Signature, v.task = signatureOf(v), TaskOf(v.Head)
		v.wording = append(strings.Fields(v.Head), v.options()...)
	})
	p.byHead, p.bySignature = map[string][]*Step{}, make(map[string][]*Step, len(all))
	for s := range stepsIn(p.Sessions) {
		p.byHead[s.Head], p.bySignature[s.Signature] = append(p.byHead[s.Head], s), append(p.bySignature[s.Signature], s)
	}
	p.heads = slices.Sorted(maps.Keys(p.byHead))
}

var onlyProgram = []int{0}

func stepsIn(sessions []*Session) iter.Seq[*Step] {
	return func(yield func(*Step) bool) {
		for _, s := range sessions {
			for _, c := range s.Calls {
				for _, step := range c.Steps {
					if !yield(step) {
						return
					}
				}
			}
		}
	}
}

// longestHead returns the positions of all words that may belong to a head.
func longestHead(v *Invocation) []int {
	switch program := v.Program(); {
	case program == "git":
		chain := headWords(v.Words)
		return chain[:min(len(chain), 2)] // what follows is a branch or a remote
	case v.Reads() || Utilities[program]:
		return onlyProgram
	}
	return headWords(v.Words)
}

// sighting counts the roots that ran the start of a head.
type sighting struct{ roots, lastFamily int }

// sightHeads returns the sightings of each start of a head that has two words or more.
func (p *Project) sightHeads(all []*Invocation) map[string]*sighting {
	seen, starts := map[string]*sighting{}, map[*Invocation][]*sighting{}
	for _, v := range all {
		for n := 2; n <= len(v.chain); n++ {
			head := headOf(v.Words, v.chain[:n])
			if seen[head] == nil {
				seen[head] = &sighting{lastFamily: -1}
			}
			starts[v] = append(starts[v], seen[head])
		}
	}
	for i, family := range p.families {
		for s := range stepsIn(family) {
			for _, start := range starts[s.Invocation] {
				if start.lastFamily != i {
					start.roots, start.lastFamily = start.roots+1, i
				}
			}
		}
	}
	return seen
}

// cutHeads keeps a word in a head if it recurs across sessions, or if most words in its place do.
func (p *Project) cutHeads(all []*Invocation) {
	seen := p.sightHeads(all)
	// closed counts, for each prefix, the sightings of words after it that recur, less those of words that do not.
	closed := map[string]int{}
	for head, sighted := range seen {
		if prefix := head[:strings.LastIndexByte(head, ' ')]; sighted.roots > 1 {
			closed[prefix] += sighted.roots
		} else {
			closed[prefix]--
		}
	}
	for _, v := range all {
		for n := 2; n <= len(v.chain); n++ {
			if seen[headOf(v.Words, v.chain[:n])].roots > 1 {
				continue
			}
			last, prefix := v.Words[v.chain[n-2]].Text, headOf(v.Words, v.chain[:n-1])
			named := TaskOf(v.Words[v.chain[n-1]].Text) != Tool && TaskOf(prefix) == Tool
			if !named && closed[prefix] <= 0 && !Launches(last) {
				v.chain = v.chain[:n-1]
			}
		}
	}
}

// programWord is a word that was given to a program.
type programWord struct{ program, word string }

// valuedFlags finds the flags, by program, that take the next word as their value.
func valuedFlags(all []*Invocation) map[programWord]bool {
	operands := map[programWord]bool{}
	for _, v := range all {
		program := v.Program()
		for at := v.chain[len(v.chain)-1] + 1; at < len(v.Words); at++ {
			if before := v.Words[at-1].Text; !isFlag(before) || before == "--" || strings.Contains(before, "=") {
				operands[programWord{program, v.Words[at].Text}] = true
			}
		}
	}
	valued, bare := map[programWord]bool{}, map[programWord]bool{}
	for _, v := range all {
		program := v.Program()
		for at, word := range v.Words {
			if !isFlag(word.Text) || strings.Contains(word.Text, "=") || v.inHead(at) {
				continue
			}
			switch key := (programWord{program, word.Text}); {
			case at+1 == len(v.Words) || isFlag(v.Words[at+1].Text) || v.inHead(at+1) || switches[word.Text] || word.Text[0] == '+':
				bare[key] = true
			case !operands[programWord{program, v.Words[at+1].Text}] && (!incidentalFlags[word.Text] || len(v.Words[at+1].Text) <= 6):
				valued[key] = true
			}
		}
	}
	for key := range bare {
		delete(valued, key)
	}
	return valued
}

func (v *Invocation) inHead(at int) bool { return slices.Contains(v.chain, at) }

func argsOf(s *Invocation, valued map[programWord]bool) []Arg {
	args := make([]Arg, 0, len(s.Words))
	for at := 0; at < len(s.Words); at++ {
		word := s.Words[at]
		flag, value, joined := strings.Cut(word.Text, "=")
		switch {
		case s.inHead(at) || !isFlag(word.Text):
			args = append(args, Arg{InHead: s.inHead(at), Value: word})
		case joined:
			word.Text = value
			args = append(args, Arg{Flag: flag, Separator: "=", Value: word})
		case valued[programWord{s.Program(), flag}]:
			at++
			args = append(args, Arg{Flag: flag, Separator: " ", Value: s.Words[at]})
		default:
			args = append(args, Arg{Flag: flag})
		}
	}
	return args
}

// hashGrammar returns a number that changes with the head or the arguments of any of the session's steps.
func (s *Session) hashGrammar() uint64 {
	var parts []byte
	for step := range stepsIn([]*Session{s}) {
		for i := range step.Args {
			parts = append(parts, step.Args[i].kind())
		}
	}
	return xxhash.Sum64(parts)
}

func (a *Arg) kind() byte {
	switch {
	case a.InHead:
		return 'h'
	case a.Separator == " ":
		return 'v'
	}
	return '-'
}

// Grammar returns a part for the key of [Recall], if the result depends on the heads or the arguments of the session's steps.
func (s *Session) Grammar() string { return strconv.FormatUint(s.grammar, 36) }

// CodeStep writes or reads one of the session's steps, or nil.
func (s *Session) CodeStep(c *codec.Coder, step **Step) {
	var call, place int // the first call is 1
	if *step != nil {
		call, place = (*step).Call.Index+1, slices.Index((*step).Call.Steps, *step)
	}
	codec.Int(c, &call)
	if codec.Int(c, &place); c.Reading() && call > 0 {
		*step = s.Calls[call-1].Steps[place]
	}
}
