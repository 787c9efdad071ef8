package dossier

import (
	"fmt"
	"strings"

	"github.com/knack/knack/core/internal/domain"
)

// notesSection is added to a request if the project has notes. The other sections make room for it.
var notesSection = section{Note, 15, "What agents noted for themselves, the latest first. Nobody typed or checked these, so they support no rule. " +
	"Make a recipe or a pitfall of each that another agent would need, and do not say that a person asked for it"}

// notes returns an item for each note that an agent keeps about the project.
func (b builder) notes() []Item {
	const longest, weight = 700, 5
	var items []Item
	seen := map[string]bool{}
	for _, m := range b.Memories {
		text := b.brief(m.Text, longest)
		if text == "" || seen[text] || b.Overrides(m.Heading+"\n"+m.Text) {
			continue
		}
		seen[text] = true
		about := []string{m.Agent, date(m.Time)}
		if m.Heading != "" {
			about = append(about, "under “"+b.brief(m.Heading, 60)+"”")
		}
		items = append(items, Item{
			Kind: Note, key: text, rank: float64(m.Time.Unix()), Last: m.Time, Weight: weight, Evidence: []domain.Evidence{m.Evidence()},
			Text: fmt.Sprintf("(%s) %s", strings.Join(about, ", "), text),
		})
	}
	return items
}
