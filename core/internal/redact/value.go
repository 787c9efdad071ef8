package redact

import "strings"

var (
	bareValue  = printableBut("\"'`\\")
	queryValue = printableBut("\"'`\\&#<>)")
	backslash  = setOf(`\`)
	expression = setOf(alnumChars + "_.?!:&*->")
)

// value is what follows a name or a flag.
type value struct {
	// text is the start of the value, without its quotes.
	text  string
	start int
	// closing is the quote that ends it, with the backslashes that escape it.
	closing string
	chars   *charset // of a value without quotes
}

func readValue(s string, at int, chars *charset) value {
	v := value{start: at, chars: chars}
	if q := backslash.skip(upTo(s, at+7), at); byteAt(s, q) == '"' || byteAt(s, q) == '\'' {
		v.start, v.closing = q+1, s[at:q+1]
	}
	v.text = s[v.start:v.in(upTo(s, v.start+glance)).end]
	return v
}

func (v value) quoted() bool { return v.closing != "" }

// in returns the whole of the value.
func (v value) in(s string) span {
	if !v.quoted() {
		word := s[v.start:v.chars.skip(s, v.start)]
		word, _, _ = strings.Cut(word, "&&")
		return span{v.start, v.start + len(strings.TrimRight(word, ",;)}"))}
	}
	end := v.start
	for end < len(s) && s[end] != '\n' && s[end] != '\r' && !strings.HasPrefix(s[end:], v.closing) {
		if s[end] == '\\' {
			end += len(v.closing) // an escape is as deep as the quotes are
		}
		end++
	}
	return span{v.start, min(end, len(s))}
}

// nonSecrets stand where a secret could: as types, switches and the next word of a sentence.
var nonSecrets = strings.Fields(`true false yes no on off none null nil undefined string str int bool boolean number any
	required optional text value flag option argument is are was to and or for in if with the not instead must
	include omit same-origin inherit read write unset set missing empty redacted hidden dummy fake placeholder`)

// isPlaceholder reports whether v names or stands for a secret, and is none.
func isPlaceholder(v string) bool {
	if strings.Trim(v, "*.…-_ ") == "" || len(v) > 2 && strings.Trim(v, "xX") == "" {
		return true
	}
	if rest := strings.TrimRight(v, "xX"); len(v)-len(rest) >= 3 && len(rest) <= len("github_pat_") && strings.IndexByte("_-.", byteAt(rest, len(rest)-1)) >= 0 {
		return true // ghp_xxxx
	}
	switch v[0] {
	case '$':
		name := identifier.skip(v, 1)
		return name == len(v) || strings.IndexByte("{(/:.,;)\\\" ", v[name]) >= 0
	case '%':
		return len(v) <= 3 || v[1] == '(' || v[len(v)-1] == '%'
	case '<', '{', '[':
		return len(v) <= 2 || v[1] == v[0] || strings.ContainsAny(v, ">}]") || !digit.any(v)
	}
	return oneOfFold(v, nonSecrets) || hasPrefixFold(v, "your") && !digit.any(v) || strings.HasSuffix(v, "...")
}

func isPath(v string) bool {
	if strings.HasPrefix(v, "/") {
		return !base64.all(v) || !digit.any(v) || !upper.any(v) || strings.Count(v, "/") > 3
	}
	return strings.HasPrefix(v, "./") || strings.HasPrefix(v, "../") || strings.HasPrefix(v, "~/") ||
		strings.Contains(v, "://") && !strings.Contains(v, "=")
}

// isRandom reports whether v looks generated.
func isRandom(v string) bool {
	return len(v) >= 16 && opaque.all(v) && digit.any(v) && letter.any(v) && (!isWords(v) || hexID.all(v))
}

// isCode reports whether a value without quotes reads as an expression.
func isCode(v string) bool {
	end := expression.skip(v, 0)
	if end > 1 && v[end-1] == '!' && lower.all(v[:end-1]) && byteAt(v, end) == '[' { // a Rust macro
		return true
	}
	if end < len(v) {
		// A call, an index or a generic type, unless more of a password follows the bracket.
		return strings.IndexByte("([{<", v[end]) >= 0 && (end == 0 || !digit.any(v[end:]) || strings.ContainsAny(v[end:], ")]>") || isWords(v[:end]) && len(v)-end < 4)
	}
	member := strings.Contains(v, ".") || strings.Contains(v, "::") || strings.Contains(v, "->")
	return (member || v[0] == '&' || v[0] == '*') && !digit.at(v, 0) && !digit.at(v, len(v)-1) && !isRandom(v)
}
