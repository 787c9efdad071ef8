package skillset

import (
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/runnable"
	"github.com/knack/knack/core/internal/verify"
)

// RunFile returns a version's run.yaml as a lesson would carry it.
func (v Version) RunFile() domain.File {
	return domain.File{Path: runnable.File, Content: string(v.Files[runnable.File])}
}

// RunRisks says why a version's run.yaml needs approval, unless it has had that, or is a lesson's and has it with the lesson.
func RunRisks(v Version, life domain.Life) (risks []string) {
	file := v.RunFile()
	if file.Content == "" || slices.ContainsFunc(slices.Concat(v.Lessons, life.Approved), func(l domain.Lesson) bool { return l.File == file }) {
		return nil
	}
	for _, finding := range verify.Runnable(file.Content) {
		if finding.Verdict == verify.Review {
			risks = append(risks, runnable.File+": "+finding.Detail)
		}
	}
	return risks
}
