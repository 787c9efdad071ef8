package verify

import (
	"github.com/knack/knack/core/internal/runnable"
)

// Runnable checks the file that makes a skill runnable: its structure, what its
// prompt says or its commands do, and one invocation that has no effect.
func Runnable(file string) Findings {
	fs := content(file)
	if fs.Refused() {
		return fs // an error below might quote the secret
	}
	s, err := runnable.Parse([]byte(file))
	if err != nil {
		fs.Refuse(ruleFormat, err.Error())
		return fs
	}
	// YAML's escapes could hide from the check of the file what an agent is shown.
	fs.Add(content(string(s.Parameters))...)
	fs.Add(Safety(s.Prompt)...)
	for _, command := range s.Commands() {
		fs.Add(content(command)...)
		fs.Add(Command(command)...)
		fs.Add(otherHosts(command)...)
	}
	if err := s.Smoke("smoke"); err != nil && !fs.Refused() {
		fs.Refuse(ruleSmoke, err.Error())
	}
	return fs
}
