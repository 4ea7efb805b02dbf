"""`lattices-hook`, run as a harness runs it."""

import json
import subprocess
import tempfile

from rig.harnesses import HOOK
from rig.waiting import eventually


def start_hook(name, session="s1", harness="claude", env=None, **fields):
    """A running hook for one event. `name` may instead be the bytes of its input."""
    event = {"hook_event_name": name, "session_id": session, "cwd": "/srv/shop"} | fields
    with tempfile.TemporaryFile() as given:
        given.write(name if isinstance(name, bytes) else json.dumps(event).encode())
        given.seek(0)
        return subprocess.Popen([HOOK, harness], stdin=given, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=env)


def decision_of(hook):
    """What a hook told its harness: None for no decision."""
    output, errors = hook.communicate()
    assert (hook.returncode, errors) == (0, b"")
    return json.loads(output)["hookSpecificOutput"]["decision"] if output else None


def tell(name, session="s1", **fields):
    assert decision_of(start_hook(name, session, **fields)) is None


def requests(lattices):
    """The queue."""
    listed = lattices.agents.list()
    found = {each.id: each for agent in listed.agents for each in agent.requests}
    return [found[each] for each in listed.queue]


def ask(lattices, given="make deploy", session="s1", tool="Bash", **fields):
    """A waiting hook, and its request."""
    known = {each.id for each in requests(lattices)}
    given = {"command": given} if isinstance(given, str) else given
    hook = start_hook("PermissionRequest", session, tool_name=tool, tool_input=given, **fields)
    return hook, eventually(lambda: [each for each in requests(lattices) if each.id not in known])[0]


def only_agent(lattices, **wanted):
    """The one agent, once it has these fields."""
    seen = []

    def look():
        seen[:] = lattices.agents.list().agents
        return len(seen) == 1 and all(getattr(seen[0], name) == value for name, value in wanted.items())

    try:
        eventually(look)
    except AssertionError:
        raise AssertionError(f"No one agent has {wanted}: {seen}") from None
    return seen[0]


def next_request(lattices):
    return eventually(lambda: requests(lattices))[0]
