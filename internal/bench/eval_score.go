//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2"

	"github.com/knack/knack/sdk/client"
)

// projectKey lists where a project's logs are, what should be learnt from them, and what should not.
type projectKey struct {
	Folders []string
	Lessons []struct {
		What string
		All  []pattern
	}
	Noise []struct {
		What string
		Any  []pattern
	}
}

// pattern is a regular expression that ignores case. It may look ahead and behind, which package regexp cannot.
type pattern struct{ *regexp2.Regexp }

func (p *pattern) UnmarshalText(text []byte) (err error) {
	p.Regexp, err = regexp2.Compile(string(text), regexp2.IgnoreCase)
	return err
}

func (p pattern) matches(text string) bool {
	found, _ := p.MatchString(text) // only a timeout is an error, and none is set
	return found
}

func readKey(file string) (key map[string]projectKey, _ error) {
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &key)
	}
	if err != nil {
		return nil, fmt.Errorf("read the key: %w\nhint: set KEY to the file that lists each project's lessons; docs/figures.md gives its form", err)
	}
	return key, nil
}

// score is how one writer did.
type score struct {
	listed, live, waiting, refused int
	missed, noise                  []string
}

func (s score) plus(other score) score {
	return score{s.listed + other.listed, s.live + other.live, s.waiting + other.waiting, s.refused + other.refused,
		slices.Concat(s.missed, other.missed), slices.Concat(s.noise, other.noise)}
}

// String returns the cells of a table.
func (s score) String() string {
	found := s.listed - len(s.missed)
	return fmt.Sprintf("%d of %d (%.0f%%)\t%d\t%d\t%d\t%d", found, s.listed, 100*float64(found)/float64(max(1, s.listed)), len(s.noise), s.live, s.waiting, s.refused)
}

// score holds the library against a key, and writes its lines with their evidence to a file. A lesson is
// found if one skill matches all its patterns, the lines that wait included. Noise counts only where it is live.
func (k knack) score(key projectKey, linesFile string) (s score, _ error) {
	skills, err := ask[[]client.Skill](k, "skill", "list")
	if err != nil {
		return s, err
	}
	var live, offered []string
	var sheet strings.Builder
	for _, skill := range skills {
		var lessons []client.Lesson
		var text strings.Builder
		for _, side := range []struct{ name, commit string }{{"main", skill.Main}, {"review", skill.Review}} {
			if side.commit == "" {
				continue
			}
			v, err := ask[client.SkillVersion](k, "skill", "show", skill.Name, "--side", side.name)
			if err != nil {
				return s, err
			}
			if text.WriteString(v.Text); side.name == "main" {
				live = append(live, v.Text)
			}
			lessons = append(lessons, slices.DeleteFunc(v.Lessons, func(l client.Lesson) bool {
				return slices.ContainsFunc(lessons, func(other client.Lesson) bool { return other.ID == l.ID })
			})...)
		}
		offered = append(offered, text.String())
		for _, l := range lessons {
			if l.State == client.Live {
				s.live++
			} else {
				s.waiting++
			}
			describeLine(&sheet, s.live+s.waiting, l)
		}
	}
	for _, l := range key.Lessons {
		if s.listed++; !slices.ContainsFunc(offered, func(text string) bool {
			return !slices.ContainsFunc(l.All, func(p pattern) bool { return !p.matches(text) })
		}) {
			s.missed = append(s.missed, l.What)
		}
	}
	for _, n := range key.Noise {
		if slices.ContainsFunc(n.Any, func(p pattern) bool { return slices.ContainsFunc(live, p.matches) }) {
			s.noise = append(s.noise, n.What)
		}
	}
	return s, os.WriteFile(linesFile, []byte(sheet.String()), 0o600)
}

func describeLine(sheet *strings.Builder, number int, l client.Lesson) {
	const eachRole = 3
	fmt.Fprintf(sheet, "%d. (%s, %s, %d sessions) %s\n", number, l.State, l.Kind, l.Sessions, l.Text)
	shown := map[client.EvidenceRole]int{}
	for _, e := range l.Evidence {
		if shown[e.Role]++; shown[e.Role] <= eachRole {
			fmt.Fprintf(sheet, "    %s, %s: %.400q\n", e.Role, e.Time.Format(time.DateOnly), e.Text)
		}
	}
}
