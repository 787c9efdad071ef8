package fulltext

import (
	"path"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/knack/knack/core/internal/distill/printed"
)

// shape is a line without what differs between two sightings of one error: paths, names of files, and words with digits.
// It holds the runs of terms between those.
type shape [][]string

func (c cutter) shapeOf(line string) (s shape) {
	inRun := false
	for line != "" {
		end := strings.IndexAny(line, " \t\r\n'\"`():,;=[]<>")
		if end < 0 {
			end = len(line)
		}
		isDrive := end == 1 && strings.HasPrefix(line[1:], `:\`)
		if word := line[:end]; isDrive || isParticular(word) {
			inRun = false
		} else if terms := c.termsOf(word); len(terms) > 0 {
			if !inRun {
				s, inRun = append(s, nil), true
			}
			s[len(s)-1] = append(s[len(s)-1], terms...)
		}
		line = line[min(end+1, len(line)):]
	}
	return s
}

func isParticular(word string) bool {
	const longestExtension = len(".jsonl")
	extension := path.Ext(strings.TrimRight(word, "."))
	return strings.ContainsAny(word, `/\0123456789`) || (len(extension) > 1 && len(extension) <= longestExtension && extension == strings.ToLower(extension))
}

func (s shape) terms() (n int) {
	for _, run := range s {
		n += len(run)
	}
	return n
}

// marks are two made-up terms that stand for a whole error line, and for its shape. With them the index can tell a command
// that printed the very line from a text that quotes it, or that has the same words among others.
type marks struct{ line, shape string }

// marksOf returns none for a line that does not read as an error, and none for a shape that says too little.
func (c cutter) marksOf(line string) (m marks) {
	const longest = 1000 // bytes
	if len(line) > longest || !printed.HasErrorWord(line) {
		return m
	}
	mark := func(text string) string { return strconv.FormatUint(xxhash.Sum64String(text), 36) }
	m.line = mark("line " + fold(line))
	if s := c.shapeOf(line); s.terms() > 1 {
		var terms []string
		for _, run := range s {
			terms = append(terms, run...)
		}
		m.shape = mark("shape " + strings.Join(terms, " "))
	}
	return m
}
