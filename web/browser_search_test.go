//go:build browser

package web_test

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestPastedErrorLeadsToItsCureInBrowser(t *testing.T) {
	s := serveSite(t)
	b := openTab(t)
	b.do(chromedp.EmulateViewport(1200, 800), chromedp.Navigate(s.link))
	const inView = `(({top}) => top >= 0 && top < innerHeight)(document.querySelector(".cited").getBoundingClientRect())`
	// The error has another path and number than the stored one, which is on its session's second page.
	search := func() {
		b.load(chromedp.Click(chromedp.CSS(`nav a[href$="/trajectories"]`)))
		b.load(chromedp.SendKeys(chromedp.CSS("[name=q]"), "FileNotFoundError: [Errno 44] No such file or directory: '/srv/ci/prices.json'"+kb.Enter))
	}
	search()
	b.shows(".hit .match", "FileNotFoundError: [Errno 2] No such file or directory: '/var/lib/rates.json'")
	b.shows(".hit .cure", "RATES_FILE=tests/rates.json ./scripts/test.sh")
	b.holds(`document.querySelector(".hit time").dateTime.startsWith("2026-03-02")`)
	b.holds(`!document.querySelector("#planted, main img")`)

	b.load(chromedp.Click(chromedp.CSS(".hit .title")))
	b.shows(".cited.failed", "/var/lib/rates.json")
	b.holds(inView)

	search()
	b.do(chromedp.Click(chromedp.CSS("[name=failures]")))
	b.press("Search")
	b.holds(`document.querySelector("[name=failures]").checked`)
	b.press("The cure")
	b.shows(".cited .line", "RATES_FILE=tests/rates.json ./scripts/test.sh")
	b.holds(inView)
}
