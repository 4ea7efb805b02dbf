PRAGMA user_version = 2;
CREATE TABLE devices (
            digest TEXT PRIMARY KEY, id TEXT UNIQUE, name TEXT, kind TEXT, address TEXT, paired_at REAL, seen_at REAL
        , granted TEXT NOT NULL DEFAULT '');
REPLACE INTO devices VALUES ('9af8d0e565c570024187fe937d12a2eea9b5c6eb2b18a112b0a1cc30c400e0d5', '6960e876', 'laptop', 'gateway', '127.0.0.1', 1499999997.5809402, 1499999997.5809402, 'read');
REPLACE INTO devices VALUES ('3d75d71cf656e5761f5e8f01051d13426537be9fa7db6d4bcc6e8a486560c85c', 'd1a29841', 'Browser', 'local', '127.0.0.1', 1499999998.27082, 1499999998.27082, '');
CREATE TABLE revoked (digest TEXT PRIMARY KEY);
CREATE TRIGGER revoking AFTER DELETE ON devices BEGIN INSERT INTO revoked VALUES (old.digest); END;
