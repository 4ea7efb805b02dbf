"""Started by the daemon's supervisor through `link.dial`, which waits only for the fork."""

import os

if __name__ == "__main__" and os.fork() == 0:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # ONNX Runtime does the arithmetic, with threads of its own

    from lattices.core.api.jobs import JOBS
    from lattices.core.domains.voice.helper import Voice
    from lattices.core.serving.process import serve

    serve("voice", JOBS, Voice.token())
