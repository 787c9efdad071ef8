package recipe

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/objection"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
)

// way is a finding: one way in which sessions run a command, with the runs that passed.
type way struct {
	*command
	variant
	// tried are all its runs, and support weighs those that passed.
	tried, passed []use
	support       observe.Support
	spelling      spelling
	// description is what agents agree that it is for, if they do.
	description string
	// guard is the first one that it failed.
	guard domain.Guard
}

// variant is what sets one way to run a command apart from the others.
type variant struct {
	// part is the package or the folder that it checks, if not the whole project.
	part string
	// suite is the kind of tests or the subject that it is for, and mark the variable or flag that picks that, if the name does not.
	suite, mark string
	// narrow says that it checks only the files or the tests that it is given.
	narrow bool
}

// findWays returns the ways in which a project's commands were run, and the filters among them that do nothing.
func findWays(p *observe.Project, objections objection.List) (ways []*way, idle []idleFilter) {
	commands, read, tried := map[string]*command{}, map[string]*command{}, map[string][]use{}
	readingOf := observe.Once(func(s *observe.Step) *reading {
		if isBackground(s) {
			return nil
		}
		head := headOf(s)
		if read[head] == nil {
			read[head] = readCommand(head)
		}
		return read[head].read(s)
	})
	for _, head := range p.Heads() {
		for _, s := range p.Steps(head) {
			if r := readingOf(s); r != nil && !s.Call.Refuted() {
				c := r.of
				commands[c.head], tried[c.head] = cmp.Or(commands[c.head], c), append(tried[c.head], use{s, r, activation(s)})
			}
		}
	}
	for _, head := range slices.Sorted(maps.Keys(commands)) {
		c, uses := commands[head], tried[head]
		slices.SortStableFunc(uses, func(a, b use) int { return a.Call.Time.Compare(b.Call.Time) })
		passed := where(uses, func(u use) bool { return u.Passed() })
		if len(passed) == 0 {
			continue
		}
		failed := c.failedGuard(uses, passed, objections)
		if filter, ok := c.idleFilter(p, passed); ok && failed == "" {
			idle, uses = append(idle, filter), where(uses, func(u use) bool { return c.filterOf(u) != filter.flag })
		}
		for _, w := range c.ways(uses) {
			if w.passed = where(w.tried, func(u use) bool { return u.Passed() }); len(w.passed) == 0 {
				continue
			}
			// A run that failed on another day still shows that the command is more than one day's habit.
			w.support = p.Support(momentsOf(w.passed))
			w.support.Stands = w.support.Stands || p.Support(momentsOf(w.tried)).Stands
			w.guard = w.failedGuard(failed, objections)
			ways = append(ways, w)
		}
	}
	return ways, idle
}

// ways sorts uses by their variants.
func (c *command) ways(uses []use) []*way {
	var ways []*way
	byVariant, byReading := map[variant]*way{}, map[*reading]*way{}
	for _, u := range uses {
		w := byReading[u.reading]
		if w == nil {
			v := c.variantOf(u)
			if byVariant[v] == nil {
				byVariant[v] = &way{command: c, variant: v}
				ways = append(ways, byVariant[v])
			}
			w, byReading[u.reading] = byVariant[v], byVariant[v]
		}
		w.tried = append(w.tried, u)
	}
	return ways
}

// failedGuard returns the first guard that a command fails, however it is run.
func (c *command) failedGuard(tried, passed []use, objections objection.List) domain.Guard {
	switch {
	case objections.Against(observe.EndOfTime, c.head):
		return guard.Objected
	case c.noLongerWorks(tried, passed[len(passed)-1]):
		return guard.NoLongerWorks
	case !threshold.Reaches(observe.CountRoots(momentsOf(passed)), observe.CountRoots(momentsOf(tried)), threshold.RecipePasses):
		return guard.SeldomPasses
	}
	return ""
}

// failedGuard returns the first guard that a way fails by itself, given the one that its command does. It spells and describes the way.
func (w *way) failedGuard(ofCommand domain.Guard, objections objection.List) domain.Guard {
	switch {
	case !established(w.support):
		return guard.TooFewSessions
	case ofCommand != "":
		return ofCommand
	case objections.Against(observe.EndOfTime, strings.TrimSuffix(w.mark, "*")):
		return guard.Objected
	case anyIn(partsOf(w.name...), outward):
		return guard.ActsOutside
	case w.purpose == unnamed && (isKnown(w.head) || (w.own && allIn(partsOf(w.name...), serving)) || (!w.own && configuring[w.name[len(w.name)-1]])):
		return guard.Obvious
	}
	if !w.purpose.isCheck() || (w.qualifier != "" && !w.narrow) {
		w.description = agreedDescription(w.passed)
	}
	if w.purpose == unnamed && w.description == "" {
		return guard.NoPurpose
	}
	var ok bool
	if w.spelling, ok = w.spell(objections); !ok {
		return guard.NoUsualForm
	}
	if (w.narrow && (w.isGuessable() || nodeTest.MatchString(w.head) && w.spelling.unusual == 0)) || (w.purpose == testing && anyIn(partsOf(w.suite), modes)) {
		return guard.Obvious
	}
	return ""
}

// serving holds the names that every project gives the tasks that start it or clean up after it.
var serving = observe.Set(`dev start serve preview clean`)

// configuring holds the sub-commands by which a person sets up a tool of their own, once.
var configuring = observe.Set(`add auth config configure login`)

// isGuessable reports whether the way is a known command with nothing of the project's in it.
func (w *way) isGuessable() bool { return isKnown(w.head) && w.spelling.unusual == 0 }

// established asks more of a habit in a project with many sessions, where two can agree by chance.
func established(s observe.Support) bool {
	return s.Stands && s.Roots >= min(threshold.Sessions+s.Among/threshold.RecipeSessionsPer, threshold.RecipeSessionsAtMost)
}

var (
	// nodeTest matches the task that runs the tests of any Node project, and takes a file in each.
	nodeTest   = lazy.MustCompile(`^(?:bun|npm|pnpm|yarn)(?: run)? test$`)
	deprecated = lazy.MustCompile(`(?i)(?:command|script|task|target)\W+(?:\S+ )?(?:is|has been) deprecated|^\W*deprecated\W+use\b`)
	missing    = lazy.MustCompile(`(?i)command not found|missing script|no rule to make target|(?:task|command|recipe|script)\b.*\bnot found|unknown (?:command|task)|no such file`)
)

// noLongerWorks reports whether the command says that it is deprecated, or has been missing or failing since it last passed.
func (c *command) noLongerWorks(tried []use, last use) bool {
	name := path.Base(c.name[len(c.name)-1])
	says := func(u use, pattern lazy.Regexp) bool {
		return slices.ContainsFunc(u.Call.Lines(), func(line string) bool {
			return observe.Mentions(strings.ReplaceAll(line, "/", " "), name) && pattern.MatchString(line)
		})
	}
	if strings.Contains(strings.ToLower(last.Call.Output()), "deprecated") && says(last, deprecated) {
		return true
	}
	failed := where(tried, func(u use) bool { return u.Call.Failed && u.Call.Time.After(last.Call.Time) && len(u.Call.Work()) == 1 })
	return observe.CountRoots(momentsOf(failed)) >= threshold.RecipeFailedLately ||
		observe.CountRoots(momentsOf(where(failed, func(u use) bool { return says(u, missing) }))) >= threshold.RecipeMissingLately
}

// weight ranks the ways to do one thing.
func (w *way) weight() int {
	weight := w.support.Roots
	if w.own {
		weight *= threshold.RecipeOwnWeight
	}
	if w.own && !w.narrow && anyIn(partsOf(w.name...), fullWords) {
		weight *= threshold.RecipeFullWeight
	}
	return weight
}

// rivals reports whether two ways do the same thing, so that an agent needs only one of them.
func (w *way) rivals(other *way) bool {
	switch {
	case w.purpose != other.purpose || w.narrow != other.narrow:
		return false
	case !w.purpose.isCheck():
		return slices.Equal(partsOf(w.name...), partsOf(other.name...)) && (w.purpose != installing || w.ecosystem == other.ecosystem)
	}
	return w.suite == other.suite && path.Base(w.place()) == path.Base(other.place()) &&
		(w.ecosystem == other.ecosystem || w.ecosystem == "" || other.ecosystem == "")
}

// place returns the part that the way checks, whether a flag or a change of folder picks it.
func (w *way) place() string { return w.part[strings.LastIndexByte(w.part, ' ')+1:] }

// supersedes reports whether enough sessions took up the way only after another last passed.
func (w *way) supersedes(other *way) bool {
	return w.support.Roots >= threshold.RecipeSuccessors && w.passed[0].Call.Time.After(other.passed[len(other.passed)-1].Call.Time)
}

// covers reports whether the way does all that another does, which is for one part or some files, or is a sub-task such as lint:css.
func (w *way) covers(other *way) bool {
	if w.purpose != other.purpose || w.purpose == unnamed {
		return false
	}
	isSubTask := strings.HasPrefix(other.head, w.head+":") && w.support.Roots >= other.support.Roots
	if w.purpose == testing {
		return isSubTask && strings.Contains(w.head, ":") // test:e2e is another suite, and test:e2e:ssh a part of that
	}
	if w.narrow || w.part != "" {
		return false
	}
	return isSubTask || (other.narrow && w.suite == "" && (w.ecosystem == "" || w.ecosystem == other.ecosystem))
}

// keepUsual drops each way that another stands in for, and returns those that are left, the best first.
func keepUsual(ways []*way) []*way {
	standing := slices.DeleteFunc(slices.Clone(ways), func(w *way) bool { return w.guard != "" })
	slices.SortStableFunc(standing, func(a, b *way) int { return cmp.Compare(b.weight(), a.weight()) })
	var kept []*way
	for _, w := range standing {
		switch {
		case slices.ContainsFunc(standing, func(other *way) bool { return other.rivals(w) && other.supersedes(w) }):
			w.guard = guard.Superseded
		case slices.ContainsFunc(kept, w.rivals), slices.ContainsFunc(standing, func(other *way) bool { return other.covers(w) }):
			w.guard = guard.NotTheUsual
		default:
			kept = append(kept, w)
		}
	}
	return kept
}

// finding returns what the way claims, with no wording.
func (w *way) finding() domain.Finding {
	return domain.Finding{
		Claim:    domain.Claim{Kind: domain.Recipe, Subject: cmp.Or(w.spelling.text, w.head), Remedy: cmp.Or(w.mark, w.part)},
		Sessions: w.support.Roots, Evidence: observe.Cite(domain.Pass, momentsOf(w.passed)), Guard: w.guard,
	}
}
