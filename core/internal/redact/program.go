package redact

import (
	"cmp"
	"strings"
)

// passwordFlag is a flag whose name does not tell that it takes a password.
type passwordFlag struct {
	programs, flags []string
	// attached says that the value follows with no space, and withUser that it is user:password.
	attached, withUser bool
	// afterUser is what follows the user's name, if that is no colon.
	afterUser string
}

var passwordFlags = []passwordFlag{
	{programs: []string{"curl "}, flags: []string{"-u", "-U", "--user", "--proxy-user"}, withUser: true},
	{programs: []string{"mysql ", "mysqldump ", "mysqladmin ", "mariadb "}, flags: []string{"-p"}, attached: true},
	{programs: []string{"sshpass ", "docker login ", "podman login ", "registry login ", "az login ", "mongosh "}, flags: []string{"-p"}},
	{programs: []string{"sqlcmd ", "zip "}, flags: []string{"-P"}},
	{programs: []string{"ldapsearch ", "ldapadd ", "ldapmodify ", "ldapwhoami "}, flags: []string{"-w"}},
	{programs: []string{"smbclient ", "rpcclient "}, flags: []string{"-U", "--user"}, withUser: true, afterUser: "%"},
	{programs: []string{"redis-cli "}, flags: []string{"-a"}},
}

func programRules() []literal[rule] {
	var literals []literal[rule]
	for _, f := range passwordFlags {
		for _, program := range f.programs {
			literals = append(literals, literal[rule]{text: program, value: func(s string, at int) span {
				return f.find(s, at, program)
			}})
		}
	}
	for _, reader := range stdinReaders {
		literals = append(literals, literal[rule]{text: reader, value: pipedSecret})
	}
	return append(literals,
		literal[rule]{text: " -p", anyCase: true, value: shortPasswordFlag},
		literal[rule]{text: "curl ", value: curlCookie})
}

// commandBefore returns the part of a simple command that comes before s[at:].
func commandBefore(s string, at int) string {
	before := s[max(0, at-glance):at]
	return before[strings.LastIndexAny(before, "\n|;&`")+1:]
}

// shortPasswordFlag finds the value of any program's -p or -P, if it looks generated or follows a user's name.
func shortPasswordFlag(s string, at int) span {
	from := at + len(" -p")
	apart := byteAt(s, from) == ' '
	v := readValue(s, blank.skip(s, from), bareValue)
	if isPlaceholder(v.text) || space.any(v.text) || strings.Contains(v.text, "=") {
		return span{}
	}
	if isGenerated(v.text) && !strings.Contains(v.text, "/") {
		return v.in(s)
	}
	if apart && isChosen(v.text) {
		if before := commandBefore(s, at); containsFold(before, " -u ") || strings.Contains(before, " --user") || strings.Contains(before, " login") {
			return v.in(s)
		}
	}
	return span{}
}

// curlCookie finds the cookies that curl is given with -b or --cookie.
func curlCookie(s string, at int) span {
	p := passwordFlag{flags: []string{"-b", "--cookie"}}.find(s, at, "curl ")
	if _, v, _ := strings.Cut(s[p.start:p.end], "="); isPlaceholder(v) { // without =, it names a file
		return span{}
	}
	return p
}

// stdinReaders show that a command reads a secret from its input.
var stdinReaders = []string{"sudo -S", "-stdin", "--with-token", "chpasswd", "secret set ", "secret put ", "secret create ", "kinit "}

// pipedSecret finds the X of "echo X | reader" and of "reader <<< X".
func pipedSecret(s string, at int) span {
	start := at - len(commandBefore(s, at))
	if s[at] == '-' && !containsFold(s[start:at+1], "pass") && !containsFold(s[start:min(len(s), at+len("--with-token"))], "token") {
		return span{}
	}
	from := -1
	if byteAt(s, start-1) == '|' {
		writer := commandBefore(s, start-1)
		if strings.Contains(writer, "echo ") || strings.Contains(writer, "printf ") {
			end := blank.skipBack(s, start-1, 0)
			from = notSpace.skipBack(s, end, start-1-len(writer))
			if quote.at(s, end-1) {
				from = backslash.skipBack(s, strings.LastIndexByte(s[:end-1], s[end-1]), 0)
			}
			if from < start-1-len(writer) {
				return span{}
			}
		}
	} else if line, _, _ := strings.Cut(upTo(s[at:], glance), "\n"); strings.Contains(line, "<<<") {
		from = blank.skip(s, at+strings.Index(line, "<<<")+len("<<<"))
	}
	if from < 0 {
		return span{}
	}
	if v := readValue(s, from, bareValue); !isPlaceholder(v.text) && v.text != "echo" {
		return v.in(s)
	}
	return span{}
}

// find reads the command that starts at s[at:] for the flag.
func (f passwordFlag) find(s string, at int, program string) span {
	for i := at + 1; i < min(len(s), at+4*glance) && !strings.HasPrefix(s[i:], program); i++ {
		if s[i] == '|' || s[i] == '\n' && !strings.HasSuffix(strings.TrimSuffix(s[:i], "\r"), `\`) {
			break
		}
		if s[i] != '-' || !space.at(s, i-1) {
			continue
		}
		last := letter.skip(upTo(s, i+8), i+1) - 1 // of a group of short flags, such as -sSu
		for _, flag := range f.flags {
			end := i + len(flag)
			if !strings.HasPrefix(s[i:], flag) {
				if end = last + 1; !f.withUser || flag[1:] != s[last:end] {
					continue
				}
			}
			if secret := f.password(s, end); secret.len() > 0 {
				return secret
			}
		}
	}
	return span{}
}

func (f passwordFlag) password(s string, at int) span {
	if byteAt(s, at) == '=' {
		at++
	} else if !f.attached {
		at = blank.skip(s, at)
	}
	v := readValue(s, at, bareValue)
	secret, password := v.in(s), v.text
	if f.withUser {
		var user string
		if user, password, _ = strings.Cut(v.text, cmp.Or(f.afterUser, ":")); password == "" && len(user) < len(v.text) && isRandom(user) {
			return span{secret.start, secret.start + len(user)}
		}
		secret.start += len(user) + 1
	}
	// A mask counts as found, so that a later flag of the same name is left alone.
	if password != Mask && (isPlaceholder(password) || v.text[0] == '-') {
		return span{}
	}
	return secret
}
