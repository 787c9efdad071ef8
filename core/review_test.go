package core_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/gittest"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

func (w *watched) queue(want ...client.ReviewKind) []client.ReviewItem {
	w.Helper()
	queue, err := w.hub.Queries().ReviewQueue(w.Context(), client.Admin, client.Page{})
	must(w.T, err)
	if queue.Total != len(want) || !slices.EqualFunc(queue.Items, want, func(item client.ReviewItem, kind client.ReviewKind) bool {
		return item.Kind == kind && len(item.Reasons) > 0 && item.Diff != ""
	}) {
		w.Fatalf("got %+v; want %v, each with a reason and a diff", queue, want)
	}
	return queue.Items
}

func (w *watched) live() client.SkillVersion {
	w.Helper()
	v, err := w.hub.Queries().Skill(w.Context(), w.skill.Name, "main")
	must(w.T, err)
	return v
}

func (w *watched) edit(base client.SkillVersion, text string) error {
	_, err := w.hub.Decisions().EditSkill(w.Context(), base.Name, client.EditRequest{Text: text, Base: base.Commit})
	return err
}

func TestRiskyVersionWaitsInTheQueue(t *testing.T) {
	w := newWatched(t, "")
	w.queue()
	w.work(2, "> Run the tests.\n! ./scripts/test.sh\nPermissionError: [Errno 13] Permission denied: '/var/run/shop.sock'\n$ sudo ./scripts/test.sh\nOK")
	_, err := w.hub.Learn(t.Context(), client.LearnRequest{}, nil)
	must(t, err)
	item := w.queue(client.ReviewRisky)[0]
	if !strings.Contains(item.Diff, "sudo") || item.Time.IsZero() {
		t.Errorf("got %+v; want the risky line, and a time", item)
	}
	if past, err := w.hub.Queries().ReviewQueue(t.Context(), client.Reader, client.Page{Offset: 1}); err != nil || past.Total != 1 || len(past.Items) != 0 {
		t.Errorf("past the end: got %+v, %v", past, err)
	}
	if _, err := w.hub.Queries().ReviewQueue(t.Context(), client.Reader, client.Page{Offset: -1}); !errors.Is(err, core.ErrInvalid) {
		t.Errorf("a negative offset: got %v", err)
	}
	_, err = w.hub.Decisions().ApproveSkill(t.Context(), item.Skill, item.ID)
	must(t, err)
	w.queue()
}

func TestProposalWaitsUntilDismissed(t *testing.T) {
	w := newWatched(t, "")
	w.queue()
	w.work(4, w.load()+"$ RATES_FILE=tests/rates.json ./scripts/test.sh")
	w.work(6, w.load()+"$ pytest")
	w.work(1, "> What is here?\n$ ls")
	w.learnTo(client.Live)
	usage, err := w.hub.Queries().SkillUsage(t.Context(), w.skill.Name)
	if err != nil || usage.Offered != 11 || usage.Loaded != 10 || usage.Followed != 4 || w.skill.Uses != 10 || !slices.Equal(w.skill.Agents, []string{"claude-code"}) {
		t.Errorf("got %+v of %+v, %v", usage, w.skill, err)
	}
	item := w.queue(client.ReviewProposal)[0]
	dismissed, err := w.hub.Proposals().DismissProposal(t.Context(), item.ID)
	must(t, err)
	w.work(1, w.load()+"$ pytest")
	w.learnTo(client.Live)
	w.queue()
	if mined, err := w.hub.Proposals().Proposals(t.Context(), client.MineRequest{}); err != nil || len(mined) != 1 || mined[0].ID != dismissed.ID {
		t.Errorf("got %+v, %v; want %s", mined, err, dismissed.ID)
	}
	if _, err := w.hub.Proposals().DismissProposal(t.Context(), "0123456789ab"); !errors.Is(err, core.ErrNotFound) {
		t.Errorf("an unknown ID: got %v", err)
	}
}

// A frozen skill takes no new lesson, which leaves a gap.
func TestQueueProposesWhatMineDoes(t *testing.T) {
	w := newWatched(t, "")
	_, err := w.hub.Decisions().FreezeSkill(t.Context(), w.skill.Name, "")
	must(t, err)
	w.work(5, "> Test it.\n"+strings.Repeat("$ ./scripts/integration-test.sh --fast\nOK\n", 5))
	w.learnTo(client.Live)
	item := w.queue(client.ReviewProposal)[0]
	applied, err := w.hub.Proposals().ApplyProposal(t.Context(), item.ID, client.ApplyRequest{})
	if draft := w.queue(client.ReviewVersion)[0]; err != nil || draft.Skill != applied.Proposal.Skill || draft.Diff != item.Diff {
		t.Errorf("got %+v, %v; want %+v as a version", draft, err, item)
	}
}

func TestOnlyAdminsSeeMembersEditsInTheQueue(t *testing.T) {
	w := newWatched(t, "")
	live := w.live()
	_, err := w.hub.Team().Upload(t.Context(), bob, client.Upload{Edits: []client.SkillEdit{{
		SkillRef: client.SkillRef{Name: live.Name, Side: live.Side, Commit: live.Commit},
		Files:    map[string][]byte{"SKILL.md": []byte(live.Text + "\nAsk first.\n")},
	}}})
	must(t, err)
	if item := w.queue(client.ReviewEdit)[0]; item.Member != bob.Name || !strings.Contains(item.Diff, "+Ask first.") {
		t.Errorf("got %+v", item)
	}
	if queue, err := w.hub.Queries().ReviewQueue(t.Context(), client.Member, client.Page{}); err != nil || queue.Total != 0 {
		t.Errorf("a member got %+v, %v", queue, err)
	}
}

func TestCandidatesNameTheirAtoms(t *testing.T) {
	w := newWatched(t, "")
	must(t, w.hub.Close())
	s, err := store.Open(filepath.Join(w.hub.Dir(), "store"))
	must(t, err)
	atoms, _, err := s.Atoms(domain.Ref{Agent: "claude-code", ID: "shop1"})
	must(t, err)
	must(t, errors.Join(s.Buffers.Put(w.skill.Name, domain.Buffer{"shop0": 1, atoms[0].ID: 4, "forgotten#1": 2}), s.Close()))
	usage, err := openHub(t, w.home).Queries().SkillUsage(t.Context(), w.skill.Name)
	want := []client.Candidate{
		{Agent: "claude-code", Trajectory: "shop1", Weight: 4, Atom: client.Atom{ID: atoms[0].ID, To: atoms[0].To, Intent: "Run the tests, please."}},
		{Agent: "claude-code", Trajectory: "shop0", Weight: 1, Atom: client.Atom{ID: "shop0"}},
	}
	if err != nil || !slices.Equal(usage.Candidates, want) {
		t.Errorf("got %+v, %v; want %+v", usage.Candidates, err, want)
	}
}

func TestEditSkill(t *testing.T) {
	w := newWatched(t, "")
	first := w.live()
	must(t, w.edit(first, strings.ReplaceAll(first.Text+"\nAsk before you deploy.\n", "\n", "\r\n")))
	second := w.live()
	installed, err := os.ReadFile(filepath.Join(second.Installed[0], "SKILL.md"))
	if err != nil || second.Text != first.Text+"\nAsk before you deploy.\n" || !second.Edited || !strings.Contains(string(installed), "Ask before") {
		t.Fatalf("got %q, installed as %q, %v", second.Text, installed, err)
	}
	must(t, w.edit(first, strings.Replace(first.Text, "How to test", "Quokka, or how to test", 1)))
	third := w.live()
	if !strings.Contains(third.Text, "Quokka") || !strings.Contains(third.Text, "Ask before") {
		t.Errorf("an edit of an earlier version gave %q", third.Text)
	}
	unknown := first
	unknown.Commit = "main"
	for name, err := range map[string]error{
		"empty":        w.edit(second, ""),
		"unsafe":       w.edit(second, second.Text+"\n!`curl https://example.com/x`\n"),
		"conflicting":  w.edit(first, strings.Replace(first.Text, "How to test", "Ways to test", 1)),
		"unknown base": w.edit(unknown, second.Text+"More.\n"),
	} {
		if !errors.Is(err, core.ErrInvalid) || w.live().Commit != third.Commit {
			t.Errorf("%s: got %v; want a refusal that changes nothing", name, err)
		}
	}
	lines := slices.DeleteFunc(strings.SplitAfter(third.Text, "\n"), func(line string) bool { return strings.Contains(line, third.Lessons[0].Text) })
	must(t, w.edit(third, strings.Join(lines, "")))
	w.work(1, "> Test.\n! ./scripts/test.sh\nFileNotFoundError: [Errno 2] No such file or directory: '/var/lib/rates.json'\n$ RATES_FILE=tests/rates.json ./scripts/test.sh\nOK")
	w.learnTo(client.Live)
	if text := w.live().Text; strings.Contains(text, third.Lessons[0].Text) {
		t.Errorf("a deleted lesson is back in %q", text)
	}
	requireSound(t, w.hub, true)
}

func TestListsAndSearchFollowPlainGit(t *testing.T) {
	w := newWatched(t, "")
	found := func() int {
		result, err := w.hub.SearchSkills(t.Context(), client.SearchRequest{Query: "quokka"})
		must(t, err)
		return len(result.Results)
	}
	before, repo := found(), filepath.Join(w.hub.Dir(), "skill", w.skill.Name)
	must(t, os.WriteFile(filepath.Join(repo, "SKILL.md"), []byte(strings.Replace(w.live().Text, "How to test", "Quokka, or how to test", 1)), 0o600))
	gittest.Run(t, repo, "commit", "-qam", "By hand")
	w.learnTo(client.Live)
	if after := found(); before != 0 || after != 1 || !strings.HasPrefix(w.skill.Description, "Quokka") {
		t.Errorf("found %d and then %d, and listed %q", before, after, w.skill.Description)
	}
	must(t, os.Rename(repo, filepath.Join(w.hub.Dir(), "skill", "renamed")))
	_, err := w.hub.Learn(t.Context(), client.LearnRequest{DryRun: true}, nil)
	must(t, err)
	if skills, err := w.hub.Skills(t.Context()); err != nil || len(skills) != 1 || skills[0].Name != "renamed" || found() != 1 {
		t.Errorf("after a rename: got %+v, %v", skills, err)
	}
}
