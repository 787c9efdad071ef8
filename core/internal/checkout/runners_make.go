package checkout

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	makeInclude    = regexp.MustCompile(`^(?:-|s)?include\s+(.*)`)
	makeAssignment = regexp.MustCompile(`^(?:export\s+|override\s+)*([\w.-]+)\s*([:+?!]*)=(.*)`)
	makeVariable   = regexp.MustCompile(`\$[({][^(){}]*[)}]`)
	makeGenerates  = regexp.MustCompile(`^\$[({](?:eval|foreach|call)\b`)
)

// makefile gathers the targets of a Makefile and of the files that it includes.
type makefile struct {
	*tree
	dir       string
	tasks     tasks
	variables map[string]string
	includes  int
}

func readMakefile(t *tree, dir string) (_ tasks, found bool) {
	text, found := t.readFirst(dir, "GNUmakefile", "makefile", "Makefile")
	m := makefile{tree: t, dir: dir, variables: map[string]string{}}
	m.parse(text)
	return m.tasks, found
}

func (m *makefile) parse(text string) {
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		if strings.HasPrefix(line, "\t") {
			continue
		}
		line, _, _ = strings.Cut(strings.TrimSpace(line), "#")
		if set := makeAssignment.FindStringSubmatch(line); set != nil {
			if set[2] == "!" { // the output of a command
				set[3] = "*"
			}
			// A variable keeps every value that it is given, since conditions are not evaluated.
			m.variables[set[1]] = strings.TrimSpace(m.variables[set[1]] + " " + set[3])
		} else if include := makeInclude.FindStringSubmatch(line); include != nil {
			m.include(strings.Fields(m.expand(include[1])))
		} else if makeGenerates.MatchString(line) {
			m.unsure = true
		} else if strings.Contains(line, ":") {
			m.addRule(m.expand(line))
		}
	}
}

func (m *makefile) addRule(line string) {
	targets, _, isRule := strings.Cut(line, ":")
	if !isRule {
		return
	}
	for target := range strings.FieldsSeq(targets) {
		if target == ".DEFAULT" {
			target = "*"
		}
		if target = strings.ReplaceAll(target, "%", "*"); strings.ContainsAny(target, "./") {
			m.tasks.others = append(m.tasks.others, target) // a file or a directive
		} else {
			m.tasks.add(target, "")
		}
	}
}

// expand puts in the values of variables, and "*" for what only make could work out.
func (m *makefile) expand(text string) string {
	const rounds, longest = 6, 16 << 10
	for range rounds {
		text = makeVariable.ReplaceAllStringFunc(text, func(use string) string {
			if value, ok := m.variables[use[2:len(use)-1]]; ok && len(text)+len(value)*strings.Count(text, "$") < longest {
				return value
			}
			return "*"
		})
	}
	m.unsure = m.unsure || makeVariable.MatchString(text)
	return text
}

func (m *makefile) include(files []string) {
	const mostIncludes = 50
	for _, file := range files {
		if strings.HasPrefix(path.Base(file), ".env") { // it holds only variables
			continue
		}
		name, ok := inProject(m.dir, file)
		var text string
		if m.includes++; ok && m.includes <= mostIncludes {
			text, _ = m.read(name)
		}
		m.unsure = m.unsure || text == ""
		m.parse(text)
	}
}

// makeElsewhere allows for a Makefile that a build generates, and for make's own rules, which build "x" from "x.c".
func makeElsewhere(t *tree, dir, _, task string) bool {
	generators := []string{"configure", "configure.ac", "Makefile.in", "Makefile.am", "Makefile.PL", "CMakeLists.txt"}
	if strings.ContainsAny(task, "./") || !t.has(path.Join(dir, "Makefile")) &&
		slices.ContainsFunc(generators, func(name string) bool { return t.has(path.Join(dir, name)) }) {
		return true
	}
	return slices.ContainsFunc(t.list(dir), func(entry fs.DirEntry) bool {
		return slices.Contains([]string{task + ".c", task + ".cc", task + ".cpp"}, entry.Name())
	})
}
