package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"github.com/knack/knack/core/internal/config"
)

const (
	defaultConnectTimeout = 10 * time.Second
	largestResponse       = 32 << 20
)

// endpoint is an OpenAI-compatible server.
type endpoint struct {
	config.Model
	section string // of config.yaml
	scrub   func(string) string
	clock   *clock
	http    *http.Client

	// What the server has shown that it does not take.
	noSchemas, noMaxTokens atomic.Bool
}

func newEndpoint(m config.Model, section string, scrub func(string) string, clock *clock) *endpoint {
	timeout := cmp.Or(m.ConnectTimeout, defaultConnectTimeout)
	return &endpoint{Model: m, section: section, scrub: scrub, clock: clock, http: &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: timeout}).DialContext,
			TLSHandshakeTimeout: timeout,
			IdleConnTimeout:     time.Minute,
			ForceAttemptHTTP2:   true,
		},
		// Text goes to base_url and nowhere else.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// overhead allows for the chat template.
func (e *endpoint) overhead() int { return 50 }

// complete makes one call, and retries it without any option that the server refuses. A refusal costs nothing, so one
// reservation covers all the attempts.
func (e *endpoint) complete(ctx context.Context, q question) (answer, error) {
	noSchemas := e.noSchemas.Load()
	for {
		key := cmp.Or(e.MaxTokensKey, config.MaxTokens)
		if e.noMaxTokens.Load() {
			key = config.MaxCompletionTokens
		}
		if noSchemas {
			q = q.schemaInWords()
		}
		a, err := e.chat(ctx, q, key)
		r, refused := errors.AsType[*refusal](err)
		switch {
		case err == nil:
			e.noSchemas.CompareAndSwap(false, noSchemas)
			return a, nil
		case refused && e.MaxTokensKey == "" && key == config.MaxTokens && r.wantsCompletionTokens():
			e.noMaxTokens.Store(true)
		case refused && e.MaxTokens == 0 && lowerLimit(q.limit) > 0 && r.mayBeOfLimit():
			q.limit = lowerLimit(q.limit)
		case refused && q.schema != nil && r.mayBeOfSchema():
			noSchemas = true
		case refused && r.inSuccess:
			// A gateway has tried its providers already, and they may have charged for it.
			f := e.explainRefusal(r)
			f.kind, f.retry = cmp.Or(f.kind, ErrBadReply), false
			return a, f
		default:
			return a, e.explain(err)
		}
	}
}

// lowerLimit returns the next of the limits on output that models commonly have, or 0 if there is none below limit.
func lowerLimit(limit int) int {
	for _, common := range []int{16384, 8192, 4096} {
		if common < limit {
			return common
		}
	}
	return 0
}

func (e *endpoint) chat(ctx context.Context, q question, limitKey config.MaxTokensKey) (answer, error) {
	request := openai.ChatCompletionRequest{Model: e.Name}
	if q.system != "" {
		request.Messages = append(request.Messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleSystem, Content: q.system})
	}
	request.Messages = append(request.Messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleUser, Content: q.prompt})
	if q.schema != nil {
		request.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "reply", Schema: q.schema, Strict: true},
		}
	}
	// go-openai drops a temperature of 0, and refuses max_tokens by the model's name.
	extra := map[string]json.RawMessage{string(limitKey): []byte(strconv.Itoa(q.limit))}
	if e.Temperature != nil {
		extra["temperature"] = strconv.AppendFloat(nil, *e.Temperature, 'f', -1, 64)
	}
	maps.Copy(extra, e.ExtraBody)
	// go-openai drops the parts of a completion that say why it failed, so the body is read here.
	var body []byte
	_, err := e.client(exchange{extra: extra, body: &body}).CreateChatCompletion(ctx, request)
	if body == nil {
		return answer{}, err
	}
	return e.readCompletion(body)
}

// embed returns the vectors in the server's order.
func (e *endpoint) embed(ctx context.Context, texts []string) ([]vector, usage, error) {
	response, err := e.client(exchange{}).CreateEmbeddings(ctx, openai.EmbeddingRequestStrings{
		Input: texts, Model: openai.EmbeddingModel(e.Name), EncodingFormat: openai.EmbeddingEncodingFormatFloat,
	})
	if err != nil {
		return nil, usage{}, e.explain(err)
	}
	vectors := make([]vector, len(response.Data))
	for i, data := range response.Data {
		vectors[i] = vector{data.Index, data.Embedding}
	}
	return vectors, usage{input: max(response.Usage.PromptTokens, response.Usage.TotalTokens, 0)}, nil
}

func (e *endpoint) client(x exchange) *openai.Client {
	cfg := openai.DefaultConfig(e.APIKey)
	x.http = e.http
	cfg.BaseURL, cfg.HTTPClient = strings.TrimRight(e.BaseURL, "/"), x
	return openai.NewClientWithConfig(cfg)
}

// exchange stands between go-openai and the network. It bounds the response, and turns a failed one into a *refusal.
type exchange struct {
	http *http.Client
	// extra holds fields to add to the request.
	extra map[string]json.RawMessage
	// body, if set, is given the body of a response that did not fail.
	body *[]byte
}

func (x exchange) Do(request *http.Request) (*http.Response, error) {
	var fields map[string]json.RawMessage
	if err := json.NewDecoder(request.Body).Decode(&fields); err != nil {
		return nil, err
	}
	maps.Copy(fields, x.extra)
	body, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	request.Body, request.ContentLength, request.GetBody = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	response, err := x.http.Do(request)
	if err != nil {
		return nil, linkError{err}
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, largestResponse)); err != nil {
		return nil, linkError{err}
	}
	if r := refusalOf(response, body); r != nil {
		return nil, r
	}
	if x.body != nil {
		*x.body = body
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}
