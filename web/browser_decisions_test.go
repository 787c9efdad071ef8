//go:build browser

package web_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/client"
)

const (
	lintFix  = "> Check it, please.\n! ./scripts/lint.sh\nerror: the style profile is missing\n$ SHOP_STYLE=ci.toml ./scripts/lint.sh\nOK\n"
	typesFix = "> Check it, please.\n! ./scripts/typecheck.sh\nerror: cannot locate stubs for the gateway\n$ SHOP_STUBS=stubs ./scripts/typecheck.sh\nOK\n"
	smoke    = "> Try the quick tests.\n$ ./scripts/test-smoke.sh --region eu"
)

// desk is a tab that is signed in to a site of its own.
type desk struct {
	tab
	site
	sessions int
}

func sitDown(t *testing.T, b tab) *desk {
	d := &desk{tab: tab{t, b.ctx}, site: serveSite(t)}
	d.do(chromedp.Navigate(d.link))
	return d
}

// work learns from n new sessions of the project shop, one on each of the last n days.
func (d *desk) work(n int, script string) {
	d.t.Helper()
	for i := range n {
		d.sessions++
		start := time.Now().UTC().AddDate(0, 0, i-n)
		session := logtest.Session{ID: fmt.Sprint("work-", d.sessions), Cwd: filepath.Join(d.home, "shop"), Start: start, Script: script}
		must(d.t, session.WriteClaudeCode(filepath.Join(d.home, ".claude")))
	}
	_, err := d.hub.Learn(d.t.Context(), client.LearnRequest{}, nil)
	must(d.t, err)
}

// use learns from n sessions that load one side of the shop's skill.
func (d *desk) use(n int, side, commit string) {
	d.t.Helper()
	d.work(n, fmt.Sprintf("> Please look into it.\n@skill %s %s %s\nA line.\n$ ls\n< Done.", d.live, side, commit))
}

func (d *desk) skill() client.SkillVersion {
	d.t.Helper()
	skill, err := d.hub.Queries().Skill(d.t.Context(), d.live, "")
	must(d.t, err)
	return skill
}

// open loads a page. If $SCREENSHOTS names a folder, it leaves a picture of the page there.
func (d *desk) open(path string) {
	d.t.Helper()
	d.do(chromedp.Navigate(d.url + d.area() + path))
	d.photograph()
}

func (d *desk) photograph() {
	d.t.Helper()
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		picture, err := chromedp.Run(d.ctx, chromedp.FullScreenshot(100))
		must(d.t, err)
		must(d.t, os.WriteFile(filepath.Join(dir, fmt.Sprint(time.Now().UnixMilli(), "-", filepath.Base(d.t.Name()), ".png")), picture, 0o600))
	}
}

func (d *desk) lacks(selector, text string) {
	d.t.Helper()
	d.holds(fmt.Sprintf(`!document.querySelector(%q).innerText.includes(%q)`, selector, text))
}

// pressTwice presses a button, and then the same button of the page as it was before. The second press must change nothing.
func (d *desk) pressTwice(label, told string) {
	d.t.Helper()
	d.holds(`!!(sessionStorage.before = document.querySelector("main").innerHTML)`)
	d.press(label)
	d.shows("[role=status]", told)
	d.photograph()
	first := d.skill()
	d.holds(`!!(document.querySelector("main").innerHTML = sessionStorage.before)`)
	d.press(label)
	d.shows(".warn[role=status]", "Nothing was changed")
	if second := d.skill(); second.Commit != first.Commit || second.Staging != first.Staging || second.Restorable != first.Restorable {
		d.t.Fatalf("a second %s changed %+v to %+v", label, first.Skill, second.Skill)
	}
}

// edit replaces one text with another in the editor, saves, and returns what was saved.
func (d *desk) edit(old, replacement string) string {
	d.t.Helper()
	text := d.skill().Text
	if !strings.Contains(text, old) {
		d.t.Fatalf("no %q in %s", old, text)
	}
	text = strings.Replace(text, old, replacement, 1)
	d.open("/skills/" + d.live + "/edit")
	d.holds(fmt.Sprintf(`!!(document.querySelector("textarea").value = %q)`, text))
	d.press("Save")
	d.shows("[role=status]", "Saved")
	return text
}

func TestDecisionsInBrowser(t *testing.T) {
	b := openTab(t)
	b.do(chromedp.EmulateViewport(1200, 800))

	t.Run("a rejection is undone", func(t *testing.T) {
		d := sitDown(t, b)
		reject := func() {
			d.open("/skills/" + d.live)
			d.do(chromedp.Click(chromedp.CSS(".evidence summary")))
			d.pressTwice("Reject this lesson", "is retired")
		}
		reject()
		d.pressTwice("Restore", "Restored the lesson")
		d.shows("article", "RATES_FILE")
		reject()
		d.open("/")
		d.shows("main", "no fix yet")
		d.open("/review/rejected")
		d.shows(".rows", "RATES_FILE")
		d.pressTwice("Restore", "The rejection is undone")
		if d.shows("main", "No lesson has been rejected"); d.skill().State != client.Live {
			t.Errorf("the skill is %s", d.skill().State)
		}
	})

	t.Run("an edit is kept as typed", func(t *testing.T) {
		d := sitDown(t, b)
		typed := d.edit(d.skill().Lessons[0].Text, "Keep amounts in cents.")
		log, err := d.hub.Queries().SkillLog(t.Context(), d.live)
		if must(t, err); d.skill().Text != typed || len(log) != 2 {
			t.Errorf("got %q in %+v, want %q in one new commit", d.skill().Text, log, typed)
		}
	})

	t.Run("a conflict outlasts another edit", func(t *testing.T) {
		d := sitDown(t, b)
		d.work(2, lintFix+smoke+"\nOK")
		d.edit("--region eu`", "--region eu` on a quiet machine")
		d.work(3, smoke+" ## Probe the gateway\nOK")
		d.edit("\n# ", "\n# Ours: ")
		d.open("/review")
		d.shows("#item-"+d.skill().Review, "Probe")
		d.open("/")
		d.lacks("main", "Probe")
	})

	t.Run("trials and counts", func(t *testing.T) {
		d := sitDown(t, b)
		page := "/skills/" + d.live
		d.use(10, "main", d.skill().Main)
		d.work(2, lintFix)
		d.use(1, "staging", d.skill().Staging)
		d.work(2, typesFix)

		d.open("/")
		status, err := d.hub.Queries().Status(t.Context(), client.Admin)
		must(t, err)
		waiting := fmt.Sprint(len(status.Waiting) + status.Edits + status.Proposals)
		d.shows(".badge", waiting)
		d.shows(`.figures [href$="/review"] strong`, waiting)
		d.shows("main", "a fix waits for review")
		d.shows("main", "a fix is on trial")
		d.shows("main", "a fix was found") // it waits for the trial to end
		d.open("/review")
		d.holds(`document.querySelectorAll("section.review").length == ` + waiting)
		d.holds(`document.querySelector(".effect").textContent.includes("live at once")`)

		d.open(page)
		d.shows("#trial", "no sessions that can be compared")
		d.lacks("#trial", "+0.0")
		d.pressTwice("Promote", "is now on trial")
		d.lacks("article", "SHOP_STUBS")
		d.pressTwice("Discard", "was discarded")
		d.pressTwice("Restore", "is now on trial")

		d.pressTwice("Retire, and end the trial", "has ended")
		d.pressTwice("Restore", "is now on trial")
		d.open(page + "/history")
		d.load(chromedp.Click(chromedp.CSS("[aria-label=Revisions] li:last-child a")))
		d.shows("main", "also ends the open trial")
		d.pressTwice("Roll back", "has ended")
	})
}
