PRAGMA user_version = 1;
CREATE TABLE facts (desktop TEXT, topic TEXT, id TEXT, value TEXT, PRIMARY KEY (desktop, topic, id));
REPLACE INTO facts VALUES ('', 'layer bindings', 'layer:day', '{"(''~/shop'', None, None, None, None, None, None, None)1":"596e61cec8d91ff7"}');
REPLACE INTO facts VALUES ('', 'active layer', '', '{"id":"day","label":"day","index":0}');
REPLACE INTO facts VALUES ('', 'session layer', '8efdd49c', '{"id":"8efdd49c","name":"scratch","windows":[],"keys":{}}');
