package writing

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/check"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/model"
	"github.com/knack/knack/sdk/client"
)

// Reply is a writer's answer: the project's whole set of skills.
type Reply struct {
	Skills []Skill `json:"skills"`
}

// Skill is one skill of a reply.
type Skill struct {
	Name        string       `json:"name"`
	Description string       `json:"description"`
	Lessons     []check.Line `json:"lessons"`
}

// schema is that of a [Reply], in the form that OpenAI's strict mode takes.
var schema = json.RawMessage(`{"type":"object","additionalProperties":false,"required":["skills"],"properties":{"skills":{"type":"array","items":
{"type":"object","additionalProperties":false,"required":["name","description","lessons"],"properties":{"name":{"type":"string"},"description":{"type":"string"},
"lessons":{"type":"array","items":{"type":"object","additionalProperties":false,"required":["kind","text","evidence","cause"],"properties":
{"kind":{"type":"string","enum":["fix","recipe","pitfall","rule"]},"text":{"type":"string"},"evidence":{"type":"array","items":{"type":"string"}},"cause":{"type":"string"}}}}}}}}}`)

// ParseReply reads a reply. Its JSON may have prose or a code fence around it.
func ParseReply(text string) (Reply, error) {
	if len(text) > client.LargestReply {
		return Reply{}, fmt.Errorf("it is larger than %d KB", client.LargestReply>>10)
	}
	document, err := model.FindJSON(text)
	if err != nil {
		// Saying where the JSON breaks helps more than saying that there is none.
		start := max(0, strings.IndexByte(text, '{'))
		if broken, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text[start:]), new(Reply))); ok && strings.Contains(text, "{") {
			return Reply{}, fmt.Errorf("its JSON breaks on line %d: %w", 1+strings.Count(text[:start+int(broken.Offset)], "\n"), broken)
		}
		return Reply{}, err
	}
	var reply Reply
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal([]byte(document), &reply)); ok {
		if wrong.Field == "" {
			return Reply{}, errors.New(`it is a list, and not an object with "skills"`)
		}
		return Reply{}, fmt.Errorf("its %q cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	if reply.Skills == nil {
		return Reply{}, errors.New(`it has no "skills"`)
	}
	for i, s := range reply.Skills {
		if s.Lessons == nil {
			return Reply{}, fmt.Errorf(`its skill number %d has no "lessons"`, i+1)
		}
		for j, line := range s.Lessons {
			s.Lessons[j].Kind = domain.LessonKind(strings.ToLower(strings.TrimSpace(string(line.Kind))))
		}
	}
	return reply, nil
}

// IsEmpty reports whether the reply has no line at all.
func (r Reply) IsEmpty() bool {
	return !slices.ContainsFunc(r.Skills, func(s Skill) bool { return len(s.Lessons) > 0 })
}
