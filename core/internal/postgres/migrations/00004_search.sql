-- The search index. All of it can be made again from the store, so no backup holds it.
-- Triggers note which sessions have changed, and delete the rows of erased text in the transaction that erases it.

-- +goose Up
CREATE EXTENSION IF NOT EXISTS vector;

CREATE SEQUENCE search_changes;

-- Whoever changes a session's rows in the tables below first locks its row here.
CREATE TABLE search_sessions (
	number   integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
	tenant   integer NOT NULL,
	session  text COLLATE "C" NOT NULL,
	change   bigint NOT NULL DEFAULT nextval('search_changes'), -- raised whenever the session changes
	state    text NOT NULL DEFAULT 'due' CHECK (state IN ('due', 'indexed', 'unread')),
	claimed  timestamptz,                    -- when a process began to index it
	agent    text NOT NULL DEFAULT '',
	project  text NOT NULL DEFAULT '',
	digests  bigint[] NOT NULL DEFAULT '{}', -- of its indexed atoms
	embedded bigint NOT NULL DEFAULT 0,      -- the space in which it has all its vectors, or 0
	fetching timestamptz,                    -- when a process began to fetch those
	UNIQUE (tenant, session),
	FOREIGN KEY (tenant, session) REFERENCES sessions ON DELETE CASCADE
);
CREATE INDEX ON search_sessions (tenant, state, change) WHERE state <> 'indexed';
CREATE INDEX ON search_sessions (tenant, project);
CREATE INDEX ON search_sessions (tenant, embedded, change);

-- Each id below is a fulltext.Row, whose upper 32 bits are its session's number.
CREATE TABLE search_atoms (
	id      bigint PRIMARY KEY,
	tenant  integer NOT NULL,
	length  integer NOT NULL, -- of its summary, in terms
	parts   integer NOT NULL,
	summary tsvector NOT NULL
);

-- A part that is too long for one tsvector has several pieces.
CREATE TABLE search_parts (
	id       bigint NOT NULL,
	piece    integer NOT NULL,
	tenant   integer NOT NULL,
	began    bigint NOT NULL,
	ended    bigint NOT NULL,
	start    integer NOT NULL,
	count    integer NOT NULL,
	event    text NOT NULL,
	prepared text NOT NULL,
	passed   text NOT NULL,
	terms    tsvector NOT NULL,
	PRIMARY KEY (id, piece)
);

-- The lexemes are hashes, which do not compress.
ALTER TABLE search_atoms ALTER summary SET STORAGE EXTERNAL;
ALTER TABLE search_parts ALTER terms SET STORAGE EXTERNAL;
CREATE INDEX search_atoms_summary ON search_atoms USING gin (summary);
CREATE INDEX search_parts_terms ON search_parts USING gin (terms);
-- No plan should depend on how common a lexeme is, and counting them would read many of the vectors.
ALTER TABLE search_atoms ALTER summary SET STATISTICS 0;
ALTER TABLE search_parts ALTER terms SET STATISTICS 0;

-- A copy of session_vectors that can be searched. A space stands for a tenant, an embedder and a size. An HNSW index
-- needs one size, so knack makes an index for each space when it first meets it.
CREATE TABLE search_vectors (
	id        bigint PRIMARY KEY,
	space     bigint NOT NULL,
	embedding halfvec NOT NULL
);

-- A tenant's totals are the sums of its rows. Each write adds a row, so that no writer waits for another.
CREATE TABLE search_totals (
	tenant   integer NOT NULL,
	sessions bigint NOT NULL,
	atoms    bigint NOT NULL,
	parts    bigint NOT NULL,
	terms    bigint NOT NULL
);
CREATE INDEX ON search_totals (tenant);

-- +goose StatementBegin
CREATE FUNCTION search_count() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
	sign integer := CASE TG_OP WHEN 'INSERT' THEN 1 ELSE -1 END;
BEGIN
	INSERT INTO search_totals
	SELECT tenant, sign * count(*) FILTER (WHERE id = id >> 32 << 32), sign * count(*), sign * sum(parts), sign * sum(length)
	FROM written GROUP BY tenant;
	RETURN NULL;
END $$;

CREATE FUNCTION search_delete_words(low bigint, high bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
	DELETE FROM search_parts WHERE id BETWEEN low AND high;
	DELETE FROM search_atoms WHERE id BETWEEN low AND high;
END $$;

CREATE FUNCTION search_delete_rows(session_number bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
	low  bigint := session_number << 32;
	high bigint := low + 4294967295;
BEGIN
	PERFORM search_delete_words(low, high);
	DELETE FROM search_vectors WHERE id BETWEEN low AND high;
END $$;

CREATE FUNCTION search_add() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	INSERT INTO search_sessions (tenant, session) VALUES (NEW.tenant, NEW.session);
	RETURN NULL;
END $$;

CREATE FUNCTION search_remove() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	PERFORM search_delete_rows(OLD.number);
	RETURN NULL;
END $$;

-- search_mark makes a session due. If its stored events were rewritten, as by a mask, it also empties its index.
CREATE FUNCTION search_mark() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
	rewritten  boolean := TG_TABLE_NAME = 'events';
	of_tenant  integer := coalesce(NEW.tenant, OLD.tenant);
	of_session text;
	marked     integer;
BEGIN
	IF TG_TABLE_NAME IN ('atoms', 'session_vectors') THEN
		of_session := coalesce(NEW.key, OLD.key);
	ELSE
		of_session := OLD.session;
	END IF;
	UPDATE search_sessions
	SET change = DEFAULT, state = 'due', claimed = NULL, embedded = 0, digests = CASE WHEN rewritten THEN '{}' ELSE digests END
	WHERE tenant = of_tenant AND session = of_session RETURNING number INTO marked;
	IF FOUND AND rewritten THEN
		PERFORM search_delete_rows(marked);
	END IF;
	RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER count_added AFTER INSERT ON search_atoms REFERENCING NEW TABLE AS written EXECUTE FUNCTION search_count();
CREATE TRIGGER count_deleted AFTER DELETE ON search_atoms REFERENCING OLD TABLE AS written EXECUTE FUNCTION search_count();
CREATE TRIGGER search_remove AFTER DELETE ON search_sessions FOR EACH ROW EXECUTE FUNCTION search_remove();

CREATE TRIGGER search_add AFTER INSERT ON sessions FOR EACH ROW EXECUTE FUNCTION search_add();
CREATE TRIGGER search_mark AFTER UPDATE ON sessions FOR EACH ROW WHEN (OLD.record::text <> NEW.record::text) EXECUTE FUNCTION search_mark();
CREATE TRIGGER search_mark AFTER INSERT OR UPDATE OR DELETE ON atoms FOR EACH ROW EXECUTE FUNCTION search_mark();
CREATE TRIGGER search_mark AFTER DELETE ON session_vectors FOR EACH ROW EXECUTE FUNCTION search_mark();
CREATE TRIGGER search_mark AFTER UPDATE OR DELETE ON events FOR EACH ROW EXECUTE FUNCTION search_mark();

INSERT INTO search_sessions (tenant, session) SELECT tenant, session FROM sessions ORDER BY started;
