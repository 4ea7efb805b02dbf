"""One line out loud, when there is a speaker."""

import os

import lattices
from tour.guide import OUTSIDE


async def run(tour):
    tour.heading("An agent can tell you when it is done")
    runtime = OUTSIDE.get("XDG_RUNTIME_DIR", f"/run/user/{os.getuid()}")
    os.environ["PULSE_SERVER"] = OUTSIDE.get("PULSE_SERVER", f"unix:{runtime}/pulse/native")
    try:
        with lattices.connect() as person:
            helper = person.voice.status().helper
        if problem := helper.problem or helper.status.problem:
            tour.say(f"{problem.message} With one, `lattices say` would be heard here.")
        else:
            tour.cli("say", "Lattices can speak.", "--wait")
    finally:
        del os.environ["PULSE_SERVER"]
