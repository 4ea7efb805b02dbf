"""The Python SDK. `verbs.py`, `async_verbs.py` and `lattices.types` are generated; the clients carry their calls."""
