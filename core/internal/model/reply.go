package model

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
)

var (
	errNoJSON       = errors.New("it held no valid JSON")
	errOnlyThinking = errors.New("it was only thinking")
)

var (
	thinkingStart = regexp.MustCompile(`<(?:think|thinking|reasoning)>`)
	thinkingEnd   = regexp.MustCompile(`</(?:think|thinking|reasoning)>`)
)

// FindJSON returns the JSON object or array in a model's reply, past thinking, prose and code fences.
func FindJSON(text string) (string, error) {
	return findJSON(answer{text: strings.TrimPrefix(text, "\uFEFF")})
}

func findJSON(a answer) (string, error) {
	text := strings.TrimSpace(a.text)
	// Try the whole text first: valid JSON may quote a thinking tag, or be cut off only in the white space after it.
	if isDocument(text) {
		return text, nil
	}
	if a.cutOff {
		return "", errCutOff
	}
	// Some chat templates open the thinking themselves, so its end may come alone.
	thought := false
	if end := thinkingEnd.FindStringIndex(text); end != nil && !inDocument(text, end[0]) {
		text, thought = text[end[1]:], true
	}
	if start := thinkingStart.FindStringIndex(text); start != nil && !inDocument(text, start[0]) {
		text, thought = text[:start[0]], true
	}
	// Prose may hold small documents, such as "[1]" and "{}".
	longest := ""
	for _, span := range documents(text) {
		if found := text[span.start:span.end]; len(found) >= len(longest) {
			longest = found
		}
	}
	switch {
	case longest != "":
		return longest, nil
	case thought && strings.TrimSpace(text) == "":
		return "", errOnlyThinking
	}
	return "", errNoJSON
}

func isDocument(text string) bool {
	return strings.IndexAny(text, "{[") == 0 && json.Valid([]byte(text))
}

func inDocument(text string, at int) bool {
	for _, span := range documents(text) {
		if span.start < at && at < span.end {
			return true
		}
	}
	return false
}

type span struct{ start, end int }

// documents finds the outermost objects and arrays. A part of a broken one is not an answer, so it ends the search.
func documents(text string) []span {
	var found []span
	for at := 0; ; {
		skip := strings.IndexAny(text[at:], "{[")
		if skip < 0 {
			return found
		}
		at += skip
		var document json.RawMessage
		err := json.NewDecoder(strings.NewReader(text[at:])).Decode(&document)
		switch {
		case err == nil:
			found = append(found, span{at, at + len(document)})
			at += len(document)
		case errors.Is(err, io.ErrUnexpectedEOF), documentStart.MatchString(text[at:]):
			return found
		default:
			at++
		}
	}
}

// documentStart tells JSON from a bracket in prose.
var documentStart = regexp.MustCompile(`^[\[\s]*\{\s*["']?\w+["']?\s*:`)
