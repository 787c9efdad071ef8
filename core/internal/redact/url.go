package redact

import "strings"

var authority = printableBut("/\"'`<>\\")

// urlPassword finds the password in scheme://user:password@host, or a token
// that stands in the place of the user.
func urlPassword(s string, at int) span {
	from := at + len("://")
	// No other URL can start inside the authority, so this needs no bound.
	end := authority.skip(s, from)
	host := strings.LastIndexByte(s[from:end], '@')
	if host < 0 {
		return passwordWithSlash(s, from, end)
	}
	user, password, _ := strings.Cut(s[from:from+host], ":")
	switch {
	case strings.ContainsAny(user, "?#,"): // the @ belongs to something after the host
		return span{}
	case isRandom(user) && (password == "" || password == "x-oauth-basic"):
		return span{from, from + len(user)}
	case isPlaceholder(password):
		return span{}
	}
	return span{from + len(user) + 1, from + host}
}

// passwordWithSlash finds a base64 password whose slash was not escaped, which
// shows in a port that is no number.
func passwordWithSlash(s string, from, slash int) span {
	user, port, _ := strings.Cut(s[from:slash], ":")
	if digit.all(port) || byteAt(s, slash) != '/' {
		return span{}
	}
	from += len(user) + 1
	if end := base64.skip(s, from); byteAt(s, end) == '@' && isRandom(s[from:end]) {
		return span{from, end}
	}
	return span{}
}

// dsnPassword finds the password in user:password@tcp(host), from the @.
func dsnPassword(s string, at int) span {
	from := bareValue.skipBack(s, at, at-glance)
	if _, password, _ := strings.Cut(s[from:at], ":"); !isPlaceholder(password) {
		return span{at - len(password), at}
	}
	return span{}
}
