package dossier

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/knack/knack/core/internal/distill/codec"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/rule"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/sdk/adapter"
)

// Said is what a person typed in one prompt, or the part of a long prompt that may say how to work.
type Said struct {
	observe.Prompt
	Sentences []string
	// Corrects says that it stopped the agent, or that the agent then admitted a mistake or noted it down.
	Corrects bool

	words map[string]bool
}

func (s Said) text() string { return strings.Join(s.Sentences, " ") }

const insisting = `\b(?:always|never|(?:^|[^i] )(?:don['’]?t|do not)|should(?:n['’]?t| not)|must|stop|remember|every time|each time|prefer|avoid|rule|convention|supposed to|told you|` +
	`nunca|sempre|siempre|jamais|toujours|immer|niemals|lembre|recuerda)\b|不要|[別别]再|記得|记得|以後|以后|每次|必須|必须|禁止|一律|常に|必ず|ないで|항상|하지 ?마|никогда|всегда`

var (
	// insists matches the words with which people say how to work, and directive also those with which they may. They only order the items.
	insists   = lazy.MustCompile(`(?i)` + insisting)
	directive = lazy.MustCompile(`(?i)` + insisting + `|\b(?:should|instead|again|only|unless|make sure|ensure|forgot|missed|why (?:did|are|do) you|we (?:use|have|do|need|keep)|` +
		`before|after|não|nicht|deve|debe)\b|不用|不能|應該|应该|先.{1,20}再`)
	// concedes matches a reply in which an agent takes a correction.
	concedes  = lazy.MustCompile(`(?i)^.{0,80}(?:you(?:['’]re| are) (?:\w+ )?right|sorry|apolog|my (?:mistake|bad)|\bnoted\b|going forward|raz[ãó][on]|desculp|抱歉|[說说]得[對对]|你是[對对])`)
	notesFile = lazy.MustCompile(`(?i)(?:^|[/\\])(?:agents|claude|gemini|memory)\.md$|[/\\]memory[/\\]`)
	workflow  = rule.Content(`branch commit pr push merge test review release version changelog lint format docs worktree issue build deploy migration ci draft`)
)

// Words returns the words that carry a text's meaning. Scripts with no spaces give each pair of characters.
func Words(text string) map[string]bool {
	unspaced := func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) }
	pairs, last := map[string]bool{}, ' '
	words := rule.Content(strings.Map(func(r rune) rune {
		if r < 0x80 || !unspaced(r) {
			last = ' '
			return r
		}
		if last != ' ' {
			pairs[string([]rune{last, r})] = true
		}
		last = r
		return ' '
	}, text))
	maps.Copy(words, pairs)
	return words
}

// Shared counts the words that two sets have in common.
func Shared(a, b map[string]bool) int {
	n := 0
	for word := range a {
		if b[word] {
			n++
		}
	}
	return n
}

// statements returns an item for each thing that people typed, with its near repeats, and one for each phrase that recurs in other words.
func (b builder) statements() []Item {
	var all []Said
	for _, prompt := range rule.Typed(b.Project) {
		if said, ok := b.said(prompt); ok {
			all = append(all, said)
		}
	}
	tools := maps.Clone(workflow)
	for _, head := range b.Project.Heads() {
		if steps := b.Project.Steps(head); isWorthShowing(steps[0]) && observe.CountRoots(observe.Moments(steps)) > 1 {
			maps.Copy(tools, rule.Content(head))
		}
	}
	var items []Item
	for _, group := range groupAlike(all) {
		items = append(items, b.statement(group, tools))
	}
	return append(items, b.phrases(all, tools)...)
}

func (b builder) said(prompt observe.Prompt) (Said, bool) {
	const longest, pasted = 450, 3000 // bytes
	said := Said{Prompt: prompt}
	if len(prompt.Text) > pasted {
		prompt.Text = strings.ToValidUTF8(prompt.Text[:longest], "")
	}
	if said.Sentences = rule.Sentences(prompt); len(said.text()) > longest {
		size := 0
		said.Sentences = slices.DeleteFunc(slices.Clone(said.Sentences), func(sentence string) bool {
			if size > longest || len(sentence) > longest || !directive.MatchString(sentence) {
				return true
			}
			size += len(sentence)
			return false
		})
	}
	said.words = Words(said.text())
	x := exchangeOf(prompt.Moment)
	said.Corrects = x.corrects || concedes.MatchString(b.brief(x.reply, 120))
	// "Yes" and "merged" say nothing.
	return said, len(said.words) > 1 || len(said.words) == 1 && directive.MatchString(said.text())
}

// exchange is what happened around a prompt.
type exchange struct {
	// corrects says that the prompt stopped the agent, or that the agent noted it down.
	corrects bool
	// deed is the start of what the agent had just done, and reply that of its answer.
	deed, reply string
}

const longestDeed, longestReply = 90, 150

func exchangeOf(prompt observe.Moment) exchange {
	code := func(c *codec.Coder, x *exchange) {
		c.Bool(&x.corrects)
		c.String(&x.deed)
		c.String(&x.reply)
	}
	return observe.Recall(prompt.Session, code, func() exchange {
		before, after := around(prompt)
		return exchange{stoppedAgent(before) || notesDown(after), startOf(lastDeed(before), longestDeed), startOf(replyTo(prompt, ""), longestReply)}
	}, "exchange", strconv.Itoa(prompt.Position()))
}

func lastDeed(before []domain.Event) string {
	for _, e := range slices.Backward(before[max(0, len(before)-12):]) {
		switch e.Type {
		case adapter.PromptEvent:
			return ""
		case adapter.CommandEvent:
			return "run " + e.Command
		case adapter.EditEvent:
			return "edited " + e.Path
		}
	}
	return ""
}

func stoppedAgent(before []domain.Event) bool {
	for _, e := range slices.Backward(before[max(0, len(before)-3):]) {
		if e.Type == adapter.InterruptEvent || e.Status == adapter.Denied {
			return true
		} else if e.Type == adapter.PromptEvent {
			break
		}
	}
	return false
}

// notesDown reports whether the agent's first edit after a prompt was to its own instructions or memory.
func notesDown(after []domain.Event) bool {
	for _, e := range first(after, 20) {
		if e.Type == adapter.PromptEvent || e.Type == adapter.EditEvent {
			return notesFile.MatchString(e.Path)
		}
	}
	return false
}

// groupAlike puts together the statements that share most of their words, unless one says the opposite of the other.
func groupAlike(all []Said) [][]Said {
	const mostCompared = 50 // groups for each word, so that the time grows no faster than the prompts
	var groups [][]Said
	having := map[string][]int{}
	for _, said := range all {
		place := len(groups)
		for word := range said.words {
			for _, i := range having[word] {
				other := groups[i][0]
				if n := Shared(said.words, other.words); i < place && 10*n >= 7*(len(said.words)+len(other.words)-n) &&
					!rule.Opposed(said.text(), other.text()) && (n == len(said.words) || !slices.ContainsFunc(said.Sentences, rule.IsLasting)) {
					place = i
				}
			}
		}
		if place == len(groups) {
			groups = append(groups, nil)
			for word := range said.words {
				if len(having[word]) < mostCompared {
					having[word] = append(having[word], place)
				}
			}
		}
		groups[place] = append(groups[place], said)
	}
	return groups
}

func newStatement(key string, group []Said) Item {
	moments := make([]observe.Moment, len(group))
	for i, said := range group {
		moments[i] = said.Moment
	}
	item := newItem(Statement, key, moments)
	item.Said = group
	return item
}

func (b builder) statement(group []Said, tools map[string]bool) Item {
	item := newStatement(group[0].text(), group)
	said := group[len(group)-1]
	text := said.text()
	item.rank = 1.5*math.Log2(float64(item.Sessions)) + float64(min(3, Shared(said.words, tools))) - float64(len(text))/250
	if insists.MatchString(text) {
		item.rank += 2
	}
	if directive.MatchString(text) {
		item.rank++
	}
	if strings.HasSuffix(text, "?") {
		item.rank -= 0.5
	}
	if item.Sessions > 1 {
		item.Weight = 2
	}
	if said.Corrects {
		item.rank, item.Weight = item.rank+1.5, 3
	}
	if slices.ContainsFunc(said.Sentences, rule.IsLasting) {
		item.rank, item.Weight = item.rank+5, domain.RewriteWeight
	}
	if said.After == 0 {
		item.rank-- // a session's opening prompt is mostly its task
	}
	item.cite(domain.Statement, said.Moment)
	item.Text = fmt.Sprintf("(%s) “%s”", item.support(), b.brief(text, 600))
	if item.Sessions == 1 {
		item.Text = fmt.Sprintf("(%s) “%s”", date(item.Last), b.brief(text, 600))
	}
	if len(text) < 160 && (said.Corrects || insists.MatchString(text)) {
		item.Text += b.occasion(said)
	}
	return item
}

// occasion says what the agent had just done, and how it took the correction.
func (b builder) occasion(said Said) (text string) {
	x := exchangeOf(said.Moment)
	if x.deed != "" {
		text = "\n  the agent had just " + b.brief(x.deed, longestDeed)
	}
	if reply := b.brief(x.reply, longestReply); concedes.MatchString(reply) && !b.Instructs(reply) {
		text += "\n  agent: " + reply
	}
	return text
}

// phrases finds the pairs of words that people keep typing in prompts that otherwise differ:
// those about the way of working, and those whose words seldom come apart, as a project's own terms do.
func (b builder) phrases(all []Said, tools map[string]bool) []Item {
	const most, least = 20, 3
	pairs, words, having := observe.Tally{}, observe.Tally{}, map[string][]Said{}
	for _, said := range all {
		for _, sentence := range said.Sentences {
			previous := ""
			for field := range strings.FieldsSeq(sentence) {
				for word := range onlyWord(field) {
					if words.Add(word, said.Moment); previous != "" {
						pair := previous + " " + word
						pairs.Add(pair, said.Moment)
						having[pair] = append(having[pair], Said{Prompt: said.Prompt, Sentences: []string{sentence}, Corrects: said.Corrects})
					}
					previous = word
				}
			}
		}
	}
	maps.DeleteFunc(pairs, func(pair string, roots observe.Roots) bool {
		x, y, _ := strings.Cut(pair, " ")
		share := float64(len(roots)) / float64(min(len(words[x]), len(words[y])))
		return len(roots) < least || share < 0.3 || !tools[x] && !tools[y] && (share < 0.7 || len(roots) == least)
	})
	var items []Item
	shown := map[string]bool{}
	for _, pair := range ranked(pairs) {
		if len(items) == most {
			break
		}
		item := newStatement("phrase "+pair, having[pair])
		item.Phrase = true
		var examples []string
		for _, said := range slices.Backward(item.Said) {
			if text := b.brief(said.text(), 200); len(examples) < 2 && len(text) < 140 && !shown[text] {
				shown[text], examples = true, append(examples, "“"+text+"”")
				item.cite(domain.Statement, said.Moment)
			}
		}
		if len(examples) == 2 {
			item.rank, item.Weight = 3+1.5*math.Log2(float64(item.Sessions)), 2
			item.Text = fmt.Sprintf("(%s) a phrase recurs, as in %s", item.support(), strings.Join(examples, " and "))
			items = append(items, item)
		}
	}
	return items
}

// onlyWord returns the content of a field if that is one word, and else nothing.
func onlyWord(field string) map[string]bool {
	if words := rule.Content(field); len(words) == 1 {
		return words
	}
	return nil
}
