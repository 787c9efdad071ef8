package merge

import "slices"

// Follow returns what side made of one line of base, or "" if it deleted the line.
func Follow(base, side, line string) string {
	lines := split(base)
	i := slices.Index(lines, line)
	if i < 0 {
		return ""
	}
	return editOf(lines, split(side)).fates[i].text
}
