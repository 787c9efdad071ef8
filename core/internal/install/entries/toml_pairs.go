package entries

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// tomlPair locates one `key = value` in a text: on a line of its own, or in an inline table.
type tomlPair struct {
	// key leads to the value from the top of the file.
	key               []string
	start, value, end int
	inline            bool
	// commaBefore and commaAfter are where the commas around a member of an inline table are, or zero.
	commaBefore, commaAfter int
}

// tomlScanner finds the pairs in valid TOML, which the parser does not locate. It does not look into arrays.
type tomlScanner struct {
	text  string
	at    int
	pairs []tomlPair
}

// findPairs returns a text's pairs in order, an inline table before its members.
func findPairs(text string) []tomlPair {
	s := tomlScanner{text: text}
	var table []string
	for s.skipBlanks(); s.at < len(text); s.skipBlanks() {
		if start := s.at; text[start] == '[' {
			s.skipTo("\n#")
			table = keyOf(text[start:s.at] + "\n")
		} else {
			s.pair(tomlPair{key: table})
		}
	}
	return s.pairs
}

// pair reads a pair, given with the key of its table, and returns its index.
func (s *tomlScanner) pair(p tomlPair) int {
	p.start = s.at
	s.skipTo("=")
	p.key = slices.Concat(p.key, keyOf(s.text[p.start:s.at]+"=0"))
	s.advance(1)
	s.skipBlanks()
	p.value = s.at
	i := len(s.pairs)
	if s.pairs = append(s.pairs, p); s.next("{") {
		s.members(p.key)
	} else {
		s.skipTo(",}#\n")
	}
	s.pairs[i].end = len(strings.TrimRight(s.text[:s.at], space))
	return i
}

func (s *tomlScanner) members(table []string) {
	s.advance(1)
	comma := 0
	for s.skipBlanks(); s.at < len(s.text) && !s.next("}"); s.skipBlanks() {
		i := s.pair(tomlPair{key: table, inline: true, commaBefore: comma})
		if s.skipBlanks(); s.next(",") {
			comma, s.pairs[i].commaAfter = s.at, s.at
			s.advance(1)
		}
	}
	s.advance(1)
}

func (s *tomlScanner) next(start string) bool { return strings.HasPrefix(s.text[s.at:], start) }

func (s *tomlScanner) advance(n int) { s.at = min(s.at+n, len(s.text)) }

// skipBlanks skips white space and comments.
func (s *tomlScanner) skipBlanks() {
	for inComment := false; s.at < len(s.text); s.at++ {
		c := s.text[s.at]
		if inComment = c == '#' || inComment && c != '\n'; !inComment && strings.IndexByte(space, c) < 0 {
			return
		}
	}
}

// skipTo moves to the first of the characters that is outside strings and brackets.
func (s *tomlScanner) skipTo(stops string) {
	for depth := 0; s.at < len(s.text) && (depth > 0 || strings.IndexByte(stops, s.text[s.at]) < 0); {
		switch s.text[s.at] {
		case '"', '\'':
			s.skipString()
			continue
		case '#':
			s.skipBlanks()
			continue
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		}
		s.at++
	}
}

func (s *tomlScanner) skipString() {
	quote := s.text[s.at : s.at+1]
	delimiter := quote
	if long := strings.Repeat(quote, 3); s.next(long) {
		delimiter = long
	}
	for s.advance(len(delimiter)); s.at < len(s.text) && !s.next(delimiter); s.advance(1) {
		if quote == `"` && s.next(`\`) {
			s.advance(1)
		}
	}
	s.advance(len(delimiter))
	for delimiter != quote && s.next(quote) { // a long string may end in quotes of its own
		s.advance(1)
	}
}

// keyOf returns the names in the key of one header or pair.
func keyOf(line string) (key []string) {
	var table object
	_ = toml.Unmarshal([]byte(line), &table) // the line is from a text that was decoded
	for len(table) == 1 {
		for name, value := range table {
			key = append(key, name)
			table, _ = value.(object)
		}
	}
	return key
}

func startsWith(key, start []string) bool {
	return len(key) >= len(start) && slices.Equal(key[:len(start)], start)
}

// insertInline adds a value to the inline table that must hold it, if there is one. Such a table cannot be extended from outside.
func insertInline(text string, key []string, value any) (string, bool) {
	for _, p := range slices.Backward(findPairs(text)) {
		if len(p.key) == len(key) || !startsWith(key, p.key) || text[p.value] != '{' {
			continue
		}
		s := tomlScanner{text: text, at: p.value + 1}
		s.skipBlanks()
		at, added := p.value+1, tomlKey(key[len(p.key):])+" = "+tomlValue(value)
		if !s.next("}") {
			at, added = s.at, added+", "
		}
		return text[:at] + added + text[at:], true
	}
	return "", false
}

// cutPairs returns the text without the pairs at key and below it.
func cutPairs(text string, key []string) string {
	for {
		pairs := findPairs(text)
		i := slices.IndexFunc(pairs, func(p tomlPair) bool { return startsWith(p.key, key) })
		if i < 0 {
			return text
		}
		switch p := pairs[i]; {
		case !p.inline:
			_, after, _ := strings.Cut(text[p.end:], "\n")
			text = strings.TrimRight(text[:p.start], " \t") + after
		case p.commaAfter > 0:
			text = text[:p.start] + strings.TrimLeft(text[p.commaAfter+1:], " \t")
		case p.commaBefore > 0:
			text = text[:p.commaBefore] + strings.TrimRight(text[p.commaBefore+1:p.start], " \t") + text[p.end:]
		default:
			text = text[:p.start] + text[p.end:]
		}
	}
}
