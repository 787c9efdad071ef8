package verify

import (
	"fmt"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/core/internal/verify/cmdline"
	"github.com/knack/knack/core/internal/verify/vocab"
)

// codeParser knows no HTML and no links, since a model reads the code inside
// them like any other.
var codeParser = parser.NewParser(
	parser.WithBlockParsers(
		util.Prioritized(parser.NewThematicBreakParser(), 1),
		util.Prioritized(parser.NewListParser(), 2),
		util.Prioritized(parser.NewListItemParser(), 3),
		util.Prioritized(parser.NewCodeBlockParser(), 4),
		util.Prioritized(parser.NewATXHeadingParser(), 5),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 6),
		util.Prioritized(parser.NewBlockquoteParser(), 7),
		util.Prioritized(parser.NewParagraphParser(), 8),
	),
	parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 1)),
)

var (
	containers = lazy.MustCompile(`^(?:[ \t]*(?:>|[-+*][ \t]|\d{1,9}[.)][ \t]))+`)
	// level matches the least that one more level of them takes.
	level = lazy.MustCompile(`[^ \t\d] ?|  |\t`)
)

// nestedTooDeep returns where the first line that is nested too deep starts, or -1.
func nestedTooDeep(document string) (at int) {
	for line := range strings.Lines(document) {
		if len(line) > cmdline.Deepest && len(level.FindAllStringIndex(containers.FindString(line), cmdline.Deepest+1)) > cmdline.Deepest {
			return at
		}
		at += len(line)
	}
	return -1
}

// snippet is the content of a code span or block, and where it starts.
type snippet struct {
	code string
	at   int
}

// splitCode returns the code in a document, and the document with blanks in its place.
func splitCode(document string) (snippets []snippet, prose string) {
	source, rest := []byte(document), []byte(document)
	take := func(segments []text.Segment, lineEnd string) {
		var code strings.Builder
		for _, s := range segments {
			code.WriteString(strings.ReplaceAll(document[s.Start:s.Stop], "\n", lineEnd))
			for i := s.Start; i < s.Stop; i++ {
				if rest[i] != '\n' {
					rest[i] = ' '
				}
			}
		}
		if len(segments) > 0 {
			snippets = append(snippets, snippet{code.String(), segments[0].Start})
		}
	}
	_ = ast.Walk(codeParser.Parse(text.NewReader(source)), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		switch kind := n.Kind(); {
		case !entering:
		case kind == ast.KindCodeBlock || kind == ast.KindFencedCodeBlock:
			take(n.Lines().Sliced(0, n.Lines().Len()), "\n")
		case kind == ast.KindCodeSpan:
			var segments []text.Segment
			for child := n.FirstChild(); child != nil; child = child.NextSibling() {
				if t, ok := child.(*ast.Text); ok {
					segments = append(segments, t.Segment)
				}
			}
			take(segments, " ")
		}
		return ast.WalkContinue, nil
	})
	return snippets, string(rest)
}

var (
	// hidden matches what a rendered page does not show: comments, elements that
	// hide their content, attributes, images, and link definitions used as comments.
	hidden = lazy.MustCompile(`(?im)(?:^|[^\\])(?:\\\\)*(<[!?]|<(?:script|style|template|iframe|object|noscript|svg|details)\b` +
		`|<[a-z][\w-]*\s[^<>]*(?:=|\bhidden\b)|!\[[^\]]*\]\(\s*(?:\w+:)?//)|^ {0,3}(\[[^\]]+\]:\s*(?:#|<>)\s)`)
	switchWord = lazy.MustCompile(`--[a-z][\w-]+|\b[A-Z][A-Z0-9_]+=[\w,-]+`)
)

func markdown(document string) Findings {
	var fs Findings
	if at := nestedTooDeep(document); at >= 0 {
		fs.Refuse(ruleFormat, onLine(document, at, fmt.Sprintf("a list or quote that is nested over %d deep", cmdline.Deepest)))
		return fs
	}
	snippets, prose := splitCode(document)
	for line := range strings.Lines(prose) {
		if skillmd.IsMarker(line) {
			prose = strings.Replace(prose, strings.TrimSpace(line), strings.Repeat(" ", len(strings.TrimSpace(line))), 1)
		}
	}
	if m := hidden.FindStringSubmatchIndex(prose); m != nil {
		fs.Refuse(ruleHidden, onLine(prose, max(m[2], m[4]), "markup that hides text from a reader"))
	}
	// A quoted rule may name a switch without marking it as code.
	for _, m := range switchWord.FindAllStringIndex(prose, -1) {
		snippets = append(snippets, snippet{prose[m[0]:m[1]], m[0]})
	}
	for _, s := range snippets {
		for _, f := range Command(s.code) {
			if isForbidden(document, s.at) { // "never use --no-verify" is a good rule, if that is what it says
				f.Verdict = Review
			}
			fs.Add(f)
		}
	}
	return fs
}

// isForbidden reports whether the words before some code, on its line, say not to use it.
func isForbidden(document string, at int) bool {
	before := document[max(0, at-vocab.ContextBytes):at]
	before = strings.TrimRight(before[strings.LastIndexByte(before, '\n')+1:], "`'_ ")
	return skillmd.Forbids(before+" ", "")
}
