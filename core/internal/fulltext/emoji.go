package fulltext

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/core/internal/skillmd"
)

// These invisible characters say how to draw an emoji. Texts are compared without them, since copying often loses them.
const asText, asPicture, joiner = '\ufe0e', '\ufe0f', '\u200d'

// shown returns the excerpt of an event's text, with its emoji as they were written.
func (at span) shown(e domain.Event, text string) string {
	raw := rawTextOf(e)
	if !strings.ContainsRune(raw, asPicture) && !strings.ContainsRune(raw, asText) && !strings.ContainsRune(raw, joiner) {
		return at.excerpt(text)
	}
	whole := skillmd.VisibleBut(redact.Uncoloured(raw), drawsEmoji)
	// Whole is text with some invisible characters added. Each moves what follows it.
	for i, r := range whole {
		if i > at.end {
			break
		} else if skillmd.Invisible(r) {
			if i <= at.start {
				at.start += utf8.RuneLen(r)
			}
			at.end += utf8.RuneLen(r)
		}
	}
	return at.excerpt(whole)
}

// drawsEmoji allows one selector after a symbol or in a keycap, and one joiner between two symbols. A longer run could hide
// a message, and so could the invisible letters in a region's flag.
func drawsEmoji(before string, r rune, after string) bool {
	const keycap = '\u20e3'
	next, _ := utf8.DecodeRuneInString(after)
	switch r {
	case asText, asPicture:
		last, _ := utf8.DecodeLastRuneInString(before)
		return isSymbol(last) || (next == keycap && strings.ContainsRune("0123456789#*", last))
	case joiner:
		last, _ := utf8.DecodeLastRuneInString(strings.TrimSuffix(before, string(asPicture)))
		return isSymbol(last) && isSymbol(next)
	}
	return false
}

func isSymbol(r rune) bool {
	return r > unicode.MaxASCII && r != utf8.RuneError && (unicode.IsSymbol(r) || strings.ContainsRune("ℹ‼⁉〰〽", r))
}
