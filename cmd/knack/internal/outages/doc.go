// Package outages has only tests. They run a hub in PostgreSQL as real processes, and stop those and the database.
package outages
