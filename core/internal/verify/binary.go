package verify

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/skillmd"
)

// mediaStarts holds how an image, a font or a PDF starts, by its extension.
var mediaStarts = map[string][]string{
	".png": {"\x89PNG"}, ".jpg": {"\xff\xd8\xff"}, ".jpeg": {"\xff\xd8\xff"}, ".gif": {"GIF8"}, ".webp": {"RIFF"}, ".ico": {"\x00\x00\x01\x00"},
	".ttf": {"\x00\x01\x00\x00", "true"}, ".otf": {"OTTO", "\x00\x01\x00\x00"}, ".woff": {"wOFF"}, ".woff2": {"wOF2"}, ".pdf": {"%PDF-"},
}

// isMedia reports whether a file is an image, a font or a PDF, by both its name and its first bytes.
func isMedia(name string, content []byte) bool {
	return slices.ContainsFunc(mediaStarts[strings.ToLower(path.Ext(name))], func(start string) bool {
		return len(content) >= len(start) && string(content[:len(start)]) == start
	}) && !domain.IsText(content)
}

// readable returns a file as the checks read it: UTF-8 with Unix line ends, with no byte order mark, and
// without the invisible parts of emoji. If the file is not text, it returns the parts that are.
func readable(content []byte) (text string, isText bool) {
	if decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content); err == nil {
		content = decoded
	}
	if !domain.IsText(content) {
		return strings.ToValidUTF8(string(content), "\n"), false
	}
	return skillmd.PlainEmoji(strings.ReplaceAll(string(content), "\r\n", "\n")), true
}

// guessingRule matches the rules of gitleaks that go by a value's surroundings, and so also match the examples in a manual.
var guessingRule = lazy.MustCompile(`^(?:generic-|curl-|jwt|kubernetes-|hashicorp-tf-password|nuget-config)`)

// credentialIn refuses a private key, or a token in the exact form that some service issues.
func credentialIn(text string) (found Findings) {
	suspect := suspectLines(text)
	if suspect == "" {
		return nil
	}
	detector, err := gitleaks()
	if err != nil {
		found.Refuse(ruleSecret, err.Error())
		return found
	}
	first, kind := len(text), ""
	for _, leak := range detector.DetectString(setApart(suspect)) {
		at := max(0, strings.Index(text, leak.Secret))
		if !guessingRule.MatchString(leak.RuleID) && (at < first || at == first && leak.RuleID < kind) {
			first, kind = at, leak.RuleID
		}
	}
	if kind != "" {
		found.Refuse(ruleSecret, onLine(text, first, "a secret ("+kind+")"))
	}
	return found
}
