// Package pgtest gives tests databases of their own, on the PostgreSQL server that `make test-postgres` starts.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Variable holds the URL of a server with pgvector, and of a user who may make databases there.
const Variable = "KNACK_TEST_DATABASE_URL"

// URL returns the URL of a new, empty database, which is dropped when the test ends. It skips the test if there is no server.
func URL(t testing.TB) string {
	t.Helper()
	server := os.Getenv(Variable)
	if server == "" {
		t.Skip("this needs PostgreSQL: run `make test-postgres`")
	}
	database, drop, err := Create(server)
	if err != nil {
		t.Fatalf("make a database at $%s: %v", Variable, err)
	}
	t.Cleanup(func() {
		if err := drop(); err != nil {
			t.Errorf("drop the test's database: %v", err)
		}
	})
	return database
}

// Create makes an empty database on a server, and returns its URL.
func Create(server string) (database string, drop func() error, _ error) {
	at, err := url.Parse(server)
	if err != nil {
		return "", nil, err
	}
	name := "knack_" + strings.ToLower(rand.Text())
	at.Path = "/" + name
	return at.String(), func() error { return execute(server, "DROP DATABASE "+name+" WITH (FORCE)") }, execute(server, "CREATE DATABASE "+name)
}

func execute(server, statement string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }() // its work is done
	_, err = conn.Exec(ctx, statement)
	return err
}

// Exec runs a statement in a database.
func Exec(t testing.TB, database, statement string) {
	t.Helper()
	if err := execute(database, statement); err != nil {
		t.Fatal(err)
	}
}

// Value returns the one value that a query gives.
func Value[T any](t testing.TB, database, query string) (value T) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), database)
	if err == nil {
		err = errors.Join(conn.QueryRow(t.Context(), query).Scan(&value), conn.Close(t.Context()))
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// Hold runs a statement in a transaction, which lasts until release is called or the test ends.
func Hold(t testing.TB, database, statement string) (release func()) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), database)
	if err != nil {
		t.Fatal(err)
	}
	release = func() { _ = conn.Close(t.Context()) } // it is closed even if the server cannot be told
	t.Cleanup(release)
	if _, err := conn.Exec(t.Context(), "BEGIN; "+statement); err != nil {
		t.Fatal(err)
	}
	return release
}
