-- +goose Up
-- require_schema refuses a process once a newer knack has migrated the tables. Later migrations must keep it as it is.
-- +goose StatementBegin
CREATE FUNCTION require_schema(known bigint) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	present bigint := (SELECT max(version_id) FROM knack_migrations);
BEGIN
	IF present > known THEN
		RAISE 'has schema %, and this knack reads schema %', present, known USING ERRCODE = 'KN003';
	END IF;
END $$;
-- +goose StatementEnd
