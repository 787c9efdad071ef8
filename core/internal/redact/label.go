package redact

import "strings"

// This file finds values that markup, brackets or a line break set apart from their name.
// Such a value is not plainly assigned, so it must also look like a secret.

var (
	decoration = setOf(" \t*_`\"'\\")
	csvHeader  = setOf(alnumChars + "_-,\"\r\n")
	itemChars  = printableBut("\"'`\\,<|[]{}")
)

func labelTriggers() []literal[trigger] {
	var literals []literal[trigger]
	for word, level := range map[string]secrecy{
		"password": password, "passwd": password, "passphrase": password,
		"secret": token, "token": token, "pass": token, "pwd": token, "credential": token, "cred": token, "key": doubtful,
	} {
		literals = append(literals, literal[trigger]{text: word, anyCase: true, value: trigger{label: level}})
	}
	return literals
}

// labelledValues reports the secrets that belong to a name which ends in word, or in its plural.
func labelledValues(s string, word span, level secrecy, add func(span)) {
	end := word.end
	if byteAt(s, end)|0x20 == 's' {
		end++
	}
	if alnum.at(s, end) || slug.at(s, end) && alnum.at(s, end+1) {
		return
	}
	start := unescaped(s, slug.skipBack(s, word.start, word.start-glance/4))
	if start > word.start {
		return
	}
	for start < word.start && s[start] == '_' { // emphasis
		start++
	}
	name := span{start, word.end}
	if level == doubtful && (hasSuffixFold(s[:start], "the ") || hasSuffixFold(s[:start], "my ")) && name == word {
		level = token
	} else if level = looseSecrecy(s, name, word, level); level < token {
		return
	}
	if strings.HasPrefix(s[end:], "'s ") {
		addItem(s, decoration.skip(s, end+len("'s ")), level, add)
	}
	at, joined := skipGap(s, end)
	if byteAt(s, start-1) == '[' && byteAt(s, end) == ']' && lineStart(s, start) == start-1 {
		at, _ = skipGap(s, end+1)
		joined = true
	}
	if !joined && byteAt(s, end) == ' ' { // "password for staging:"
		at, joined = skipGap(s, labelEnd(s, end))
	}
	if separator := byteAt(s, decoration.skip(s, end)); separator == '|' || separator == ',' || byteAt(s, start-1) == ',' {
		columnValues(s, name, level, add)
	}
	if !joined && (!endsLine(s, at) || byteAt(s, lineStart(s, start)) != '#') { // a heading needs no separator
		return
	}
	valuesAfterLabel(s, name, at, level, add)
}

// valuesAfterLabel reports the secrets in the value, list or block that starts at s[at:].
func valuesAfterLabel(s string, name span, at int, level secrecy, add func(span)) {
	if strings.HasPrefix(s[at:], "is ") {
		at, _ = skipGap(s, at+len("is"))
	}
	if strings.HasPrefix(s[at:], "[]") { // a Go slice
		at = identifier.skip(s, at+len("[]"))
	}
	switch c := byteAt(s, at); {
	case c == '[' || c == '{' || c == '(':
		bracketedValues(s, at, level, add)
	case endsLine(s, at), strings.HasPrefix(s[at:], "<<"):
		linesBelow(s, name, at, level, add)
	default:
		addItem(s, at, level, add)
	}
}

// labelEnd returns the colon that ends a label within a few words of at, or else at.
func labelEnd(s string, at int) int {
	const longest = 40
	if byteAt(s, at+1) == '(' {
		if i := strings.Index(upTo(s[at:], longest), ")"); i >= 0 {
			return at + i + 1
		}
	}
	if end := plainWords.skip(upTo(s, at+longest), at); byteAt(s, end) == ':' && !strings.Contains(s[at:end], " in ") {
		return end
	}
	return at
}

// skipGap skips the markup and separators after a name. It reports whether they join the name to what follows.
func skipGap(s string, at int) (end int, joined bool) {
	for limit := min(len(s), at+glance); at < limit && !escapedSpaceAt(s, at); {
		rest := s[at:]
		switch n := tagLength(rest); {
		case strings.HasPrefix(rest, "==") || strings.HasPrefix(rest, "::") || strings.HasPrefix(rest, "||"):
			return at, false
		case strings.HasPrefix(rest, "..."):
			at, joined = len(s)-len(strings.TrimLeft(rest, ".")), true
		case strings.HasPrefix(rest, "><![CDATA["):
			return at + len("><![CDATA["), true
		case n > 0:
			at, joined = at+n, joined || rest[1] == '/'
		case decoration.at(s, at):
			at, joined = at+1, joined || strings.HasPrefix(rest, "**") || rest[0] == '\t'
		case strings.IndexByte(":=|", rest[0]) >= 0, joined && (rest[0] == '>' || rest[0] == '-' && !alnum.at(rest, 1)):
			at, joined = at+1, true
		case strings.HasPrefix(rest, "│") || strings.HasPrefix(rest, "→") || strings.HasPrefix(rest, "："):
			at, joined = at+len("│"), true
		default:
			return at, joined
		}
	}
	return at, joined
}

// tagLength returns the length of the plain opening or closing tag that starts s, or 0.
func tagLength(s string) int {
	if s[0] != '<' {
		return 0
	}
	from := 1
	if byteAt(s, from) == '/' {
		from++
	}
	if end := lower.skip(s, from); end > from && byteAt(s, end) == '>' {
		return end + 1
	}
	return 0
}

// addItem reports the word at s[at:] if it looks like a secret.
func addItem(s string, at int, level secrecy, add func(span)) {
	end := itemChars.skip(upTo(s, at+glance), at)
	if end == at+glance {
		end = itemChars.skip(s, end)
	}
	isKey := byteAt(s, end-1) == ':' || quote.at(s, end) && byteAt(s, end+1) == ':'
	if v := strings.TrimRight(s[at:end], ".;?)*_"); !isKey && looksSecret(upTo(v, glance), level) {
		add(span{at, at + len(v)})
	}
}

// containerReach is how far into a list or a mapping secrets are sought.
const containerReach = 16 * glance

// bracketedValues reports the strings in a list or a mapping, from its opening bracket.
func bracketedValues(s string, at int, level secrecy, add func(span)) {
	depth, isList := 0, s[at] == '['
	for limit := min(len(s), at+containerReach); at < limit; at++ {
		switch c := s[at]; {
		case c == '[' || c == '{' || c == '(':
			depth++
		case c == ']' || c == '}' || c == ')':
			if depth--; depth == 0 {
				return
			}
		case c == ':' && isList && depth == 1, c == '=' && depth > 1: // no list of values, or the next one
			return
		case alnum.at(s, at) && !escapedSpaceAt(s, at-1):
			if (isList || quote.at(s, at-1) || strings.HasSuffix(s[:at], ": ")) && !describesSecret(s, at) {
				addItem(s, at, level, add)
			}
			at = identifier.skip(s, at) - 1
			for itemChars.at(s, at+1) && strings.IndexByte("():", s[at+1]) < 0 {
				at++
			}
		}
	}
}

var afterKey = setOf(" \t\"'\\:=")

// describesSecret reports whether the value at s[at:] has a key, such as name or id, that is about a secret and holds none.
func describesSecret(s string, at int) bool {
	end := afterKey.skipBack(s, at, at-glance)
	if !strings.ContainsAny(s[end:at], ":=") {
		return false
	}
	key := s[slug.skipBack(s, end, end-glance):end]
	for _, last := range aboutSecret {
		if hasSuffixFold(key, last) {
			return true
		}
	}
	return hasPrefixFold(key, "user") || hasSuffixFold(key, "_at")
}

// nextLine returns where the line after at starts, also if line breaks are JSON-escaped.
func nextLine(s string, at int) int {
	for limit := min(len(s), at+containerReach); at < limit; at++ {
		if s[at] == '\n' {
			return at + 1
		}
		if strings.HasPrefix(s[at:], `\n`) {
			return at + len(`\n`)
		}
	}
	return len(s)
}

// lineStart returns where the line that holds at starts, looking back no further than a glance.
func lineStart(s string, at int) int {
	floor := max(0, at-glance)
	for at > floor && s[at-1] != '\n' && !strings.HasSuffix(s[:at], `\n`) {
		at--
	}
	return at
}

// lineText returns where a line's text starts, after its indent, its bullet and any number that a listing gave it.
func lineText(s string, line int) int {
	at := blank.skip(s, line)
	if end := digit.skip(s, at); end > at && (byteAt(s, end) == '\t' || strings.HasPrefix(s[end:], "→")) {
		at = end + len(s[end:]) - len(strings.TrimPrefix(s[end:], "→"))
	}
	for blank.at(s, at) || strings.IndexByte("+->*", byteAt(s, at)) >= 0 && blank.at(s, at+1) {
		at++
	}
	return at
}

// linesBelow reports the secrets under a name that ends its line: values that stand alone, and those of a nested mapping.
func linesBelow(s string, name span, at int, level secrecy, add func(span)) {
	first := lineStart(s, name.start)
	indent := lineText(s, first) - first
	isSection, limit := s[first] == '[', min(len(s), at+containerReach)
	for line := nextLine(s, at); line < limit; line = nextLine(s, line) {
		from := lineText(s, line)
		if endsLine(s, from) || strings.HasPrefix(s[from:], "```") || strings.HasPrefix(s[from:], "#") {
			continue
		}
		nested := from-line > indent || isSection && s[from] != '['
		if from, _ = skipGap(s, from); nested {
			key := dottedSlug.skip(upTo(s, from+glance), from)
			if value, joined := skipGap(s, key); joined {
				from = value
			}
		}
		end := itemChars.skip(upTo(s, from+glance), from)
		after, _ := skipGap(s, end)
		alone := end == from+glance || endsLine(s, after) || endsLine(s, end) || byteAt(s, after) == ','
		if alone && !describesSecret(s, from) {
			addItem(s, from, level, add)
		}
		if !nested {
			return
		}
	}
}

// columnValues reports the cells below a name that heads a column of a table, or of a CSV file.
func columnValues(s string, name span, level secrecy, add func(span)) {
	line, separator := lineStart(s, name.start), ","
	before, below := s[line:name.start], nextLine(upTo(s, name.end+glance), name.end)
	if rule := strings.TrimLeft(upTo(s[below:], glance), " |:+"); strings.HasPrefix(rule, "--") {
		line, separator = below, "|"
	} else if !csvHeader.all(s[line:below]) {
		return
	}
	column := strings.Count(before, separator)
	for limit := min(len(s), line+containerReach); ; {
		if line = nextLine(s, line); line >= limit {
			return
		}
		at, end := line, nextLine(s, line)
		for range column {
			i := strings.Index(s[at:end], separator)
			if i < 0 {
				return
			}
			at += i + 1
		}
		if !strings.Contains(s[line:end], separator) {
			return
		}
		addItem(s, decoration.skip(s, at), level, add)
	}
}

// looksSecret reports whether v, which a name of this level points to, looks like a secret and not like a word or code.
func looksSecret(v string, level secrecy) bool {
	const shortest = 6
	switch {
	case len(v) < shortest || level < token || v[0] == '-' || isPlaceholder(v) || isPath(v) || hasExtension(v) || isTechnicalName(v),
		strings.Contains(strings.TrimRight(v, "="), "="), envName.all(v) && strings.Contains(v, "_"):
		return false
	case isRandom(v) && !isWordy(v), isGenerated(v) && !isCode(v) && !strings.Contains(v, ":"):
		return true
	case !isChosen(v):
		return false
	}
	hasSymbol := strings.ContainsAny(v[1:], "!@#$%^&*") && digit.any(v)
	endsInNumber := alnum.all(v) && !hexDigit.all(v) && digit.all(v[len(v)-2:])
	return level == password || len(v) >= 8 && (hasSymbol || endsInNumber)
}

// technicalTerms are the parts of names in code that have digits.
var technicalTerms = strings.Fields("int8 int16 int32 int64 float32 float64 utf8 utf16 base32 base58 base64 sha1 sha256 sha512 md5 " +
	"aes128 aes256 ed25519 x25519 secp256k1 p256 x509 pkcs8 oauth2 auth0 web3 argon2 pbkdf2")

// isTechnicalName reports whether v is a name in code whose digits all belong to a known term, as in Uint8Array.
func isTechnicalName(v string) bool {
	if !identifier.all(v) || !digit.any(v) {
		return false
	}
scan:
	for at := 0; at < len(v); at++ {
		for _, term := range technicalTerms {
			if hasPrefixFold(v[at:], term) {
				at += len(term) - 1
				continue scan
			}
		}
		if digit.at(v, at) {
			return false
		}
	}
	return len(v) < 16 || !isJumble(v)
}
