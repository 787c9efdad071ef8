package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/knack/knack/core"
	"github.com/knack/knack/web"
)

// readServer answers other commands' reads from the first model call on. A call
// can take minutes, and they would otherwise wait that long for the home's lock.
type readServer struct {
	wanted chan struct{}
	// want says that a model call is about to start.
	want func()
}

func newReadServer() readServer {
	wanted := make(chan struct{})
	return readServer{wanted, sync.OnceFunc(func() { close(wanted) })}
}

// start serves hub once that is wanted. Stop returns when no read uses the hub.
func (s readServer) start(ctx context.Context, hub *core.Hub) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var serving sync.WaitGroup
	serving.Go(func() {
		select {
		case <-s.wanted:
			_ = web.ServeReads(ctx, hub) // without it, other commands wait for the lock
		case <-ctx.Done():
		}
	})
	return func() {
		cancel()
		serving.Wait()
	}
}

// reading sends requests to another command's [readServer]. When that refuses one
// or has gone, it waits for a link of its own, and sends the request again there.
// This is safe, since the server carries out nothing that changes the hub.
type reading struct {
	holder link
	own    func() (link, error)
	left   atomic.Bool // whether own has been called
}

func readingFrom(holder served, open func() (link, error)) link {
	r := &reading{holder: holder.link(), own: sync.OnceValues(open)}
	return link{r, r.close}
}

func (r *reading) RoundTrip(request *http.Request) (*http.Response, error) {
	if !r.left.Load() {
		if response, ok := r.tryHolder(request); ok {
			return response, nil
		}
		if err := request.Context().Err(); err != nil {
			return nil, err
		}
		r.left.Store(true)
	}
	own, err := r.own()
	if err != nil {
		return nil, err
	}
	return own.RoundTrip(request)
}

// tryHolder leaves request unread. It reads the whole response, since the holder may end halfway through.
func (r *reading) tryHolder(request *http.Request) (_ *http.Response, ok bool) {
	trial := request.Clone(request.Context())
	var err error
	if trial.Body, err = request.GetBody(); err != nil {
		return nil, false
	}
	response, err := r.holder.RoundTrip(trial)
	if err != nil {
		return nil, false
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, err == nil && response.StatusCode != http.StatusServiceUnavailable
}

func (r *reading) close() error {
	err := r.holder.close()
	if r.left.Load() {
		if own, unopened := r.own(); unopened == nil {
			err = errors.Join(err, own.close())
		}
	}
	return err
}
