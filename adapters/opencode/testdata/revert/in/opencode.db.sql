CREATE TABLE session (id text PRIMARY KEY, parent_id text, directory text, revert text, time_created integer, time_updated integer);
CREATE TABLE message (id text PRIMARY KEY, session_id text, time_updated integer, data text);
CREATE TABLE part (id text PRIMARY KEY, message_id text, session_id text, time_updated integer, data text);

-- The last two prompts are undone, and no later one has deleted them yet.
INSERT INTO session VALUES ('ses_1', NULL, '/srv/atlas', '{"messageID":"msg_2"}', 1790000000000, 1);
INSERT INTO message VALUES ('msg_1', 'ses_1', 1, '{"role":"user","time":{"created":1790000001000}}');
INSERT INTO part VALUES ('prt_1', 'msg_1', 'ses_1', 1, '{"type":"text","text":"Draw the rivers."}');
INSERT INTO message VALUES ('msg_2', 'ses_1', 1, '{"role":"user","time":{"created":1790000002000}}');
INSERT INTO part VALUES ('prt_2', 'msg_2', 'ses_1', 1, '{"type":"text","text":"Make them red."}');
INSERT INTO message VALUES ('msg_3', 'ses_1', 1, '{"role":"user","time":{"created":1790000003000}}');
INSERT INTO part VALUES ('prt_3', 'msg_3', 'ses_1', 1, '{"type":"text","text":"And wider."}');
