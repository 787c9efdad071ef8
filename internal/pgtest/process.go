package pgtest

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Checkpointer returns the ID of a process that runs for as long as a server does.
func Checkpointer(server string) (pid int, _ error) {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		return 0, err
	}
	defer func() { _ = conn.Close(ctx) }() // its work is done
	err = conn.QueryRow(ctx, `SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'`).Scan(&pid)
	return pid, err
}
