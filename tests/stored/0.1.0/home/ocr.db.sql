PRAGMA user_version = 1;
CREATE TABLE texts (
            id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL, desktop TEXT, key TEXT, wid INTEGER, app TEXT, title TEXT,
            frame TEXT, source TEXT, guarded INTEGER, text TEXT
        );
REPLACE INTO texts VALUES (1, 1499999980.9572647, '', '596e61cec8d91ff7', 8388620, 'XTerm', '[lattices:shop-a7ddc1] log', '384,0,1152,1069', 'tmux', 0, 'echo Hydraulic pressure is low
$ echo Hydraulic pressure is low
Hydraulic pressure is low
$');
REPLACE INTO sqlite_sequence VALUES ('texts', 1);
CREATE VIRTUAL TABLE folded USING fts5 (words, content = '', columnsize = 0, tokenize = ascii);
CREATE TABLE words (word TEXT PRIMARY KEY, size INTEGER, backwards TEXT, uses INTEGER) WITHOUT ROWID;
REPLACE INTO words VALUES ('echo', 4, 'ohce', 1);
REPLACE INTO words VALUES ('hydraulic', 9, 'ciluardyh', 1);
REPLACE INTO words VALUES ('lattices', 8, 'secittal', 1);
REPLACE INTO words VALUES ('log', 3, 'gol', 1);
REPLACE INTO words VALUES ('low', 3, 'wol', 1);
REPLACE INTO words VALUES ('pressure', 8, 'erusserp', 1);
REPLACE INTO words VALUES ('shop', 4, 'pohs', 1);
REPLACE INTO words VALUES ('xterm', 5, 'mretx', 1);
REPLACE INTO folded_data VALUES (1, X'0113');
REPLACE INTO folded_data VALUES (10, X'000000000101010001010101');
REPLACE INTO folded_data VALUES (137438953473, X'00000070073061376464633101021201046563686f0104020701096879647261756c6963010603070601026973010605070601086c6174746963657301021002026f670102130301770106060706010870726573737572650106040706010473686f700102110105787465726d010214040b0a10090d07080f09');
REPLACE INTO folded_idx VALUES (1, X'', 2);
REPLACE INTO folded_config VALUES ('version', 4);
CREATE INDEX texts_by_time ON texts (at);
CREATE INDEX texts_by_window ON texts (wid);
CREATE INDEX words_by_start ON words (size, word);
CREATE INDEX words_by_end ON words (size, backwards)
        ;
