package repotext

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
)

const (
	blockStart   = "<!-- knack:rules:start -->"
	blockEnd     = "<!-- knack:rules:end -->"
	rulesHeading = "## Rules for this project"
	// pointer is for a new AGENTS.md, since some agents read CLAUDE.md only where there is no AGENTS.md.
	pointer = "If you have not read CLAUDE.md, read it too: it has this project's other instructions."
	// importLine makes an agent that reads another file read AGENTS.md too.
	importLine = "@AGENTS.md"
)

var importPattern = lazy.MustCompile(`(?:^|\s)@(\.{1,2}/)?AGENTS\.md(?:$|\s)`)

// Rule is a live rule, in the words that its skill has.
type Rule struct {
	Text   string
	Lesson domain.Lesson
}

// Instructions is a file that an agent reads at every start, such as AGENTS.md, with or without a marked block.
type Instructions struct {
	text string
	// before and after are the bytes around the block. With no block, all is before it.
	before, after string
	block         document
	blocks        int
}

// ParseInstructions finds the block in a file. It joins several into the first, since merging two branches can leave two.
func ParseInstructions(text string) (Instructions, error) {
	if err := Mergeable(text); err != nil {
		return Instructions{}, err
	}
	in, opened := Instructions{text: text}, 0
	body, hasBOM := strings.CutPrefix(text, bom)
	if hasBOM {
		in.before = bom
	}
	raws := slices.Collect(strings.Lines(body))
	for i, l := range parse(text) {
		switch marker := markerOf(l); {
		case marker == blockStart && opened == 0:
			opened = i + 1
		case marker == blockEnd && opened > 0:
			opened = 0
			in.blocks++
		case marker == blockStart:
			return in, unpaired(opened, blockEnd, "after")
		case marker == blockEnd:
			return in, unpaired(i+1, blockStart, "before")
		case opened > 0:
			if in.blocks == 0 || !l.isBlank() && !in.block.has(func(other line) bool { return other.raw == l.raw }) {
				in.block = append(in.block, l)
			}
		case in.blocks == 0:
			in.before += raws[i]
		default:
			in.after += raws[i]
		}
	}
	if opened > 0 {
		return in, unpaired(opened, blockEnd, "after")
	}
	return in, nil
}

func markerOf(l line) string {
	if l.literal {
		return ""
	}
	return strings.TrimSpace(l.raw)
}

func unpaired(at int, missing, where string) error {
	return fmt.Errorf("knack's marker on line %d lacks its partner; put the line %s %s the rules, or delete the marker", at, missing, where)
}

// HasRules reports whether the block holds a rule.
func (in Instructions) HasRules() bool { return in.block.has(line.isItem) }

// HasOwnText reports whether there is anything outside the block.
func (in Instructions) HasOwnText() bool {
	return strings.TrimSpace(strings.TrimPrefix(in.before, bom)+in.after) != ""
}

// Imports reports whether the file has an agent read the checkout's AGENTS.md. Nested says that it lies one folder down.
func (in Instructions) Imports(nested bool) bool {
	return parse(in.text).has(func(l line) bool {
		m := importPattern.FindStringSubmatch(codeSpan.ReplaceAllString(l.raw, ""))
		return !l.literal && m != nil && (m[1] == "../") == nested
	})
}

// RuleMerge merges a library's rules into a block.
type RuleMerge struct {
	Key   Key
	Rules []Rule
	// Held are live lessons that are not being exported, whose lines stay. With HoldAll, every line does.
	Held    []domain.Lesson
	HoldAll bool
	// PointOn has a new block send the reader to CLAUDE.md.
	PointOn bool
}

// Into returns the file with the rules merged in. Nothing outside the block changes.
func (m RuleMerge) Into(in Instructions) string {
	wanted := document{}
	if in.blocks == 0 || in.block.has(func(l line) bool { return l.raw == rulesHeading }) {
		wanted = append(wanted, line{raw: rulesHeading})
	}
	for _, rule := range m.Rules {
		if l := parseLine("- " + rule.Text).standingFor(rule.Lesson); !wanted.has(l.sameWords) {
			wanted = append(wanted, m.Key.tagged(l))
		}
	}
	var outside document
	for _, l := range parse(in.before + in.after) {
		if !l.isItem() && !l.literal {
			l = parseLine("- " + l.raw)
		}
		outside = append(outside, l)
	}
	block := in.block
	if in.blocks == 0 && m.PointOn {
		block = document{{raw: pointer}}
	}
	block, changed := lineMerge{key: m.Key, wanted: wanted, elsewhere: outside, stays: func(l line) bool {
		return m.HoldAll || slices.ContainsFunc(m.Held, func(held domain.Lesson) bool { return lineOf(held).claim == l.claim })
	}}.into(block)
	if !changed && in.blocks < 2 {
		return in.text
	}
	return in.withBlock(block)
}

// WithImport returns the file with a block that imports AGENTS.md.
func (in Instructions) WithImport() string {
	return in.withBlock(append(slices.Clone(in.block), line{raw: importLine}))
}

// WithoutImport undoes [Instructions.WithImport].
func (in Instructions) WithoutImport() string {
	block := in.block.where(func(l line) bool { return l.raw != importLine })
	if len(block) == len(in.block) {
		return in.text
	}
	return in.withBlock(block)
}

// withBlock returns the file with another block, or with none if that says nothing. A new block goes last.
func (in Instructions) withBlock(block document) string {
	end, before := lineEndOf(in.text), in.before
	if !block.has(func(l line) bool { return !l.isBlank() && l.raw != pointer && l.raw != rulesHeading }) {
		if strings.HasSuffix(before, "\n"+end) {
			before = strings.TrimSuffix(before, end)
		}
		return before + in.after
	}
	if in.blocks == 0 && strings.TrimPrefix(before, bom) != "" {
		if !strings.HasSuffix(before, "\n") {
			before += end
		}
		before += end
	}
	// The blank lines are where Markdown formatters put them.
	return before + slices.Concat(document{{raw: blockStart}}, append(document{{}}, block...).tidied(), document{{}, {raw: blockEnd}}).join(end) + in.after
}

// WithoutExported returns what people wrote in an instructions file: all but its block, and any exported line outside that.
func WithoutExported(text string) string {
	if !strings.Contains(text, "<!-- knack") {
		return text
	}
	if in, err := ParseInstructions(text); err == nil && in.blocks > 0 {
		text = in.withBlock(nil)
	}
	_, rest := CutExported(text)
	return rest
}
