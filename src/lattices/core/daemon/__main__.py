"""Started by `link.dial`, which waits only for the fork."""

import os

if __name__ == "__main__" and os.fork() == 0:
    import lattices.surfaces.cli.warm
    import lattices.surfaces.mcp.warm  # noqa: F401
    from lattices.core import domains
    from lattices.core.api.verbs import VERBS
    from lattices.core.serving.process import serve

    domains.load()
    serve("daemon", VERBS)
