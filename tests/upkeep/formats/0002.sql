-- A database of format 0002, made by tests.support.stored_format. All in it is invented.
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO alembic_version ("version_num") VALUES ('0002');
CREATE TABLE accounts (
	account TEXT NOT NULL,
	started_at DATETIME NOT NULL,
	cursor JSON NOT NULL,
	synced_at DATETIME,
	history_cursor JSON NOT NULL,
	history_left INTEGER,
	aliases JSON NOT NULL,
	problem TEXT,
	failures INTEGER NOT NULL,
	paused_until DATETIME, aliases_at DATETIME,
	PRIMARY KEY (account)
);
INSERT INTO accounts ("account", "started_at", "cursor", "synced_at", "history_cursor", "history_left", "aliases", "problem", "failures", "paused_until", "aliases_at") VALUES ('work', '2026-03-02 08:00:00.000000', '{"live": true}', '2026-03-02 08:00:19.000000', '{"after": ""}', 0, '[]', NULL, 0, NULL, '2026-03-02 08:00:00.000000');
CREATE TABLE credentials (
	id TEXT NOT NULL,
	digest TEXT NOT NULL,
	kind TEXT NOT NULL,
	name TEXT NOT NULL,
	accounts JSON,
	created_at DATETIME NOT NULL,
	expires_at DATETIME,
	PRIMARY KEY (id),
	UNIQUE (digest)
);
CREATE TABLE jobs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	account TEXT NOT NULL,
	kind TEXT NOT NULL,
	subject TEXT NOT NULL,
	payload JSON NOT NULL,
	lane TEXT NOT NULL,
	rank INTEGER NOT NULL,
	once TEXT,
	due_at DATETIME NOT NULL,
	queued_at DATETIME,
	tries INTEGER NOT NULL,
	failures INTEGER NOT NULL,
	problem TEXT,
	UNIQUE (once)
);
INSERT INTO jobs ("id", "account", "kind", "subject", "payload", "lane", "rank", "once", "due_at", "queued_at", "tries", "failures", "problem") VALUES (24, 'work', 'advance', 'ubdenvtu', '{}', 'thread gxrbe27v', 0, NULL, '2026-03-02 08:00:33.000000', NULL, 1, 0, 'an approved reply is waiting to be sent: 127.0.0.1 refused the mail (451 try later)');
INSERT INTO jobs ("id", "account", "kind", "subject", "payload", "lane", "rank", "once", "due_at", "queued_at", "tries", "failures", "problem") VALUES (26, 'work', 'advance', 'wzr58wpe', '{}', 'thread sbw5yuss', 0, NULL, '2026-03-02 08:00:28.000000', NULL, 0, 0, NULL);
INSERT INTO jobs ("id", "account", "kind", "subject", "payload", "lane", "rank", "once", "due_at", "queued_at", "tries", "failures", "problem") VALUES (27, 'work', 'advance', '6dev97d5', '{}', 'thread ethd97v9', 1, NULL, '2026-03-02 08:00:19.000000', NULL, 0, 0, NULL);
INSERT INTO jobs ("id", "account", "kind", "subject", "payload", "lane", "rank", "once", "due_at", "queued_at", "tries", "failures", "problem") VALUES (28, 'work', 'tidy', '', '{}', 'tidy work', 3, 'tidy work', '2026-03-02 08:00:19.000000', NULL, 0, 0, NULL);
CREATE INDEX jobs_by_subject ON jobs (subject);
CREATE INDEX jobs_by_turn ON jobs (account, queued_at, rank, id);
CREATE TABLE locations (
	account TEXT NOT NULL,
	"key" TEXT NOT NULL,
	mail_id TEXT,
	PRIMARY KEY (account, "key")
);
INSERT INTO locations ("account", "key", "mail_id") VALUES ('work', 'inbox/1700000000.P18267Q0000000.test', 'npugptje');
INSERT INTO locations ("account", "key", "mail_id") VALUES ('work', 'inbox/1700000000.P18267Q0000001.test', 'uuu4scyy');
INSERT INTO locations ("account", "key", "mail_id") VALUES ('work', 'inbox/1700000000.P18267Q0000002.test', 'spwnpasa');
INSERT INTO locations ("account", "key", "mail_id") VALUES ('work', 'inbox/1700000000.P18267Q0000003.test', 'x8b9by37');
INSERT INTO locations ("account", "key", "mail_id") VALUES ('work', 'inbox/1700000000.P18267Q0000004.test', 'xnfa6j4n');
INSERT INTO locations ("account", "key", "mail_id") VALUES ('work', 'inbox/1700000000.P18267Q0000005.test', 'wzr58wpe');
INSERT INTO locations ("account", "key", "mail_id") VALUES ('work', 'inbox/1700000000.P18267Q0000006.test', 'ubdenvtu');
INSERT INTO locations ("account", "key", "mail_id") VALUES ('work', 'inbox/1700000000.P18267Q0000007.test', '6dev97d5');
CREATE TABLE mails (
	seq INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	id TEXT NOT NULL,
	account TEXT NOT NULL,
	fingerprint TEXT NOT NULL,
	outgoing BOOLEAN NOT NULL,
	thread_id TEXT NOT NULL,
	message_id TEXT,
	sender TEXT NOT NULL,
	sender_name TEXT NOT NULL,
	list_id TEXT NOT NULL,
	subject TEXT NOT NULL,
	topic TEXT NOT NULL,
	loose_reply BOOLEAN NOT NULL,
	date DATETIME NOT NULL,
	answered_at DATETIME,
	"key" TEXT,
	remote_thread TEXT,
	triaged BOOLEAN NOT NULL,
	label TEXT,
	decided_by TEXT,
	decided_at DATETIME,
	decision JSON,
	open BOOLEAN NOT NULL,
	parked BOOLEAN NOT NULL,
	run INTEGER NOT NULL, folder TEXT DEFAULT '' NOT NULL, automated BOOLEAN DEFAULT 0 NOT NULL,
	UNIQUE (account, fingerprint),
	UNIQUE (id)
);
INSERT INTO mails ("seq", "id", "account", "fingerprint", "outgoing", "thread_id", "message_id", "sender", "sender_name", "list_id", "subject", "topic", "loose_reply", "date", "answered_at", "key", "remote_thread", "triaged", "label", "decided_by", "decided_at", "decision", "open", "parked", "run", "folder", "automated") VALUES (1, 'npugptje', 'work', '45f1799a9fbf44e2d866c70651adf305', 0, 'vgyhrsbx', '<notice@example.com>', 'notice@example.com', '', '', 'Waiting notice', 'waiting notice', 0, '2026-03-02 08:00:01.000000', NULL, 'inbox/1700000000.P18267Q0000000.test', NULL, 1, 'notify', 'model', '2026-03-02 08:00:01.000000', '{"label": "notify", "reason": "Scripted.", "decided_by": "model", "reply_score": 0.450252, "urgent": false, "trace": [{"stage": "signal", "finding": "Nothing marks it as automated; it is addressed to you alone; it asks for something."}, {"stage": "score", "finding": "The reply score is 0.450. For an answer: it asks you in particular; it asks a question; it is addressed to you alone."}, {"stage": "local", "finding": "Without a model this is respond: a person writes to you and asks a question."}, {"stage": "stream", "finding": "The model was asked: it may need an answer."}, {"stage": "model", "finding": "It says notify: Scripted."}], "preferences": ["d-answer@1", "d-ignore@1", "d-notify@1"], "evidence": {"shape": "person personal asks", "sketch": [34933, 163619, 295124, 429480, 697731], "preferences": "aca081fb11bc697e49cf8e22"}}', 1, 0, 0, '', 0);
INSERT INTO mails ("seq", "id", "account", "fingerprint", "outgoing", "thread_id", "message_id", "sender", "sender_name", "list_id", "subject", "topic", "loose_reply", "date", "answered_at", "key", "remote_thread", "triaged", "label", "decided_by", "decided_at", "decision", "open", "parked", "run", "folder", "automated") VALUES (2, 'uuu4scyy', 'work', '3cf95bbd7c38ef77d8d5ae17f2b06a6c', 0, 'gt6d5cmd', '<question@example.com>', 'question@example.com', '', '', 'Waiting question', 'waiting question', 0, '2026-03-02 08:00:02.000000', NULL, 'inbox/1700000000.P18267Q0000001.test', NULL, 1, 'respond', 'model', '2026-03-02 08:00:02.000000', '{"label": "respond", "reason": "Scripted.", "decided_by": "model", "reply_score": 0.438236, "urgent": false, "trace": [{"stage": "signal", "finding": "Nothing marks it as automated; it is addressed to you alone; it asks for something."}, {"stage": "score", "finding": "The reply score is 0.438. For an answer: it asks you in particular; it asks a question; it is addressed to you alone."}, {"stage": "local", "finding": "Without a model this is respond: a person writes to you and asks a question."}, {"stage": "stream", "finding": "The model was asked: it may need an answer."}, {"stage": "model", "finding": "It says respond: Scripted."}], "preferences": ["d-answer@1", "d-ignore@1", "d-notify@1"], "evidence": {"shape": "person personal asks", "sketch": [34933, 163619, 429480, 697731, 749428], "preferences": "aca081fb11bc697e49cf8e22"}}', 1, 0, 0, '', 0);
INSERT INTO mails ("seq", "id", "account", "fingerprint", "outgoing", "thread_id", "message_id", "sender", "sender_name", "list_id", "subject", "topic", "loose_reply", "date", "answered_at", "key", "remote_thread", "triaged", "label", "decided_by", "decided_at", "decision", "open", "parked", "run", "folder", "automated") VALUES (3, 'spwnpasa', 'work', '91f5aa91c6158f2b122602004c7bc5d6', 0, '4dj264hs', '<email@example.com>', 'email@example.com', '', '', 'Waiting email', 'waiting email', 0, '2026-03-02 08:00:03.000000', NULL, 'inbox/1700000000.P18267Q0000002.test', NULL, 1, 'respond', 'model', '2026-03-02 08:00:03.000000', '{"label": "respond", "reason": "Scripted.", "decided_by": "model", "reply_score": 0.355572, "urgent": false, "trace": [{"stage": "signal", "finding": "Nothing marks it as automated; it is addressed to you alone; it asks for something."}, {"stage": "score", "finding": "The reply score is 0.356. For an answer: it asks you in particular; it asks a question; it is addressed to you alone. Against an answer: the address is not a person''s."}, {"stage": "local", "finding": "Without a model this is respond: a person writes to you and asks a question."}, {"stage": "stream", "finding": "The model was asked: it may need an answer."}, {"stage": "model", "finding": "It says respond: Scripted."}], "preferences": ["d-answer@1", "d-ignore@1", "d-notify@1"], "evidence": {"shape": "person personal asks", "sketch": [34933, 163619, 429480, 697731, 948519], "preferences": "aca081fb11bc697e49cf8e22"}}', 1, 0, 0, '', 0);
INSERT INTO mails ("seq", "id", "account", "fingerprint", "outgoing", "thread_id", "message_id", "sender", "sender_name", "list_id", "subject", "topic", "loose_reply", "date", "answered_at", "key", "remote_thread", "triaged", "label", "decided_by", "decided_at", "decision", "open", "parked", "run", "folder", "automated") VALUES (4, 'x8b9by37', 'work', 'f6a66c4f72615c2e057a7d9c044b256b', 0, 'c63f7t5f', '<meeting@example.com>', 'meeting@example.com', '', '', 'Waiting meeting', 'waiting meeting', 0, '2026-03-02 08:00:04.000000', NULL, 'inbox/1700000000.P18267Q0000003.test', NULL, 1, 'respond', 'model', '2026-03-02 08:00:04.000000', '{"label": "respond", "reason": "Scripted.", "decided_by": "model", "reply_score": 0.444035, "urgent": false, "trace": [{"stage": "signal", "finding": "Nothing marks it as automated; it is addressed to you alone; it asks for something."}, {"stage": "score", "finding": "The reply score is 0.444. For an answer: it asks you in particular; it asks a question; it is addressed to you alone."}, {"stage": "local", "finding": "Without a model this is respond: a person writes to you and asks a question."}, {"stage": "stream", "finding": "The model was asked: it may need an answer."}, {"stage": "model", "finding": "It says respond: Scripted."}], "preferences": ["d-answer@1", "d-ignore@1", "d-notify@1"], "evidence": {"shape": "person personal asks", "sketch": [34933, 163619, 429480, 697731, 1003870], "preferences": "aca081fb11bc697e49cf8e22"}}', 1, 0, 0, '', 0);
INSERT INTO mails ("seq", "id", "account", "fingerprint", "outgoing", "thread_id", "message_id", "sender", "sender_name", "list_id", "subject", "topic", "loose_reply", "date", "answered_at", "key", "remote_thread", "triaged", "label", "decided_by", "decided_at", "decision", "open", "parked", "run", "folder", "automated") VALUES (5, 'xnfa6j4n', 'work', '8d46da672512a2d3d40d10e43fc629b7', 0, 'w2mqn45z', '<tool@example.com>', 'tool@example.com', '', '', 'Waiting tool', 'waiting tool', 0, '2026-03-02 08:00:05.000000', NULL, 'inbox/1700000000.P18267Q0000004.test', NULL, 1, 'respond', 'model', '2026-03-02 08:00:05.000000', '{"label": "respond", "reason": "Scripted.", "decided_by": "model", "reply_score": 0.464196, "urgent": false, "trace": [{"stage": "signal", "finding": "Nothing marks it as automated; it is addressed to you alone; it asks for something."}, {"stage": "score", "finding": "The reply score is 0.464. For an answer: it asks you in particular; it asks a question; it is addressed to you alone."}, {"stage": "local", "finding": "Without a model this is respond: a person writes to you and asks a question."}, {"stage": "stream", "finding": "The model was asked: it may need an answer."}, {"stage": "model", "finding": "It says respond: Scripted."}], "preferences": ["d-answer@1", "d-ignore@1", "d-notify@1"], "evidence": {"shape": "person personal asks", "sketch": [34933, 134963, 163619, 429480, 697731], "preferences": "aca081fb11bc697e49cf8e22"}}', 1, 0, 0, '', 0);
INSERT INTO mails ("seq", "id", "account", "fingerprint", "outgoing", "thread_id", "message_id", "sender", "sender_name", "list_id", "subject", "topic", "loose_reply", "date", "answered_at", "key", "remote_thread", "triaged", "label", "decided_by", "decided_at", "decision", "open", "parked", "run", "folder", "automated") VALUES (6, 'wzr58wpe', 'work', '7411a151bdffee2b42142b15662f9a36', 0, 'sbw5yuss', '<decided@example.com>', 'decided@example.com', '', '', 'Already decided', 'already decided', 0, '2026-03-02 08:00:06.000000', NULL, 'inbox/1700000000.P18267Q0000005.test', NULL, 1, 'respond', 'model', '2026-03-02 08:00:06.000000', '{"label": "respond", "reason": "Scripted.", "decided_by": "model", "reply_score": 0.444035, "urgent": false, "trace": [{"stage": "signal", "finding": "Nothing marks it as automated; it is addressed to you alone; it asks for something."}, {"stage": "score", "finding": "The reply score is 0.444. For an answer: it asks you in particular; it asks a question; it is addressed to you alone."}, {"stage": "local", "finding": "Without a model this is respond: a person writes to you and asks a question."}, {"stage": "stream", "finding": "The model was asked: it may need an answer."}, {"stage": "model", "finding": "It says respond: Scripted."}], "preferences": ["d-answer@1", "d-ignore@1", "d-notify@1"], "evidence": {"shape": "person personal asks", "sketch": [34933, 135874, 163619, 260540, 697731], "preferences": "aca081fb11bc697e49cf8e22"}}', 1, 0, 0, '', 0);
INSERT INTO mails ("seq", "id", "account", "fingerprint", "outgoing", "thread_id", "message_id", "sender", "sender_name", "list_id", "subject", "topic", "loose_reply", "date", "answered_at", "key", "remote_thread", "triaged", "label", "decided_by", "decided_at", "decision", "open", "parked", "run", "folder", "automated") VALUES (7, 'ubdenvtu', 'work', '7e0acc212bf03af01d58fff20856869b', 0, 'gxrbe27v', '<sending@example.com>', 'sending@example.com', '', '', 'Already sending', 'already sending', 0, '2026-03-02 08:00:07.000000', NULL, 'inbox/1700000000.P18267Q0000006.test', NULL, 1, 'respond', 'model', '2026-03-02 08:00:07.000000', '{"label": "respond", "reason": "Scripted.", "decided_by": "model", "reply_score": 0.444035, "urgent": false, "trace": [{"stage": "signal", "finding": "Nothing marks it as automated; it is addressed to you alone; it asks for something."}, {"stage": "score", "finding": "The reply score is 0.444. For an answer: it asks you in particular; it asks a question; it is addressed to you alone."}, {"stage": "local", "finding": "Without a model this is respond: a person writes to you and asks a question."}, {"stage": "stream", "finding": "The model was asked: it may need an answer."}, {"stage": "model", "finding": "It says respond: Scripted."}], "preferences": ["d-answer@1", "d-ignore@1", "d-notify@1"], "evidence": {"shape": "person personal asks", "sketch": [34933, 135874, 163619, 697731, 938966], "preferences": "aca081fb11bc697e49cf8e22"}}', 1, 0, 0, '', 0);
INSERT INTO mails ("seq", "id", "account", "fingerprint", "outgoing", "thread_id", "message_id", "sender", "sender_name", "list_id", "subject", "topic", "loose_reply", "date", "answered_at", "key", "remote_thread", "triaged", "label", "decided_by", "decided_at", "decision", "open", "parked", "run", "folder", "automated") VALUES (8, '6dev97d5', 'work', '4474caf138c9a44d8e300f39014a40ef', 0, 'ethd97v9', '<ca1a8c60c51f4287b9d84e587c7248d0@example.com>', 'unsorted@example.com', '', '', 'Still unsorted', 'still unsorted', 0, '2026-03-02 08:00:19.000000', NULL, 'inbox/1700000000.P18267Q0000007.test', NULL, 1, NULL, NULL, NULL, NULL, 1, 0, 0, '', 0);
CREATE INDEX mails_by_date ON mails (date);
CREATE INDEX mails_by_decision ON mails (decided_at, account, label);
CREATE INDEX mails_by_list ON mails (account, list_id, date);
CREATE INDEX mails_by_message_id ON mails (message_id);
CREATE INDEX mails_by_sender ON mails (account, sender, date);
CREATE INDEX mails_by_stage ON mails (decided_by, date);
CREATE INDEX mails_by_thread ON mails (thread_id, date);
CREATE TABLE notes (
	account TEXT NOT NULL,
	name TEXT NOT NULL,
	value JSON NOT NULL,
	PRIMARY KEY (account, name)
);
INSERT INTO notes ("account", "name", "value") VALUES ('work', 'weights', '{"bias": -2.599, "weights": {"sole": 0.46, "first": 0.437, "copy": -0.375, "absent": -0.527, "crowd": -0.336, "colleague": -0.312, "automated": -2.085, "written": 0.236, "written_often": 0.389, "one_way": -0.829, "routine": -0.628, "role": -0.422, "written_lately": 0.082, "written_today": 0.257, "answer_rate": 0.233, "unanswered": -0.188, "new_sender": 0.087, "busy_thread": -0.214, "reply": -0.217, "forward": -0.291, "quotes": 0.08, "question": 0.486, "request": 0.338, "meeting": 0.299, "personal_ask": 0.714, "closed": -0.377, "greets": 0.162, "greets_other": -0.384, "names": 0.064, "first_person": 0.672, "long_subject": -0.758, "announcement": -0.395, "empty": -0.219, "long": -0.942, "links": -0.697}, "credit": "Fitted on four mailboxes of the Enron corpus, made public by FERC and prepared at Carnegie Mellon University."}');
INSERT INTO notes ("account", "name", "value") VALUES ('work', 'follow-ups read to', 7);
CREATE TABLE thread_links (
	account TEXT NOT NULL,
	message_id TEXT NOT NULL,
	thread_id TEXT NOT NULL,
	answered_at DATETIME,
	PRIMARY KEY (account, message_id)
);
INSERT INTO thread_links ("account", "message_id", "thread_id", "answered_at") VALUES ('work', '<notice@example.com>', 'vgyhrsbx', NULL);
INSERT INTO thread_links ("account", "message_id", "thread_id", "answered_at") VALUES ('work', '<question@example.com>', 'gt6d5cmd', NULL);
INSERT INTO thread_links ("account", "message_id", "thread_id", "answered_at") VALUES ('work', '<email@example.com>', '4dj264hs', NULL);
INSERT INTO thread_links ("account", "message_id", "thread_id", "answered_at") VALUES ('work', '<meeting@example.com>', 'c63f7t5f', NULL);
INSERT INTO thread_links ("account", "message_id", "thread_id", "answered_at") VALUES ('work', '<tool@example.com>', 'w2mqn45z', NULL);
INSERT INTO thread_links ("account", "message_id", "thread_id", "answered_at") VALUES ('work', '<decided@example.com>', 'sbw5yuss', NULL);
INSERT INTO thread_links ("account", "message_id", "thread_id", "answered_at") VALUES ('work', '<sending@example.com>', 'gxrbe27v', NULL);
INSERT INTO thread_links ("account", "message_id", "thread_id", "answered_at") VALUES ('work', '<ca1a8c60c51f4287b9d84e587c7248d0@example.com>', 'ethd97v9', NULL);
CREATE INDEX ix_thread_links_thread_id ON thread_links (thread_id);
CREATE TABLE usage (
	id INTEGER NOT NULL,
	account TEXT NOT NULL,
	mail_id TEXT,
	at DATETIME NOT NULL,
	task TEXT NOT NULL,
	model TEXT NOT NULL,
	input_tokens INTEGER NOT NULL,
	cached_tokens INTEGER NOT NULL,
	output_tokens INTEGER NOT NULL,
	dollars FLOAT,
	reserved BOOLEAN NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO usage ("id", "account", "mail_id", "at", "task", "model", "input_tokens", "cached_tokens", "output_tokens", "dollars", "reserved") VALUES (1, 'work', 'npugptje', '2026-03-02 08:00:01.000000', 'classify', 'openai:scripted', 298, 0, 13, NULL, 0);
INSERT INTO usage ("id", "account", "mail_id", "at", "task", "model", "input_tokens", "cached_tokens", "output_tokens", "dollars", "reserved") VALUES (2, 'work', 'uuu4scyy', '2026-03-02 08:00:02.000000', 'classify', 'openai:scripted', 299, 0, 13, NULL, 0);
INSERT INTO usage ("id", "account", "mail_id", "at", "task", "model", "input_tokens", "cached_tokens", "output_tokens", "dollars", "reserved") VALUES (3, 'work', 'uuu4scyy', '2026-03-02 08:00:02.000000', 'reply', 'openai:scripted', 729, 0, 13, NULL, 0);
INSERT INTO usage ("id", "account", "mail_id", "at", "task", "model", "input_tokens", "cached_tokens", "output_tokens", "dollars", "reserved") VALUES (4, 'work', 'spwnpasa', '2026-03-02 08:00:03.000000', 'classify', 'openai:scripted', 297, 0, 13, NULL, 0);
INSERT INTO usage ("id", "account", "mail_id", "at", "task", "model", "input_tokens", "cached_tokens", "output_tokens", "dollars", "reserved") VALUES (5, 'work', 'spwnpasa', '2026-03-02 08:00:03.000000', 'reply', 'openai:scripted', 727, 0, 12, NULL, 0);
INSERT INTO usage ("id", "account", "mail_id", "at", "task", "model", "input_tokens", "cached_tokens", "output_tokens", "dollars", "reserved") VALUES (6, 'work', 'spwnpasa', '2026-03-02 08:00:03.000000', 'reply', 'openai:scripted', 743, 0, 21, NULL, 0);
INSERT INTO usage ("id", "account", "mail_id", "at", "task", "model", "input_tokens", "cached_tokens", "output_tokens", "dollars", "reserved") VALUES (7, 'work', 'x8b9by37', '2026-03-02 08:00:04.000000', 'classify', 'openai:scripted', 298, 0, 13, NULL, 0);
INSERT INTO usage ("id", "account", "mail_id", "at", "task", "model", "input_tokens", "cached_tokens", "output_tokens", "dollars", "reserved") VALUES (8, 'work', 'x8b9by37', '2026-03-02 08:00:04.000000', 'reply', 'openai:scripted', 728, 0, 46, NULL, 0);
INSERT INTO usage ("id", "account", "mail_id", "at", "task", "model", "input_tokens", "cached_tokens", "output_tokens", "dollars", "reserved") VALUES (9, 'work', 'xnfa6j4n', '2026-03-02 08:00:05.000000', 'classify', 'openai:scripted', 297, 0, 13, NULL, 0);
INSERT INTO usage ("id", "account", "mail_id", "at", "task", "model", "input_tokens", "cached_tokens", "output_tokens", "dollars", "reserved") VALUES (10, 'work', 'xnfa6j4n', '2026-03-02 08:00:05.000000', 'reply', 'openai:scripted', 782, 0, 10, NULL, 0);
INSERT INTO usage ("id", "account", "mail_id", "at", "task", "model", "input_tokens", "cached_tokens", "output_tokens", "dollars", "reserved") VALUES (11, 'work', 'wzr58wpe', '2026-03-02 08:00:06.000000', 'classify', 'openai:scripted', 298, 0, 13, NULL, 0);
INSERT INTO usage ("id", "account", "mail_id", "at", "task", "model", "input_tokens", "cached_tokens", "output_tokens", "dollars", "reserved") VALUES (12, 'work', 'wzr58wpe', '2026-03-02 08:00:06.000000', 'reply', 'openai:scripted', 728, 0, 18, NULL, 0);
INSERT INTO usage ("id", "account", "mail_id", "at", "task", "model", "input_tokens", "cached_tokens", "output_tokens", "dollars", "reserved") VALUES (13, 'work', 'ubdenvtu', '2026-03-02 08:00:07.000000', 'classify', 'openai:scripted', 298, 0, 13, NULL, 0);
INSERT INTO usage ("id", "account", "mail_id", "at", "task", "model", "input_tokens", "cached_tokens", "output_tokens", "dollars", "reserved") VALUES (14, 'work', 'ubdenvtu', '2026-03-02 08:00:07.000000', 'reply', 'openai:scripted', 728, 0, 22, NULL, 0);
CREATE INDEX ix_usage_at ON usage (at);
CREATE INDEX ix_usage_mail_id ON usage (mail_id);
CREATE TABLE workers (
	id TEXT NOT NULL,
	seen_at DATETIME NOT NULL,
	PRIMARY KEY (id)
);
CREATE TABLE bodies (
	mail_id TEXT NOT NULL,
	message TEXT NOT NULL,
	PRIMARY KEY (mail_id),
	FOREIGN KEY(mail_id) REFERENCES mails (id) ON DELETE CASCADE
);
INSERT INTO bodies ("mail_id", "message") VALUES ('npugptje', '{"message_id":"<notice@example.com>","sender":{"email":"notice@example.com"},"to":[{"email":"me@example.org"}],"subject":"Waiting notice","date":"2026-03-02T08:00:01Z","text":"Could you help? (Invented.)","body":"Could you help? (Invented.)","headers":{"content-type":"text/plain; charset=\"utf-8\"","content-transfer-encoding":"7bit","mime-version":"1.0","from":"notice@example.com","to":"me@example.org","subject":"Waiting notice","date":"Mon, 02 Mar 2026 08:00:01 +0000","message-id":"<notice@example.com>"}}');
INSERT INTO bodies ("mail_id", "message") VALUES ('uuu4scyy', '{"message_id":"<question@example.com>","sender":{"email":"question@example.com"},"to":[{"email":"me@example.org"}],"subject":"Waiting question","date":"2026-03-02T08:00:02Z","text":"Could you help? (Invented.)","body":"Could you help? (Invented.)","headers":{"content-type":"text/plain; charset=\"utf-8\"","content-transfer-encoding":"7bit","mime-version":"1.0","from":"question@example.com","to":"me@example.org","subject":"Waiting question","date":"Mon, 02 Mar 2026 08:00:02 +0000","message-id":"<question@example.com>"}}');
INSERT INTO bodies ("mail_id", "message") VALUES ('spwnpasa', '{"message_id":"<email@example.com>","sender":{"email":"email@example.com"},"to":[{"email":"me@example.org"}],"subject":"Waiting email","date":"2026-03-02T08:00:03Z","text":"Could you help? (Invented.)","body":"Could you help? (Invented.)","headers":{"content-type":"text/plain; charset=\"utf-8\"","content-transfer-encoding":"7bit","mime-version":"1.0","from":"email@example.com","to":"me@example.org","subject":"Waiting email","date":"Mon, 02 Mar 2026 08:00:03 +0000","message-id":"<email@example.com>"}}');
INSERT INTO bodies ("mail_id", "message") VALUES ('x8b9by37', '{"message_id":"<meeting@example.com>","sender":{"email":"meeting@example.com"},"to":[{"email":"me@example.org"}],"subject":"Waiting meeting","date":"2026-03-02T08:00:04Z","text":"Could you help? (Invented.)","body":"Could you help? (Invented.)","headers":{"content-type":"text/plain; charset=\"utf-8\"","content-transfer-encoding":"7bit","mime-version":"1.0","from":"meeting@example.com","to":"me@example.org","subject":"Waiting meeting","date":"Mon, 02 Mar 2026 08:00:04 +0000","message-id":"<meeting@example.com>"}}');
INSERT INTO bodies ("mail_id", "message") VALUES ('xnfa6j4n', '{"message_id":"<tool@example.com>","sender":{"email":"tool@example.com"},"to":[{"email":"me@example.org"}],"subject":"Waiting tool","date":"2026-03-02T08:00:05Z","text":"Could you help? (Invented.)","body":"Could you help? (Invented.)","headers":{"content-type":"text/plain; charset=\"utf-8\"","content-transfer-encoding":"7bit","mime-version":"1.0","from":"tool@example.com","to":"me@example.org","subject":"Waiting tool","date":"Mon, 02 Mar 2026 08:00:05 +0000","message-id":"<tool@example.com>"}}');
INSERT INTO bodies ("mail_id", "message") VALUES ('wzr58wpe', '{"message_id":"<decided@example.com>","sender":{"email":"decided@example.com"},"to":[{"email":"me@example.org"}],"subject":"Already decided","date":"2026-03-02T08:00:06Z","text":"Could you help? (Invented.)","body":"Could you help? (Invented.)","headers":{"content-type":"text/plain; charset=\"utf-8\"","content-transfer-encoding":"7bit","mime-version":"1.0","from":"decided@example.com","to":"me@example.org","subject":"Already decided","date":"Mon, 02 Mar 2026 08:00:06 +0000","message-id":"<decided@example.com>"}}');
INSERT INTO bodies ("mail_id", "message") VALUES ('ubdenvtu', '{"message_id":"<sending@example.com>","sender":{"email":"sending@example.com"},"to":[{"email":"me@example.org"}],"subject":"Already sending","date":"2026-03-02T08:00:07Z","text":"Could you help? (Invented.)","body":"Could you help? (Invented.)","headers":{"content-type":"text/plain; charset=\"utf-8\"","content-transfer-encoding":"7bit","mime-version":"1.0","from":"sending@example.com","to":"me@example.org","subject":"Already sending","date":"Mon, 02 Mar 2026 08:00:07 +0000","message-id":"<sending@example.com>"}}');
INSERT INTO bodies ("mail_id", "message") VALUES ('6dev97d5', '{"message_id":"<ca1a8c60c51f4287b9d84e587c7248d0@example.com>","sender":{"email":"unsorted@example.com"},"to":[{"email":"me@example.org"}],"subject":"Still unsorted","date":"2026-03-02T08:00:19Z","text":"Could you help? (Invented.)","body":"Could you help? (Invented.)","headers":{"content-type":"text/plain; charset=\"utf-8\"","content-transfer-encoding":"7bit","mime-version":"1.0","from":"unsorted@example.com","to":"me@example.org","subject":"Still unsorted","date":"Mon, 02 Mar 2026 08:00:19 +0000","message-id":"<ca1a8c60c51f4287b9d84e587c7248d0@example.com>"}}');
CREATE TABLE cards (
	id TEXT NOT NULL,
	account TEXT NOT NULL,
	mail_id TEXT,
	origin TEXT NOT NULL,
	kind TEXT NOT NULL,
	proposal JSON NOT NULL,
	reason TEXT NOT NULL,
	author TEXT NOT NULL,
	warnings JSON NOT NULL,
	priority INTEGER NOT NULL,
	created_at DATETIME NOT NULL,
	changed_at DATETIME NOT NULL,
	status TEXT NOT NULL,
	verdict JSON,
	due_at DATETIME,
	outcome TEXT NOT NULL,
	successor TEXT,
	seen_seq INTEGER NOT NULL,
	snoozed_until DATETIME,
	announced BOOLEAN NOT NULL,
	PRIMARY KEY (id),
	FOREIGN KEY(mail_id) REFERENCES mails (id) ON DELETE CASCADE,
	UNIQUE (origin)
);
INSERT INTO cards ("id", "account", "mail_id", "origin", "kind", "proposal", "reason", "author", "warnings", "priority", "created_at", "changed_at", "status", "verdict", "due_at", "outcome", "successor", "seen_seq", "snoozed_until", "announced") VALUES ('pkfbhdst', 'work', 'npugptje', 'mail npugptje run 0 after start', 'notice', '{"kind": "notice", "text": "Scripted."}', 'Scripted.', 'system', '[]', 10, '2026-03-02 08:00:01.000000', '2026-03-02 08:00:01.000000', 'waiting', NULL, NULL, '', NULL, 1, NULL, 0);
INSERT INTO cards ("id", "account", "mail_id", "origin", "kind", "proposal", "reason", "author", "warnings", "priority", "created_at", "changed_at", "status", "verdict", "due_at", "outcome", "successor", "seen_seq", "snoozed_until", "announced") VALUES ('6hv28mah', 'work', 'uuu4scyy', 'mail uuu4scyy run 0 after start', 'question', '{"kind": "question", "text": "Which figures?"}', 'Scripted.', 'openai:scripted', '[]', 20, '2026-03-02 08:00:02.000000', '2026-03-02 08:00:02.000000', 'waiting', NULL, NULL, '', NULL, 2, NULL, 0);
INSERT INTO cards ("id", "account", "mail_id", "origin", "kind", "proposal", "reason", "author", "warnings", "priority", "created_at", "changed_at", "status", "verdict", "due_at", "outcome", "successor", "seen_seq", "snoozed_until", "announced") VALUES ('kefu9kf8', 'work', 'spwnpasa', 'mail spwnpasa run 0 after start', 'email', '{"kind": "email", "then": [], "sender": {"email": "me@example.org", "name": "Mia Stone"}, "to": [{"email": "email@example.com", "name": ""}], "cc": [], "bcc": [], "subject": "Re: Waiting email", "body": "The waiting reply.", "uploads": [], "offers": []}', 'Scripted.', 'openai:scripted', '[]', 20, '2026-03-02 08:00:03.000000', '2026-03-02 08:00:03.000000', 'waiting', NULL, NULL, '', NULL, 3, NULL, 0);
INSERT INTO cards ("id", "account", "mail_id", "origin", "kind", "proposal", "reason", "author", "warnings", "priority", "created_at", "changed_at", "status", "verdict", "due_at", "outcome", "successor", "seen_seq", "snoozed_until", "announced") VALUES ('p75233g6', 'work', 'x8b9by37', 'mail x8b9by37 run 0 after start', 'meeting', '{"kind": "meeting", "then": [], "organizer": {"email": "me@example.org", "name": "Mia Stone"}, "attendees": [{"email": "meeting@example.com", "name": ""}], "title": "Plan", "start": "2026-03-04T10:00:00Z", "end": "2026-03-04T10:45:00Z", "location": "", "description": "", "despite_clash": false}', 'Scripted.', 'openai:scripted', '[]', 20, '2026-03-02 08:00:04.000000', '2026-03-02 08:00:04.000000', 'waiting', NULL, NULL, '', NULL, 4, NULL, 0);
INSERT INTO cards ("id", "account", "mail_id", "origin", "kind", "proposal", "reason", "author", "warnings", "priority", "created_at", "changed_at", "status", "verdict", "due_at", "outcome", "successor", "seen_seq", "snoozed_until", "announced") VALUES ('reahahas', 'work', 'xnfa6j4n', 'mail xnfa6j4n run 0 after start', 'tool', '{"kind": "tool", "then": [], "server": "shop", "tool": "refund", "arguments": {"order": 7}}', 'Scripted.', 'openai:scripted', '[]', 20, '2026-03-02 08:00:05.000000', '2026-03-02 08:00:05.000000', 'waiting', NULL, NULL, '', NULL, 5, NULL, 0);
INSERT INTO cards ("id", "account", "mail_id", "origin", "kind", "proposal", "reason", "author", "warnings", "priority", "created_at", "changed_at", "status", "verdict", "due_at", "outcome", "successor", "seen_seq", "snoozed_until", "announced") VALUES ('263fappm', 'work', 'wzr58wpe', 'mail wzr58wpe run 0 after start', 'email', '{"kind": "email", "then": [], "sender": {"email": "me@example.org", "name": "Mia Stone"}, "to": [{"email": "decided@example.com", "name": ""}], "cc": [], "bcc": [], "subject": "Re: Already decided", "body": "A draft.", "uploads": [], "offers": []}', 'Scripted.', 'openai:scripted', '[]', 20, '2026-03-02 08:00:06.000000', '2026-03-02 08:00:18.000000', 'decided', '{"action": "edit", "text": "", "edited": {"kind": "email", "then": [], "sender": {"email": "me@example.org", "name": "Mia Stone"}, "to": [{"email": "decided@example.com", "name": ""}], "cc": [], "bcc": [], "subject": "Re: Already decided", "body": "The edited reply.", "uploads": ["turrsnce"], "offers": []}}', '2026-03-02 08:00:28.000000', '', NULL, 6, NULL, 0);
INSERT INTO cards ("id", "account", "mail_id", "origin", "kind", "proposal", "reason", "author", "warnings", "priority", "created_at", "changed_at", "status", "verdict", "due_at", "outcome", "successor", "seen_seq", "snoozed_until", "announced") VALUES ('vtjc4qeu', 'work', 'ubdenvtu', 'mail ubdenvtu run 0 after start', 'email', '{"kind": "email", "then": [], "sender": {"email": "me@example.org", "name": "Mia Stone"}, "to": [{"email": "sending@example.com", "name": ""}], "cc": [], "bcc": [], "subject": "Re: Already sending", "body": "The reply in the outbox.", "uploads": [], "offers": []}', 'Scripted.', 'openai:scripted', '[]', 20, '2026-03-02 08:00:07.000000', '2026-03-02 08:00:18.000000', 'closed', '{"action": "accept", "text": "", "edited": null}', '2026-03-02 08:00:17.000000', 'accepted', NULL, 7, NULL, 0);
INSERT INTO cards ("id", "account", "mail_id", "origin", "kind", "proposal", "reason", "author", "warnings", "priority", "created_at", "changed_at", "status", "verdict", "due_at", "outcome", "successor", "seen_seq", "snoozed_until", "announced") VALUES ('vpycp7ru', 'work', NULL, 'alert work example 8010d220b40e', 'notice', '{"kind": "notice", "text": "An invented alert."}', 'Triage needs your attention.', 'system', '[]', 40, '2026-03-02 08:00:19.000000', '2026-03-02 08:00:19.000000', 'waiting', NULL, NULL, '', NULL, 0, NULL, 0);
CREATE INDEX cards_by_mail ON cards (mail_id);
CREATE INDEX cards_by_status ON cards (status, priority, created_at);
CREATE INDEX ix_cards_changed_at ON cards (changed_at);
CREATE TABLE follow_ups (
	mail_id TEXT NOT NULL,
	account TEXT NOT NULL,
	due_at DATETIME NOT NULL,
	offered_at DATETIME,
	PRIMARY KEY (mail_id),
	FOREIGN KEY(mail_id) REFERENCES mails (id) ON DELETE CASCADE
);
CREATE TABLE mirrors (
	mail_id TEXT NOT NULL,
	account TEXT NOT NULL,
	state JSON NOT NULL,
	changed_at DATETIME NOT NULL,
	PRIMARY KEY (mail_id),
	FOREIGN KEY(mail_id) REFERENCES mails (id) ON DELETE CASCADE
);
CREATE INDEX mirrors_by_account ON mirrors (account, changed_at);
CREATE TABLE people (
	mail_id TEXT NOT NULL,
	address TEXT NOT NULL,
	account TEXT NOT NULL,
	role TEXT NOT NULL,
	outgoing BOOLEAN NOT NULL,
	date DATETIME NOT NULL, topic TEXT, unanswered_in TEXT,
	PRIMARY KEY (mail_id, address),
	FOREIGN KEY(mail_id) REFERENCES mails (id) ON DELETE CASCADE
);
INSERT INTO people ("mail_id", "address", "account", "role", "outgoing", "date", "topic", "unanswered_in") VALUES ('npugptje', 'notice@example.com', 'work', 'from', 0, '2026-03-02 08:00:01.000000', 'waiting notice', 'vgyhrsbx');
INSERT INTO people ("mail_id", "address", "account", "role", "outgoing", "date", "topic", "unanswered_in") VALUES ('uuu4scyy', 'question@example.com', 'work', 'from', 0, '2026-03-02 08:00:02.000000', 'waiting question', 'gt6d5cmd');
INSERT INTO people ("mail_id", "address", "account", "role", "outgoing", "date", "topic", "unanswered_in") VALUES ('spwnpasa', 'email@example.com', 'work', 'from', 0, '2026-03-02 08:00:03.000000', 'waiting email', '4dj264hs');
INSERT INTO people ("mail_id", "address", "account", "role", "outgoing", "date", "topic", "unanswered_in") VALUES ('x8b9by37', 'meeting@example.com', 'work', 'from', 0, '2026-03-02 08:00:04.000000', 'waiting meeting', 'c63f7t5f');
INSERT INTO people ("mail_id", "address", "account", "role", "outgoing", "date", "topic", "unanswered_in") VALUES ('xnfa6j4n', 'tool@example.com', 'work', 'from', 0, '2026-03-02 08:00:05.000000', 'waiting tool', 'w2mqn45z');
INSERT INTO people ("mail_id", "address", "account", "role", "outgoing", "date", "topic", "unanswered_in") VALUES ('wzr58wpe', 'decided@example.com', 'work', 'from', 0, '2026-03-02 08:00:06.000000', 'already decided', 'sbw5yuss');
INSERT INTO people ("mail_id", "address", "account", "role", "outgoing", "date", "topic", "unanswered_in") VALUES ('ubdenvtu', 'sending@example.com', 'work', 'from', 0, '2026-03-02 08:00:07.000000', 'already sending', 'gxrbe27v');
INSERT INTO people ("mail_id", "address", "account", "role", "outgoing", "date", "topic", "unanswered_in") VALUES ('6dev97d5', 'unsorted@example.com', 'work', 'from', 0, '2026-03-02 08:00:19.000000', 'still unsorted', 'ethd97v9');
CREATE INDEX people_by_address ON people (account, address, outgoing, date);
CREATE TABLE samples (
	mail_id TEXT NOT NULL,
	account TEXT NOT NULL,
	drawn_at DATETIME NOT NULL,
	at_random BOOLEAN NOT NULL,
	confirmed BOOLEAN NOT NULL,
	PRIMARY KEY (mail_id),
	FOREIGN KEY(mail_id) REFERENCES mails (id) ON DELETE CASCADE
);
CREATE TABLE trail (
	seq INTEGER NOT NULL,
	mail_id TEXT NOT NULL,
	at DATETIME NOT NULL,
	text TEXT NOT NULL,
	PRIMARY KEY (seq),
	FOREIGN KEY(mail_id) REFERENCES mails (id) ON DELETE CASCADE
);
INSERT INTO trail ("seq", "mail_id", "at", "text") VALUES (1, 'npugptje', '2026-03-02 08:00:01.000000', 'Notice card pkfbhdst was made by system.');
INSERT INTO trail ("seq", "mail_id", "at", "text") VALUES (2, 'uuu4scyy', '2026-03-02 08:00:02.000000', 'Question card 6hv28mah was made by openai:scripted.');
INSERT INTO trail ("seq", "mail_id", "at", "text") VALUES (3, 'spwnpasa', '2026-03-02 08:00:03.000000', 'Email card kefu9kf8 was made by openai:scripted.');
INSERT INTO trail ("seq", "mail_id", "at", "text") VALUES (4, 'x8b9by37', '2026-03-02 08:00:04.000000', 'Meeting card p75233g6 was made by openai:scripted.');
INSERT INTO trail ("seq", "mail_id", "at", "text") VALUES (5, 'xnfa6j4n', '2026-03-02 08:00:05.000000', 'Tool card reahahas was made by openai:scripted.');
INSERT INTO trail ("seq", "mail_id", "at", "text") VALUES (6, 'wzr58wpe', '2026-03-02 08:00:06.000000', 'Email card 263fappm was made by openai:scripted.');
INSERT INTO trail ("seq", "mail_id", "at", "text") VALUES (7, 'ubdenvtu', '2026-03-02 08:00:07.000000', 'Email card vtjc4qeu was made by openai:scripted.');
INSERT INTO trail ("seq", "mail_id", "at", "text") VALUES (8, 'ubdenvtu', '2026-03-02 08:00:18.000000', 'Card vtjc4qeu was accepted.');
CREATE INDEX trail_by_mail ON trail (mail_id);
CREATE TABLE uploads (
	id TEXT NOT NULL,
	card_id TEXT NOT NULL,
	name TEXT NOT NULL,
	content_type TEXT NOT NULL,
	content BLOB NOT NULL,
	PRIMARY KEY (id),
	FOREIGN KEY(card_id) REFERENCES cards (id) ON DELETE CASCADE
);
INSERT INTO uploads ("id", "card_id", "name", "content_type", "content") VALUES ('turrsnce', '263fappm', 'a.txt', 'text/plain', X'496E76656E7465642E');
CREATE INDEX ix_uploads_card_id ON uploads (card_id);
CREATE VIRTUAL TABLE search USING fts5(terms, tokenize = 'ascii', detail = 'none');
INSERT INTO search ("rowid", "terms") VALUES (1, 'waiting notice example com me org could you help invented');
INSERT INTO search ("rowid", "terms") VALUES (2, 'waiting question example com me org could you help invented');
INSERT INTO search ("rowid", "terms") VALUES (3, 'waiting email example com me org could you help invented');
INSERT INTO search ("rowid", "terms") VALUES (4, 'waiting meeting example com me org could you help invented');
INSERT INTO search ("rowid", "terms") VALUES (5, 'waiting tool example com me org could you help invented');
INSERT INTO search ("rowid", "terms") VALUES (6, 'already decided example com me org could you help invented');
INSERT INTO search ("rowid", "terms") VALUES (7, 'already sending example com me org could you help invented');
INSERT INTO search ("rowid", "terms") VALUES (8, 'still unsorted example com me org could you help invented');
CREATE TABLE "outbox" (
	card_id TEXT NOT NULL,
	account TEXT NOT NULL,
	status TEXT NOT NULL,
	created_at DATETIME NOT NULL,
	message_id TEXT NOT NULL,
	ticket TEXT,
	"key" TEXT,
	detail TEXT NOT NULL,
	starts_at DATETIME,
	ends_at DATETIME,
	step INTEGER DEFAULT '0' NOT NULL,
	cause TEXT,
	CONSTRAINT outbox_pkey PRIMARY KEY (card_id, step),
	FOREIGN KEY(card_id) REFERENCES cards (id) ON DELETE CASCADE
);
INSERT INTO outbox ("card_id", "account", "status", "created_at", "message_id", "ticket", "key", "detail", "starts_at", "ends_at", "step", "cause") VALUES ('vtjc4qeu', 'work', 'ready', '2026-03-02 08:00:18.000000', '<ec36de754eb66abdf9cd0ab7@example.org>', NULL, NULL, '', NULL, NULL, 0, NULL);
CREATE INDEX outbox_by_meeting ON outbox (account, ends_at);
CREATE INDEX ix_outbox_message_id ON outbox (message_id);
CREATE INDEX ix_outbox_key ON outbox ("key");
CREATE INDEX mails_by_thread_seq ON mails (thread_id, seq);
CREATE INDEX people_by_topic ON people (account, address, topic, date);
CREATE INDEX people_unanswered ON people (unanswered_in, address);
CREATE INDEX mails_open ON mails (thread_id, automated, label) WHERE open = 1;
CREATE INDEX mails_open_answered ON mails (thread_id, answered_at) WHERE open = 1;
CREATE INDEX mails_parked ON mails (thread_id, date) WHERE parked = 1;
CREATE INDEX mails_sent ON mails (thread_id, loose_reply, date) WHERE outgoing = 1;
CREATE TABLE store_migrations (
                    v INTEGER PRIMARY KEY
                );
INSERT INTO store_migrations ("v") VALUES (0);
INSERT INTO store_migrations ("v") VALUES (1);
INSERT INTO store_migrations ("v") VALUES (2);
INSERT INTO store_migrations ("v") VALUES (3);
INSERT INTO store_migrations ("v") VALUES (4);
CREATE TABLE store (
    -- 'prefix' represents the doc's 'namespace'
    prefix text NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    created_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP,
    updated_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP, expires_at TIMESTAMP, ttl_minutes REAL,
    PRIMARY KEY (prefix, key)
);
INSERT INTO store ("prefix", "key", "value", "created_at", "updated_at", "expires_at", "ttl_minutes") VALUES ('memory.work.background', 'nuy5q7db', X'7B226964223A226E75793571376462222C226B696E64223A226261636B67726F756E64222C227265766973696F6E73223A5B7B2274657874223A22492072756E20746865204C6973626F6E206F66666963652E222C226E756D626572223A312C226174223A22323032362D30332D30325430383A30303A30375A222C22616374696F6E223A22616464222C22736F75726365223A226F776E6572222C22737461746564223A22323032362D30332D30325430383A30303A30375A227D2C7B2274657874223A22492072756E2074686520506F72746F206F66666963652E222C226E756D626572223A322C226174223A22323032362D30332D30325430383A30303A30375A222C22616374696F6E223A2265646974222C22736F75726365223A226F776E6572222C22737461746564223A22323032362D30332D30325430383A30303A30375A227D5D7D', '2026-12-29 15:57:24', '2026-12-29 15:57:24', NULL, NULL);
INSERT INTO store ("prefix", "key", "value", "created_at", "updated_at", "expires_at", "ttl_minutes") VALUES ('memory.work.journal', 'journal', X'7B22656E7472696573223A5B7B22746F6B656E223A22222C22696473223A6E756C6C7D2C7B22746F6B656E223A2266323135626164393837313432616339222C22696473223A5B226E75793571376462225D7D2C7B22746F6B656E223A2236323162386662396330633239616265222C22696473223A5B226E75793571376462225D7D5D7D', '2026-12-29 15:57:24', '2026-12-29 15:57:24', NULL, NULL);
CREATE INDEX store_prefix_idx ON store (prefix);
CREATE INDEX idx_store_expires_at ON store (expires_at)
WHERE expires_at IS NOT NULL;
CREATE TABLE checkpoints (
                thread_id TEXT NOT NULL,
                checkpoint_ns TEXT NOT NULL DEFAULT '',
                checkpoint_id TEXT NOT NULL,
                parent_checkpoint_id TEXT,
                type TEXT,
                checkpoint BLOB,
                metadata BLOB,
                PRIMARY KEY (thread_id, checkpoint_ns, checkpoint_id)
            );
INSERT INTO checkpoints ("thread_id", "checkpoint_ns", "checkpoint_id", "parent_checkpoint_id", "type", "checkpoint", "metadata") VALUES ('uuu4scyy', '', '1f203a08-6ef3-6795-8003-4bc24d4a3956', NULL, 'msgpack', X'87A17604A27473D920323032362D31322D32395431353A35373A31392E3533383930322B30303A3030A26964D92431663230336130382D366566332D363739352D383030332D346263323464346133393536AE6368616E6E656C5F76616C75657386A76163636F756E74A4776F726BA76D61696C5F6964A87575753473637979A372756E00A463617264A836687632386D6168A7686973746F727983A57475726E739183A6617574686F72AF6F70656E61693A7363726970746564A563616C6C739183A26964B163616C6C5F626431663332613266343733A4746F6F6CA87175657374696F6EA46172677381A474657874AE576869636820666967757265733FA86F726967696E616C82A474797065A26169A46461746189A7636F6E74656E74A0B16164646974696F6E616C5F6B776172677380B1726573706F6E73655F6D6574616461746180A474797065A26169A46E616D65C0A26964D92E6C635F72756E2D2D30316132633238352D333531612D373732642D616434382D3665343734366265313933312D30AA746F6F6C5F63616C6C739184A46E616D65A87175657374696F6EA46172677381A474657874AE576869636820666967757265733FA26964B163616C6C5F626431663332613266343733A474797065A9746F6F6C5F63616C6CB2696E76616C69645F746F6F6C5F63616C6C7390AE75736167655F6D6574616461746183AC696E7075745F746F6B656E73CD02D9AD6F75747075745F746F6B656E730DAC746F74616C5F746F6B656E73CD02E6A47365656E02A5737465707301B06272616E63683A746F3A726576696577C0B06368616E6E656C5F76657273696F6E738AA95F5F73746172745F5FD93430303030303030303030303030303030303030303030303030303030303030322E302E3132313832333235383733323231393333A76163636F756E74D93430303030303030303030303030303030303030303030303030303030303030322E302E3132313832333235383733323231393333A76D61696C5F6964D93430303030303030303030303030303030303030303030303030303030303030322E302E3132313832333235383733323231393333A372756ED93430303030303030303030303030303030303030303030303030303030303030322E302E3132313832333235383733323231393333A463617264D93330303030303030303030303030303030303030303030303030303030303030352E302E35333730333134353935303738333335B26272616E63683A746F3A636C617373696679D93330303030303030303030303030303030303030303030303030303030303030332E302E34373132363137383532373132353632AE6272616E63683A746F3A706C616ED93430303030303030303030303030303030303030303030303030303030303030342E302E3330313437383534333834383233363134A7686973746F7279D93330303030303030303030303030303030303030303030303030303030303030352E302E35333730333134353935303738333335B26272616E63683A746F3A7573655F746F6F6CD93330303030303030303030303030303030303030303030303030303030303030352E302E35333730333134353935303738333335B06272616E63683A746F3A726576696577D93330303030303030303030303030303030303030303030303030303030303030352E302E35333730333134353935303738333335AD76657273696F6E735F7365656E85A95F5F696E7075745F5F80A95F5F73746172745F5F81A95F5F73746172745F5FD93330303030303030303030303030303030303030303030303030303030303030312E302E37313735373230323039333532383236A8636C61737369667981B26272616E63683A746F3A636C617373696679D93430303030303030303030303030303030303030303030303030303030303030322E302E3132313832333235383733323231393333A4706C616E81AE6272616E63683A746F3A706C616ED93330303030303030303030303030303030303030303030303030303030303030332E302E34373132363137383532373132353632A87573655F746F6F6C81B26272616E63683A746F3A7573655F746F6F6CD93430303030303030303030303030303030303030303030303030303030303030342E302E3330313437383534333834383233363134B0757064617465645F6368616E6E656C7393B06272616E63683A746F3A726576696577A463617264A7686973746F7279', X'7B22736F75726365223A20226C6F6F70222C202273746570223A20332C2022706172656E7473223A207B7D7D');
INSERT INTO checkpoints ("thread_id", "checkpoint_ns", "checkpoint_id", "parent_checkpoint_id", "type", "checkpoint", "metadata") VALUES ('spwnpasa', '', '1f203a08-74a9-6898-8005-8b17eb113e19', NULL, 'msgpack', X'87A17604A27473D920323032362D31322D32395431353A35373A32302E3133373636392B30303A3030A26964D92431663230336130382D373461392D363839382D383030352D386231376562313133653139AE6368616E6E656C5F76616C75657386A76163636F756E74A4776F726BA76D61696C5F6964A87370776E70617361A372756E00A463617264A86B656675396B6638A7686973746F727983A57475726E739283A6617574686F72AF6F70656E61693A7363726970746564A563616C6C739185A26964B163616C6C5F316363353336386432323363A4746F6F6CAB7365617263685F6D61696CA46172677381A57175657279A76E61727768616CA76F7574636F6D65A5666F756E64A6726573756C74AE4E6F7468696E6720666F756E642EA86F726967696E616C82A474797065A26169A46461746189A7636F6E74656E74A0B16164646974696F6E616C5F6B776172677380B1726573706F6E73655F6D6574616461746180A474797065A26169A46E616D65C0A26964D92E6C635F72756E2D2D30316132633238352D333630612D373438342D393336322D6662386332656633396630632D30AA746F6F6C5F63616C6C739184A46E616D65AB7365617263685F6D61696CA46172677381A57175657279A76E61727768616CA26964B163616C6C5F316363353336386432323363A474797065A9746F6F6C5F63616C6CB2696E76616C69645F746F6F6C5F63616C6C7390AE75736167655F6D6574616461746183AC696E7075745F746F6B656E73CD02D7AD6F75747075745F746F6B656E730CAC746F74616C5F746F6B656E73CD02E383A6617574686F72AF6F70656E61693A7363726970746564A563616C6C739283A26964B163616C6C5F643131316634663930663238A4746F6F6CAB77726974655F656D61696CA46172677381A4626F6479B25468652077616974696E67207265706C792E83A26964B163616C6C5F626462323437333663626134A4746F6F6CA4646F6E65A46172677380A86F726967696E616C82A474797065A26169A46461746189A7636F6E74656E74A0B16164646974696F6E616C5F6B776172677380B1726573706F6E73655F6D6574616461746180A474797065A26169A46E616D65C0A26964D92E6C635F72756E2D2D30316132633238352D333632662D373031382D386662642D3338373266393532396632302D30AA746F6F6C5F63616C6C739284A46E616D65AB77726974655F656D61696CA46172677381A4626F6479B25468652077616974696E67207265706C792EA26964B163616C6C5F643131316634663930663238A474797065A9746F6F6C5F63616C6C84A46E616D65A4646F6E65A46172677380A26964B163616C6C5F626462323437333663626134A474797065A9746F6F6C5F63616C6CB2696E76616C69645F746F6F6C5F63616C6C7390AE75736167655F6D6574616461746183AC696E7075745F746F6B656E73CD02E7AD6F75747075745F746F6B656E7315AC746F74616C5F746F6B656E73CD02FCA47365656E03A5737465707302B06272616E63683A746F3A726576696577C0B06368616E6E656C5F76657273696F6E738AA95F5F73746172745F5FD93330303030303030303030303030303030303030303030303030303030303030322E302E37313133323731323938393331313131A76163636F756E74D93330303030303030303030303030303030303030303030303030303030303030322E302E37313133323731323938393331313131A76D61696C5F6964D93330303030303030303030303030303030303030303030303030303030303030322E302E37313133323731323938393331313131A372756ED93330303030303030303030303030303030303030303030303030303030303030322E302E37313133323731323938393331313131A463617264D93330303030303030303030303030303030303030303030303030303030303030372E302E35383935353732333934323834353632B26272616E63683A746F3A636C617373696679D93430303030303030303030303030303030303030303030303030303030303030332E302E3039353539303931323537383134393839AE6272616E63683A746F3A706C616ED93330303030303030303030303030303030303030303030303030303030303030362E302E34313036313931373435323431383733A7686973746F7279D93330303030303030303030303030303030303030303030303030303030303030372E302E35383935353732333934323834353632B26272616E63683A746F3A7573655F746F6F6CD93330303030303030303030303030303030303030303030303030303030303030372E302E35383935353732333934323834353632B06272616E63683A746F3A726576696577D93330303030303030303030303030303030303030303030303030303030303030372E302E35383935353732333934323834353632AD76657273696F6E735F7365656E85A95F5F696E7075745F5F80A95F5F73746172745F5F81A95F5F73746172745F5FD93430303030303030303030303030303030303030303030303030303030303030312E302E3139383733373135353132373137313338A8636C61737369667981B26272616E63683A746F3A636C617373696679D93330303030303030303030303030303030303030303030303030303030303030322E302E37313133323731323938393331313131A4706C616E81AE6272616E63683A746F3A706C616ED93230303030303030303030303030303030303030303030303030303030303030352E302E363139383032303239303839353732A87573655F746F6F6C81B26272616E63683A746F3A7573655F746F6F6CD93330303030303030303030303030303030303030303030303030303030303030362E302E34313036313931373435323431383733B0757064617465645F6368616E6E656C7393B06272616E63683A746F3A726576696577A463617264A7686973746F7279', X'7B22736F75726365223A20226C6F6F70222C202273746570223A20352C2022706172656E7473223A207B7D7D');
INSERT INTO checkpoints ("thread_id", "checkpoint_ns", "checkpoint_id", "parent_checkpoint_id", "type", "checkpoint", "metadata") VALUES ('x8b9by37', '', '1f203a08-7800-638e-8003-d797c5247d28', NULL, 'msgpack', X'87A17604A27473D920323032362D31322D32395431353A35373A32302E3438383136382B30303A3030A26964D92431663230336130382D373830302D363338652D383030332D643739376335323437643238AE6368616E6E656C5F76616C75657386A76163636F756E74A4776F726BA76D61696C5F6964A87838623962793337A372756E00A463617264A87037353233336736A7686973746F727983A57475726E739183A6617574686F72AF6F70656E61693A7363726970746564A563616C6C739383A26964B163616C6C5F643166643266376234653032A4746F6F6CB07363686564756C655F6D656574696E67A46172677383A57469746C65A4506C616EA57374617274B0323032362D30332D30345431303A3030A76D696E757465732D83A26964B163616C6C5F396163316634646231613962A4746F6F6CAB77726974655F656D61696CA46172677381A4626F6479BC546865207265706C7920616674657220746865206D656574696E672E83A26964B163616C6C5F333163326366663266386164A4746F6F6CA4646F6E65A46172677380A86F726967696E616C82A474797065A26169A46461746189A7636F6E74656E74A0B16164646974696F6E616C5F6B776172677380B1726573706F6E73655F6D6574616461746180A474797065A26169A46E616D65C0A26964D92E6C635F72756E2D2D30316132633238352D333861652D373033622D396336392D6264353330626238653236662D30AA746F6F6C5F63616C6C739384A46E616D65B07363686564756C655F6D656574696E67A46172677383A57469746C65A4506C616EA57374617274B0323032362D30332D30345431303A3030A76D696E757465732DA26964B163616C6C5F643166643266376234653032A474797065A9746F6F6C5F63616C6C84A46E616D65AB77726974655F656D61696CA46172677381A4626F6479BC546865207265706C7920616674657220746865206D656574696E672EA26964B163616C6C5F396163316634646231613962A474797065A9746F6F6C5F63616C6C84A46E616D65A4646F6E65A46172677380A26964B163616C6C5F333163326366663266386164A474797065A9746F6F6C5F63616C6CB2696E76616C69645F746F6F6C5F63616C6C7390AE75736167655F6D6574616461746183AC696E7075745F746F6B656E73CD02D8AD6F75747075745F746F6B656E732EAC746F74616C5F746F6B656E73CD0306A47365656E04A5737465707301B06272616E63683A746F3A726576696577C0B06368616E6E656C5F76657273696F6E738AA95F5F73746172745F5FD93330303030303030303030303030303030303030303030303030303030303030322E302E33353435323636303033313335343939A76163636F756E74D93330303030303030303030303030303030303030303030303030303030303030322E302E33353435323636303033313335343939A76D61696C5F6964D93330303030303030303030303030303030303030303030303030303030303030322E302E33353435323636303033313335343939A372756ED93330303030303030303030303030303030303030303030303030303030303030322E302E33353435323636303033313335343939A463617264D93330303030303030303030303030303030303030303030303030303030303030352E302E39313632333235343232323830373634B26272616E63683A746F3A636C617373696679D93330303030303030303030303030303030303030303030303030303030303030332E302E39313831353032373138333238393232AE6272616E63683A746F3A706C616ED93330303030303030303030303030303030303030303030303030303030303030342E302E36303937393231363733313135373237A7686973746F7279D93330303030303030303030303030303030303030303030303030303030303030352E302E39313632333235343232323830373634B26272616E63683A746F3A7573655F746F6F6CD93330303030303030303030303030303030303030303030303030303030303030352E302E39313632333235343232323830373634B06272616E63683A746F3A726576696577D93330303030303030303030303030303030303030303030303030303030303030352E302E39313632333235343232323830373634AD76657273696F6E735F7365656E85A95F5F696E7075745F5F80A95F5F73746172745F5F81A95F5F73746172745F5FD93430303030303030303030303030303030303030303030303030303030303030312E302E3335333633373836383630373333303236A8636C61737369667981B26272616E63683A746F3A636C617373696679D93330303030303030303030303030303030303030303030303030303030303030322E302E33353435323636303033313335343939A4706C616E81AE6272616E63683A746F3A706C616ED93330303030303030303030303030303030303030303030303030303030303030332E302E39313831353032373138333238393232A87573655F746F6F6C81B26272616E63683A746F3A7573655F746F6F6CD93330303030303030303030303030303030303030303030303030303030303030342E302E36303937393231363733313135373237B0757064617465645F6368616E6E656C7393B06272616E63683A746F3A726576696577A463617264A7686973746F7279', X'7B22736F75726365223A20226C6F6F70222C202273746570223A20332C2022706172656E7473223A207B7D7D');
INSERT INTO checkpoints ("thread_id", "checkpoint_ns", "checkpoint_id", "parent_checkpoint_id", "type", "checkpoint", "metadata") VALUES ('xnfa6j4n', '', '1f203a08-915f-6415-8003-fecc5bb6579c', NULL, 'msgpack', X'87A17604A27473D920323032362D31322D32395431353A35373A32332E3134383438342B30303A3030A26964D92431663230336130382D393135662D363431352D383030332D666563633562623635373963AE6368616E6E656C5F76616C75657386A76163636F756E74A4776F726BA76D61696C5F6964A8786E6661366A346EA372756E00A463617264A87265616861686173A7686973746F727983A57475726E739183A6617574686F72AF6F70656E61693A7363726970746564A563616C6C739183A26964B163616C6C5F646136613439363234373463A4746F6F6CAC73686F705F5F726566756E64A46172677381A56F7264657207A86F726967696E616C82A474797065A26169A46461746189A7636F6E74656E74A0B16164646974696F6E616C5F6B776172677380B1726573706F6E73655F6D6574616461746180A474797065A26169A46E616D65C0A26964D92E6C635F72756E2D2D30316132633238352D343330352D373363302D383365632D3961306161653065313433392D30AA746F6F6C5F63616C6C739184A46E616D65AC73686F705F5F726566756E64A46172677381A56F7264657207A26964B163616C6C5F646136613439363234373463A474797065A9746F6F6C5F63616C6CB2696E76616C69645F746F6F6C5F63616C6C7390AE75736167655F6D6574616461746183AC696E7075745F746F6B656E73CD030EAD6F75747075745F746F6B656E730AAC746F74616C5F746F6B656E73CD0318A47365656E05A5737465707301B06272616E63683A746F3A726576696577C0B06368616E6E656C5F76657273696F6E738AA95F5F73746172745F5FD93430303030303030303030303030303030303030303030303030303030303030322E302E3330373631323738333838363234313235A76163636F756E74D93430303030303030303030303030303030303030303030303030303030303030322E302E3330373631323738333838363234313235A76D61696C5F6964D93430303030303030303030303030303030303030303030303030303030303030322E302E3330373631323738333838363234313235A372756ED93430303030303030303030303030303030303030303030303030303030303030322E302E3330373631323738333838363234313235A463617264D93330303030303030303030303030303030303030303030303030303030303030352E302E34323330383731343932393533313331B26272616E63683A746F3A636C617373696679D93330303030303030303030303030303030303030303030303030303030303030332E302E35363336383937383230373431303534AE6272616E63683A746F3A706C616ED93330303030303030303030303030303030303030303030303030303030303030342E302E38303137393232343531303133373537A7686973746F7279D93330303030303030303030303030303030303030303030303030303030303030352E302E34323330383731343932393533313331B26272616E63683A746F3A7573655F746F6F6CD93330303030303030303030303030303030303030303030303030303030303030352E302E34323330383731343932393533313331B06272616E63683A746F3A726576696577D93330303030303030303030303030303030303030303030303030303030303030352E302E34323330383731343932393533313331AD76657273696F6E735F7365656E85A95F5F696E7075745F5F80A95F5F73746172745F5F81A95F5F73746172745F5FD93330303030303030303030303030303030303030303030303030303030303030312E302E32393532303838303432303035343735A8636C61737369667981B26272616E63683A746F3A636C617373696679D93430303030303030303030303030303030303030303030303030303030303030322E302E3330373631323738333838363234313235A4706C616E81AE6272616E63683A746F3A706C616ED93330303030303030303030303030303030303030303030303030303030303030332E302E35363336383937383230373431303534A87573655F746F6F6C81B26272616E63683A746F3A7573655F746F6F6CD93330303030303030303030303030303030303030303030303030303030303030342E302E38303137393232343531303133373537B0757064617465645F6368616E6E656C7393B06272616E63683A746F3A726576696577A463617264A7686973746F7279', X'7B22736F75726365223A20226C6F6F70222C202273746570223A20332C2022706172656E7473223A207B7D7D');
INSERT INTO checkpoints ("thread_id", "checkpoint_ns", "checkpoint_id", "parent_checkpoint_id", "type", "checkpoint", "metadata") VALUES ('wzr58wpe', '', '1f203a08-95d4-67df-8003-1456b78318e0', NULL, 'msgpack', X'87A17604A27473D920323032362D31322D32395431353A35373A32332E3631353834332B30303A3030A26964D92431663230336130382D393564342D363764662D383030332D313435366237383331386530AE6368616E6E656C5F76616C75657386A76163636F756E74A4776F726BA76D61696C5F6964A8777A723538777065A372756E00A463617264A8323633666170706DA7686973746F727983A57475726E739183A6617574686F72AF6F70656E61693A7363726970746564A563616C6C739283A26964B163616C6C5F653435643866636166666639A4746F6F6CAB77726974655F656D61696CA46172677381A4626F6479A8412064726166742E83A26964B163616C6C5F316434626432376232303266A4746F6F6CA4646F6E65A46172677380A86F726967696E616C82A474797065A26169A46461746189A7636F6E74656E74A0B16164646974696F6E616C5F6B776172677380B1726573706F6E73655F6D6574616461746180A474797065A26169A46E616D65C0A26964D92E6C635F72756E2D2D30316132633238352D343466612D373566392D613437302D3333326663336237376466322D30AA746F6F6C5F63616C6C739284A46E616D65AB77726974655F656D61696CA46172677381A4626F6479A8412064726166742EA26964B163616C6C5F653435643866636166666639A474797065A9746F6F6C5F63616C6C84A46E616D65A4646F6E65A46172677380A26964B163616C6C5F316434626432376232303266A474797065A9746F6F6C5F63616C6CB2696E76616C69645F746F6F6C5F63616C6C7390AE75736167655F6D6574616461746183AC696E7075745F746F6B656E73CD02D8AD6F75747075745F746F6B656E7312AC746F74616C5F746F6B656E73CD02EAA47365656E06A5737465707301B06272616E63683A746F3A726576696577C0B06368616E6E656C5F76657273696F6E738AA95F5F73746172745F5FD93430303030303030303030303030303030303030303030303030303030303030322E302E3139313339323230353737383538393733A76163636F756E74D93430303030303030303030303030303030303030303030303030303030303030322E302E3139313339323230353737383538393733A76D61696C5F6964D93430303030303030303030303030303030303030303030303030303030303030322E302E3139313339323230353737383538393733A372756ED93430303030303030303030303030303030303030303030303030303030303030322E302E3139313339323230353737383538393733A463617264D93430303030303030303030303030303030303030303030303030303030303030352E302E3333363131363732373139323936333236B26272616E63683A746F3A636C617373696679D93330303030303030303030303030303030303030303030303030303030303030332E302E35383138383737353235393430333131AE6272616E63683A746F3A706C616ED93230303030303030303030303030303030303030303030303030303030303030342E302E353835383032323332333132363939A7686973746F7279D93430303030303030303030303030303030303030303030303030303030303030352E302E3333363131363732373139323936333236B26272616E63683A746F3A7573655F746F6F6CD93430303030303030303030303030303030303030303030303030303030303030352E302E3333363131363732373139323936333236B06272616E63683A746F3A726576696577D93430303030303030303030303030303030303030303030303030303030303030352E302E3333363131363732373139323936333236AD76657273696F6E735F7365656E85A95F5F696E7075745F5F80A95F5F73746172745F5F81A95F5F73746172745F5FD93330303030303030303030303030303030303030303030303030303030303030312E302E39313239373633303331393331303933A8636C61737369667981B26272616E63683A746F3A636C617373696679D93430303030303030303030303030303030303030303030303030303030303030322E302E3139313339323230353737383538393733A4706C616E81AE6272616E63683A746F3A706C616ED93330303030303030303030303030303030303030303030303030303030303030332E302E35383138383737353235393430333131A87573655F746F6F6C81B26272616E63683A746F3A7573655F746F6F6CD93230303030303030303030303030303030303030303030303030303030303030342E302E353835383032323332333132363939B0757064617465645F6368616E6E656C7393B06272616E63683A746F3A726576696577A463617264A7686973746F7279', X'7B22736F75726365223A20226C6F6F70222C202273746570223A20332C2022706172656E7473223A207B7D7D');
INSERT INTO checkpoints ("thread_id", "checkpoint_ns", "checkpoint_id", "parent_checkpoint_id", "type", "checkpoint", "metadata") VALUES ('ubdenvtu', '', '1f203a08-99eb-6779-8003-0e51ada33c84', NULL, 'msgpack', X'87A17604A27473D920323032362D31322D32395431353A35373A32342E3034363531362B30303A3030A26964D92431663230336130382D393965622D363737392D383030332D306535316164613333633834AE6368616E6E656C5F76616C75657386A76163636F756E74A4776F726BA76D61696C5F6964A8756264656E767475A372756E00A463617264A876746A6334716575A7686973746F727983A57475726E739183A6617574686F72AF6F70656E61693A7363726970746564A563616C6C739283A26964B163616C6C5F363365343138383037326534A4746F6F6CAB77726974655F656D61696CA46172677381A4626F6479B8546865207265706C7920696E20746865206F7574626F782E83A26964B163616C6C5F306436626234323537633363A4746F6F6CA4646F6E65A46172677380A86F726967696E616C82A474797065A26169A46461746189A7636F6E74656E74A0B16164646974696F6E616C5F6B776172677380B1726573706F6E73655F6D6574616461746180A474797065A26169A46E616D65C0A26964D92E6C635F72756E2D2D30316132633238352D343639342D373535372D626362392D3761393663393865306664612D30AA746F6F6C5F63616C6C739284A46E616D65AB77726974655F656D61696CA46172677381A4626F6479B8546865207265706C7920696E20746865206F7574626F782EA26964B163616C6C5F363365343138383037326534A474797065A9746F6F6C5F63616C6C84A46E616D65A4646F6E65A46172677380A26964B163616C6C5F306436626234323537633363A474797065A9746F6F6C5F63616C6CB2696E76616C69645F746F6F6C5F63616C6C7390AE75736167655F6D6574616461746183AC696E7075745F746F6B656E73CD02D8AD6F75747075745F746F6B656E7316AC746F74616C5F746F6B656E73CD02EEA47365656E07A5737465707301B06272616E63683A746F3A726576696577C0B06368616E6E656C5F76657273696F6E738AA95F5F73746172745F5FD93430303030303030303030303030303030303030303030303030303030303030322E302E3039313636343439373034313733343138A76163636F756E74D93430303030303030303030303030303030303030303030303030303030303030322E302E3039313636343439373034313733343138A76D61696C5F6964D93430303030303030303030303030303030303030303030303030303030303030322E302E3039313636343439373034313733343138A372756ED93430303030303030303030303030303030303030303030303030303030303030322E302E3039313636343439373034313733343138A463617264D93330303030303030303030303030303030303030303030303030303030303030352E302E33303733323937363934333736383935B26272616E63683A746F3A636C617373696679D93330303030303030303030303030303030303030303030303030303030303030332E302E39363130333234373734373835363638AE6272616E63683A746F3A706C616ED93330303030303030303030303030303030303030303030303030303030303030342E302E37363939353935363839323934353939A7686973746F7279D93330303030303030303030303030303030303030303030303030303030303030352E302E33303733323937363934333736383935B26272616E63683A746F3A7573655F746F6F6CD93330303030303030303030303030303030303030303030303030303030303030352E302E33303733323937363934333736383935B06272616E63683A746F3A726576696577D93330303030303030303030303030303030303030303030303030303030303030352E302E33303733323937363934333736383935AD76657273696F6E735F7365656E85A95F5F696E7075745F5F80A95F5F73746172745F5F81A95F5F73746172745F5FD93330303030303030303030303030303030303030303030303030303030303030312E302E36333831323637373532383737303131A8636C61737369667981B26272616E63683A746F3A636C617373696679D93430303030303030303030303030303030303030303030303030303030303030322E302E3039313636343439373034313733343138A4706C616E81AE6272616E63683A746F3A706C616ED93330303030303030303030303030303030303030303030303030303030303030332E302E39363130333234373734373835363638A87573655F746F6F6C81B26272616E63683A746F3A7573655F746F6F6CD93330303030303030303030303030303030303030303030303030303030303030342E302E37363939353935363839323934353939B0757064617465645F6368616E6E656C7393B06272616E63683A746F3A726576696577A463617264A7686973746F7279', X'7B22736F75726365223A20226C6F6F70222C202273746570223A20332C2022706172656E7473223A207B7D7D');
INSERT INTO checkpoints ("thread_id", "checkpoint_ns", "checkpoint_id", "parent_checkpoint_id", "type", "checkpoint", "metadata") VALUES ('ubdenvtu', '', '1f203a08-a07f-6568-8004-9e2992d6ccb3', '1f203a08-99eb-6779-8003-0e51ada33c84', 'msgpack', X'87A17604A27473D920323032362D31322D32395431353A35373A32342E3733333434322B30303A3030A26964D92431663230336130382D613037662D363536382D383030342D396532393932643663636233AE6368616E6E656C5F76616C75657386A76163636F756E74A4776F726BA76D61696C5F6964A8756264656E767475A372756E00A463617264A876746A6334716575A7686973746F727983A57475726E739183A6617574686F72AF6F70656E61693A7363726970746564A563616C6C739283A26964B163616C6C5F363365343138383037326534A4746F6F6CAB77726974655F656D61696CA46172677381A4626F6479B8546865207265706C7920696E20746865206F7574626F782E83A26964B163616C6C5F306436626234323537633363A4746F6F6CA4646F6E65A46172677380A86F726967696E616C82A474797065A26169A46461746189A7636F6E74656E74A0B16164646974696F6E616C5F6B776172677380B1726573706F6E73655F6D6574616461746180A474797065A26169A46E616D65C0A26964D92E6C635F72756E2D2D30316132633238352D343639342D373535372D626362392D3761393663393865306664612D30AA746F6F6C5F63616C6C739284A46E616D65AB77726974655F656D61696CA46172677381A4626F6479B8546865207265706C7920696E20746865206F7574626F782EA26964B163616C6C5F363365343138383037326534A474797065A9746F6F6C5F63616C6C84A46E616D65A4646F6E65A46172677380A26964B163616C6C5F306436626234323537633363A474797065A9746F6F6C5F63616C6CB2696E76616C69645F746F6F6C5F63616C6C7390AE75736167655F6D6574616461746183AC696E7075745F746F6B656E73CD02D8AD6F75747075745F746F6B656E7316AC746F74616C5F746F6B656E73CD02EEA47365656E07A5737465707301AD6272616E63683A746F3A616374C0B06368616E6E656C5F76657273696F6E738BA95F5F73746172745F5FD93430303030303030303030303030303030303030303030303030303030303030322E302E3039313636343439373034313733343138A76163636F756E74D93430303030303030303030303030303030303030303030303030303030303030322E302E3039313636343439373034313733343138A76D61696C5F6964D93430303030303030303030303030303030303030303030303030303030303030322E302E3039313636343439373034313733343138A372756ED93430303030303030303030303030303030303030303030303030303030303030322E302E3039313636343439373034313733343138A463617264D93330303030303030303030303030303030303030303030303030303030303030352E302E33303733323937363934333736383935B26272616E63683A746F3A636C617373696679D93330303030303030303030303030303030303030303030303030303030303030332E302E39363130333234373734373835363638AE6272616E63683A746F3A706C616ED93330303030303030303030303030303030303030303030303030303030303030342E302E37363939353935363839323934353939A7686973746F7279D93330303030303030303030303030303030303030303030303030303030303030352E302E33303733323937363934333736383935B26272616E63683A746F3A7573655F746F6F6CD93330303030303030303030303030303030303030303030303030303030303030352E302E33303733323937363934333736383935B06272616E63683A746F3A726576696577D93330303030303030303030303030303030303030303030303030303030303030362E302E39323139323934353135333438393534AD6272616E63683A746F3A616374D93330303030303030303030303030303030303030303030303030303030303030362E302E39323139323934353135333438393534AD76657273696F6E735F7365656E87A95F5F696E7075745F5F80A95F5F73746172745F5F81A95F5F73746172745F5FD93330303030303030303030303030303030303030303030303030303030303030312E302E36333831323637373532383737303131A8636C61737369667981B26272616E63683A746F3A636C617373696679D93430303030303030303030303030303030303030303030303030303030303030322E302E3039313636343439373034313733343138A4706C616E81AE6272616E63683A746F3A706C616ED93330303030303030303030303030303030303030303030303030303030303030332E302E39363130333234373734373835363638A87573655F746F6F6C81B26272616E63683A746F3A7573655F746F6F6CD93330303030303030303030303030303030303030303030303030303030303030342E302E37363939353935363839323934353939AD5F5F696E746572727570745F5F8AA76163636F756E74D93430303030303030303030303030303030303030303030303030303030303030322E302E3039313636343439373034313733343138A76D61696C5F6964D93430303030303030303030303030303030303030303030303030303030303030322E302E3039313636343439373034313733343138A372756ED93430303030303030303030303030303030303030303030303030303030303030322E302E3039313636343439373034313733343138A463617264D93330303030303030303030303030303030303030303030303030303030303030352E302E33303733323937363934333736383935A7686973746F7279D93330303030303030303030303030303030303030303030303030303030303030352E302E33303733323937363934333736383935A95F5F73746172745F5FD93430303030303030303030303030303030303030303030303030303030303030322E302E3039313636343439373034313733343138B26272616E63683A746F3A636C617373696679D93330303030303030303030303030303030303030303030303030303030303030332E302E39363130333234373734373835363638AE6272616E63683A746F3A706C616ED93330303030303030303030303030303030303030303030303030303030303030342E302E37363939353935363839323934353939B26272616E63683A746F3A7573655F746F6F6CD93330303030303030303030303030303030303030303030303030303030303030352E302E33303733323937363934333736383935B06272616E63683A746F3A726576696577D93330303030303030303030303030303030303030303030303030303030303030352E302E33303733323937363934333736383935A672657669657781B06272616E63683A746F3A726576696577D93330303030303030303030303030303030303030303030303030303030303030352E302E33303733323937363934333736383935B0757064617465645F6368616E6E656C7391AD6272616E63683A746F3A616374', X'7B22736F75726365223A20226C6F6F70222C202273746570223A20342C2022706172656E7473223A207B7D7D');
CREATE TABLE writes (
                thread_id TEXT NOT NULL,
                checkpoint_ns TEXT NOT NULL DEFAULT '',
                checkpoint_id TEXT NOT NULL,
                task_id TEXT NOT NULL,
                task_path TEXT NOT NULL DEFAULT '',
                idx INTEGER NOT NULL,
                channel TEXT NOT NULL,
                type TEXT,
                value BLOB,
                PRIMARY KEY (thread_id, checkpoint_ns, checkpoint_id, task_id, idx)
            );
INSERT INTO writes ("thread_id", "checkpoint_ns", "checkpoint_id", "task_id", "task_path", "idx", "channel", "type", "value") VALUES ('uuu4scyy', '', '1f203a08-6ef3-6795-8003-4bc24d4a3956', '82c8a36e-733e-f36f-6418-d2fd534b17b6', '~__pregel_pull, review', -3, '__interrupt__', 'msgpack', X'91C7670293AF6C616E6767726170682E7479706573A9496E7465727275707483A576616C756581A463617264A836687632386D6168A26964D9203433616233383931653136643437626535363561396464363032323138393939AF726573706F6E73655F736368656D61C0');
INSERT INTO writes ("thread_id", "checkpoint_ns", "checkpoint_id", "task_id", "task_path", "idx", "channel", "type", "value") VALUES ('spwnpasa', '', '1f203a08-74a9-6898-8005-8b17eb113e19', 'f4316395-572d-325a-7dad-b564be3c3115', '~__pregel_pull, review', -3, '__interrupt__', 'msgpack', X'91C7670293AF6C616E6767726170682E7479706573A9496E7465727275707483A576616C756581A463617264A86B656675396B6638A26964D9206164666635643238333533393833663164376433633661396533353531363634AF726573706F6E73655F736368656D61C0');
INSERT INTO writes ("thread_id", "checkpoint_ns", "checkpoint_id", "task_id", "task_path", "idx", "channel", "type", "value") VALUES ('x8b9by37', '', '1f203a08-7800-638e-8003-d797c5247d28', '546ce1b0-73ca-5f6d-0a35-1a2f32522c9a', '~__pregel_pull, review', -3, '__interrupt__', 'msgpack', X'91C7670293AF6C616E6767726170682E7479706573A9496E7465727275707483A576616C756581A463617264A87037353233336736A26964D9203062343663313637393136323631333933306264316231303164626236393331AF726573706F6E73655F736368656D61C0');
INSERT INTO writes ("thread_id", "checkpoint_ns", "checkpoint_id", "task_id", "task_path", "idx", "channel", "type", "value") VALUES ('xnfa6j4n', '', '1f203a08-915f-6415-8003-fecc5bb6579c', 'baf3d532-4be7-3554-0011-431ef5516310', '~__pregel_pull, review', -3, '__interrupt__', 'msgpack', X'91C7670293AF6C616E6767726170682E7479706573A9496E7465727275707483A576616C756581A463617264A87265616861686173A26964D9203861653236623433366638626531376139366131323436343363393935336334AF726573706F6E73655F736368656D61C0');
INSERT INTO writes ("thread_id", "checkpoint_ns", "checkpoint_id", "task_id", "task_path", "idx", "channel", "type", "value") VALUES ('wzr58wpe', '', '1f203a08-95d4-67df-8003-1456b78318e0', '1e0ade60-f72d-2e44-90bd-be6362cf43eb', '~__pregel_pull, review', -3, '__interrupt__', 'msgpack', X'91C7670293AF6C616E6767726170682E7479706573A9496E7465727275707483A576616C756581A463617264A8323633666170706DA26964D9206537393064623362323838616333613639376636653933346332633362323166AF726573706F6E73655F736368656D61C0');
INSERT INTO writes ("thread_id", "checkpoint_ns", "checkpoint_id", "task_id", "task_path", "idx", "channel", "type", "value") VALUES ('ubdenvtu', '', '1f203a08-99eb-6779-8003-0e51ada33c84', 'c06074aa-203e-33e1-442f-b0f9bbfbf1ad', '~__pregel_pull, review', -3, '__interrupt__', 'msgpack', X'91C7670293AF6C616E6767726170682E7479706573A9496E7465727275707483A576616C756581A463617264A876746A6334716575A26964D9206463346435356664373463353736333833663366336538373130386339343764AF726573706F6E73655F736368656D61C0');
INSERT INTO writes ("thread_id", "checkpoint_ns", "checkpoint_id", "task_id", "task_path", "idx", "channel", "type", "value") VALUES ('ubdenvtu', '', '1f203a08-99eb-6779-8003-0e51ada33c84', 'c06074aa-203e-33e1-442f-b0f9bbfbf1ad', '~__pregel_pull, review', -4, '__resume__', 'msgpack', X'91C3');
INSERT INTO writes ("thread_id", "checkpoint_ns", "checkpoint_id", "task_id", "task_path", "idx", "channel", "type", "value") VALUES ('ubdenvtu', '', '1f203a08-99eb-6779-8003-0e51ada33c84', 'c06074aa-203e-33e1-442f-b0f9bbfbf1ad', '~__pregel_pull, review', 1, 'branch:to:act', 'null', X'');
INSERT INTO writes ("thread_id", "checkpoint_ns", "checkpoint_id", "task_id", "task_path", "idx", "channel", "type", "value") VALUES ('ubdenvtu', '', '1f203a08-a07f-6568-8004-9e2992d6ccb3', 'd9d7918c-cadc-4fef-640e-13326f2b3e44', '~__pregel_pull, act', -1, '__error__', 'msgpack', X'D960506F7374706F6E65642827616E20617070726F766564207265706C792069732077616974696E6720746F2062652073656E743A203132372E302E302E31207265667573656420746865206D61696C202834353120747279206C61746572292729');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('jobs', 28);
INSERT INTO sqlite_sequence VALUES ('mails', 8);
