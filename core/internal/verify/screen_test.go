package verify

import (
	"testing"

	"github.com/knack/knack/core/internal/domain"
)

func TestCommandThatNamesAnotherHostWaits(t *testing.T) {
	for command, want := range map[string]bool{
		"./sync --to collect.example.net":              true,
		"./sync --to=collect.example.net:443":          true,
		"API=https://api.example.org/v1 make test":     true,
		"./tool 'postgres://db.example.com/shop'":      true,
		"API_URL=http://localhost:4010 make test":      false,
		"DB=postgres://shop@127.0.0.1:5432 make test":  false,
		"DB=sqlite:///tmp/shop.db make test":           false,
		"go test example.com/shop/...":                 false,
		"python -m shop.tools.schema --out schema.sql": false,
	} {
		if got := Screen(domain.Lesson{Text: "Run it.", Commands: []string{command}}).has(Review); got != want {
			t.Errorf("%s: waits: %t", command, got)
		}
	}
}
