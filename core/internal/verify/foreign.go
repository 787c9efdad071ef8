package verify

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/runnable"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/core/internal/verify/vocab"
)

// This file checks skills that someone else wrote. Taking one is the person's choice, so what is
// only doubtful waits for their approval, where the same text in a distilled skill is refused.

var (
	// prose holds the extensions of files that are read as Markdown, and data those of other files that are not run.
	prose = vocab.SetOf(".md .markdown .mdx .txt .rst")
	data  = vocab.SetOf(".json .jsonl .yaml .yml .toml .csv .tsv .xml .xsd")
	// notices are the names of text files that have no extension.
	notices = vocab.SetOf("LICENSE NOTICE COPYING README")
	// harmlessKeys are the frontmatter keys that describe a skill or narrow its use. Any other may give an agent new powers.
	harmlessKeys = vocab.SetOf("license compatibility metadata version author authors tags keywords category homepage repository title " +
		"argument-hint arguments when_to_use when-to-use disable-model-invocation user-invocable disallowed-tools model effort paths globs triggers")
	// undisplayable matches the characters that carry a hidden message or reorder a line. Nobody can approve what they cannot see.
	undisplayable = lazy.MustCompile(`[\x{E0000}-\x{E007F}\x{202D}\x{202E}]`)
)

// Arrival is what the check of someone else's skill found.
type Arrival struct {
	// Findings are about the skill as a whole, and Files about each of its files.
	Findings Findings
	Files    map[string]Findings
}

// Foreign checks a skill from another library. It refuses only a malformed skill, a credential and text that cannot be displayed.
func Foreign(name string, files map[string][]byte) Arrival {
	a := Arrival{Files: map[string]Findings{}}
	doc, _ := skillmd.Parse(files[domain.SkillFile]) // checkStructure reports one that does not parse
	checkStructure(&a.Findings, name, files, &doc)
	for file, content := range files {
		a.Files[file] = ForeignFile(file, content)
	}
	return a
}

// Refusals returns the findings that refuse the skill.
func (a Arrival) Refusals() Findings {
	all := slices.Clone(a.Findings)
	for _, file := range slices.Sorted(maps.Keys(a.Files)) {
		all.Add(a.Files[file]...)
	}
	return slices.DeleteFunc(all, func(f Finding) bool { return f.Verdict != Refuse })
}

// Examples returns the sorted paths of the files with a value that may be a secret or a private path.
func (a Arrival) Examples() (paths []string) {
	for _, file := range slices.Sorted(maps.Keys(a.Files)) {
		if slices.ContainsFunc(a.Files[file], func(f Finding) bool { return f.Rule == ruleSecret || f.Rule == rulePersonalPath }) {
			paths = append(paths, file)
		}
	}
	return paths
}

// ForeignFile checks one file of a skill from another library. No check can read
// every language, so whatever could be run waits for a person.
func ForeignFile(name string, content []byte) Findings {
	if isMedia(name, content) {
		return nil
	}
	text, isText := readable(content)
	found := credentialIn(text)
	switch {
	case !isText:
		found.Review(RuleCapabilities, "it is not text, so it cannot be checked, and may be a program")
	case name == runnable.File:
		found.Add(Runnable(text)...)
	default:
		found.Add(doubts(name, text)...)
	}
	if isNestedSkill(name) {
		found.Review(RuleCapabilities, "some agents would load it as a skill of its own")
	}
	if name == domain.SkillFile || isNestedSkill(name) {
		found.Add(frontmatterDoubts(content)...)
	}
	found = inFile(name, found)
	if isText && mayBeScript(name, text) {
		found.Review(RuleCapabilities, Cite(name)+" may be a script, which agents would run")
	}
	return found
}

func mayBeScript(name, text string) bool {
	base, ext := path.Base(name), strings.ToLower(path.Ext(name))
	plain := (prose[ext] || data[ext] || notices[base]) && !strings.HasPrefix(base, ".") // a hidden file may hold an agent's settings
	return text != "" && (!plain || strings.HasPrefix(text, "#!"))
}

// doubts returns the findings of [authored], with each refusal that a person can judge turned into a review.
func doubts(name, text string) (found Findings) {
	if at := undisplayable.FindStringSubmatchIndex(text); at != nil {
		found.Refuse(ruleInvisible, onLine(text, at[0], "characters that hide or reorder text"))
	}
	for _, f := range authored(name, text) {
		if f.Rule != ruleFormat {
			f.Verdict = Review
		}
		if f.Rule == ruleSecret {
			f.Detail = "what may be " + f.Detail
		}
		found.Add(f)
	}
	return found
}

// authored is [FileSafety] for a file that a person wrote as part of a skill. They may use
// a skill's arguments on purpose, and markup hides nothing in a file that is not prose.
func authored(name, text string) Findings {
	found := slices.DeleteFunc(FileSafety(name, text), func(f Finding) bool {
		return f.Rule == ruleExpansion || f.Rule == ruleHidden && !prose[strings.ToLower(path.Ext(name))]
	})
	if loaded := skillmd.Loads(text); loaded != "" && prose[strings.ToLower(path.Ext(name))] {
		found.Add(expansion(text, loaded))
	}
	return found
}

func frontmatterDoubts(file []byte) (found Findings) {
	doc, _ := skillmd.Parse(file) // checkStructure reports one that does not parse
	for _, key := range slices.Sorted(maps.Keys(doc.Extra)) {
		switch {
		case key == "hooks" || key == "allowed-tools":
			found.Review(RuleCapabilities, key+" in the frontmatter lets commands run without approval")
		case !harmlessKeys[key]:
			found.Review(RuleCapabilities, "the frontmatter has the key "+Cite(key)+", which knack does not know and an agent may act on")
		}
	}
	if doc.Description != "" && !isText(doc.Description, longestDescription) {
		found.Review(ruleFormat, "the description has over 1024 characters, so some agents will shorten it or skip the skill")
	}
	// YAML's escapes could hide from the check of the file what the agent is shown.
	if !strings.Contains(string(file), doc.Description) {
		description, _ := readable([]byte(doc.Description))
		for _, f := range append(credentialIn(description), doubts(domain.SkillFile, description)...) {
			f.Detail = "description: " + f.Detail
			found.Add(f)
		}
	}
	return found
}

// arrived returns the files of a revision as they came from someone else, in the form of [domain.Recorded]. It returns nil for
// a skill that was made here. Those files passed [Foreign], and the person approved whatever was doubtful in them.
func arrived(p domain.Provenance) map[string]string {
	switch {
	case p.Upstream != nil && p.Topic == domain.OwnTopic:
		return domain.RecordedFiles(p.Upstream.Files)
	case p.Imported != nil:
		return p.Imported.Files
	}
	return nil
}

// checkChanges checks what differs in a file from the one that arrived.
func checkChanges(name string, content []byte, original string) Findings {
	if domain.Recorded(content) == original || isMedia(name, content) {
		return nil
	}
	text, isText := readable(content)
	switch {
	case !isText:
		return credentialIn(text)
	case name == runnable.File:
		return Runnable(text)
	}
	return authored(name, withoutLines(text, original))
}

// withoutLines blanks the lines of text that other has too. It keeps those that say how to read the rest: fences and a "#!" line.
func withoutLines(text, other string) string {
	other, _ = readable([]byte(other))
	known := map[string]bool{}
	for line := range strings.SplitSeq(other, "\n") {
		known[line] = !structural.MatchString(line)
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if known[line] {
			lines[i] = ""
		}
	}
	return strings.Join(lines, "\n")
}

var structural = lazy.MustCompile("^(?:\\s*(?:```+|~~~+)\\w*|#!/(?:usr/)?bin/[\\w ]+)$")
