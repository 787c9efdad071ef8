package cli

import (
	"crypto/x509"
	"encoding/pem"
	"io/fs"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	commandWord = regexp.MustCompile(`"[^"]*"|'[^']*'|#.*|\S+`)
	placeholder = regexp.MustCompile(`^[A-Z]+$`)
)

// TestScriptsRunTheCommandsOfTheGuides holds each guide to its own script. A command must be there word for
// word, but for placeholders such as NAME, and those of the guide's blocks must come in the guide's order.
func TestScriptsRunTheCommandsOfTheGuides(t *testing.T) {
	guides, err := fs.Glob(os.DirFS(repository), "docs/guides/*.md")
	if err != nil || len(guides) == 0 {
		t.Fatalf("there are no guides: %v", err)
	}
	for _, guide := range guides {
		name := "testdata/scripts/guide-" + strings.TrimSuffix(path.Base(guide), ".md") + ".txtar"
		page, run := readAll(t, guide), scriptLines(readAll(t, name))
		steps := guideSteps(page)
		if len(steps) == 0 {
			t.Errorf("%s shows no command", guide)
		}
		rest := run
		for _, step := range steps {
			at := findCommand(rest, step)
			if at < 0 {
				t.Errorf("%s does not run %q, or not in the order of %s", name, step, guide)
			}
			rest = rest[at+1:]
		}
		for _, inline := range regexp.MustCompile("`(knack(?: [^`]*)?)`").FindAllStringSubmatch(page, -1) {
			if findCommand(run, inline[1]) < 0 {
				t.Errorf("%s does not run %q, which %s names", name, inline[1], guide)
			}
		}
	}
}

// guideSteps returns the lines of a page's shell blocks.
func guideSteps(page string) (steps []string) {
	for _, block := range fencedBlock.FindAllStringSubmatch(page, -1) {
		if slices.Contains([]string{"", "sh", "bash", "console"}, block[1]) {
			steps = append(steps, strings.Split(strings.TrimSpace(block[2]), "\n")...)
		}
	}
	return steps
}

// scriptLines returns the commands that a script runs, as a person would type them.
func scriptLines(script string) (lines []string) {
	script, _, _ = strings.Cut(script, "\n-- ")
	for _, m := range regexp.MustCompile(`(?m)^(?:(?:! |\[!postgres\] )?exec (.*?)(?: &\w*&)?|(cd .*))$`).FindAllStringSubmatch(script, -1) {
		lines = append(lines, strings.Replace(m[1]+m[2], "knack-tty", "knack", 1))
	}
	return lines
}

// findCommand returns the index of the first line that runs the shown command, or -1.
func findCommand(lines []string, shown string) int {
	words := func(line string) []string {
		return slices.DeleteFunc(commandWord.FindAllString(line, -1), func(word string) bool { return word[0] == '#' })
	}
	return slices.IndexFunc(lines, func(line string) bool {
		return slices.EqualFunc(words(shown), words(line), func(want, got string) bool {
			return placeholder.MatchString(want) && got[0] != '-' || strings.Trim(want, `"'`) == strings.Trim(got, `"'`)
		})
	})
}

// scriptCertificate writes httptest's certificate, which is for 127.0.0.1, and its key.
func scriptCertificate(ts *testscript.TestScript, args []string) {
	server := httptest.NewTLSServer(nil)
	server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	ts.Check(err)
	for i, block := range []*pem.Block{{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}, {Type: "PRIVATE KEY", Bytes: key}} {
		ts.Check(os.WriteFile(ts.MkAbs(args[i]), pem.EncodeToMemory(block), 0o600))
	}
}

func TestLinksInTheDocsResolve(t *testing.T) {
	link, codeSpan := regexp.MustCompile(`\]\(([^):\s]+)\)`), regexp.MustCompile("`[^`\n]*`")
	checked := 0
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/guides/*.md", "testdata/*/README.md"} {
		pages, err := fs.Glob(os.DirFS(repository), pattern)
		if err != nil {
			t.Fatal(err)
		}
		for _, page := range pages {
			prose := codeSpan.ReplaceAllString(fencedBlock.ReplaceAllString(readAll(t, page), ""), "")
			for _, m := range link.FindAllStringSubmatch(prose, -1) {
				checked++
				file, anchor, _ := strings.Cut(m[1], "#")
				target := page
				if file != "" {
					target = path.Join(path.Dir(page), file)
				}
				if _, err := os.Stat(filepath.Join(repository, target)); err != nil {
					t.Errorf("%s links to %s, which does not exist", page, m[1])
				} else if anchor != "" && !slices.Contains(anchors(readAll(t, target)), anchor) {
					t.Errorf("%s links to %s, but that page has no such heading", page, m[1])
				}
			}
		}
	}
	if checked == 0 {
		t.Fatal("the docs have no links")
	}
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(page string) (names []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN_ -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(fencedBlock.ReplaceAllString(page, ""), -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}
