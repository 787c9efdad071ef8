package modeltest

import (
	"regexp"
	"strings"
)

var (
	citation  = regexp.MustCompile(`\{\{([lcehpn]) (.+?)\}\}`)
	itemStart = regexp.MustCompile(`(?m)^\[`)
)

// Cite fills in a writer's reply to a request. Each {{KIND WORDS}} in it becomes the ID
// of the first item that has those words and whose ID starts with that letter, or else "none".
func Cite(request, reply string) string {
	items := itemStart.Split(request, -1)[1:]
	return citation.ReplaceAllStringFunc(reply, func(found string) string {
		m := citation.FindStringSubmatch(found)
		for _, item := range items {
			if id, text, _ := strings.Cut(item, "] "); strings.HasPrefix(id, m[1]+"-") && strings.Contains(text, m[2]) {
				return id
			}
		}
		return "none"
	})
}
