package ui

import (
	"fmt"
	"html/template"
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

func functions() template.FuncMap {
	return template.FuncMap{
		"ago": ago, "clip": clip, "count": count, "diff": parseDiff, "inline": inline, "number": number,
		"plain": plain, "prose": prose, "project": projectName, "sentence": sentence, "short": short, "span": span, "subject": subject,
		"eventURL": eventURL, "skillURL": skillURL, "trajectoryURL": trajectoryURL,
		"spentTime": spentTime, "spentTokens": spentTokens,
		"states": statesOf, "stepURL": stepURL, "viewLine": viewLine,
		"rfc3339": func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
	}
}

func skillURL(name string) string { return "/skills/" + url.PathEscape(name) }

func trajectoryURL(agent, id string) string {
	return "/trajectories/" + url.PathEscape(agent) + "/" + url.PathEscape(id)
}

func eventURL(agent, trajectory, event string) string {
	return trajectoryURL(agent, trajectory) + "?event=" + url.QueryEscape(event) + "#cited"
}

func number(n int) string { return humanize.Comma(int64(n)) }

func count(n int, noun string) string { return number(n) + " " + english.PluralWord(n, noun, "") }

// ago is relative for recent times, and a date for others.
func ago(t time.Time) string {
	switch since := time.Since(t); {
	case since < -time.Minute || since > 14*24*time.Hour:
		return t.UTC().Format("2 Jan 2006")
	case since < time.Minute:
		return "just now"
	}
	return humanize.Time(t)
}

func span(seconds int) string {
	switch minutes := (seconds + 30) / 60; {
	case seconds < 90:
		return fmt.Sprintf("%d s", seconds)
	case minutes < 60:
		return fmt.Sprintf("%d min", minutes)
	default:
		return fmt.Sprintf("%d h %d min", minutes/60, minutes%60)
	}
}

func projectName(id string) string {
	if id == "" {
		return "personal"
	}
	return path.Base(strings.ReplaceAll(id, `\`, "/"))
}

func short(commit string) string { return commit[:min(len(commit), 7)] }

func subject(message string) string {
	first, _, _ := strings.Cut(message, "\n")
	return first
}

// clip returns the start of a text, on one line.
func clip(most int, text string) string {
	runes := []rune(plain(strings.Join(strings.Fields(text), " ")))
	if len(runes) > most {
		return strings.TrimSpace(string(runes[:most])) + "…"
	}
	return string(runes)
}

var terminalCode = regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]")

// plain drops a terminal's colours, and spells out the characters that would hide or reorder text.
func plain(text string) string {
	if !strings.ContainsFunc(text, isUnseen) {
		return text
	}
	var out strings.Builder
	for _, r := range terminalCode.ReplaceAllString(text, "") {
		if isUnseen(r) {
			fmt.Fprintf(&out, "‹%U›", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func isUnseen(r rune) bool {
	const joiner, nonJoiner = '\u200d', '\u200c' // emoji and several scripts need them
	if r < unicode.MaxASCII {
		return r < ' ' && r != '\n' && r != '\t' && r != '\r'
	}
	return unicode.In(r, unicode.Cc, unicode.Cf) && r != joiner && r != nonJoiner
}

// sentence shows a message of the hub's as prose, with what it has in backquotes as code.
func sentence(message string) template.HTML {
	var out strings.Builder
	if first, _, _ := strings.Cut(message, " "); first != "" && !strings.ContainsFunc(first, func(r rune) bool { return r < 'a' || r > 'z' }) {
		message = strings.ToUpper(message[:1]) + message[1:]
	}
	parts := strings.Split(template.HTMLEscapeString(plain(message)), "`")
	for i, part := range parts {
		switch {
		case i%2 == 0:
			out.WriteString(part)
		case i == len(parts)-1:
			out.WriteString("`" + part)
		default:
			out.WriteString("<code>" + part + "</code>")
		}
	}
	return template.HTML(out.String())
}
