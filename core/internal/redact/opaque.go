package redact

import "strings"

var (
	hexDigit = setOf(digitChars + "abcdefABCDEF")
	vowel    = setOf("aeiouyAEIOUY")
	// wordChars leaves out what separates a name from its value, and words from each other.
	wordChars = setOf(alnumChars + "+/_-.~%$!#^*")
)

// Opaque returns s with a Mask for each value that looks generated, whatever it is called. It is for text that
// leaves the machine or enters a skill. It keeps words, numbers, versions and paths. It keeps a UUID, a commit hash or
// a SHA-256 digest too, unless that is the operand of a command and nothing shows it to be harmless.
func Opaque(s string) string {
	var found []span
	for at := 0; at < len(s); at++ {
		if !wordChars.at(s, at) {
			continue
		}
		word := span{unescaped(s, at), trimStop(s, wordChars.skip(s, at))}
		if word.len() > 0 && (isOpaque(s[word.start:word.end], strings.HasSuffix(s[:at], ":")) || isIdentifier(s[word.start:word.end]) && isUnknownOperand(s, word)) {
			found = append(found, word)
		}
		at = max(at, word.end)
	}
	if len(found) == 0 {
		return s
	}
	var b strings.Builder
	writeMasked(&b, s, span{0, len(s)}, found)
	return b.String()
}

func isOpaque(word string, afterColon bool) bool {
	shortest := 8
	switch {
	case afterColon && strings.HasPrefix(word, "//"): // a URL, where a short code names a page and a long one may grant access
		shortest = 20
	case isPath(word), hasExtension(word), strings.Contains(word, "/") && (!base64.all(word) || !isJumble(word)):
		return false
	case isIdentifier(word):
		return false
	}
	for at := 0; at < len(word); at++ {
		part := word[at:alnum.skip(word, at)]
		at += len(part)
		switch {
		case len(part) < shortest:
		case len(part) < 20 && hexDigit.all(strings.TrimPrefix(part, "0x")): // a short hash, or an address in memory
		case hexDigit.all(part):
			if len(part) != 40 && len(part) != 64 && letter.any(part) {
				return true
			}
		case isJumble(part):
			return true
		}
	}
	return shortest == 8 && strings.ContainsAny(word, "+/!#$%^*") && isGenerated(word)
}

// isIdentifier reports whether word has the form of a UUID, a commit hash or a SHA-256 digest.
func isIdentifier(word string) bool {
	return len(word) == 36 && hexID.all(word) && word[8] == '-' || (len(word) == 40 || len(word) == 64) && hexDigit.all(word)
}

func hasExtension(word string) bool {
	dot := strings.LastIndexByte(word, '.')
	return dot > 0 && len(word)-dot <= len(".jsonl") && lower.all(word[dot+1:])
}

// isGenerated reports whether v looks like the work of a password generator, even a short one.
func isGenerated(v string) bool {
	return len(v) >= 8 && upper.any(v) && lower.any(v) && digit.any(v) && !isPath(v) && !hasExtension(v) && isJumble(v)
}

// isJumble reports whether v changes often between capitals, small letters and digits, and little of it reads as words.
func isJumble(v string) bool {
	var pieces, parts, inWords, total int
	for at := 0; at < len(v); {
		end := at + 1
		switch {
		case digit.at(v, at):
			end = digit.skip(v, at)
		case letter.at(v, at) && lower.at(v, at+1):
			if end = lower.skip(v, at+1); end-at >= 3 && vowel.any(v[at:end]) {
				inWords += end - at
			}
		case upper.at(v, at):
			for upper.at(v, end) && !lower.at(v, end+1) {
				end++
			}
		case !lower.at(v, at):
			at++
			continue
		}
		if !alnum.at(v, at-1) {
			parts++
		}
		pieces, total, at = pieces+1, total+end-at, end
	}
	changes, least := pieces-parts, 6
	if digit.any(v) && upper.any(v) && lower.any(v) {
		least = 4
	}
	return changes >= least && changes*5 >= total && (inWords*2 < total || changes*5 >= total*2 && inWords*3 < total*2)
}

// methods start the names that are said of passwords and look like one, such as argon2id.
var methods = strings.Fields("argon sha md5 base utf pbkdf aes rsa oauth ed25519 secp x509 hmac pkcs 1password")

// isChosen reports whether v looks like a password that a person chose, and not like a word or a piece of code.
func isChosen(v string) bool {
	if len(v) < 6 || !letter.any(v) || !digit.any(v) && !strings.ContainsAny(v[1:len(v)-1], "!@#$%^") {
		return false
	}
	for _, method := range methods {
		if hasPrefixFold(v, method) {
			return false
		}
	}
	return alnum.at(v, 0) && !isCode(v) && !hasExtension(v) && !strings.ContainsAny(v, "/=:()[]<>|") &&
		(!digit.at(v, 0) || !strings.Contains(v, "-")) // 256-bit
}
