//go:build browser

package web_test

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/knack/knack/sdk/client"
)

// tab is one of headless Chromium. Anything on its console fails the test, except the status of a form that was refused.
type tab struct {
	t   *testing.T
	ctx context.Context
}

var (
	refusal  = regexp.MustCompile(`status of 40[01]`)
	formPage = regexp.MustCompile(`/(edit|admin/tokens)$`)
)

func openTab(t *testing.T) tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium")),
		chromedp.DisableGPU, chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(2*time.Minute))
	if os.Geteuid() == 0 { // it does not start otherwise
		options = append(options, chromedp.NoSandbox)
	}
	ctx, giveUp := context.WithTimeout(context.WithoutCancel(t.Context()), 4*time.Minute)
	t.Cleanup(giveUp)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(quit)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	must(t, chromedp.Listen(ctx, func(event any) {
		switch e := event.(type) {
		case *log.EventEntryAdded:
			if !refusal.MatchString(e.Entry.Text) || !formPage.MatchString(e.Entry.URL) {
				t.Errorf("the console has: %s at %s", e.Entry.Text, e.Entry.URL)
			}
		case *runtime.EventExceptionThrown, *runtime.EventConsoleAPICalled:
			t.Errorf("a script ran: %+v", e)
		}
	}))
	return tab{t, ctx}
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

// load takes steps that lead to another page.
func (b tab) load(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, steps...)
	must(b.t, err)
}

// press clicks the link or the button that has a label.
func (b tab) press(label string) {
	b.t.Helper()
	b.load(chromedp.Click(fmt.Sprintf(`(//a|//button)[starts-with(normalize-space(), %q)]`, label)))
}

func (b tab) holds(condition string) {
	b.t.Helper()
	ok, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](condition))
	if must(b.t, err); !ok {
		page, _ := chromedp.Run(b.ctx, chromedp.Text(chromedp.CSS("body")))
		b.t.Fatalf("not so: %s\n%s", condition, page)
	}
}

func (b tab) shows(selector, text string) {
	b.t.Helper()
	b.holds(fmt.Sprintf(`!!document.querySelector(%q)?.innerText.includes(%q)`, selector, text))
}

// area returns the path below which the tab's session sees the pages.
func (b tab) area() string {
	b.t.Helper()
	path, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("location.pathname"))
	must(b.t, err)
	return area.FindString(path)
}

func TestInBrowser(t *testing.T) {
	s := serveSite(t)
	b := openTab(t)
	installed := func(name string) string {
		t.Helper()
		skill, err := s.hub.Queries().Skill(t.Context(), name, "main")
		must(t, err)
		file, err := os.ReadFile(filepath.Join(skill.Installed[0], "SKILL.md"))
		must(t, err)
		return string(file)
	}
	b.do(chromedp.EmulateViewport(1200, 800), chromedp.Navigate(s.link))
	b.shows("h1", "Overview")

	// From a search, by keyboard, to the command behind a lesson, which is on its trajectory's second page.
	b.press("Skills")
	b.load(chromedp.SendKeys(chromedp.CSS("[name=q]"), "rates.json FileNotFoundError"+kb.Enter))
	b.shows(".rows li", s.live)
	b.press(s.live)
	b.do(chromedp.SendKeys(chromedp.CSS(".evidence summary"), kb.Enter))
	b.press("RATES_FILE=")
	b.shows(".cited .line", "RATES_FILE=tests/rates.json ./scripts/test.sh")
	b.holds(`(({top}) => top > 0 && top < innerHeight)(document.querySelector(".cited").getBoundingClientRect())`)
	b.shows(".failed", "FileNotFoundError")

	b.press("Previous")
	for _, part := range []string{"h1", ".prompt", ".reply", ".command"} {
		b.shows(part, markup)
	}
	b.holds(`!document.querySelector("#planted, main img")`)

	b.press(s.live)
	b.press("Edit")
	const added = "- Keep amounts in cents."
	b.do(chromedp.Focus(chromedp.CSS("textarea")), chromedp.KeyEvent(kb.End, chromedp.KeyModifiers(chromedp.ModifierCtrl)), chromedp.KeyEvent(added))
	b.press("Save")
	b.shows("article", added[2:])
	if !strings.Contains(installed(s.live), added) {
		t.Fatal("the edit was not installed")
	}

	b.press("History")
	b.shows(".diff ins", added)
	b.load(chromedp.Click(chromedp.CSS("[aria-label=Revisions] li:last-child a")))
	b.press("Roll back")
	if b.shows("[role=status]", "live again"); strings.Contains(installed(s.live), added) {
		t.Fatal("the edit was not rolled back")
	}

	b.press("Review")
	b.shows(".decision .said", "sudo")
	b.shows(".decision .evidence", "sudo ./scripts/test.sh")
	b.press("Keep")
	if b.shows("main", "Nothing waits"); !strings.Contains(installed(s.risky), "sudo") {
		t.Fatal("the approved skill was not installed")
	}

	b.press("New lines")
	const reworded = " Mind the VAT."
	b.do(chromedp.Click(chromedp.CSS(".reword summary")), chromedp.Focus(chromedp.CSS("textarea")),
		chromedp.KeyEvent(kb.End, chromedp.KeyModifiers(chromedp.ModifierCtrl)), chromedp.KeyEvent(reworded))
	b.press("Save")
	if b.shows("[role=status]", "Your wording is live"); !strings.Contains(installed(s.live), reworded) {
		t.Fatal("the reworded line was not installed")
	}

	archive := filepath.Join(t.TempDir(), "skills.zip")
	packed, err := s.hub.Transfer().Export(t.Context(), client.ExportRequest{Names: []string{s.live}})
	must(t, err)
	must(t, os.WriteFile(archive, packed.Archive, 0o600))
	b.do(chromedp.Navigate(s.url+b.area()+"/import"), chromedp.SetUploadFiles(chromedp.CSS("[name=file]"), []string{archive}))
	b.press("Preview")
	b.shows("main", "Nothing has been imported yet")
	b.press("Import")
	b.shows("[role=status]", "No skill was changed by skills.zip")

	// A program on another port is told neither the cookie nor the page that the browser came from.
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(r.Cookies()) > 0 || strings.Contains(r.Referer(), s.url) {
			t.Errorf("another port got %v", r.Header)
		}
		fmt.Fprint(w, "<h1>Other</h1>")
	}))
	defer other.Close()
	overview := s.url + b.area() + "/"
	b.holds(fmt.Sprintf(`!!(document.querySelector(".brand").href = %q)`, other.URL))
	b.press("knack")
	b.shows("h1", "Other")
	b.do(chromedp.Navigate(overview))

	// A refused token form keeps what it held.
	b.press("Admin")
	b.do(chromedp.SendKeys(chromedp.CSS("input[name=name]"), "a b"), chromedp.SendKeys(chromedp.CSS("[name=role]"), "r"), chromedp.SendKeys(chromedp.CSS("[name=tenant]"), "acme"))
	b.press("Make a token")
	b.shows("[role=alert]", "cannot name a token")
	b.holds(`["name", "role", "tenant"].map(name => document.querySelector("form.search").elements[name].value).join() == "a b,reader,acme"`)

	// Text that is saved after the sign-in has ended is kept through signing in.
	signIn := func(name string) {
		token, err := s.hub.CreateToken(t.Context(), client.TokenRequest{Name: name, Role: client.Admin})
		must(t, err)
		b.do(chromedp.SendKeys(chromedp.CSS("[name=token]"), token.Secret))
		b.press("Sign in")
	}
	b.press("Sign out")
	signIn("ada")
	b.do(chromedp.Navigate(s.url + b.area() + "/skills/" + s.live + "/edit"))
	const late = "- Round half up."
	b.do(chromedp.Focus(chromedp.CSS("textarea")), chromedp.KeyEvent(kb.End, chromedp.KeyModifiers(chromedp.ModifierCtrl)), chromedp.KeyEvent(late))
	_, err = s.hub.Auth().RevokeToken(t.Context(), "ada")
	must(t, err)
	b.press("Save")
	signIn("bob")
	b.shows("h1", "Not saved yet")
	b.press("Save")
	if b.shows("[role=status]", "Saved"); !strings.Contains(installed(s.live), late) {
		t.Fatal("the text was lost")
	}

	const phone = 360
	b.do(chromedp.EmulateViewport(phone, 740))
	for _, path := range []string{"/", "/skills", "/skills/" + s.live, "/skills/" + s.live + "/history", "/review", "/review/new", "/review/rejected", "/trajectories", "/trajectories/shop%20%23%3F0", "/adapters", "/admin"} {
		b.do(chromedp.Navigate(s.url + b.area() + path))
		b.shows(".me", "Sign out")
		b.holds("document.documentElement.scrollWidth <= " + strconv.Itoa(phone) + " // " + path)
	}
	b.press("Sign out")
	b.shows("h1", "Sign in")
}
