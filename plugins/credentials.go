package plugins

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/knack/knack/sdk/adapter"
)

// credentialNames are files and folders that hold credentials wherever they lie.
var credentialNames = []string{
	".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".password-store", "keyrings", "keychains",
	".netrc", ".git-credentials", ".npmrc", ".pypirc", ".pgpass", ".env", "signing.key",
	"auth.json", "credentials.json", ".credentials.json", "oauth_creds.json", "secrets.json", "secrets.yaml",
}

// secretWords mark a name in a manifest, whatever its case and punctuation.
var secretWords = []string{"secret", "credential", "password", "passwd", "apikey", "privatekey", "accesstoken", "refreshtoken", "authtoken"}

var (
	// closedPlaces are refused in a manifest only, since a person's own folders may have such names.
	closedPlaces = []string{"gcloud", "gh", ".knack", "$knack_home", "$gnupghome", "$kubeconfig", "$docker_config"}
	closedTables = regexp.MustCompile(`(?i)(^|_)(o?auth|accounts?|cookies|logins|tokens?)$`)
)

// HoldsCredentials reports whether path is, or lies below, a well-known place
// for credentials. No adapter is given such a file, trusted or not.
func HoldsCredentials(path string) bool {
	return slices.ContainsFunc(segments(path), func(name string) bool { return slices.Contains(credentialNames, name) })
}

func segments(path string) []string {
	return strings.FieldsFunc(strings.ToLower(path), func(r rune) bool { return r == '/' || r == '\\' })
}

func namesSecret(name string) bool {
	name = strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(name))
	return slices.ContainsFunc(secretWords, func(word string) bool { return strings.Contains(name, word) })
}

// checkPlaces refuses a manifest that would have the host read or write where no adapter may.
func checkPlaces(m adapter.Manifest) error {
	places := slices.Concat(m.Instructions...)
	for _, f := range m.Formats {
		places = append(places, f.Files...)
		for _, l := range f.Locations {
			for _, path := range l.Path {
				places = append(places, strings.TrimSuffix(path+"/"+l.Glob, "/"))
			}
		}
	}
	for _, memory := range m.Memories {
		for _, path := range memory.Path {
			places = append(places, path+"/"+memory.Glob, path+"/"+memory.FolderFile)
		}
	}
	for _, t := range m.Targets {
		places = append(places, slices.Concat(t.Paths()...)...)
	}
	for _, s := range m.Setup.Settings {
		places = append(places, slices.Concat(s.Paths...)...)
	}
	for _, r := range m.Setup.Refusals {
		places = append(places, slices.Concat(r.Paths...)...)
	}
	for _, p := range m.Setup.Plugins {
		places = append(places, p.Path...)
	}
	for _, place := range places {
		names := segments(place)
		switch {
		case HoldsCredentials(place) || namesSecret(place) || slices.ContainsFunc(names, func(name string) bool { return slices.Contains(closedPlaces, name) }):
			return fmt.Errorf("it asks for %q, where credentials are kept, and no adapter is granted that", place)
		case strings.HasPrefix(place, "/") || slices.Contains(names, ".."):
			return fmt.Errorf("it asks for %q, and a path may not be absolute or climb out of its start", place)
		case strings.ContainsFunc(place, func(r rune) bool { return !unicode.IsPrint(r) }):
			return fmt.Errorf("it asks for %q, which is not printable", place)
		}
	}
	return nil
}

// checkSecrets refuses a table, or a column of one, whose name says that it holds credentials.
func checkSecrets(t adapter.Table) error {
	if namesSecret(t.Name) || closedTables.MatchString(t.Name) {
		return fmt.Errorf("it asks for the table %q, where credentials are kept, and no adapter is granted that", t.Name)
	}
	for _, column := range t.Columns {
		if namesSecret(column) || strings.EqualFold(column, "token") {
			return fmt.Errorf("it asks for the column %q of %q, where credentials are kept, and no adapter is granted that", column, t.Name)
		}
	}
	return nil
}
