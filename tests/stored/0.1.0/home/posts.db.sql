PRAGMA user_version = 1;
CREATE TABLE posts (id TEXT PRIMARY KEY, post BLOB NOT NULL, at REAL NOT NULL);
REPLACE INTO posts VALUES ('dc0b9a8ebc68fe7b', CAST('{"id":"dc0b9a8ebc68fe7b","harness":"claude","label":"cart","folder":"@HOME@/shop.worktrees/cart","session":"cart-804230","project":"@HOME@/shop.worktrees/cart","server":"7faefbc6-e650-4b73-871f-25fb672cd76c 18457","about":{"project":"@HOME@/shop.worktrees/cart","session":"cart-804230","desktop":"cart-dc0b","agent":"claude:cart:dc0b","branch":"cart","port":"25610","source":"@HOME@/shop"}}' AS BLOB), 1499999979.884795);
