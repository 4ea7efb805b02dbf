"""The web page's server. `static/` is built from the repository's `web/` by `scripts/web`."""
