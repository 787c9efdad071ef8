package winshell

import (
	"strings"

	"github.com/knack/knack/core/internal/lazy"
)

var cmdVariable = lazy.MustCompile(`%\w+%`)

// word reads up to the next blank or operator.
func (r *reader) word() (w Word) {
	start := r.at
	var value strings.Builder
	for !r.atEnd() && strings.IndexByte(" \t\r>", r.script[r.at]) < 0 {
		switch c := r.script[r.at]; {
		case c == '<':
			r.broken = true
		case c == '"', c == '\'' && r.dialect == PowerShell:
			r.quoted(&w, &value)
		case c == '`' && r.dialect == PowerShell, c == '^' && r.dialect == Cmd:
			r.escape(&value)
		case r.dialect == PowerShell && strings.IndexByte("@$({", c) >= 0:
			r.expansion(&w, &value)
		default:
			value.WriteByte(c)
			r.at++
		}
	}
	w.Source, w.Value = r.script[start:r.at], value.String()
	w.Expands = w.Expands || r.dialect == Cmd && cmdVariable.MatchString(w.Value)
	// Quoted text may be a pattern or a message, whose backslashes are its own.
	if w.Text = w.Value; !w.Quoted || HasDrive(w.Value) {
		w.Text = slashed(w.Value)
	}
	return w
}

// escape reads an escape character and the one after it.
func (r *reader) escape(value *strings.Builder) {
	if r.at++; r.at == len(r.script) {
		r.broken = true
		return
	}
	c := r.script[r.at]
	if i := strings.IndexByte("nrt", c); i >= 0 && r.dialect == PowerShell {
		c = "\n\r\t"[i]
	}
	value.WriteByte(c)
	r.at++
}

// quoted reads a string, in which a doubled quote stands for one.
func (r *reader) quoted(w *Word, value *strings.Builder) {
	quote := r.rest()[:1]
	expands := quote == `"` && r.dialect == PowerShell
	r.at, w.Quoted = r.at+1, true
	for r.at < len(r.script) && !r.broken {
		switch c := r.script[r.at]; {
		case r.take(quote + quote):
			value.WriteString(quote)
		case r.take(quote):
			return
		case expands && c == '`':
			r.escape(value)
		default:
			w.Expands = w.Expands || expands && c == '$' && !strings.HasPrefix(r.rest(), `$"`)
			value.WriteByte(c)
			r.at++
		}
	}
	r.broken = true
}

// expansion reads a here-string, code in brackets, or the sign that starts a variable.
func (r *reader) expansion(w *Word, value *strings.Builder) {
	switch c := r.script[r.at]; {
	case r.take("@'\n"), r.take("@'\r\n"):
		r.hereString("\n'@", w, value)
	case r.take("@\"\n"), r.take("@\"\r\n"):
		r.hereString("\n\"@", w, value)
	case c == '(', c == '{':
		w.Expands = true
		value.WriteString(r.group())
	default:
		w.Expands = w.Expands || c == '$'
		value.WriteByte(c)
		r.at++
	}
}

func (r *reader) hereString(end string, w *Word, value *strings.Builder) {
	text, _, found := strings.Cut(r.rest(), end)
	if !found {
		r.broken = true
		return
	}
	r.at, r.marked, w.Quoted = r.at+len(text)+len(end), true, true
	value.WriteString(strings.TrimSuffix(text, "\r"))
}

// group returns the text from an opening bracket to the one that closes it.
func (r *reader) group() string {
	start, depth := r.at, 0
	var ignored strings.Builder
	for r.at < len(r.script) && !r.broken {
		switch r.script[r.at] {
		case '"', '\'':
			r.quoted(new(Word), &ignored)
			continue
		case '(', '{':
			depth++
		case ')', '}':
			depth--
		}
		if r.at++; depth == 0 {
			return r.script[start:r.at]
		}
	}
	r.broken = true
	return ""
}
