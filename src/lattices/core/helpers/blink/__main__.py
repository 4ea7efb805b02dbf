"""Started by the daemon's supervisor through `link.dial`, which waits only for the fork."""

import os

if __name__ == "__main__" and os.fork() == 0:
    import faulthandler

    from lattices.core import domains
    from lattices.core.api.jobs import JOBS
    from lattices.core.blink.loop import QtLoop
    from lattices.core.domains.canvas.blink import Blink, process_name
    from lattices.core.serving.process import serve

    faulthandler.enable()
    domains.load()
    serve(process_name(os.environ.get("LATTICES_DESKTOP", "")), JOBS, Blink.token(), QtLoop)
