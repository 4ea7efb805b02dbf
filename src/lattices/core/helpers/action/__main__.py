"""Started by the daemon's supervisor through `link.dial`, which waits only for the fork."""

import gc
import os

if __name__ == "__main__" and os.fork() == 0:
    gc.disable()  # until `serve`
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # numpy only shuffles pixels here; a thread pool would cost memory

    from lattices.core.api.jobs import JOBS
    from lattices.core.host.supervisor import Action
    from lattices.core.serving.process import serve

    serve("action", JOBS, Action.token())
