PRAGMA user_version = 1;
CREATE TABLE worktrees (folder TEXT PRIMARY KEY, port INTEGER UNIQUE NOT NULL, copied TEXT NOT NULL, ready_at INTEGER NOT NULL);
REPLACE INTO worktrees VALUES ('@HOME@/shop.worktrees/cart', 25610, '.lattices.json' || char(0) || '', 1499999979587221517);
