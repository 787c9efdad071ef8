package postgres

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

//go:embed migrations/*.sql
var migrations embed.FS

// riverSchema is the version of River's tables that migration 2 makes. A later version of them needs a migration of its own.
const riverSchema = 8

// migrate brings the tables up to date, and refuses those of a newer knack. Processes that start together take turns.
func (db *DB) migrate(ctx context.Context) error {
	conn := stdlib.OpenDB(*db.Pool.Config().ConnConfig)
	defer conn.Close()
	provider, err := db.migrator(conn)
	if err != nil {
		return err
	}
	sources := provider.ListSources()
	db.schema = sources[len(sources)-1].Version
	var found int64
	err = db.Pool.QueryRow(ctx, `SELECT coalesce(max(version_id), 0) FROM knack_migrations`).Scan(&found)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); err != nil && (!ok || refusal.Code != "42P01") { // a new database has no such table
		return db.Explain(err)
	}
	switch {
	case found == db.schema:
		return nil
	case found > db.schema:
		return fmt.Errorf("the database %s has schema %d, and this knack reads schema %d\nhint: upgrade knack", db, found, db.schema)
	}
	if err := db.checkFit(ctx); err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("make knack's tables in %s: %w\nhint: give knack a database of its own, owned by the user in $%s, in which a superuser has run CREATE EXTENSION vector", db, err, Variable)
	}
	return nil
}

func (db *DB) migrator(conn *sql.DB) (*goose.Provider, error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, err
	}
	const tries = 600 // one a second
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, tries))
	if err != nil {
		return nil, err
	}
	river := goose.NewGoMigration(2, &goose.GoFunc{RunDB: db.migrateRiver}, nil)
	return goose.NewProvider(goose.DialectPostgres, conn, files,
		goose.WithTableName("knack_migrations"), goose.WithSessionLocker(locker), goose.WithGoMigrations(river), goose.WithDisableGlobalRegistry(true))
}

func (db *DB) migrateRiver(ctx context.Context, _ *sql.DB) error {
	migrator, err := rivermigrate.New(riverpgxv5.New(db.Pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, &rivermigrate.MigrateOpts{TargetVersion: riverSchema})
	return err
}

// checkFit refuses a database that knack cannot work in, before any table is made.
func (db *DB) checkFit(ctx context.Context) error {
	var encoding string
	var hasVector bool
	err := db.Pool.QueryRow(ctx, `SELECT current_setting('server_encoding'), EXISTS (SELECT FROM pg_available_extensions WHERE name = 'vector')`).Scan(&encoding, &hasVector)
	switch {
	case err != nil:
		return db.Explain(err)
	case encoding != "UTF8":
		return fmt.Errorf("the database %s has the encoding %s, and knack needs UTF8\nhint: make one with CREATE DATABASE knack ENCODING 'UTF8' TEMPLATE template0", db, encoding)
	case !hasVector:
		return fmt.Errorf("the server of %s lacks the pgvector extension\nhint: install it there; the image pgvector/pgvector has it", db)
	}
	return nil
}
