"""Started by the daemon's supervisor through `link.dial`, which waits only for the fork."""

import os

if __name__ == "__main__" and os.fork() == 0:
    import faulthandler

    from lattices.core.api.jobs import JOBS
    from lattices.core.blink.loop import QtLoop
    from lattices.core.desktop import overlays
    from lattices.core.domains.canvas.blink import Blink
    from lattices.core.serving.process import serve

    faulthandler.enable()
    desktop = os.environ.get("LATTICES_DESKTOP", "")
    overlays.publish(desktop, [])
    serve(overlays.process_name(desktop), JOBS, Blink.token(), QtLoop)
