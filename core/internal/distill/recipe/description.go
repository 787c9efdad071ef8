package recipe

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/lazy"
)

var (
	plainWords = lazy.MustCompile(`^[A-Z][a-z]+(?:[ /-][A-Za-z][A-Za-z0-9]*)*$`)
	linkWords  = observe.Set(`and at by for from in into of on to via with`)
	articles   = observe.Set(`a all an the`)
	// asides start what is said of one run.
	asides = observe.Set(`again after before confirm ensure final if re-run rerun retry see try verify`)
	// thirdPerson matches a first word such as "Runs" or "Pushes", and keeps its imperative.
	thirdPerson = lazy.MustCompile(`^(?:(\w+(?:sh|ch|x))es|(\w+[^s])s) `)
)

// agreedDescription returns what most sessions' descriptions of the uses have in common, or "" if that is not a verb and its object.
func agreedDescription(uses []use) string {
	var descriptions [][]string
	words, described := observe.Tally{}, observe.Roots{}
	for _, u := range uses {
		c := u.Call
		if len(c.Work()) > 1 || c.Description == "" {
			continue
		}
		described[c.Session.Family()] = true
		description := strings.Fields(thirdPerson.ReplaceAllString(c.Description, "$1$2 "))
		for _, word := range description {
			words.Add(strings.ToLower(word), c.Moment)
		}
		if len(c.Description) <= threshold.RecipeLabelLength && plainWords.MatchString(c.Description) {
			descriptions = append(descriptions, description)
		}
	}
	agreed := func(word string) bool {
		roots := len(words[strings.ToLower(word)])
		return roots >= threshold.Sessions && threshold.Reaches(roots, len(described), threshold.RecipeWord)
	}
	var best []string
	for _, description := range descriptions {
		if label := verbAndObject(description, agreed); len(label) > len(best) {
			best = label
		}
	}
	return strings.Join(best, " ")
}

// verbAndObject returns the first phrase of a description, if its verb and its last word are agreed, less the
// other words that are not. What follows tells of one task, unless it is agreed and says what the command reads.
func verbAndObject(description []string, agreed func(string) bool) []string {
	end := 1
	for end < len(description) && (linkWords[description[end]] || articles[description[end]]) {
		end++
	}
	object := end
	for end < len(description) && !linkWords[description[end]] && !asides[description[end]] {
		end++
	}
	if end == object || !agreed(description[0]) || asides[strings.ToLower(description[0])] || !agreed(description[end-1]) {
		return nil
	}
	label := slices.DeleteFunc(slices.Clone(description[:end]), func(word string) bool { return !agreed(word) && !linkWords[word] })
	label = slices.Compact(label)
	if rest := description[end:]; len(rest) > 1 && rest[0] == "from" && !slices.ContainsFunc(rest, func(word string) bool { return !agreed(word) }) {
		label = append(label, rest...)
	}
	return label
}
