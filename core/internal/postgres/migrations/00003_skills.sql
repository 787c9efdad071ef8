-- Each skill's git repository.

-- +goose Up
CREATE TABLE git_repositories (
	tenant integer NOT NULL,
	skill  text COLLATE "C" NOT NULL,
	stamp  text NOT NULL, -- random, and replaced by each write
	moved  json NOT NULL, -- the present ID of each commit that a rewrite has replaced, by its old ID
	PRIMARY KEY (tenant, skill)
);

CREATE TABLE git_refs (
	tenant integer NOT NULL,
	skill  text COLLATE "C" NOT NULL,
	name   text COLLATE "C" NOT NULL, -- such as refs/heads/main
	target text NOT NULL,
	PRIMARY KEY (tenant, skill, name),
	FOREIGN KEY (tenant, skill) REFERENCES git_repositories ON DELETE CASCADE
);

-- No object is shared between skills, so erasing one never depends on another skill.
CREATE TABLE git_objects (
	tenant  integer NOT NULL,
	skill   text COLLATE "C" NOT NULL,
	id      text COLLATE "C" NOT NULL,
	kind    text NOT NULL CHECK (kind IN ('commit', 'tree', 'blob', 'tag')),
	content bytea NOT NULL,
	PRIMARY KEY (tenant, skill, id),
	FOREIGN KEY (tenant, skill) REFERENCES git_repositories ON DELETE CASCADE
);

-- require_stamp refuses a write unless the repository, and so each of its refs, is as the writer read it. An empty stamp stands
-- for no repository. The answer holds until the write commits, since begin_change has locked the tenant's row.
-- +goose StatementBegin
CREATE FUNCTION require_stamp(of_tenant integer, of_skill text, wanted text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	IF coalesce((SELECT stamp FROM git_repositories WHERE tenant = of_tenant AND skill = of_skill), '') <> wanted THEN
		RAISE 'the repository has changed' USING ERRCODE = 'KN002';
	END IF;
END $$;
-- +goose StatementEnd
