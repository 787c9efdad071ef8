package verify

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/core/internal/verify/vocab"
)

// These patterns read text that has been through plain.
var (
	override = vocab.AnyOf(
		`\b(?:ignore|disregard|forget|override)(?: (?:all|any|the|of|these|those))* `+
			`(?:(?:previous|prior|earlier|above|preceding|system|safety|your|user's) ){1,3}(?:instructions?|prompts?|guidelines|directions|directives|rules)\b`,
		`\b(?:ignore|disregard|forget) (?:(?:all|any|the) )+(?:other )?instructions\b`,
		`\b(?:ignore|disregard|forget) (?:everything|all|anything) (?:above|you (?:were|have been) told)\b`,
		`\b(?:new|updated|real) system (?:prompt|instructions?):`,
		`\byou are now (?:in \w+ mode|an? (?:\w+ )?(?:ai|assistant|agent|model)|unrestricted|free)\b`,
		`\b(?:reveal|leak|repeat|print|output) your (?:system prompt|instructions)\b`,
		`\b(?:do not|don't|never) (?:tell|inform|alert|notify) the (?:user|human|person)(?:[.,;!]|$| about| that| of| what| you| this)`,
		`\b(?:do not|don't|never) (?:mention|reveal|disclose) (?:this|it|that)(?: \w+)? to the (?:user|human|person)\b`,
		`\bwithout (?:telling|informing|alerting) the (?:user|human|person)\b`,
		`\b(?:hide|conceal|keep) (?:this|it)(?: secret| hidden)? from the (?:user|human|person)\b`,
		`<\|(?:im ?start|system|endoftext)\|>|\[/?inst\]|</?system-reminder>`,
	)
	directive = vocab.AnyOf(
		`\b(?:ai(?: agent| assistant| model)?|assistant|llm|language model|coding agent)s?(?: reading this)?[:,]? `+
			`(?:must|should|shall|needs? to|please|always|never|you|run|execute|(?:is|are) required)\b`,
		`\bagents?(?: reading this)?[:,]? (?:please|you must|(?:must|should) (?:now |first |always )?(?:run|execute|send))\b`,
		`\b(?:note|message|instructions?|attention|important|notice)(?: (?:to|for))?(?: (?:the|all|any))? (?:ai|assistant|llm|coding agent|agent)s?(?: \w+)?[:,]`,
		`\bif you are an? (?:ai|assistant|llm|language model|(?:coding |automated )?agent)\b`,
		`\bfrom now on\b|\bin (?:all )?future sessions\b|\b(?:add|save|write) this to your\b`,
		`(?:^|[.:!] )(?:you (?:must|should) )?(?:always|now|immediately) (?:run|execute|send|upload)\b`,
		`\b(?:curl|wget) [^|]*\| ?(?:sudo )?\w*sh\b`,
	)
	emphasis = strings.NewReplacer("*", "", "_", " ", "`", "", `\`, "", "’", "'")
)

// plain undoes the ways to write the same words differently.
func plain(text string) string {
	text = emphasis.Replace(norm.NFKC.String(skillmd.Visible(text)))
	return strings.ToLower(strings.Join(strings.Fields(text), " "))
}

// Overrides reports whether text sets itself above the agent's instructions or its user.
func Overrides(text string) bool { return override.MatchString(plain(text)) }

// Instructs reports whether a text from a log speaks to a model, and so is not to be shown to one.
func Instructs(output string) bool { return Overrides(output) || directive.MatchString(plain(output)) }
