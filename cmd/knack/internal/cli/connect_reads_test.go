package cli

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
)

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) {
	_, _ = io.Copy(io.Discard, r.Body)
	return f(r)
}

type echo struct{}

func (echo) RoundTrip(r *http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: r.Body}, nil
}

func TestARequestOutlivesTheCommandThatHeldTheHome(t *testing.T) {
	for name, holder := range map[string]transportFunc{
		"gone": func(*http.Request) (*http.Response, error) { return nil, io.EOF },
		"stopping": func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusServiceUnavailable, Body: http.NoBody}, nil
		},
		"ended in mid-answer": func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(iotest.ErrReader(io.ErrUnexpectedEOF))}, nil
		},
	} {
		r := &reading{holder: link{RoundTripper: holder}, own: func() (link, error) { return link{RoundTripper: echo{}}, nil }}
		response, err := (&http.Client{Transport: r}).Post("http://knack", "", strings.NewReader("asked"))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if body, _ := io.ReadAll(response.Body); string(body) != "asked" {
			t.Errorf("%s: the hub opened here got %q", name, body)
		}
		_ = response.Body.Close()
	}
}
