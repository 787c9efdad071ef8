package verify

import (
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
)

func isSecretFinding(f Finding) bool { return f.Rule == ruleSecret }

// Revised is [Skill] for a revision that stays on this machine. It does not object to a secret on a line that the live
// version has too: a newer rule may find one in what the person wrote, and that must not stop the skill's learning.
func Revised(name string, rev, live domain.Revision) Findings {
	if arrived(rev.Provenance) == nil { // an edit comes with only its files
		rev.Provenance = live.Provenance
	}
	found := Skill(name, rev)
	if !slices.ContainsFunc(found, isSecretFinding) {
		return found
	}
	added := map[string][]byte{}
	for path, content := range rev.Files {
		old, lines := strings.Split(string(live.Files[path]), "\n"), strings.Split(string(content), "\n")
		for i, line := range lines {
			if slices.Contains(old, line) && slices.ContainsFunc(Private(line), isSecretFinding) {
				lines[i] = ""
			}
		}
		added[path] = []byte(strings.Join(lines, "\n"))
	}
	return append(slices.DeleteFunc(found, isSecretFinding), secretsOf(Skill(name, domain.Revision{Files: added, Provenance: rev.Provenance}))...)
}

func secretsOf(found Findings) Findings {
	return slices.DeleteFunc(found, func(f Finding) bool { return !isSecretFinding(f) })
}

// Secrets returns the secrets in a revision's files.
func Secrets(name string, rev domain.Revision) (found Findings) {
	if rev.Imported == nil {
		return secretsOf(Skill(name, rev))
	}
	for _, file := range slices.Sorted(maps.Keys(rev.Files)) {
		found.Add(inFile(file, secretsOf(PrivateIn(rev, file)))...)
	}
	return found
}

// SecretAdvice tells the person what to do about a live version that seems to hold a secret. It is empty if there is none.
func SecretAdvice(name string, live domain.Revision) string {
	found := Secrets(name, live)
	if len(found) == 0 {
		return ""
	}
	return found.String() + "; the skill works on this machine, but is not exported or shared until you reword that line in its installed folder. " +
		"To erase the secret from its history too, add it to ingest.mask_patterns"
}
