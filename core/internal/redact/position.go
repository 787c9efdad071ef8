package redact

import "strings"

// setters come before a name that the next word gives a value to.
var setters = strings.Fields("env arg set setx setenv add put -x -gx -ux")

// unassigned finds the value of a name that no = or : follows.
func unassigned(s string, name, word span, level secrecy) span {
	next := byteAt(s, name.end)
	isWord := name == word
	switch {
	case next == '>':
		return element(s, name, level)
	case next == '"' || next == '\'' || next == '\\' && quote.at(s, backslash.skip(s, name.end)):
		if p := besideName(s, backslash.skip(s, name.end)+1, level, isWord || !envName.all(s[name.start:name.end])); p.len() > 0 {
			return p
		}
	case next == ' ':
		if p := firstOf(netrcPassword(s, name), directive(s, name, level, isWord), setValue(s, name, level, isWord), besideName(s, name.end, level, isWord)); p.len() > 0 {
			return p
		}
		if !isWord && level >= token && strings.Contains(s[name.start:name.end], "-") { // a subcommand, such as set-token
			if p := secretOperand(s, name.end, 0); p.len() > 0 {
				return p
			}
		}
		if p := spokenAfter(s, name, level); p.len() > 0 {
			return p
		}
	}
	return spokenBefore(s, name, level)
}

func firstOf(spans ...span) span {
	for _, p := range spans {
		if p.len() > 0 {
			return p
		}
	}
	return span{}
}

// fits reports whether a value that stands near a name, and is not plainly assigned to it, is a secret.
// With strict, it must look like one.
func fits(v string, level secrecy, strict bool) bool {
	switch {
	case isPlaceholder(v) || isPath(v) || space.any(v) || v[0] == '-' || envName.all(v) && strings.Contains(v, "_"):
		return false
	case isGenerated(v) || level >= token && isRandom(v) && !isWordy(v):
		return true
	case strict:
		return level == password && isChosen(v) || looksSecret(v, level)
	}
	return level == password && len(v) >= 4 || level == token && isChosen(v)
}

// element finds <password>value</password>.
func element(s string, name span, level secrecy) span {
	if byteAt(s, name.start-1) != '<' {
		return span{}
	}
	from := name.end + 1
	v, rest, _ := strings.Cut(upTo(s[from:], glance), "</")
	if strings.HasPrefix(rest, s[name.start:name.end]) && (level == password && !isPlaceholder(v) || fits(v, level, false)) {
		return span{from, from + len(v)}
	}
	return span{}
}

// besideName finds a string that code puts after a name: a second argument, a fallback, or a "value" field.
func besideName(s string, at int, level secrecy, strict bool) span {
	if byteAt(s, at) == ')' || byteAt(s, at) == ']' {
		at++
	}
	from := blank.skip(s, at)
	if byteAt(s, from) == ',' {
		from = skipSpace(s, from+1)
	}
	rest := strings.TrimLeft(upTo(s[from:], glance), `\"`)
	switch {
	case hasPrefixFold(rest, "value") || strings.HasPrefix(rest, "default"):
		key := from + len(upTo(s[from:], glance)) - len(rest)
		var f form
		if f, from = readSeparator(s, span{key, letter.skip(s, key)}); f == noForm {
			return span{}
		}
		strict = strict && level != password
	case strings.HasPrefix(rest, "||") || strings.HasPrefix(rest, "??") || strings.HasPrefix(rest, "or "):
		from = blank.skip(s, from+2)
	case byteAt(s, at) != ',':
		return span{}
	}
	if v := readValue(s, from, bareValue); v.quoted() && fits(v.text, level, strict) {
		return v.in(s)
	}
	return span{}
}

// setValue finds the value in "ENV NAME value", "config set NAME value" and "secret set NAME --body value".
func setValue(s string, name span, level secrecy, strict bool) span {
	end := notSpace.skipBack(s, name.start, name.start-glance) - 1
	if byteAt(s, end) != ' ' {
		return span{}
	}
	verb := s[unescaped(s, slug.skipBack(s, end, end-glance)):end]
	if !oneOfFold(verb, setters) {
		return span{}
	}
	at := blank.skip(s, name.end)
	for _, flag := range []string{"--body", "--value", "-b"} {
		if rest, found := strings.CutPrefix(s[at:], flag); found && (byteAt(rest, 0) == ' ' || byteAt(rest, 0) == '=') {
			at += len(flag) + 1
		}
	}
	v := readValue(s, at, bareValue)
	isSentence := !v.quoted() && !endsLine(s, v.start+len(v.text))
	if fits(v.text, level, strict || isSentence || verb == "add") {
		return v.in(s)
	}
	return span{}
}

// directive finds the password in a setting of just two words, such as "requirepass X".
func directive(s string, name span, level secrecy, isWord bool) span {
	if isWord || level < token || !lower.all(s[name.start:name.end]) || !strings.HasSuffix(s[:name.end], "pass") && !strings.HasSuffix(s[:name.end], "pw") {
		return span{}
	}
	v := readValue(s, blank.skip(s, name.end), bareValue)
	if lineText(s, lineStart(s, name.start)) == name.start && endsLine(s, v.start+len(v.text)+len(v.closing)) && fits(v.text, password, false) {
		return v.in(s)
	}
	return span{}
}

// netrcPassword finds the password in a .netrc entry.
func netrcPassword(s string, name span) span {
	if s[name.start:name.end] != "password" {
		return span{}
	}
	before := s[max(0, name.start-glance):name.start]
	user := bareValue.skipBack(before, space.skipBack(before, len(before), 0), 0)
	if strings.HasSuffix(before[:user], "login ") && strings.Contains(before, "machine ") {
		if v := readValue(s, name.end+1, bareValue); !isPlaceholder(v.text) {
			return v.in(s)
		}
	}
	return span{}
}

var plainWords = setOf(alnumChars + " ")

// smallWords show that some words are a sentence about a password, and no passphrase.
var smallWords = strings.Fields("a an of by from as at be it this that too cannot invalid incorrect failed error expected unexpected denied")

// passphrase finds a password of several words that takes up the rest of a setting's line.
func (a assignment) passphrase(s string) span {
	if a.level != password || a.value.quoted() || a.form != fieldForm {
		return span{}
	}
	from := a.value.start
	end := blank.skipBack(s, plainWords.skip(upTo(s, from+glance), from), from)
	words := s[from:end]
	if strings.Count(words, " ") < 2 || !endsLine(s, end) || !a.startsLine(s) || containsFold(words, a.word) {
		return span{}
	}
	for word := range strings.FieldsSeq(words) {
		if oneOfFold(word, nonSecrets) || oneOfFold(word, smallWords) {
			return span{}
		}
	}
	return span{from, end}
}

// pgpassLine finds the last field of host:port:database:user:password, from a colon before the port.
func pgpassLine(s string, at int) span {
	line := span{unescaped(s, notSpace.skipBack(s, at, at-glance)), bareValue.skip(upTo(s, at+glance), at)}
	if line.len() <= 0 || strings.Count(s[line.start:line.end], ":") != 4 || strings.Contains(s[line.start:at], ":") {
		return span{}
	}
	from := line.start + strings.LastIndexByte(s[line.start:line.end], ':') + 1
	if v := s[from:line.end]; isPlaceholder(v) || digit.all(v) || strings.Contains(s[line.start:from], "/") || digit.at(s, digit.skip(s, at+1)+1) {
		return span{}
	}
	return span{from, line.end}
}
