package lifecycle

import (
	"strings"
	"testing"

	"github.com/knack/knack/core/internal/bullet"
	"github.com/knack/knack/core/internal/domain"
)

func TestANewLineRewordsOnlyOneLesson(t *testing.T) {
	zone, database := recipe("ZONE=utc make test lint docs"), recipe("DB=mem make test lint docs")
	base := revisionWith(t, zone, database)
	file := string(base.Files[domain.SkillFile])
	edited := strings.Replace(bullet.Replace(file, bullet.Find(file, database), ""), "utc", "cet", 1)
	if deleted := DeletedLessons(base, edited); len(deleted) != 1 || deleted[0].ID != database.ID {
		t.Errorf("took %v for deleted, in\n%s", deleted, edited)
	}
}
