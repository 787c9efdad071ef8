package identity

import (
	"net/url"
	"slices"
	"strings"
)

// Stores, bundles and hubs hold remotes in the form that [Remote] gives, so that form never changes.
// The functions here take remotes in that form, and say which of them name one repository.

const azureHost = "dev.azure.com"

var publicHosts = []string{"github.com", "gitlab.com", "bitbucket.org"}

// SameRemote reports whether two remotes are certain to name one repository, by the rules of a public host.
func SameRemote(a, b string) bool { return a != "" && publicSpelling(a) == publicSpelling(b) }

// RemoteKey returns a text that the spellings of one repository's remote share. Beyond [SameRemote], it goes by
// the habits of private servers. That is good enough to learn and to ignore by, but not to send sessions by.
func RemoteKey(remote string) string {
	host, name, ok := strings.Cut(publicSpelling(remote), "/")
	if !ok || host == "" {
		return remote
	}
	host = withoutService(host)
	// Bitbucket Server has [CONTEXT/]scm/PROJECT/NAME over HTTPS, and PROJECT/NAME over SSH. On GitLab, scm would be a group.
	parts := strings.Split(name, "/")
	if n := len(parts); (n == 3 || n == 4) && parts[n-3] == "scm" && host != azureHost && !strings.Contains(host, "gitlab") {
		parts = parts[n-2:]
	}
	return host + "/" + strings.Join(parts, "/")
}

func publicSpelling(remote string) string {
	host, name, ok := strings.Cut(remote, "/")
	if !ok || host == "" {
		return remote
	}
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	if public := withoutService(host); slices.Contains(publicHosts, public) {
		return public + "/" + name
	}
	if name, ok := azureName(host, name); ok {
		return azureHost + "/" + name
	}
	return host + "/" + name
}

// withoutService drops a first label that only says how a host is reached, as in ssh.github.com.
func withoutService(host string) string {
	if label, rest, _ := strings.Cut(host, "."); strings.Contains(rest, ".") && slices.Contains([]string{"ssh", "altssh", "www"}, label) {
		return rest
	}
	return host
}

// azureName returns ORGANISATION/PROJECT/REPOSITORY for a remote of Azure DevOps.
func azureName(host, name string) (string, bool) {
	if host == "ssh."+azureHost || host == "vs-ssh.visualstudio.com" {
		return strings.CutPrefix(name, "v3/")
	}
	if organisation, old := strings.CutSuffix(host, ".visualstudio.com"); old {
		name = organisation + "/" + strings.TrimPrefix(name, "defaultcollection/")
	} else if host != azureHost {
		return "", false
	}
	owner, repository, ok := strings.Cut(name, "/_git/")
	repository = strings.TrimPrefix(strings.TrimPrefix(repository, "_optimized/"), "_full/")
	if !strings.Contains(owner, "/") { // a repository that has its project's name may leave the project out
		owner += "/" + repository
	}
	return owner + "/" + repository, ok
}

// hasAliasHost reports whether a remote's host looks like a name from a person's SSH or git settings, such as
// work, github.com-work or work.github.com.
func hasAliasHost(remote string) bool {
	host, _, _ := strings.Cut(RemoteKey(remote), "/")
	labels := strings.Split(host, ".")
	return len(labels) == 1 || strings.ContainsAny(labels[len(labels)-1], "-_") ||
		slices.ContainsFunc(publicHosts, func(public string) bool {
			return strings.HasSuffix(host, "."+public) || strings.HasPrefix(host, public+".") && len(labels) == 3 && len(labels[2]) > 3
		})
}

// onlyAliased reports whether two remotes have the same owner and name, and the host of one may be an alias.
func onlyAliased(a, b string) bool {
	_, one, _ := strings.Cut(RemoteKey(a), "/")
	_, other, _ := strings.Cut(RemoteKey(b), "/")
	return strings.TrimPrefix(one, "v3/") == strings.TrimPrefix(other, "v3/") && (hasAliasHost(a) || hasAliasHost(b))
}

// behindAlias returns the remote that one with an alias for a host stands for: the only other with its owner and name
// whose host the alias is set to, or else mentions. It returns "" if there is none, since the name may be a server's own.
func behindAlias(remote string, all []string, sshHost func(alias string) string) string {
	alias, path, _ := strings.Cut(RemoteKey(remote), "/")
	name, onAzure := strings.CutPrefix(path, "v3/")
	if !hasAliasHost(remote) || !strings.Contains(name, "/") {
		return ""
	}
	found := map[string]string{} // by host
	for _, other := range all {
		host, otherName, _ := strings.Cut(RemoteKey(other), "/")
		if otherName != name || hasAliasHost(other) {
			continue
		}
		if set := sshHost(alias); set != "" && RemoteKey(set+"/"+path) == RemoteKey(other) || set == "" && (mentions(alias, host) || onAzure && host == azureHost) {
			found[host] = other
		}
	}
	if len(found) == 1 {
		for _, other := range found {
			return other
		}
	}
	return ""
}

var hostInitials = map[string]string{"github.com": "gh", "gitlab.com": "gl", "bitbucket.org": "bb"}

// mentions reports whether an alias is made from a host's name, as github-work and gh are from github.com.
func mentions(alias, host string) bool {
	const distinctive = 5 // a shorter name, such as git, is a part of many words
	labels := strings.Split(host, ".")
	name, words := labels[len(labels)-2], strings.FieldsFunc(alias, func(r rune) bool { return r == '-' || r == '_' || r == '.' })
	return alias == labels[0] || slices.Contains(words, name) || slices.Contains(words, hostInitials[host]) ||
		len(name) >= distinctive && strings.Contains(alias, name)
}
