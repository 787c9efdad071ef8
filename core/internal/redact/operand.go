package redact

import "strings"

// secretOperands are commands that take a secret as a plain operand, and how many operands come before it.
var secretOperands = map[string]int{
	" login ": 0, " signin ": 0, " unseal ": 0, " unlock ": 0, " authenticate ": 0, " auth ": 0, "AUTH ": 0, "masterauth ": 0,
	"openssl passwd ": 0, "mkpasswd ": 0, "SecureString ": 0,
	"add_user ": 1, "change_password ": 1, "authenticate_user ": 1, "net user ": 1, "wpa_passphrase ": 1,
	"htpasswd ": 1, "mosquitto_passwd ": 2, "mc alias set ": 3,
}

func operandRules() []literal[rule] {
	literals := []literal[rule]{{text: "pass:", value: passArgument}}
	for command, before := range secretOperands {
		literals = append(literals, literal[rule]{text: command, value: func(s string, at int) span {
			return secretOperand(s, at+len(command), before)
		}})
	}
	return literals
}

// secretOperand finds the operand that looks like a secret, after skipping some. It allows for one more, such as a user's name.
func secretOperand(s string, at, skip int) span {
	level := token
	if skip > 0 {
		level = password
	}
	for limit := at + glance; skip >= -1 && at < limit; {
		v := readValue(s, blank.skip(s, at), bareValue)
		if v.text == "" || strings.IndexByte("|&;<>#", v.text[0]) >= 0 || oneOfFold(v.text, smallWords) || oneOfFold(v.text, nonSecrets) || v.text == Mask {
			break
		}
		at = min(len(s), v.start+len(v.text)+len(v.closing))
		if v.text[0] == '-' {
			if takesPublicValue(v.text) {
				at = bareValue.skip(s, blank.skip(s, at))
			}
			continue
		}
		isLast := endsLine(s, at) || quote.at(s, at) || strings.IndexByte("-|&;>/", byteAt(s, blank.skip(s, at))) >= 0
		isAddress := strings.Contains(v.text, "@") && strings.Contains(v.text, ".")
		if skip <= 0 && (isLast || level == token && skip == 0) && !isAddress && looksSecret(v.text, level) {
			return v.in(s)
		}
		skip--
	}
	return span{}
}

var publicFlags = strings.Fields("-u user username tenant subscription profile account id host hostname server")

func takesPublicValue(flag string) bool {
	for _, last := range publicFlags {
		if strings.HasSuffix(flag, last) {
			return true
		}
	}
	return false
}

// passArgument finds the X of OpenSSL's "-passin pass:X", under any flag.
func passArgument(s string, at int) span {
	start := at
	if quote.at(s, at-1) {
		start--
	}
	if byteAt(s, start-1) != ' ' || byteAt(s, notSpace.skipBack(s, start-1, start-glance)) != '-' {
		return span{}
	}
	from := at + len("pass:")
	v := readValue(s, from, bareValue)
	if start < at {
		v = readValue(s, start, bareValue)
	}
	if secret := v.in(s); secret.end > from && !isPlaceholder(upTo(s[max(from, secret.start):secret.end], glance)) {
		return span{max(from, secret.start), secret.end}
	}
	return span{}
}

var (
	// revisionPrograms take the hashes of commits.
	revisionPrograms = strings.Fields("git gh glab jj hg tig")
	// publicLabels are the ends of words that say that the next value identifies something.
	publicLabels = strings.Fields("commit commits sha sha1 sha256 hash digest sum rev revision ref head base parent tree blob " +
		"id ids session resume thread task")
	proseWords  = strings.Fields("the is was are in on to for and with")
	beforeValue = setOf(" =\"'\\")
)

// isUnknownOperand reports whether word is given to a command, and nothing in the command shows that it is harmless.
func isUnknownOperand(s string, word span) bool {
	end := beforeValue.skipBack(s, word.start, word.start-glance)
	if !strings.ContainsAny(s[end:word.start], " =") || !alnum.at(s, end-1) {
		return false
	}
	label := s[slug.skipBack(s, end, end-glance):end]
	for _, last := range publicLabels {
		if hasSuffixFold(label, last) && !asksForSecret(label) {
			return false
		}
	}
	// After a flag it is part of a command, even if a sentence quotes that.
	command, afterFlag := commandBefore(s, word.start), strings.HasPrefix(label, "--")
	for w := range strings.FieldsSeq(command) {
		w = w[strings.LastIndexAny(w, `/("'`)+1:]
		if oneOfFold(w, revisionPrograms) || !afterFlag && (oneOfFold(w, proseWords) || oneOfFold(w, smallWords)) {
			return false
		}
	}
	return letter.any(command)
}
