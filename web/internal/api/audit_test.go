package api

import (
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"

	"github.com/knack/knack/sdk/client"
)

func TestFrequentRequestIsLoggedOnceAMinuteForEachCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		recorded, start := &limit{perMinute: 1, limiters: map[string]*rate.Limiter{}}, time.Now()
		for _, c := range []struct {
			name    string
			seconds time.Duration
			want    bool
		}{{"ada", 0, true}, {"ada", 1, false}, {"bob", 2, true}, {"ada", 59, false}, {"ada", 61, true}} {
			time.Sleep(time.Until(start.Add(c.seconds * time.Second)))
			if (recorded.take(t.Context(), keyOf(client.Token{Name: c.name})) == 0) != c.want {
				t.Errorf("want %+v", c)
			}
		}
	})
}

func TestSourceIsLoggedWithoutItsSecrets(t *testing.T) {
	for source, want := range map[string]string{
		"/home/dev/team.zip":                           "team.zip",
		"https://ada:hunter2@git.example.com/":         "git.example.com",
		"https://git.example.com/skills.git?key=a/b2c": "skills.git",
	} {
		if got := lastPart(source); got != want {
			t.Errorf("%s: got %s", source, got)
		}
	}
}
