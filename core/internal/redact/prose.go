package redact

import "strings"

// links join a secret's name to the secret in a sentence.
var links = strings.Fields("is are was to be now = - — -> →")

// proseWord returns the word at s[at:] without the quotes and punctuation round it, and where all that ends.
func proseWord(s string, at int) (word span, quoted bool, end int) {
	at = backslash.skip(s, at)
	if quoted = quote.at(s, at); quoted {
		at++
	}
	end = bareValue.skip(upTo(s, at+glance), at)
	text := s[at:end]
	if quoted = quoted && quote.at(s, backslash.skip(s, end)); quoted {
		return span{at, end}, true, backslash.skip(s, end) + 1
	}
	trimmed := strings.TrimLeft(text, "(*")
	at += len(text) - len(trimmed)
	return span{at, at + len(strings.TrimRight(trimmed, ".,;:?)*"))}, false, end
}

// spokenAfter finds a secret in the few words after its name: "the password for staging is X".
func spokenAfter(s string, name span, level secrecy) span {
	const mostWords = 7
	at, linked := name.end, false
	for n := 0; n < mostWords && byteAt(s, at) == ' '; n++ {
		word, quoted, end := proseWord(s, at+1)
		v := s[word.start:word.end]
		switch {
		case strings.HasPrefix(v, Mask):
			return span{}
		case !quoted && letter.all(v), isPlaceholder(v):
		case isSpokenSecret(v, level, linked || n == 0),
			level == password && quoted && s[word.start-1] != '`' && len(v) >= 4 && !containsFold(v, "pass") &&
				(linked && n == 1 && s[at-1] == 's' || n == 0 && s[word.start-1] == '\''): // is "X", and SQL's PASSWORD 'X'
			return word
		}
		if strings.IndexByte(".;({", s[end-1]) >= 0 {
			break
		}
		at, linked = end, s[end-1] == ':' || oneOfFold(v, links)
	}
	return span{}
}

// isSpokenSecret judges a word near a secret's name. It is direct if the sentence gives it as the name's value.
func isSpokenSecret(v string, level secrecy, direct bool) bool {
	if (direct || level == password) && isGenerated(v) && !isCode(v) && !strings.ContainsAny(v, "=:") {
		return true
	}
	if direct && looksSecret(v, level) {
		return true
	}
	isKey := isRandom(v) && !isPath(v) && !hasExtension(v) && !strings.Contains(v, "=") && !isWordy(v)
	return direct && (level >= token && isKey || level == password && isChosen(v))
}

// isWordy reports whether a long value is a name in code, such as TestOAuth2TokenRefresh.
func isWordy(v string) bool { return !hexID.all(v) && !isJumble(v) }

// spokenBefore finds a secret in the few words before its name: "use X as the database password".
func spokenBefore(s string, name span, level secrecy) span {
	const mostWords = 5
	at, floor := name.start, name.start-glance
	for n := 0; n < mostWords && byteAt(s, at-1) == ' '; n++ {
		from := letter.skipBack(s, at-1, floor)
		link := s[from : at-1]
		if at = from; link != "as" && link != "is" && link != "for" || byteAt(s, from-1) != ' ' {
			continue
		}
		word, _, _ := proseWord(s, unescaped(s, notSpace.skipBack(s, from-1, floor)))
		if word.len() <= 0 {
			break
		}
		v := s[word.start:word.end]
		if !strings.ContainsAny(v, "=:(") && (isGenerated(v) || link != "for" &&
			(level == password && isChosen(v) || looksSecret(v, level) || level >= token && isRandom(v) && !isPath(v) && !isWordy(v))) {
			return word
		}
		break
	}
	return span{}
}

// identifiedBy finds the password in SQL's IDENTIFIED BY 'X' and IDENTIFIED WITH plugin BY 'X'.
func identifiedBy(s string, at int) span {
	at += len("identified ")
	if hasPrefixFold(s[at:], "with ") {
		at = blank.skip(s, identifier.skip(s, at+len("with ")))
	}
	if !hasPrefixFold(s[at:], "by ") {
		return span{}
	}
	v := readValue(s, at+len("by "), bareValue)
	isSQL := s[at] == 'B' || containsFold(s[max(0, at-glance/4):at], "user ")
	if !isPlaceholder(v.text) && (isSQL && (v.quoted() || isChosen(v.text)) || isGenerated(v.text)) {
		return v.in(s)
	}
	return span{}
}
