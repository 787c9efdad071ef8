package sift_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/core/internal/distill/sift"
)

// session has a letter for each call. A call fits the question that is its letter.
type session struct {
	sift.Session
	letters string
}

// ask returns the answers, what is to be stored, and the sessions whose calls were tested.
func ask(stored []byte, project []session, questions []string) (found map[string][]sift.Place, _ []byte, tested []int) {
	sessions := make([]sift.Session, len(project))
	for i, s := range project {
		sessions[i] = s.Session
	}
	answers := sift.Open(string(stored), sessions)
	found = answers.Find("letter", questions, func(questions []string) func(sift.Place) []string {
		return func(at sift.Place) []string {
			tested = append(tested, at.Session)
			return slices.DeleteFunc(slices.Clone(questions), func(q string) bool { return q[0] != project[at.Session].letters[at.Call] })
		}
	})
	return found, answers.Stored(), slices.Compact(tested)
}

func TestOnlyNewSessionsAndQuestionsAreSearched(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var project []session
	var stored []byte
	var asked []string
	for round := range 300 {
		s := session{sift.Session{Mark: uint64(round), Calls: 1 + random.IntN(4)}, ""}
		for range s.Calls {
			s.letters += string("abc"[random.IntN(3)])
		}
		at := random.IntN(len(project) + 1)
		if at < len(project) && random.IntN(2) == 0 {
			if random.IntN(2) == 0 { // it has changed, and else it takes the place of one that was forgotten
				s.Mark = project[at].Mark
			}
			project = slices.Delete(project, at, at+1)
		}
		project = slices.Insert(project, at, s)
		questions := strings.Split("abc"[:1+random.IntN(3)], "")
		want, _, _ := ask(nil, project, questions)
		got, next, tested := ask(stored, project, questions)
		for _, q := range questions {
			if !slices.Equal(got[q], want[q]) {
				t.Fatalf("round %d, question %s: got %v, want %v", round, q, got[q], want[q])
			}
		}
		if len(questions) <= len(asked) && !slices.Equal(tested, []int{at}) {
			t.Fatalf("round %d: sessions %v were tested, want only %d", round, tested, at)
		}
		stored, asked, project[at].Unchanged = next, questions, true
	}
	want, _, _ := ask(nil, project, asked)
	if got, _, _ := ask(stored[:len(stored)-1], project, asked); len(want["a"]) == 0 || !slices.Equal(got["a"], want["a"]) {
		t.Errorf("from a damaged record: got %v, want %v", got["a"], want["a"])
	}
}
