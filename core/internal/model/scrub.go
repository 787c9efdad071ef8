package model

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/knack/knack/core/internal/redact"
)

// scrubber returns opts.Scrub, made to mask the configured keys too, whatever their form.
func scrubber(opts Options) func(string) string {
	// Local servers are given keys such as "none" and "ollama", which are also words.
	const shortestKey = 8
	cfg := opts.Config
	var pairs []string
	for _, key := range []string{cfg.LLM.APIKey, cfg.Agents.Split.APIKey, cfg.Agents.Edit.APIKey, cfg.Embedding.APIKey} {
		if len(key) >= shortestKey {
			pairs = append(pairs, key, redact.Mask)
		}
	}
	keys := strings.NewReplacer(pairs...)
	if opts.Scrub == nil {
		return keys.Replace
	}
	return func(text string) string { return opts.Scrub(keys.Replace(text)) }
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// scrubStrings scrubs each string of a document by itself, so that it stays JSON and keeps its order.
func scrubStrings(document json.RawMessage, scrub func(string) string) json.RawMessage {
	return jsonString.ReplaceAllFunc(document, func(literal []byte) []byte {
		var text string
		if json.Unmarshal(literal, &text) == nil {
			if masked := scrub(text); masked != text {
				return []byte(quote(masked))
			}
		}
		return literal
	})
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

// excerpt returns text on one line of at most limit characters.
func excerpt(text string, limit int) string {
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) > limit {
		return string(line[:limit]) + "…"
	}
	return string(line)
}
