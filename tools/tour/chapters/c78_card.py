"""An agent finishes, the person is called back, and its card shows what it did."""

import contextlib

from rig.hooks import tell
from rig.ntfy import Ntfy
from rig.repository import repository


async def run(tour):
    tour.heading("Called back: an ntfy topic hears that an agent has finished, and its card shows the work")
    folder = repository("florist")
    with contextlib.closing(Ntfy()) as topic:
        tour.cli("settings", "set", "notify.ntfy", topic.url, show=False)
        (folder / "index.html").write_text("<h1>Florist</h1>\n")
        tell("Stop", "c4e1", cwd=str(folder), last_assistant_message="The heading is right now.")
        told = topic.hears("florist has finished")
        tour.say(f"The phone shows: {told['title']} ({told['message']})")
        tour.expect("heading" not in str(told), "the notification quotes nothing")
        tour.quietly.settings.reset("notify.ntfy")
    tour.cli("agents", "card", "florist", "--diff")
    tell("SessionEnd", "c4e1")
