// Package postgres connects to the database that the processes of a large hub share. It keeps the schema, the list of
// tenants, each tenant's lease, and the log from which a process learns what the others changed.
//
// The packages below it hold the queries of each part of the hub.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/knack/knack/core/internal/fault"
)

// Variable is the environment variable that names the database.
const Variable = "KNACK_DATABASE_URL"

const (
	// quick is the time in which a database that is there accepts a connection, or answers a trivial query.
	quick = 5 * time.Second
	// patience is the time that any other single query may take.
	patience = 2 * time.Minute
	// connections is the size of the pool, unless the URL has pool_max_conns.
	connections = 12
)

// ErrOutdated matches the error of each request, lease and write once a newer knack has migrated the tables. So does
// [fault.ErrAway], since a newer process can do the work.
var ErrOutdated = errors.New("a newer knack has migrated the database, so this process has stopped using it")

// schemaNewer is the code of the error that the function require_schema raises.
const schemaNewer = "KN003"

// DB is an open database. It is safe for concurrent use.
type DB struct {
	Pool *pgxpool.Pool
	// leases has the connections that hold leases. They are apart so that a lease's holder never waits for its own connection.
	leases *pgxpool.Pool
	// schema is the number of the latest migration that this knack has.
	schema int64
}

// Open connects to the database at url, and creates or migrates its tables.
func Open(ctx context.Context, url string) (*DB, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil { // its text may hold the password
		return nil, fault.Invalid("$%s is not a valid PostgreSQL URL\nhint: write it as postgres://USER:PASSWORD@HOST:5432/DATABASE, with any special characters in the password percent-encoded", Variable)
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = connections
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = quick
	}
	if config.ConnConfig.RuntimeParams["application_name"] == "" {
		config.ConnConfig.RuntimeParams["application_name"] = "knack"
	}
	// With these the server notices within half a minute that a machine has vanished, and frees its leases and row locks.
	for name, value := range map[string]int{"tcp_keepalives_idle": 10, "tcp_keepalives_interval": 5, "tcp_keepalives_count": 3, "tcp_user_timeout": 25_000} {
		config.ConnConfig.RuntimeParams[name] = strconv.Itoa(value)
	}
	db := &DB{}
	if db.Pool, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config.Copy()); err != nil {
		return nil, err
	}
	config.ConnConfig.RuntimeParams["idle_session_timeout"] = strconv.Itoa(int(leaseTimeout.Milliseconds()))
	config.MaxConnIdleTime = leaseTimeout / 2
	if db.leases, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config); err != nil {
		db.Pool.Close()
		return nil, err
	}
	if err := db.migrate(ctx); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// Close closes all connections.
func (db *DB) Close() {
	db.leases.Close()
	db.Pool.Close()
}

// String names the database and its server, and holds no password.
func (db *DB) String() string {
	c := db.Pool.Config().ConnConfig
	return "postgres://" + net.JoinHostPort(c.Host, strconv.Itoa(int(c.Port))) + "/" + c.Database
}

// Ping reports whether the database answers, and still has the schema that this knack reads.
func (db *DB) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, quick)
	defer cancel()
	_, err := db.Pool.Exec(ctx, `SELECT require_schema($1)`, db.schema)
	return db.Explain(err)
}

// Do runs queries for a caller that has no context. It gives them a time limit, and explains their error.
func (db *DB) Do(queries func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return db.Explain(queries(ctx))
}

// Explain gives the error of a query a hint, and makes it match [fault.ErrAway] if the database could not be reached.
// Pass every query's error through it.
func (db *DB) Explain(err error) error {
	if err == nil || errors.Is(err, fault.ErrAway) || errors.Is(err, context.Canceled) {
		return err
	}
	code := ""
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		code = refusal.Code
		switch {
		case code == leaseLost:
			return fault.Away("this process lost its connection to the database %s, and another has taken over its work\nhint: try again", db)
		case code == schemaNewer:
			return fmt.Errorf("%w: %w", ErrOutdated, fault.Away("%s %s\nhint: upgrade knack on this machine, and start it again", db, refusal.Message))
		case strings.HasPrefix(code, "28") || code == "3D000":
			return fmt.Errorf("the database %s refused knack: %s\nhint: check the user, the password and the database's name in $%s", db, refusal.Message, Variable)
		}
	}
	if !isAway(err, code) {
		return err
	}
	if !errors.Is(err, context.DeadlineExceeded) { // the pools' other connections are likely to be broken too
		db.Pool.Reset()
		db.leases.Reset()
	}
	cause := err.Error()
	return fault.Away("the database %s does not answer (%s)\nhint: check that PostgreSQL is running, and $%s; then try again", db, strings.TrimSpace(cause[strings.LastIndexByte(cause, '\n')+1:]), Variable)
}

// isAway reports whether an error is of the connection, or says that the server is stopping, starting, full or a standby.
func isAway(err error, code string) bool {
	if code != "" {
		return strings.HasPrefix(code, "08") || strings.HasPrefix(code, "57P") || code == "53300" || code == "25006"
	}
	_, ofNetwork := errors.AsType[net.Error](err)
	_, ofConnecting := errors.AsType[*pgconn.ConnectError](err)
	return ofNetwork || ofConnecting || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, pgconn.ErrConnClosed)
}
