package model

import (
	"strings"
	"testing"

	"github.com/knack/knack/internal/modeltest"
)

func choice(fields string) modeltest.Reply {
	return status(200, "", `{"choices":[{`+fields+`}],"usage":{"prompt_tokens":30,"completion_tokens":5}}`)
}

func TestContentInParts(t *testing.T) {
	for _, content := range []string{
		`[{"type":"text","text":"{\"ok\":"},{"type":"text","text":"true}"}]`,
		`[{"type":"thinking","thinking":[{"type":"text","text":"{\"a\":\"a longer draft\"}"}]},{"type":"text","text":"{\"ok\":true}"}]`,
		`[{"type":"reasoning","text":"{\"a\":\"a longer draft\"}"},{"type":"image","text":{}},"{\"ok\":true}"]`,
	} {
		r := newRig(t, choice(`"error":null,"finish_reason":"stop","message":{"refusal":null,"content":`+content+`}`))
		if r.mustAsk(simple); r.spentToday() != 35 {
			t.Errorf("%s: spent %d", content, r.spentToday())
		}
	}
}

func TestOnlyThinkingIsAskedAgain(t *testing.T) {
	for _, message := range []string{`{"content":[{"type":"thinking"}]}`, `{"content":null,"reasoning":"Let me see."}`, `{"reasoning_content":"Let me see."}`} {
		r := newRig(t, choice(`"message":`+message), modeltest.Say(done))
		r.mustAsk(simple)
		if prompt := r.requireRequests(2)[1].Prompt; !strings.Contains(prompt, "only thinking") {
			t.Errorf("after %s, the prompt is %q", message, prompt)
		}
	}
}

func TestAFailedReplyCostsOneCall(t *testing.T) {
	for name, tt := range map[string]struct {
		reply modeltest.Reply
		want  string
	}{
		"filtered prompt":        {status(400, "", `{"error":{"message":"Change it.","code":"content_filter","param":"prompt","status":400}}`), "content filter refused the request: Change it."},
		"filtered behind proxy":  {status(400, "", `{"error":{"message":"ContentPolicyViolationError","code":"400"}}`), "content filter refused"},
		"moderated":              {status(403, "", `{"error":{"message":"The input was flagged","code":403}}`), "content filter refused"},
		"filtered reply":         {choice(`"finish_reason":"content_filter","message":{"role":"assistant"}`), "content filter stopped"},
		"filtered after a start": {choice(`"finish_reason":"content_filter","message":{"content":"{}"}`), "content filter stopped"},
		"error in a choice":      {choice(`"finish_reason":"error","error":{"code":502,"message":"Upstream left"},"message":{"content":"{"}`), "Upstream left"},
		"error with no words":    {choice(`"finish_reason":"error","message":{"content":""}`), "provider failed"},
		"error in the body":      {status(200, "", `{"error":{"code":429,"message":"Provider failed","metadata":{"raw":"too busy"}}}`), "Provider failed: too busy"},
		"bad request in a body":  {status(200, "", `{"error":{"code":400,"message":"odd input"}}`), "odd input"},
		"error as a string":      {status(200, "", `{"error":"overloaded"}`), "overloaded"},
		"error as a code":        {status(200, "", `{"error":{"code":"server_error"}}`), "server_error"},
		"empty choices":          {status(200, "", `{"choices":[],"prompt_filter_results":[]}`), "no choices"},
		"null choices":           {status(200, "", `{"choices":null,"usage":null}`), "no choices"},
		"empty body":             {status(200, "", ""), "no choices"},
		"refusal":                {choice(`"finish_reason":"stop","message":{"content":null,"refusal":"Not with hunter2."}`), "refused to answer: Not with [REDACTED]."},
		"refusal as a part":      {choice(`"message":{"content":[{"type":"refusal","refusal":"No."}]}`), "refused to answer: No."},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, tt.reply, modeltest.Say(done))
			_, err := r.ask(withSchema("one"))
			requireFault(t, err, ErrBadReply, tt.want)
			r.requireRequests(1)
			r.mustAsk(withSchema("two"))
			if next := r.requireRequests(2)[1]; next.Schema == nil {
				t.Errorf("the next request has no schema: %s", next.Body)
			}
		})
	}
}

func TestALimitThatIsTooHighForTheModelIsLowered(t *testing.T) {
	r := newRig(t, modeltest.Fail(400, "max_tokens must be from 1 to 8192"), modeltest.Say(done))
	req := withSchema("long")
	req.MaxOutput = 6000
	r.mustAsk(req)
	if last := r.requireRequests(2)[1]; limitOf(t, last) != 8192 || last.Schema == nil {
		t.Errorf("the second request is %s", last.Body)
	}
}
