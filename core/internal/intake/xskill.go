package intake

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/knack/knack/core/internal/domain"
)

// The files that xskill keeps beside a skill, outside git.
const (
	candidatesFile = ".candidates.yml"
	scoresFile     = ".ux_scores.jsonl"
)

// XskillFolder returns the folder of skills if dir is an xskill home. Home is what a "~" in its settings stands for.
func XskillFolder(dir, home string) (string, bool) {
	var settings struct {
		SkillDir string `yaml:"skill_dir"`
	}
	// Settings that cannot be read leave the default.
	text, _ := os.ReadFile(filepath.Join(dir, "config.yaml"))
	_ = yaml.Unmarshal(text, &settings)
	folder := filepath.Join(dir, "skill")
	if exists(dir, domain.SkillFile) || (!exists(dir, "registry.db") && (text == nil || !exists(folder))) {
		return "", false
	}
	named := settings.SkillDir
	if rest, ok := strings.CutPrefix(named, "~/"); ok {
		named = filepath.Join(home, rest)
	} else if !filepath.IsAbs(named) {
		named = filepath.Join(dir, named)
	}
	// A copy of a home still names the folder of the original.
	if settings.SkillDir != "" && exists(named) && !strings.HasSuffix(filepath.ToSlash(named), "/.xskill/skill") {
		return named, true
	}
	if !exists(folder) && settings.SkillDir != "" {
		return named, true
	}
	return folder, true
}

// IsXskill reports whether a skill's folder is one that xskill keeps.
func IsXskill(dir string) bool {
	ignored, _ := readPlain(dir, ".gitignore")
	return exists(dir, candidatesFile) || exists(dir, scoresFile) || bytes.Contains(ignored, []byte(candidatesFile))
}

// readPlain returns nothing for a file that is not there, and follows no link.
func readPlain(dir, name string) ([]byte, error) {
	info, err := os.Lstat(filepath.Join(dir, name))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > mostSourceBytes:
		return nil, errors.New("it is a link, or too large")
	}
	return os.ReadFile(filepath.Join(dir, name))
}

// Repository is the history of a skill's folder.
type Repository struct {
	// Branches holds the commits of each branch, oldest first. Shown is the one that the folder shows.
	Branches map[string][]domain.Snapshot
	Shown    string
}

// FromXskill completes a skill that was read from dir with what else xskill knows of it.
func FromXskill(s Skill, dir string, repo Repository) Skill {
	folder := filepath.Base(dir)
	main, staging := repo.Branches["main"], repo.Branches["staging"]
	// The folder may hold an edit that is not yet committed, or show another branch.
	if len(main) > 0 && repo.Shown != "main" {
		path := s.Path
		s = Read(folder, main[len(main)-1].Files)
		s.Path = path
	}
	if baby := repo.Branches["baby"]; len(main) == 0 && len(baby) > 0 {
		main = baby
		s.Holds = append(s.Holds, "xskill had not yet made it live")
		if bytes.Contains(s.Files[domain.SkillFile], []byte(xskillStub)) {
			s.Err = errors.New("xskill has named it, but not yet written it")
		}
	}
	for _, commit := range main {
		s.AddPast(commit, nil)
	}
	if len(staging) > 0 {
		trial := Read(folder, staging[len(staging)-1].Files)
		trial.Holds = append(trial.Holds, "this version was on trial in xskill")
		s.Trial = &trial
	}
	for _, read := range []func(string) error{s.readCandidates, s.readScores} {
		if err := read(dir); err != nil {
			s.Notes = append(s.Notes, err.Error())
		}
	}
	return s
}

// xskillStub starts the body of a skill that has only a name.
const xskillStub = "\n(placeholder — "

// AddPast adds a commit to the skill's history, unless it holds no skill of that name.
func (s *Skill) AddPast(c domain.Snapshot, lessons []domain.Lesson) {
	if was := Read(s.Name, c.Files); was.Err == nil && was.Name == s.Name && !bytes.Contains(was.Files[domain.SkillFile], []byte(xskillStub)) {
		s.Past = append(s.Past, Version{Files: was.Files, Executable: was.Executable, Lessons: lessons, Message: c.Message, Time: c.Time})
	}
}

func (s *Skill) readCandidates(dir string) error {
	var file struct {
		Candidates []struct {
			Atom   string  `yaml:"atom_id"`
			Weight float64 `yaml:"weightscore"`
			// An older entry has no weight, and lists the trajectories behind it.
			Trajectories []string `yaml:"supporting_trajs"`
			Promoted     bool     `yaml:"promoted"`
		} `yaml:"candidates"`
	}
	text, err := readPlain(dir, candidatesFile)
	if err = cmp.Or(err, yaml.Unmarshal(text, &file)); err != nil {
		return fmt.Errorf("%s is left out: %w", candidatesFile, err)
	}
	s.Candidates = domain.Buffer{}
	for _, c := range file.Candidates {
		if c.Promoted {
			continue
		}
		for _, id := range append(c.Trajectories, c.Atom) {
			if id != "" {
				s.Candidates[id] = min(max(1, int(math.Round(c.Weight))), domain.RewriteWeight)
			}
		}
	}
	return nil
}

func (s *Skill) readScores(dir string) error {
	text, err := readPlain(dir, scoresFile)
	if err != nil {
		return fmt.Errorf("%s is left out: %w", scoresFile, err)
	}
	s.Scores = map[string]domain.Use{}
	damaged := 0
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		var row struct {
			Atom       string    `json:"atom_id"`
			Trajectory string    `json:"traj_id"`
			Side       string    `json:"side"`
			Commit     string    `json:"commit_sha"`
			Score      float64   `json:"score"`
			Reasons    string    `json:"reasons"`
			Model      string    `json:"user_model"`
			Time       time.Time `json:"scored_at"`
		}
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if json.Unmarshal(line, &row) != nil || row.Atom+row.Trajectory == "" || row.Score < 1 || row.Score > 10 {
			damaged++
			continue
		}
		s.Scores[cmp.Or(row.Atom, row.Trajectory)+"/"+row.Side] = domain.Use{
			Skill: s.Name, Side: row.Side, SHA: row.Commit, Time: row.Time, Model: row.Model,
			Verdict: domain.Verdict{Score: int(math.Round(row.Score)), Reason: row.Reasons, Modelled: true},
		}
	}
	if damaged > 0 {
		return fmt.Errorf("%s has lines that are no score from 1 to 10, which are left out: %d", scoresFile, damaged)
	}
	return nil
}
