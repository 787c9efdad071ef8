package redact

import (
	"slices"
	"strings"
)

// secrecy is how strongly a name says that its value is a secret.
type secrecy int

const (
	public secrecy = iota
	// doubtful names (STRIPE_KEY, TOKEN_PROD) count only with a value that looks generated.
	doubtful
	// token names are also common in parsers and in prose.
	token
	// password names count with any value.
	password
)

var (
	secretKeys = strings.Fields("api access secret private signing encryption master license account auth client app session")
	// passwordKinds are written as one word with "pass" or "pw".
	passwordKinds = strings.Fields("db pg sql store key ssh admin root user smtp mail ftp bind require master")
	// aboutSecret are the last words of names that describe a secret and do not hold it.
	aboutSecret = strings.Fields("id ids sha hash commit ref file path dir url uri name type prefix env var arn version")
	linePrefix  = setOf(digitChars + " \t-+>#:|→")
)

func nameRules() []literal[rule] {
	var literals []literal[rule]
	for word, level := range map[string]secrecy{
		"password": password, "passwd": password, "passphrase": password,
		"secret": token, "token": token, "pass": token, "pwd": token,
		"key": doubtful, "auth": doubtful, "credential": doubtful, "credentials": doubtful,
		"creds": doubtful, "salt": doubtful, "psk": doubtful,
		"sig": public, "signature": public,
	} {
		literals = append(literals, literal[rule]{text: word, anyCase: true, value: func(s string, at int) span {
			return namedSecret(s, span{at, at + len(word)}, level)
		}})
	}
	for _, next := range `=:_ "'\` { // a literal needs three bytes
		literals = append(literals, literal[rule]{text: "pw" + string(next), anyCase: true, value: func(s string, at int) span {
			return namedSecret(s, span{at, at + len("pw")}, token)
		}})
	}
	return append(literals,
		literal[rule]{text: "identified ", anyCase: true, value: identifiedBy},
		literal[rule]{text: "authorization", anyCase: true, value: authorization},
		literal[rule]{text: "cookie", anyCase: true, value: cookie})
}

// assignment is a name with a telling word in it, and the value given to it.
type assignment struct {
	name  span
	word  string
	level secrecy
	form  form
	value value
}

// form is the syntax that joins a name to its value.
type form int

const (
	noForm    form = iota
	shellForm      // name=value
	queryForm      // ?name=value
	flagForm       // --name value
	pairForm       // name: NAME, then value: value
	fieldForm      // name: value, name = value
	codeForm       // name := value, name => value
)

func namedSecret(s string, word span, level secrecy) span {
	if lower.at(s, word.end) || upper.at(s, word.end-1) && upper.at(s, word.end) {
		return span{} // tokens, PASSED
	}
	const longestName = 64
	name := span{
		unescaped(s, slug.skipBack(s, word.start, word.start-longestName)),
		slug.skip(upTo(s, word.end+longestName), word.end),
	}
	if name.start > word.start || strings.HasSuffix(s[:name.start], "://") { // a URL's user is for urlPassword
		return span{}
	}
	form, at := readSeparator(s, name)
	if form == noForm {
		if strings.IndexByte("(.[", byteAt(s, name.end)) >= 0 && !endsSentence(s, name.end) {
			return span{} // code
		}
		if level = looseSecrecy(s, name, word, level); level == public {
			return span{}
		}
		return unassigned(s, name, word, level)
	}
	if form == fieldForm && byteAt(s, at) == '-' && strings.HasSuffix(s[:name.start], "${") { // ${NAME:-default}
		form, at = shellForm, at+1
	}
	a := assignment{name: name, word: s[word.start:word.end], form: form}
	if a.level = nameSecrecy(s, name, word, level, form); a.level == public {
		return span{}
	}
	if form == queryForm {
		a.value = readValue(s, at, queryValue)
	} else {
		a.value = readValue(s, at, bareValue)
	}
	if form == fieldForm && a.level >= token && isBlockStart(a.value.text) && endsLine(s, at+len(a.value.text)) {
		return block(s, name.start, at+len(a.value.text))
	}
	if p := a.passphrase(s); p.len() > 0 {
		return p
	}
	if a.holdsSecret(s) {
		return a.value.in(s)
	}
	if end := a.value.start + len(a.value.text); form == fieldForm && strings.HasPrefix(s[end:], " = ") { // name: type = "value"
		if v := readValue(s, end+len(" = "), bareValue); v.quoted() && fits(v.text, a.level, false) {
			return v.in(s)
		}
	}
	return span{}
}

func endsSentence(s string, at int) bool { return s[at] == '.' && !alnum.at(s, at+1) }

// looseSecrecy is nameSecrecy for a name that may be words of a sentence, such as "API key".
func looseSecrecy(s string, name, word span, level secrecy) secrecy {
	if name == word && byteAt(s, name.start-1) == ' ' && strings.EqualFold(s[word.start:word.end], "key") {
		end := name.start - 1
		if oneOfFold(s[letter.skipBack(s, end, end-glance):end], secretKeys) {
			return token
		}
	}
	if name == word && strings.EqualFold(s[word.start:word.end], "pass") { // mostly a verb
		return doubtful
	}
	return nameSecrecy(s, name, word, level, noForm)
}

// readSeparator returns what joins a name to its value, and where that starts.
func readSeparator(s string, name span) (form, int) {
	at := name.end
	if byteAt(s, at) == '=' && byteAt(s, at+1) != '=' && byteAt(s, at+1) != '>' {
		switch {
		case byteAt(s, name.start-1) == '?' || byteAt(s, name.start-1) == '&':
			return queryForm, at + 1
		case quote.at(s, name.start-1) && byteAt(s, name.start-1) == byteAt(s, at+1):
			return noForm, at // the string "name="
		}
		return shellForm, at + 1
	}
	if q := backslash.skip(s, at); quote.at(s, q) {
		if at = q + 1; byteAt(s, at) == ']' {
			at++
		}
	}
	next := blank.skip(s, at)
	switch rest := s[next:]; {
	case strings.HasPrefix(rest, "==") || strings.HasPrefix(rest, "::"):
		return noForm, at
	case strings.HasPrefix(rest, ":=") || strings.HasPrefix(rest, "=>"):
		return codeForm, blank.skip(s, next+2)
	case strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "="):
		return fieldForm, blank.skip(s, next+1)
	case s[name.start] == '-' && next == at+1 && at == name.end: // more blanks are a column of help text
		return flagForm, next
	case s[name.start] == '-' && at > name.end && strings.HasPrefix(rest, ","): // in a list of arguments
		return codeForm, blank.skip(s, next+1)
	}
	if next = skipSpace(s, at); strings.HasPrefix(s[next:], "value:") {
		return pairForm, blank.skip(s, next+len("value:"))
	}
	return noForm, at
}

// nameSecrecy adjusts the level of a word to the name that it is in.
func nameSecrecy(s string, name, word span, level secrecy, form form) secrecy {
	before, text, after := s[name.start:word.start], s[word.start:word.end], s[word.end:name.end]
	qualifier := strings.Trim(before, "_-")
	isKey := strings.EqualFold(text, "key")
	for _, kind := range secretKeys {
		if isKey && hasSuffixFold(qualifier, kind) && digit.all(strings.TrimLeft(after, "_")) {
			return token
		}
	}
	switch {
	case endsOtherWord(before, text) && len(text) <= len("pass"), strings.HasPrefix(before, "--no-"): // bypass, monkey
		return public
	case !digit.all(strings.TrimLeft(after, "_")):
		for _, last := range aboutSecret {
			if hasSuffixFold(after, last) {
				return public
			}
		}
		return min(level, doubtful)
	case form == queryForm:
		return max(level, doubtful)
	case isKey && (qualifier == "" || !envName.all(before+text) || containsFold(before, "pub") || containsFold(before, "cache")):
		return public
	case qualifier == "" && strings.EqualFold(text, "pass") && form == fieldForm && !quote.at(s, name.end):
		if text == "PASS" {
			return public // a test's verdict
		}
		return doubtful
	}
	return level
}

// endsOtherWord reports whether text is only the end of a longer word, as in bypass but not in storepass.
func endsOtherWord(before, text string) bool {
	if !letter.at(before, len(before)-1) || upper.at(before, len(before)-1) != upper.at(text, 0) {
		return false
	}
	return !hasPrefixFold(text, "p") || !slices.ContainsFunc(passwordKinds, func(kind string) bool { return hasSuffixFold(before, kind) })
}

func (a assignment) holdsSecret(s string) bool {
	v := a.value.text
	if isPlaceholder(v) || isPath(v) {
		return false
	}
	if a.form != shellForm && a.form != flagForm && !a.value.quoted() && isTechnicalName(v) {
		return false
	}
	if a.level == doubtful {
		return isRandom(v) || isGenerated(v) && !isCode(v)
	}
	if a.level == token && (digit.all(v) && len(v) < 16 || space.any(v)) {
		return false
	}
	return a.isSecretInItsForm(s)
}

// isSecretInItsForm judges a value by the syntax that gives it its name.
func (a assignment) isSecretInItsForm(s string) bool {
	v, name := a.value.text, s[a.name.start:a.name.end]
	switch {
	case a.form == queryForm || a.form == pairForm:
		return true
	case a.form == flagForm || name[0] == '-' && a.form == shellForm:
		return a.isSecretArgument()
	case a.form == shellForm && envName.all(name):
		return a.value.quoted() || !isCode(v) || !strings.Contains(v, "(")
	case a.value.quoted():
		return a.isSecretString(name)
	case a.form == codeForm || isCode(v):
		return false
	}
	return a.isSecretWord(s)
}

// isSecretArgument judges the value of a flag, which help texts and prose also name.
func (a assignment) isSecretArgument() bool {
	v := a.value.text
	if a.form == flagForm && !a.value.quoted() {
		isMetavariable, isWord := envName.all(v) && !digit.any(v), a.level == token && len(v) < 6 && lower.all(v)
		if isMetavariable || isWord || strings.ContainsAny(v[:1], "-|&(>") {
			return false
		}
	}
	return !strings.HasPrefix(v, "id=")
}

// isSecretString judges a quoted value in code or data.
func (a assignment) isSecretString(name string) bool {
	v := a.value.text
	if strings.IndexByte(" ,;)+", v[0]) >= 0 { // the quote closed a string
		return false
	}
	if !digit.any(v) && containsFold(v, a.word) && !envName.all(name) { // a label, or the name of a variable
		return false
	}
	return a.level == password || len(v) >= 16 || len(v) >= 6 && (digit.any(v) || envName.all(name) || name != a.word)
}

// isSecretWord judges a value without quotes, which may as well be a variable
// in code or the next word of an error message.
func (a assignment) isSecretWord(s string) bool {
	v, end := a.value.text, a.value.start+len(a.value.text)
	inList := byteAt(s, end) == ',' || byteAt(s, end) == ')'
	switch {
	case isRandom(v), isGenerated(v):
		return true
	case !digit.any(v) && containsFold(v, a.word), inList && identifier.all(v) && !digit.any(v):
		return false
	case a.form == shellForm:
		return a.level == password || len(v) >= 6
	case digit.any(v) && letter.any(v) && len(v) >= 6 && !strings.HasSuffix(v, ":"):
		return true
	}
	name := s[a.name.start:a.name.end]
	isSetting := a.level == password || len(v) >= 8 && (envName.all(name) || strings.ContainsAny(name, "_-"))
	isType := a.level == token && letter.all(v) && upper.at(v, 0) && lower.at(v, 1) && !envName.all(name)
	return isSetting && !isType && a.startsLine(s) && (endsLine(s, end) || quote.at(s, end))
}

func (a assignment) startsLine(s string) bool {
	first := linePrefix.skipBack(s, a.name.start, a.name.start-glance)
	return first == 0 || s[first-1] == '\n' || escapedSpaceAt(s, first-2) || quote.at(s, first-1)
}

var blockOptions = setOf("+-123456789")

func isBlockStart(v string) bool {
	return v != "" && len(v) <= len("|2-") && (v[0] == '|' || v[0] == '>') && blockOptions.all(v[1:])
}

// block returns the lines after from that are indented further than the key.
func block(s string, key, from int) span {
	indent := key - blank.skipBack(s, key, 0)
	body := span{skipSpace(s, from), from}
	for line := range strings.Lines(s[from:]) {
		if s[from-1] == '\n' {
			if blank.skip(line, 0) <= indent {
				break
			}
			body.end = from + len(strings.TrimRight(line, "\r\n"))
		}
		from += len(line)
	}
	if body.len() <= 0 || isPlaceholder(upTo(s[body.start:body.end], glance)) {
		return span{}
	}
	return body
}
