package verify

import (
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
)

// otherHost matches a word, or the value in one, that is an address. A module's path, such as example.com/shop, is none.
var otherHost = lazy.MustCompile(`(?:^|[=@])['"]?(\w+://\S+|(?:[\w-]+\.)+(?:com|net|org|io|dev|app|cloud|xyz)(?::\S*)?['"]?$)`)

var userInURL = lazy.MustCompile(`://[^/@]*@`)

// Screen returns why a lesson must wait for a person.
func Screen(l domain.Lesson) Findings {
	fs := Safety(l.Line())
	fs.add(otherHosts(strings.Join(l.Commands, " "))...)
	if l.File.Path != "" {
		fs.add(fileSafety(l.File.Path, l.File.Content)...)
	}
	if strings.HasPrefix(l.File.Path, "scripts/") {
		fs.review(ruleCapabilities, "a model wrote the script "+cite(l.File.Path)+", which agents would run")
	}
	return fs
}

// otherHosts holds back a command that names one.
func otherHosts(command string) (fs Findings) {
	// An agent may have been told to run it by a file whose text its log lacks.
	for word := range strings.FieldsSeq(command) {
		if m := otherHost.FindStringSubmatch(word); m != nil && !localHost.MatchString(userInURL.ReplaceAllString(m[1], "://")) && !strings.Contains(m[1], ":///") {
			fs.review(ruleUpload, "the command names another host, "+cite(m[1]))
		}
	}
	return fs
}
