package redact

import "strings"

var secretWords = strings.Fields("password passwd passphrase secret token credential _key -key apikey _pw _pass")

// Answer masks what a command printed if that is a bare value and the command asked for a secret, as "printenv API_TOKEN" does.
// Nothing in such an output shows what it is. The result must still go through [Redactor.Text].
func Answer(command, output string) string {
	const mostLines, longest = 4, 8 * glance
	if len(output) > longest || len(command) > 2*glance || strings.Count(output, "\n") > mostLines {
		return output
	}
	var found []span
	at := 0
	for line := range strings.Lines(output) {
		v := strings.TrimSpace(line)
		isValue := notSpace.all(v) && !isPath(v) && !hasExtension(v) && (isChosen(v) || isGenerated(v) || isRandom(v) && !isWordy(v))
		if isValue && asksForSecret(command) {
			start := at + strings.Index(line, v)
			found = append(found, span{start, start + len(v)})
		}
		at += len(line)
	}
	if len(found) == 0 {
		return output
	}
	var b strings.Builder
	writeMasked(&b, output, span{0, len(output)}, found)
	return b.String()
}

func asksForSecret(command string) bool {
	if strings.Contains(command, "git ") && !strings.Contains(command, "git config") { // it prints hashes and branches
		return false
	}
	for _, word := range secretWords {
		if containsFold(command, word) {
			return true
		}
	}
	return false
}
