"""Started by `link.dial`, which waits only for the fork."""

import gc
import os

if __name__ == "__main__" and os.fork() == 0:
    gc.disable()  # until `serve`
    os.environ.pop("MALLOC_ARENA_MAX", None)  # it has had its effect, and is not for the programs that we start

    from lattices.core.api.verbs import VERBS
    from lattices.core.serving.process import serve

    serve("daemon", VERBS)
