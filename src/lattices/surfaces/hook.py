"""`lattices-hook codex|claude`: hands a harness's event to the daemon, and prints the person's decision if any.

Whatever goes wrong, it prints nothing and exits 0, which leaves the harness to its own prompt. It starts no daemon.
"""

import os
import sys

from lattices.core.link.dial import running
from lattices.core.link.errors import RETIRING, LatticesError
from lattices.core.link.hello import greeting_without_build
from lattices.core.link.line import Line, decode, encode, request

#: How long a daemon may take before it either answers or says that the person is being asked, in seconds.
_PATIENCE = 3
_TURN_ENDS = ("Stop", "StopFailure", "Interrupt")


def main() -> int:
    if sys.argv[1:] not in (["codex"], ["claude"]):
        # Not 2, which a harness takes for a refusal of the tool call.
        sys.stderr.write("Usage: lattices-hook codex|claude, with the harness's event on standard input.\n")
        return 1
    try:  # noqa: SIM105  (importing contextlib would take a tenth of this program's time)
        _forward(sys.argv[1], sys.stdin.buffer.read())
    except (KeyError, OSError, ValueError, RecursionError, StopIteration, SystemError, KeyboardInterrupt):
        pass
    # The harness waits for the end of this process, and the interpreter's tidying up would be part of that wait.
    os._exit(0)


def _forward(harness: str, given: bytes) -> None:
    connection, lease = running(), os.environ.get("LATTICES_LEASE") or None
    if not (connection or lease) or not isinstance(event := decode(given.lstrip(b"\xef\xbb\xbf \t\r\n")), dict):
        return
    event.pop("tool_response", None)
    try:
        heard = connection and _tell(Line(connection), {"harness": harness, "event": event, "lease": lease})
    except LatticesError:  # the daemon ended meanwhile
        heard = False
    if lease and not heard and not event.get("agent_id"):
        from lattices.core.link import missed

        missed.take(session := str(event.get("session_id")))
        if event.get("hook_event_name") in _TURN_ENDS:
            missed.leave(session, encode(event))


def _tell(line: Line, params: dict[str, object]) -> bool:
    """False when the daemon was on its way out."""
    line.socket.settimeout(_PATIENCE)
    line.send(request(0, "daemon.hello", greeting_without_build("hook")) + request(1, "agents.hook", params))
    while "error" not in (message := decode(line.receive())):
        if "method" in message:
            line.socket.settimeout(None)
        elif message["id"]:
            if output := message["result"]["output"]:
                sys.stdout.buffer.write(encode(output))
                sys.stdout.flush()
            return True
    return bool(message["error"]["data"]["code"] != RETIRING)
