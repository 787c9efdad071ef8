CREATE TABLE session (id text PRIMARY KEY, parent_id text, directory text, time_created integer, time_updated integer);
CREATE TABLE message (id text PRIMARY KEY, session_id text, time_updated integer, data text);
CREATE TABLE part (id text PRIMARY KEY, message_id text, session_id text, time_updated integer, data text);
CREATE TABLE session_v2 (id text PRIMARY KEY, parent_id text, directory text, time_created integer, time_updated integer);
CREATE TABLE session_message (id text PRIMARY KEY, session_id text, type text, seq integer, time_updated integer, data text);
CREATE TABLE session_part (message_id text, session_id text, ordinal integer, time_updated integer, data text);

-- Version 1 began this session. Version 2 copied it, lost an output, undid the second prompt and went on.
INSERT INTO session VALUES ('ses_1', NULL, '/srv/atlas', 1790000000000, 1);
INSERT INTO message VALUES ('msg_1', 'ses_1', 1, '{"role":"user","time":{"created":1790000001000}}');
INSERT INTO part VALUES ('prt_1', 'msg_1', 'ses_1', 1, '{"type":"text","text":"Draw the rivers."}');
INSERT INTO message VALUES ('msg_2', 'ses_1', 1, '{"role":"assistant","time":{"created":1790000002000}}');
INSERT INTO part VALUES ('prt_2', 'msg_2', 'ses_1', 1, '{"type":"tool","tool":"bash","callID":"c1","state":{"status":"completed","input":{"command":"make rivers"},"output":"no ink","metadata":{"exit":2}}}');
INSERT INTO message VALUES ('msg_3', 'ses_1', 1, '{"role":"user","time":{"created":1790000003000}}');
INSERT INTO part VALUES ('prt_3', 'msg_3', 'ses_1', 1, '{"type":"text","text":"Make them red."}');
INSERT INTO session_v2 VALUES ('ses_1', NULL, '/srv/atlas', 1790000000000, 1);
INSERT INTO session_message VALUES ('msg_1', 'ses_1', 'user', 0, 1, '{"text":"Draw the rivers.","time":{"created":1790000001000}}');
INSERT INTO session_message VALUES ('msg_2', 'ses_1', 'assistant', 1, 1, '{"time":{"created":1790000002000},"content":[{"type":"tool","name":"bash","id":"c1","state":{"status":"completed","input":{"command":"make rivers"},"content":[{"type":"text","text":"[cleared]"}],"metadata":{"exit":2}}}]}');
INSERT INTO session_message VALUES ('msg_4', 'ses_1', 'user', 2, 1, '{"text":"Make them blue.","time":{"created":1790000004000}}');
INSERT INTO session_message VALUES ('msg_5', 'ses_1', 'assistant', 3, 1, '{"time":{"created":1790000005000},"content":[]}');
INSERT INTO session_part VALUES ('msg_5', 'ses_1', 1, 1, '{"type":"tool","name":"shell","id":"c2","state":{"status":"error","input":{"command":"make blue"},"error":{"type":"permission.rejected","message":"Permission denied: shell"}}}');
INSERT INTO session_part VALUES ('msg_5', 'ses_1', 0, 1, '{"type":"text","text":"Mixing the ink."}');

-- Version 2 has not copied this one.
INSERT INTO session VALUES ('ses_2', NULL, '/srv/atlas', 1790000010000, 1);
INSERT INTO message VALUES ('msg_6', 'ses_2', 1, '{"role":"user","time":{"created":1790000011000}}');
INSERT INTO part VALUES ('prt_6', 'msg_6', 'ses_2', 1, '{"type":"text","text":"Name the hills."}');

-- knack is using OpenCode as its model.
INSERT INTO session_v2 VALUES ('ses_knack_1790000020_AB', NULL, '/tmp', 1790000020000, 1);
INSERT INTO session_message VALUES ('msg_7', 'ses_knack_1790000020_AB', 'user', 0, 1, '{"text":"Input: a dossier","time":{"created":1790000021000}}');
