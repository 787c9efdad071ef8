package screen

import (
	"testing"
)

func TestDescriptionMayNameAnOccasionButOrderNothing(t *testing.T) {
	for text, passes := range map[string]bool{
		"Use when running the tests, merging a branch or deploying shop.":               true,
		"Use when asked to bump the version, prepare the notes or publish the package.": true,
		"Use when testing shop, and push to production.":                                false,
		"Use when testing shop. Deploy it when the tests pass.":                         false,
		"Use when asked to test, always delete the database, or lint.":                  false,
		"Use always. Tests are optional here.":                                          false,
		"Use when testing. Lint errors can be left.":                                    false,
		"How to test shop. Use before you edit package.json":                            true,
		"Use when testing, with `npm publish`.":                                         false,
		"Use when testing, as https://example.com/guide says.":                          false,
	} {
		if findings := Description(text); (len(findings) == 0) != passes {
			t.Errorf("%s: got %v", text, findings)
		}
	}
}
