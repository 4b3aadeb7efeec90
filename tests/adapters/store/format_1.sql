-- A state file of format 1, as of 2027-03-01 09:00 UTC. Never edit it: every release must open it.
CREATE TABLE timers (id INTEGER PRIMARY KEY, label TEXT, seconds INTEGER NOT NULL, due_utc REAL NOT NULL, rung INTEGER NOT NULL);
CREATE TABLE closures (id INTEGER PRIMARY KEY, at_utc REAL NOT NULL, status TEXT NOT NULL, played TEXT NOT NULL);
CREATE TABLE memories (name TEXT PRIMARY KEY, value BLOB NOT NULL);
INSERT INTO timers VALUES (1, NULL, 60, 1803888000, 1), (2, 'pasta', 540, 1803891900, 0);
INSERT INTO closures VALUES (1, 1803891362, 'COMPLETED', 'Pasta timer set for 9 minutes.');
PRAGMA user_version = 1;
