package model

import (
	"bytes"
	"cmp"
	"encoding/json"
)

const filterHint = "use another model, or have the provider relax its filter; `knack dossier PROJECT` shows what is sent"

// completion is the body of a successful chat response, in the forms that servers give it.
type completion struct {
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Error        json.RawMessage
		Message      struct {
			Content          content
			Refusal          string
			Reasoning        json.RawMessage
			ReasoningContent json.RawMessage `json:"reasoning_content"`
		}
	}
	Usage struct {
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
		Total      int `json:"total_tokens"`
	}
}

// content is a message's text, sent as a string or as an array of parts.
type content struct {
	text, refusal string
	thought       bool
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []json.RawMessage
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	for _, raw := range parts {
		var part struct{ Type, Text, Refusal string }
		// A part may be a bare string, or of a type that has no text.
		_ = json.Unmarshal(raw, &part)
		_ = json.Unmarshal(raw, &part.Text)
		switch part.Type {
		case "", "text", "output_text":
			c.text += part.Text
		case "refusal":
			c.refusal += part.Refusal
		case "thinking", "reasoning":
			c.thought = true
		}
	}
	return nil
}

// readCompletion returns the answer in body. Where there is none, the answer still has the usage.
func (e *endpoint) readCompletion(body []byte) (answer, error) {
	var c completion
	// A gateway keeps a slow call alive with white space, and may then send nothing else.
	if len(bytes.TrimSpace(body)) > 0 {
		if err := json.Unmarshal(body, &c); err != nil {
			return answer{}, err
		}
	}
	// Some servers count thinking only in the total.
	a := answer{usage: usage{max(c.Usage.Prompt, 0), max(c.Usage.Completion, c.Usage.Total-c.Usage.Prompt, 0)}}
	const later = "try again later, or use another model"
	if len(c.Choices) == 0 {
		return a, &fault{kind: ErrBadReply, cause: "its reply has no choices", hint: later}
	}
	choice := c.Choices[0]
	message := choice.Message
	refusal := cmp.Or(message.Refusal, message.Content.refusal)
	switch r := refusalIn(choice.Error); {
	case r != nil:
		f := e.explainRefusal(r)
		return a, &fault{kind: cmp.Or(f.kind, ErrBadReply), cause: f.cause, hint: f.hint}
	case choice.FinishReason == "error":
		return a, &fault{kind: ErrBadReply, cause: "its provider failed during the reply", hint: later}
	case choice.FinishReason == "content_filter":
		return a, &fault{kind: ErrBadReply, cause: "its content filter stopped the reply", hint: filterHint}
	case refusal != "" || choice.FinishReason == "refusal":
		return a, &fault{kind: ErrBadReply, cause: "it refused to answer: " + e.cite(cmp.Or(refusal, message.Content.text, "no reason was given")), hint: filterHint}
	}
	a.text, a.cutOff = message.Content.text, choice.FinishReason == "length"
	if thinking := max(len(message.Reasoning), len(message.ReasoningContent)); a.text == "" && (message.Content.thought || thinking > len("null")) {
		a.text = "<think>"
	}
	return a, nil
}
