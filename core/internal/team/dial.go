// Package team holds the rules of the exchange between a team's hub and its members.
package team

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/knack/knack/sdk/client"
)

const (
	// patience is for one request, with its waits for a rate limit.
	patience  = 3 * time.Minute
	maxAnswer = 256 << 20
	// mostRetries is how often a request is repeated for a hub that is unavailable. The next sync sends what is left.
	mostRetries = 2
)

// Dial returns a client of a hub. It sends nothing. Done closes its connections.
func Dial(req client.ConnectRequest) (c *client.Client, done func(), _ error) {
	u, err := url.Parse(req.URL)
	switch {
	case err != nil || (u.Scheme != "https" && u.Scheme != "http") || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return nil, nil, errors.New("that is not the URL of a hub\nhint: give one such as https://knack.example.com")
	case u.Scheme == "http" && !isLoopback(u.Hostname()) && !req.AllowHTTP:
		return nil, nil, fmt.Errorf("plain HTTP would show your token and your sessions to the network between here and %s\nhint: use https, or --allow-http on a network that you trust", u.Hostname())
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if req.CA != "" {
		roots := x509.NewCertPool()
		if !roots.AppendCertsFromPEM([]byte(req.CA)) {
			return nil, nil, errors.New("the CA file holds no certificate in PEM form")
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	}
	return client.New(req.URL, &http.Client{
		Transport: polite{transport},
		Timeout:   patience,
		// A redirect could lead an upload to another host, or off TLS.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}).WithToken(req.Token), transport.CloseIdleConnections, nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || (err == nil && ip.IsLoopback())
}

// polite waits out a hub's rate limit and its short outages, and bounds its answers.
type polite struct{ http.RoundTripper }

func (p polite) RoundTrip(request *http.Request) (*http.Response, error) {
	for outages := 0; ; {
		response, err := p.RoundTripper.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		wait, worthIt := retryAfter(response)
		if response.StatusCode == http.StatusServiceUnavailable {
			outages++
			worthIt = worthIt && outages <= mostRetries && isRepeatable(request)
		} else if response.StatusCode != http.StatusTooManyRequests {
			worthIt = false
		}
		if !worthIt {
			response.Body = http.MaxBytesReader(nil, response.Body, maxAnswer)
			return response, nil
		}
		_ = response.Body.Close() // it says no more than the status
		select {
		case <-request.Context().Done():
			return nil, request.Context().Err()
		case <-time.After(wait):
		}
		if request = request.Clone(request.Context()); request.GetBody != nil {
			if request.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

// retryAfter returns how long a response asks us to wait, if it does and that is not long.
func retryAfter(response *http.Response) (time.Duration, bool) {
	seconds, err := strconv.Atoi(response.Header.Get("Retry-After"))
	return time.Duration(max(seconds, 1)) * time.Second, err == nil && seconds <= 60
}

// isRepeatable reports whether a request does no harm if it is carried out twice, since a hub may answer 503 after it made a change.
func isRepeatable(request *http.Request) bool {
	path := request.URL.Path
	return request.Method == http.MethodGet || strings.HasSuffix(path, "/team/upload") || strings.HasSuffix(path, "/team/sync")
}
