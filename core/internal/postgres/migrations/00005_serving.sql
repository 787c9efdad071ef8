-- What the processes of a hub share in order to serve requests, and to say how far learning is behind.

-- +goose Up
-- Login links, browsers' sign-ins, and the notices for their next pages. The secret that opens a row is held only by its browser.
CREATE TABLE sign_ins (
	key     bytea PRIMARY KEY, -- a digest of that secret
	owner   bytea NOT NULL,    -- a digest of whose it is
	sealed  bytea NOT NULL,    -- encrypted with that secret
	expires timestamptz NOT NULL
);
CREATE INDEX ON sign_ins (owner, expires);
CREATE INDEX ON sign_ins (expires);

-- Unlogged, so that no request waits for the disk. A crash of the server gives everyone a fresh allowance.
CREATE UNLOGGED TABLE rate_limits (
	key      bytea PRIMARY KEY,   -- a digest of a token's name or of an address
	refilled timestamptz NOT NULL -- when it has a whole minute's turns again
) WITH (fillfactor = 50);

-- When the oldest upload arrived that a pass has taken from the inbox, and no pass has finished with.
ALTER TABLE tenants ADD COLUMN oldest_taken timestamptz;
