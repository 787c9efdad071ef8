package redact

import "strings"

// listingPrefix is what a diff or a numbered listing puts before a line, and the line's indent.
var listingPrefix = setOf(digitChars + " \t+-→|")

// isSecretKind reports whether s[at:] is the Secret of "kind: Secret".
func isSecretKind(s string, at int) bool {
	return strings.HasPrefix(s[at:], "Secret") && !letter.at(s, at+len("Secret")) &&
		(strings.HasSuffix(s[:at], "kind: ") || strings.HasSuffix(s[:at], `"kind": "`))
}

// manifestValues reports each value under data or stringData in a Kubernetes Secret, in YAML or indented JSON.
func manifestValues(s string, add func(span)) {
	from := 0
	for document := range strings.SplitAfterSeq(s, "---\n") {
		if strings.Contains(document, "kind: Secret") || strings.Contains(document, `"kind": "Secret"`) {
			dataValues(s, span{from, from + len(document)}, add)
		}
		from += len(document)
	}
}

func dataValues(s string, document span, add func(span)) {
	const outside = -1
	dataIndent, at := outside, document.start
	for line := range strings.Lines(s[document.start:document.end]) {
		indent := listingPrefix.skip(line, 0)
		key, rest, isField := strings.Cut(line[indent:], ":")
		switch key = strings.Trim(key, `"`); {
		case dataIndent == outside || indent <= dataIndent:
			if dataIndent = outside; isField && (key == "data" || key == "stringData") {
				dataIndent = indent
			}
		case isField && dottedSlug.all(key):
			v := readValue(s, blank.skip(s, at+len(line)-len(rest)), bareValue)
			if isBlockStart(v.text) {
				add(block(s, at+indent, v.start+len(v.text)))
			} else if !isPlaceholder(v.text) {
				add(v.in(s))
			}
		}
		at += len(line)
	}
}
