PRAGMA user_version = 1;
CREATE TABLE notes (
            number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, title TEXT, workspace TEXT, tags TEXT,
            updated REAL, stamp TEXT
        );
REPLACE INTO notes VALUES (1, 'release', 'Release', null, '', 1499999984.8498464, '2359300 75 1499999984849846438 1499999984849846438');
REPLACE INTO sqlite_sequence VALUES ('notes', 1);
CREATE VIRTUAL TABLE folded USING fts5 (names, words, body UNINDEXED, columnsize = 0, tokenize = ascii);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (folded, row);
REPLACE INTO folded_data VALUES (1, X'01010200');
REPLACE INTO folded_data VALUES (10, X'000000000101010001010101');
REPLACE INTO folded_data VALUES (137438953473, X'000000290930616e6e6f756e63650106010103010772656c6561736501020201037461670106010102040f0c');
REPLACE INTO folded_idx VALUES (1, X'', 2);
REPLACE INTO folded_content VALUES (1, ' release  ', ' tag 
 announce ', 'Tag
Announce');
REPLACE INTO folded_config VALUES ('version', 4);
CREATE INDEX notes_by_time ON notes (updated);
CREATE INDEX notes_by_workspace ON notes (workspace);
