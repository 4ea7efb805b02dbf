"""Started by `link.dial`, which waits only for the fork."""

import gc
import os

if __name__ == "__main__" and os.fork() == 0:
    gc.disable()  # until `serve`

    from lattices.core.api.verbs import VERBS
    from lattices.core.serving.process import serve

    serve("daemon", VERBS)
