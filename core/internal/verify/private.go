package verify

// Private finds what must not leave the machine in any file: a secret, or a path in someone's home folder.
func Private(text string) Findings {
	fs := secrets(text)
	if at := personalPath(text); at >= 0 {
		fs.Refuse(rulePersonalPath, onLine(text, at, "a path in someone's home folder"))
	}
	return fs
}
