package plugins_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knack/knack/plugins"
	"github.com/knack/knack/sdk/adapter"
)

// act is a record for the unruly guest.
type act struct{ name, with string }

func records(acts ...act) func(func(plugins.Record, error) bool) {
	return func(yield func(plugins.Record, error) bool) {
		for _, a := range acts {
			if !yield(plugins.Record{Data: fmt.Appendf(nil, `{"unruly":%q,"with":"%s"}`, a.name, string(adapter.Escape(a.with)))}, nil) {
				return
			}
		}
	}
}

var source = adapter.Source{Format: "acts", Path: "/logs/run"}

func parse(t *testing.T, p *plugins.Parser, acts ...act) (said []string, err error) {
	_, err = p.Parse(t.Context(), source, records(acts...), func(e adapter.Event) error {
		said = append(said, e.Text.String())
		return nil
	})
	return said, err
}

func wantSaid(t *testing.T, p *plugins.Parser, want string, acts ...act) {
	t.Helper()
	if said, err := parse(t, p, acts...); err != nil || !slices.Equal(said, []string{want}) {
		t.Errorf("the guest said %q, with the error %v; want %q", said, err, want)
	}
}

func newParser(t *testing.T, a *plugins.Adapter) *plugins.Parser {
	p := a.NewParser()
	t.Cleanup(p.Close)
	return p
}

func TestFaultCostsOneSource(t *testing.T) {
	a := loadUnruly(t, plugins.Limits{Memory: 64 << 20, Time: time.Hour, Output: 1 << 20})
	for name, test := range map[string]struct {
		act  act
		want string
	}{
		"floods events":   {act{"flood", ""}, "past its output limit"},
		"floods one line": {act{"flood-one-line", ""}, "past its output limit"},
		"panics":          {act{"panic", "no such tile"}, `after saying "panic: no such tile"`},
		"exhausts memory": {act{"hoard", ""}, "ran out of its 64 MiB of memory"},
		"recurses":        {act{"recurse", ""}, "ran out of its 64 MiB of memory"},
		"fails":           {act{"exit", "3"}, `exited with code 3 after saying "giving up"`},
		"leaves":          {act{"exit", "0"}, "exited without ending its source"},
		"not JSON":        {act{"write", `{"type":"reply",`}, "not JSON"},
		"not UTF-8":       {act{"write", "\"\xff\""}, "not JSON"},
		"not an object":   {act{"write", `[]`}, `unknown type ""`},
		"unknown type":    {act{"write", `{"type":"song","trajectory":"t","id":"1"}`}, `unknown type "song"`},
		"no id":           {act{"write", `{"type":"reply","trajectory":"t"}`}, "has no id"},
		"no trajectory":   {act{"write", `{"type":"reply","id":"1"}`}, "has no trajectory"},
		"unknown status":  {act{"write", `{"type":"tool","trajectory":"t","id":"1","status":"fine"}`}, `unknown status "fine"`},
		"unknown actor":   {act{"write", `{"type":"command","trajectory":"t","id":"1","status":"ok","by":"cron"}`}, `by "cron"`},
		"malformed end":   {act{"write", `{"type":"end","cursor":7}`}, "malformed end line"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newParser(t, a)
			wantSaid(t, p, "before", act{"say", "before"})
			_, err := parse(t, p, test.act)
			wantError(t, err, "adapter unruly was stopped", test.want)
			wantSaid(t, p, "after", act{"say", "after"})
		})
	}
}

func TestNothingIsTakenAfterAFault(t *testing.T) {
	// With one processor, the guest runs on before whatever stops it has a turn.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	p := newParser(t, loadUnruly(t, plugins.Limits{}))
	said, err := parse(t, p, act{"write", "not JSON"}, act{"say", "late"})
	wantError(t, err, "not JSON")

	fault := errors.New("disk fault")
	_, err = p.Parse(t.Context(), source, records(act{"say", "refused"}, act{"say", "late"}), func(e adapter.Event) error {
		if e.Text.String() == "refused" {
			return fault
		}
		said = append(said, e.Text.String())
		return nil
	})
	if !errors.Is(err, fault) || len(said) > 0 {
		t.Errorf("got the error %v and the events %q, want %v and none", err, said, fault)
	}
}

func TestDamagedIDCostsOneEvent(t *testing.T) {
	var said []string
	summary, err := newParser(t, loadUnruly(t, plugins.Limits{})).Parse(t.Context(), source, records(
		act{"write", `{"type":"trajectory","id":"a\u0000b"}`},
		act{"write", `{"type":"trajectory","id":"a","parent":"\u001b[2J"}`},
		act{"write", `{"type":"reply","trajectory":"` + strings.Repeat("t", 257) + `","id":"1"}`},
		act{"say", "after"},
	), func(e adapter.Event) error {
		said = append(said, e.Text.String())
		return nil
	})
	want := map[string]int{"event with an id that is over 256 bytes or not printable": 3}
	if err != nil || !slices.Equal(said, []string{"after"}) || !maps.Equal(summary.Skipped, want) {
		t.Errorf("got the events %q, skipped %v and the error %v", said, summary.Skipped, err)
	}
}

func TestTimeLimit(t *testing.T) {
	a := loadUnruly(t, plugins.Limits{Time: 100 * time.Millisecond})
	for _, name := range []string{"spin", "sleep-for-ever", "flood-stderr"} {
		t.Run(name, func(t *testing.T) {
			p := newParser(t, a)
			_, err := parse(t, p, act{name, ""})
			if wantError(t, err, "adapter unruly was stopped"); !errors.Is(err, plugins.ErrTimeLimit) {
				t.Errorf("got the error %v, want the time limit", err)
			}
			// On a busy machine a well-behaved guest may miss so short a limit too.
			said, err := parse(t, p, act{"say", "after"})
			for tries := 0; tries < 100 && errors.Is(err, plugins.ErrTimeLimit); tries++ {
				said, err = parse(t, p, act{"say", "after"})
			}
			if err != nil || !slices.Equal(said, []string{"after"}) {
				t.Errorf("the next source gave %q, %v", said, err)
			}
		})
	}
}

func TestSleepEndsAtOnce(t *testing.T) {
	wantSaid(t, newParser(t, loadUnruly(t, plugins.Limits{})), "awake", act{"sleep", ""})
}

func TestGuestKeepsCollectingItsGarbage(t *testing.T) {
	wantSaid(t, newParser(t, loadUnruly(t, plugins.Limits{Memory: 64 << 20, Time: time.Hour})), "done", act{"litter", ""})
}

func TestSpinningGuestLetsTheHostRunAndCancel(t *testing.T) {
	p := newParser(t, loadUnruly(t, plugins.Limits{Time: time.Hour}))
	ctx, cancel := context.WithCancel(t.Context())
	_, err := p.Parse(ctx, source, records(act{"say", "now"}, act{"spin", ""}), func(adapter.Event) error {
		go func() {
			for range 3 {
				runtime.GC() // which waits for the guest to return to Go
			}
			cancel()
		}()
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v, want the context's", err)
	}
}

func TestGuestMayReadAllBeforeWriting(t *testing.T) {
	p := newParser(t, loadUnruly(t, plugins.Limits{}))
	acts := append([]act{{"read-all", ""}}, slices.Repeat([]act{{"say", "unheard"}}, 20000)...)
	for range 3 {
		wantSaid(t, p, "20001 more lines", acts...)
	}
}

func TestEndingAnUnreadSourceIsAFault(t *testing.T) {
	p := newParser(t, loadUnruly(t, plugins.Limits{}))
	_, err := parse(t, p, append([]act{{"write", `{"type":"end"}`}}, slices.Repeat([]act{{"say", "unheard"}}, 1000)...)...)
	wantError(t, err, "ended a source that it had not read")
}

func TestGuestReachesNothing(t *testing.T) {
	file := filepath.Join(t.TempDir(), "private")
	must(t, os.WriteFile(file, []byte("kept"), 0o600))
	t.Setenv("KNACK_TEST_VARIABLE", "1")
	wantSaid(t, newParser(t, loadUnruly(t, plugins.Limits{})), "reached:", act{"pry", filepath.ToSlash(file)})
	if text, err := os.ReadFile(file); string(text) != "kept" {
		t.Errorf("the file now holds %q, %v", text, err)
	}
}

func TestHostErrorsAreNotBlamedOnTheGuest(t *testing.T) {
	p := newParser(t, loadUnruly(t, plugins.Limits{}))
	fault := errors.New("disk fault")
	_, fromSink := p.Parse(t.Context(), source, records(act{"say", "x"}), func(adapter.Event) error { return fault })
	_, fromRecords := p.Parse(t.Context(), source, func(yield func(plugins.Record, error) bool) { yield(plugins.Record{}, fault) }, nil)
	for _, err := range []error{fromSink, fromRecords} {
		if !errors.Is(err, fault) || err.Error() != fault.Error() {
			t.Errorf("got the error %v, want %v", err, fault)
		}
	}
	wantSaid(t, p, "after", act{"say", "after"})
}
