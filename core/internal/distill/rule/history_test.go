package rule

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/knack/knack/core/internal/distill/observe"
)

// TestHistoryMissesNoLaterStatement holds the search by subject equal to comparing every pair.
func TestHistoryMissesNoLaterStatement(t *testing.T) {
	forms := []string{
		"Always use %s.", "Never use %s.", "Use %s for installs from now on.", "We use %s now.", "%s is fine now.", "We no longer need %s.",
		"Always indent with %s.", "Name branches %s from now on.", "Always open pull requests against %s.", "You can use %s again.",
	}
	things := []string{"npm", "pnpm", "uv", "python3.9", "python3.12", "2", "4", "force-pushing", "force push", "feat/x", "feature/x", "main", "develop"}
	random := rand.New(rand.NewPCG(1, 2))
	say := func(order int) *statement {
		text := fmt.Sprintf(forms[random.IntN(len(forms))], things[random.IntN(len(things))])
		return &statement{&observe.Prompt{Index: order}, &sentenceReading{text: text, form: lasting}, order, stanceOf(text)}
	}
	replaced := 0
	for range 3000 {
		earlier, later := say(0), say(1)
		text := normal(later.text)
		revises := reviser{later, revisionsIn(later.text), updates.MatchString(text)}
		want := later.stance.overrules(earlier.stance) || mayRevise(text) && revises.ends(earlier.stance)
		if got := historyOf([]*statement{earlier, later}).replaces(earlier, earlier.stance); got != want {
			t.Errorf("%q, then %q: got %t, want %t", earlier.text, later.text, got, want)
		} else if got {
			replaced++
		}
	}
	if replaced < 100 {
		t.Errorf("only %d statements were replaced", replaced)
	}
}
