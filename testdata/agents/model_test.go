//go:build agents && linux

package agents

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// sideModel is the model that agents are told to ask for titles and commit
// messages. Those requests come at no fixed point, so they take no step.
const sideModel = "scripted-small"

type object = map[string]any

// A request is the JSON body of one call to the model.
type request []byte

// A reply is what the model answers. One without a call ends the agent's turn.
type reply struct {
	text string
	call *toolCall
}

type toolCall struct {
	name   string
	args   object
	script string // replaces args for a tool that takes free text
}

func calling(tool string, args object) reply {
	return reply{call: &toolCall{name: tool, args: args}}
}

// A model answers each request with the next step of a script.
type model struct {
	t     *testing.T
	url   string
	tools toolbox
	title string

	mu       sync.Mutex
	steps    []step
	requests []request
	// key is the API key that each request must have, if any.
	key string
}

func (m *model) requireKey(key string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.key = key
}

func (m *model) checkKey(r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if got := r.Header.Get("Authorization"); m.key != "" && got != "Bearer "+m.key {
		m.t.Errorf("model: the request is authorized by %q, want the key %q", got, m.key)
	}
}

func newModel(t *testing.T, tools toolbox, s session) *model {
	t.Helper()
	m := &model{t: t, tools: tools, title: s.title, steps: s.steps}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", m.handler(streamMessage))
	mux.Handle("POST /v1/responses", m.handler(streamResponse))
	mux.Handle("POST /v1/chat/completions", m.handler(streamCompletion))
	mux.HandleFunc("POST /v1beta/models/{call}", m.generateContent)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *model) handler(stream func(io.Writer, answer)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		m.checkKey(r)
		a, err := m.answer(r.Body)
		if err != nil {
			m.t.Errorf("model: %v", err)
			// Agents retry an HTTP error for minutes, so end the turn instead.
			a.reply = reply{text: "The script went wrong."}
		}
		if !a.streamed {
			w.Header().Set("Content-Type", "application/json")
			writeCompletion(w, a)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		stream(w, a)
	}
}

// generateContent speaks the Gemini API, where the path says whether to stream.
func (m *model) generateContent(w http.ResponseWriter, r *http.Request) {
	a, err := m.answer(r.Body)
	if err != nil {
		m.t.Errorf("model: %v", err)
		a.reply = reply{text: "The script went wrong."}
	}
	if !strings.HasSuffix(r.PathValue("call"), ":streamGenerateContent") {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, toJSON(generatedContent(a)))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "data: %s\n\n", toJSON(generatedContent(a)))
}

func (m *model) answer(body io.Reader) (answer, error) {
	req, err := io.ReadAll(body)
	if err != nil {
		return answer{}, err
	}
	var asked struct {
		Model  string `json:"model"`
		Stream bool   `json:"stream"`
	}
	if err := json.Unmarshal(req, &asked); err != nil {
		return answer{}, fmt.Errorf("decode request: %w", err)
	}
	a := answer{model: asked.Model, streamed: asked.Stream, inputTokens: len(req) / 4}
	if asked.Model == sideModel {
		a.text = m.title
		return a, nil
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, req)
	if len(m.steps) == 0 {
		return a, errors.New("a request came after the last step")
	}
	next := m.steps[0]
	m.steps = m.steps[1:]
	a.reply, err = next(m.tools, req)
	return a, err
}

// finish returns the requests that took a step, and how many steps are left.
func (m *model) finish() (requests []request, left int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests, len(m.steps)
}
