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

// behindAlias returns the remote that one with an alias for a host stands for: the only other with its owner and name,
// or else the only one of those whose host the alias mentions. It returns "" if there is no such remote.
func behindAlias(remote string, all []string) string {
	alias, name, _ := strings.Cut(RemoteKey(remote), "/")
	if name = strings.TrimPrefix(name, "v3/"); !hasAliasHost(remote) || !strings.Contains(name, "/") {
		return ""
	}
	namesakes, mentioned := map[string]string{}, map[string]string{} // by host
	for _, other := range all {
		if host, otherName, _ := strings.Cut(RemoteKey(other), "/"); otherName == name && !hasAliasHost(other) {
			namesakes[host] = other
			if labels := strings.Split(host, "."); strings.Contains(alias, labels[len(labels)-2]) {
				mentioned[host] = other
			}
		}
	}
	if len(namesakes) > 1 {
		namesakes = mentioned
	}
	if len(namesakes) == 1 {
		for _, other := range namesakes {
			return other
		}
	}
	return ""
}
