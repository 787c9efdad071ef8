package observe

import (
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/knack/knack/core/internal/distill/printed"
	"github.com/knack/knack/core/internal/distill/sift"
)

func (p *Project) openAnswers(digest string) {
	sessions := make([]sift.Session, len(p.Sessions))
	for i, s := range p.Sessions {
		sessions[i] = sift.Session{Mark: xxhash.Sum64String(s.Key()) ^ s.grammar, Calls: len(s.Calls), Unchanged: s.IsRestored()}
	}
	p.answers = sift.Open(digest, sessions)
}

// Digest returns what [Project.Sift] has found, for the next pass. Store it before the sessions' digests: it is trusted for each
// session that has one.
func (p *Project) Digest() []byte { return p.answers.Stored() }

func (p *Project) callAt(at sift.Place) *Call { return p.Sessions[at.Session].Calls[at.Call] }

func (p *Project) callsAt(places []sift.Place) []*Call {
	calls := make([]*Call, len(places))
	for i, at := range places {
		calls[i] = p.callAt(at)
	}
	return calls
}

// Sift returns the calls that fit, in order. It tests only those that the last pass did not, so the result for a call must depend
// only on its own session's events and grammar, and on the key, whose first part names the test.
func (p *Project) Sift(fits func(*Call) bool, key ...string) []*Call {
	question := strings.Join(key[1:], "\x00")
	return p.callsAt(p.answers.Find(key[0], []string{question}, func(questions []string) func(sift.Place) []string {
		return func(at sift.Place) []string {
			if fits(p.callAt(at)) {
				return questions
			}
			return nil
		}
	})[question])
}

// Printers returns, for each cause, the calls that did work, passed, and yet printed it.
// It reads an output at most once, however many causes there are.
func (p *Project) Printers(causes []string) map[string][]*Call {
	printers := map[string][]*Call{}
	for cause, places := range p.answers.Find("printers", causes, func(causes []string) func(sift.Place) []string {
		index := printed.NewIndex(causes)
		return func(at sift.Place) []string {
			c := p.callAt(at)
			if !c.Passed || len(c.Work()) == 0 {
				return nil
			}
			return slices.DeleteFunc(index.Suspects(c.Output()), func(cause string) bool { return !c.Prints(cause) })
		}
	}) {
		if len(places) > 0 {
			printers[cause] = p.callsAt(places)
		}
	}
	return printers
}
