package library_test

import (
	"testing"

	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/postgres"
	"github.com/knack/knack/core/internal/postgres/repos"
	"github.com/knack/knack/internal/pgtest"
)

func init() {
	library.NewDatabase = func(t testing.TB) func() library.TestProcess {
		url := pgtest.URL(t)
		return func() library.TestProcess { return connect(t, url) }
	}
}

func connect(t testing.TB, url string) library.TestProcess {
	db, err := postgres.Open(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	tenant, err := db.Tenant(t.Context(), "default")
	if err != nil {
		t.Fatal(err)
	}
	return library.TestProcess{
		Database: repos.Of(tenant),
		Refresh:  func() error { return tenant.Refresh(t.Context()) },
		Dump: func() (text string) {
			err := db.Pool.QueryRow(t.Context(), `
				SELECT string_agg(line, E'\n') FROM (
					SELECT skill || encode(content, 'escape') FROM git_objects UNION ALL SELECT r::text FROM git_refs r
					UNION ALL SELECT r::text FROM git_repositories r UNION ALL SELECT DISTINCT unnest(keys) FROM changes
				) lines (line)`).Scan(&text)
			if err != nil {
				t.Fatal(err)
			}
			return text
		},
	}
}
