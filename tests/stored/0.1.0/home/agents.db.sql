PRAGMA user_version = 1;
CREATE TABLE decisions (position INTEGER PRIMARY KEY, agent TEXT NOT NULL, decision TEXT NOT NULL);
REPLACE INTO decisions VALUES (1, 'claude:s1', '{"request":"rb416ec69b1","timestamp":"2027-01-02T18:26:49+00:00","agent":"claude:s1","label":"shop","tool":"Bash","summary":"make deploy","outcome":"approved","waited":0.1,"by":"cli"}');
CREATE TABLE accents (position INTEGER PRIMARY KEY, fingerprint TEXT NOT NULL, accent TEXT NOT NULL);
REPLACE INTO accents VALUES (1, '3899cb6c57ac7a6937ce2c86fd2b8c5c5e082eb68037f373adee95125cd1de7f', 'cyan');
REPLACE INTO accents VALUES (2, '47edef4535158e6a1210aabcd4b59d7c2c5871a29f24863c7aa5a2ad11ee5ea5', 'magenta');
