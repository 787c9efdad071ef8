-- The tenants, and what the store keeps for each. No table has a foreign key to its tenant, since each insert would then
-- lock the tenant's row.

-- +goose Up
CREATE TABLE tenants (
	id         integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
	name       text COLLATE "C" NOT NULL UNIQUE,
	lease      bigint NOT NULL DEFAULT 0,      -- the number of the latest lease
	leased     boolean NOT NULL DEFAULT false, -- its holder has not given it back
	unfinished boolean NOT NULL DEFAULT false, -- a holder was stopped, and no pass has finished since
	passed     bigint NOT NULL DEFAULT 0,      -- the lease under which the last pass finished
	learnt     bigint NOT NULL DEFAULT 0,      -- the sum of receipts.work when that pass began
	change     bigint NOT NULL DEFAULT 0,      -- the number of the latest write
	era        uuid NOT NULL DEFAULT gen_random_uuid(),
	intake     bigint NOT NULL DEFAULT 0       -- raised by each write that decides what an upload may hold
);
INSERT INTO tenants (name) VALUES ('default');

-- What the latest writes changed of the things that processes keep in memory.
CREATE TABLE changes (
	tenant integer NOT NULL,
	change bigint NOT NULL,
	keys   text[] NOT NULL,
	PRIMARY KEY (tenant, change)
);

-- begin_change starts a write, and returns its number. It refuses the holder of any lease but the latest.
-- +goose StatementBegin
CREATE FUNCTION begin_change(of_tenant integer, under_lease bigint, uploads_paused boolean, keys text[], log_length bigint) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
	number bigint;
BEGIN
	UPDATE tenants SET change = change + 1, intake = intake + uploads_paused::integer
	WHERE id = of_tenant AND lease = coalesce(under_lease, lease)
	RETURNING change INTO number;
	IF NOT FOUND THEN
		RAISE 'the lease was lost' USING ERRCODE = 'KN001';
	END IF;
	IF cardinality(keys) > 0 THEN
		INSERT INTO changes VALUES (of_tenant, number, keys);
	END IF;
	DELETE FROM changes WHERE tenant = of_tenant AND change = number - log_length;
	RETURN number;
END $$;
-- +goose StatementEnd

-- A session's key is its agent, a slash and its ID.
CREATE TABLE sessions (
	tenant  integer NOT NULL,
	session text COLLATE "C" NOT NULL,
	project text NOT NULL,
	root    text NOT NULL,
	member  text NOT NULL,
	started timestamptz,
	record  json NOT NULL, -- all that is known of it, with the columns above
	PRIMARY KEY (tenant, session)
);

CREATE TABLE events (
	tenant  integer NOT NULL,
	session text COLLATE "C" NOT NULL,
	chunk   bigint NOT NULL,
	events  bytea NOT NULL, -- compressed already
	PRIMARY KEY (tenant, session, chunk)
);
ALTER TABLE events ALTER events SET STORAGE EXTERNAL;

-- Members' events wait here for a pass.
CREATE TABLE uploads (
	tenant   integer NOT NULL,
	session  text COLLATE "C" NOT NULL,
	number   bigserial,
	received timestamptz NOT NULL DEFAULT now(),
	header   json NOT NULL,
	replaces boolean NOT NULL,
	events   bytea,
	PRIMARY KEY (tenant, session, number)
);
ALTER TABLE uploads ALTER events SET STORAGE EXTERNAL;

CREATE TABLE receipts (
	tenant integer NOT NULL,
	series text COLLATE "C" NOT NULL,
	last   bigint NOT NULL,           -- the number of its latest receipt
	work   bigint NOT NULL DEFAULT 0, -- how many of its uploads needed a pass
	PRIMARY KEY (tenant, series)
);

CREATE TABLE members (
	tenant   integer NOT NULL,
	name     text COLLATE "C" NOT NULL,
	role     text NOT NULL,
	synced   timestamptz NOT NULL,
	projects text[],
	PRIMARY KEY (tenant, name)
);

-- All tokens belong to the default tenant's store.
CREATE TABLE tokens (
	tenant  integer NOT NULL,
	name    text COLLATE "C" NOT NULL,
	digest  bytea NOT NULL,
	role    text NOT NULL,
	acts_in text NOT NULL, -- a tenant's name
	created timestamptz NOT NULL,
	expires timestamptz,
	PRIMARY KEY (tenant, name)
);

CREATE TABLE audit_log (
	tenant integer NOT NULL,
	id     bigint NOT NULL,
	time   timestamptz NOT NULL,
	actor  text NOT NULL,
	action text NOT NULL,
	target text NOT NULL,
	failed boolean NOT NULL,
	PRIMARY KEY (tenant, id)
);

CREATE TABLE model_spending (
	tenant integer NOT NULL,
	day    text COLLATE "C" NOT NULL,
	calls  bigint NOT NULL,
	cached bigint NOT NULL,
	input  bigint NOT NULL,
	output bigint NOT NULL,
	PRIMARY KEY (tenant, day)
);

-- Each remaining table holds one kind of document, which knack reads and writes whole. They all have this shape.
CREATE TEMPORARY TABLE documents (
	tenant integer NOT NULL,
	key    text COLLATE "C" NOT NULL,
	record json NOT NULL,
	PRIMARY KEY (tenant, key)
) ON COMMIT DROP;

-- What is known of each session, by its agent, a slash and its ID.
CREATE TABLE atoms (LIKE documents INCLUDING ALL);
CREATE TABLE traces (LIKE documents INCLUDING ALL);
CREATE TABLE observations (LIKE documents INCLUDING ALL);
CREATE TABLE digests (LIKE documents INCLUDING ALL); -- its keys start with a hash of the project
CREATE TABLE skill_uses (LIKE documents INCLUDING ALL);
CREATE TABLE passages (LIKE documents INCLUDING ALL);
CREATE TABLE session_vectors (LIKE documents INCLUDING ALL);
CREATE TABLE embedded_sessions (LIKE documents INCLUDING ALL);
CREATE TABLE changed_sessions (LIKE documents INCLUDING ALL);
CREATE TABLE masked_texts (LIKE documents INCLUDING ALL);
CREATE TABLE unscrubbed_sessions (LIKE documents INCLUDING ALL);
CREATE TABLE forgotten_sessions (LIKE documents INCLUDING ALL);
CREATE TABLE forgotten_events (LIKE documents INCLUDING ALL);
CREATE TABLE sent_sessions (LIKE documents INCLUDING ALL);

-- What is known of each project, by its ID.
CREATE TABLE projects (LIKE documents INCLUDING ALL);
CREATE TABLE due_projects (LIKE documents INCLUDING ALL);
CREATE TABLE mined_projects (LIKE documents INCLUDING ALL);
CREATE TABLE recurring_failures (LIKE documents INCLUDING ALL);
CREATE TABLE project_activity (LIKE documents INCLUDING ALL);
CREATE TABLE project_surveys (LIKE documents INCLUDING ALL);
CREATE TABLE writer_notes (LIKE documents INCLUDING ALL);
CREATE TABLE agent_memories (LIKE documents INCLUDING ALL);
CREATE TABLE erased_lines (LIKE documents INCLUDING ALL);
CREATE TABLE lines_erased_by_hub (LIKE documents INCLUDING ALL);

-- Skills by their names, and lessons by their IDs.
CREATE TABLE skill_lives (LIKE documents INCLUDING ALL);
CREATE TABLE skill_candidates (LIKE documents INCLUDING ALL);
CREATE TABLE skill_exposures (LIKE documents INCLUDING ALL);
CREATE TABLE rejected_lessons (LIKE documents INCLUDING ALL);
CREATE TABLE kept_lessons (LIKE documents INCLUDING ALL);
CREATE TABLE members_rules (LIKE documents INCLUDING ALL);

-- Logs and folders, by their paths.
CREATE TABLE logs (LIKE documents INCLUDING ALL);
CREATE TABLE skipped_logs (LIKE documents INCLUDING ALL);
CREATE TABLE registered_folders (LIKE documents INCLUDING ALL);
CREATE TABLE ignored_folders (LIKE documents INCLUDING ALL);
CREATE TABLE repositories (LIKE documents INCLUDING ALL);

-- The team.
CREATE TABLE team_settings (LIKE documents INCLUDING ALL);
CREATE TABLE member_edits (LIKE documents INCLUDING ALL);
CREATE TABLE rejected_edits (LIKE documents INCLUDING ALL);
CREATE TABLE forgotten_people (LIKE documents INCLUDING ALL);
CREATE TABLE revoked_tokens (LIKE documents INCLUDING ALL);
CREATE TABLE memberships (LIKE documents INCLUDING ALL);
CREATE TABLE left_hubs (LIKE documents INCLUDING ALL);

-- A model's recent replies, by a digest of the request.
CREATE TABLE model_replies (LIKE documents INCLUDING ALL);
CREATE TABLE model_reply_expiries (LIKE documents INCLUDING ALL);

-- Single records, and small caches.
CREATE TABLE store_settings (LIKE documents INCLUDING ALL);
CREATE TABLE pending_steps (LIKE documents INCLUDING ALL);
CREATE TABLE milestones (LIKE documents INCLUDING ALL);
CREATE TABLE project_groupings (LIKE documents INCLUDING ALL);
CREATE TABLE lessons_went_live (LIKE documents INCLUDING ALL);
CREATE TABLE export_keys (LIKE documents INCLUDING ALL);
CREATE TABLE skill_vectors (LIKE documents INCLUDING ALL);
CREATE TABLE offer_counts (LIKE documents INCLUDING ALL);
CREATE TABLE dismissed_proposals (LIKE documents INCLUDING ALL);

-- A backup holds the number of the last entry in the audit log as a document.
CREATE VIEW audit_counts AS
SELECT t.id AS tenant, 'audit' AS key, to_json(latest.id) AS record
FROM tenants t, LATERAL (SELECT id FROM audit_log WHERE tenant = t.id ORDER BY id DESC LIMIT 1) latest;
