package model

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/redact"
)

// linkError is a failure to reach the server, or to read its whole response.
type linkError struct{ error }

// refusal is a response that reports an error.
type refusal struct {
	status     int
	message    string
	body       string
	retryAfter string
	// inSuccess says that the response had a status of success, and gave the error in its body.
	inSuccess bool
}

func (r *refusal) Error() string { return fmt.Sprintf("HTTP %d", r.status) }

// refusalOf returns nil for a response that reports no error.
func refusalOf(response *http.Response, body []byte) *refusal {
	var outer struct {
		Error           json.RawMessage
		Message, Detail string
	}
	_ = json.Unmarshal(body, &outer) // servers differ in the shape of an error, so take whatever fits
	r := refusalIn(outer.Error)
	if response.StatusCode/100 != 2 {
		message := cmp.Or(outer.Message, outer.Detail, string(body))
		if r != nil {
			message = r.message
		}
		r = &refusal{status: response.StatusCode, message: message, body: string(body)}
	}
	if r != nil {
		r.retryAfter = response.Header.Get("Retry-After")
	}
	return r
}

// refusalIn reads the "error" field of a success, in which a gateway reports its provider's failure. It returns nil for an empty one.
func refusalIn(field json.RawMessage) *refusal {
	var e struct {
		Message  string
		Code     json.RawMessage
		Metadata struct{ Raw string } // the provider's own words
	}
	_ = json.Unmarshal(field, &e)
	_ = json.Unmarshal(field, &e.Message)
	code := strings.Trim(string(e.Code), `"`)
	if e.Message == "" && (code == "" || code == "null" || code == "0") {
		return nil
	}
	status, _ := strconv.Atoi(code)
	if status < 400 || status > 599 {
		status = http.StatusBadGateway
	}
	message := strings.TrimSuffix(cmp.Or(e.Message, code)+": "+e.Metadata.Raw, ": ")
	return &refusal{status: status, message: message, body: string(field), inSuccess: true}
}

var (
	overflowWords = regexp.MustCompile(`(?i)context_length_exceeded|exceed_context_size|maximum (context|model) length|` +
		`(exceed\w*|longer than|larger than) .{0,40}context|context (size|length|window) .{0,20}exceeded|` +
		`(prompt|input) (\(\d+ tokens\) )?is too (long|large)|must have less than \d+ tokens`)
	schemaWords = regexp.MustCompile(`(?i)response_format|schema|grammar`)
	limitWords  = regexp.MustCompile(`(?i)max_(completion_|new_)?tokens|max_?output_?tokens`)
	filterWords = regexp.MustCompile(`(?i)content[_ ]?(filter|(management )?policy)|ResponsibleAIPolicyViolation|usage policy|was flagged|data_inspection_failed`)
)

func (r *refusal) invalid() bool {
	return r.status == http.StatusBadRequest || r.status == http.StatusUnprocessableEntity
}

// overflow allows for status 500, which llama.cpp has used for it.
func (r *refusal) overflow() bool {
	return r.status == http.StatusRequestEntityTooLarge ||
		(r.invalid() || r.status == http.StatusInternalServerError) && overflowWords.MatchString(r.body)
}

// filtered reports whether a content filter refused this one request.
func (r *refusal) filtered() bool {
	return (r.invalid() || r.status == http.StatusForbidden || r.inSuccess) && filterWords.MatchString(r.body)
}

func (r *refusal) wantsCompletionTokens() bool {
	return r.invalid() && !r.overflow() && strings.Contains(r.body, "max_completion_tokens")
}

// mayBeOfLimit reports whether the request may have asked for more output than the model can give.
func (r *refusal) mayBeOfLimit() bool {
	return r.invalid() && !r.filtered() && limitWords.MatchString(r.body)
}

func (r *refusal) mayBeOfSchema() bool {
	if r.overflow() || r.filtered() {
		return false
	}
	return r.invalid() && !r.inSuccess || (r.invalid() || r.status >= 500) && schemaWords.MatchString(r.body)
}

// wait returns what Retry-After asks for, or nil.
func (r *refusal) wait(now time.Time) *time.Duration {
	if seconds, err := strconv.ParseFloat(r.retryAfter, 64); err == nil && seconds >= 0 {
		return new(time.Duration(min(seconds, 1e6) * float64(time.Second)))
	}
	if then, err := http.ParseTime(r.retryAfter); err == nil {
		return new(max(then.Sub(now), 0))
	}
	return nil
}

// explain turns an error of a request into a fault.
func (e *endpoint) explain(err error) *fault {
	if r, ok := errors.AsType[*refusal](err); ok {
		return e.explainRefusal(r)
	}
	if f, ok := errors.AsType[*fault](err); ok {
		return f
	}
	link, ok := errors.AsType[linkError](err)
	if !ok {
		return &fault{
			cause: "the response is not that of an OpenAI-compatible server: " + e.cite(err.Error()),
			hint:  "check " + e.section + ".base_url, which often ends in /v1",
		}
	}
	err = link.error
	if u, ok := errors.AsType[*url.Error](err); ok {
		err = u.Err
	}
	op, _ := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	if untrusted || errors.Is(err, http.ErrSchemeMismatch) || op != nil && (op.Op == "dial" || op.Op == "proxyconnect") {
		return &fault{cause: "cannot connect: " + e.cite(err.Error()), hint: "start the server, or fix " + e.section + ".base_url", free: true}
	}
	return &fault{
		cause: "the connection broke: " + e.cite(err.Error()), hint: "check the server and the network, and try again",
		retry: true, pause: time.Second,
	}
}

func (e *endpoint) explainRefusal(r *refusal) *fault {
	status := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", r.status, http.StatusText(r.status)))
	if r.inSuccess {
		status = "its reply holds an error, " + status
	}
	f := &fault{cause: strings.TrimSuffix(status+": "+e.cite(r.message), ": "), free: true}
	switch {
	case r.filtered():
		f.kind, f.cause, f.hint = ErrBadReply, "its content filter refused the request: "+e.cite(r.message), filterHint
	case r.status == http.StatusUnauthorized:
		// Its message is left out, since some servers quote part of the key.
		f.cause, f.hint = status, "set "+e.section+".api_key to a key that this server takes"
	case r.status == http.StatusForbidden:
		f.hint = "check that " + e.section + ".api_key may use this model"
	case r.status == http.StatusNotFound, r.status == http.StatusMethodNotAllowed, r.status/100 == 3:
		f.hint = fmt.Sprintf("check %s.model, and %[1]s.base_url, which often ends in /v1", e.section)
	case r.overflow():
		f.kind, f.cause = ErrOverflow, ErrOverflow.Error()+": "+f.cause
		f.hint = "set llm.max_context to the size of the model's context, or give the model a larger one"
	case r.status == http.StatusPaymentRequired, strings.Contains(r.body, "insufficient_quota"):
		f.hint = "add credit to the account of " + e.section + ".api_key"
	case r.status == http.StatusTooManyRequests:
		f.hint, f.retry, f.pause = "try again later", true, 5*time.Second
		if e.section != "embedding" {
			f.hint += ", or set llm.rate_limit.rpm lower"
		}
	case r.status == http.StatusRequestTimeout, r.status >= 500 && r.status != http.StatusNotImplemented:
		f.hint, f.retry, f.pause = "look at the server's log, or try again later", true, time.Second
		f.free = r.status < http.StatusGatewayTimeout // the model may have worked on after a gateway gave up
	case r.wantsCompletionTokens():
		f.hint = "set llm.max_tokens_key to the name that this server takes"
	default:
		f.hint = "check the keys under " + e.section + " against what this server takes"
	}
	f.retryAfter = r.wait(e.clock.now())
	return f
}

// cite makes text from the server safe for an error message: it masks secrets and shortens the text.
func (e *endpoint) cite(text string) string {
	if e.APIKey != "" {
		text = regexp.MustCompile(`\b`+regexp.QuoteMeta(strings.ToValidUTF8(e.APIKey, ""))+`\b`).ReplaceAllLiteralString(text, redact.Mask)
	}
	return excerpt(e.scrub(text), 300)
}
