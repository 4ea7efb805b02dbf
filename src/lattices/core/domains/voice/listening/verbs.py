"""Listening to the person."""

import os

from lattices.core.api import Call, LatticesError, verb
from lattices.core.domains.approvals import Approvals
from lattices.core.domains.intents.planning import Planner
from lattices.core.domains.intents.running import Words
from lattices.core.domains.voice.helper import Voice
from lattices.core.domains.voice.listening import ears
from lattices.core.domains.voice.listening.commands import Commands, Heard
from lattices.core.domains.voice.listening.listener import Listener
from lattices.core.domains.voice.listening.turns import Mode
from lattices.core.phrases.speech import Reading

_APPROVAL_SECONDS = 50


@verb("voice.listen", changes=True, positional=("mode",), listing="rare")
async def listen(
    planner: Planner,
    listener: Listener,
    approvals: Approvals,
    mode: Mode | None = None,
    wait: bool = False,
    hold: bool = False,
) -> Heard:
    """Open the microphone for one utterance. An agent needs the person's approval each time, and gets their words.

    It closes at the end of speech, at voice.stopListening, or after 30 seconds, and is shown while it is open.

    mode: command does what is said, dictate types it, and transcribe returns it. An agent has only the last.
    wait: Return what came of it, not as soon as the microphone is open.
    hold: For push-to-talk: a pause does not end it, only voice.stopListening.

    $ lattices voice listen --wait
    $ lattices voice listen dictate
    """
    call = planner.caller.call
    if hold or mode in ("command", "dictate"):
        call.require_person("hold the microphone open, or have speech run or typed")
    if call.agent:
        listener.refuse_if_busy(call)
        if listener.state == "idle":
            await _require_approval(call, approvals, _APPROVAL_SECONDS if wait else 0)
    watched = wait and not call.agent and _shows_progress(call)
    turn = await listener.begin(
        planner, mode or ("transcribe" if call.agent else "command"), hold=hold, watched=watched
    )
    if wait or turn.state == "idle":
        return await listener.to_its_end(turn)
    return Heard("listening", "Listening, until you pause or run `lattices voice stop-listening`.")


def _shows_progress(call: Call) -> bool:
    """The CLI prints it only to a terminal."""
    errors = os.path.realpath(f"/proc/{call.peer.pid}/fd/2")
    return call.peer.surface == "cli" and errors.startswith(("/dev/pts/", "/dev/tty"))


async def _require_approval(call: Call, approvals: Approvals, seconds: float) -> None:
    approval = approvals.ask(call, "microphone", "Open your microphone, and be told the next thing that you say")
    how = f"lattices agents approve {approval.id}"
    call.progress(f"Waiting for the person to run: {how}")
    approved = await approvals.outcome(approval, seconds)
    if approved is None:
        hint = f"They approve with `{how}`. Then make the same call again."
        raise LatticesError("approval_required", "Only the person can let an agent open the microphone.", hint)
    if not approved:
        raise LatticesError("approval_rejected", "The person said no.", "Ask them in writing.")


@verb("voice.stopListening", changes=True, listing="rare")
async def stop_listening(call: Call, listener: Listener, cancel: bool = False) -> Heard:
    """Close the microphone, and act on what was said. When it has closed by itself, gives what came of that.

    Somebody else's turn is cancelled.

    cancel: Drop what was said.

    $ lattices voice stop-listening
    """
    return await listener.stop(call, cancel=cancel)


@verb("voice.simulate", destructive=True, positional=("text",), listing="rare")
async def simulate(planner: Planner, commands: Commands, text: Words, execute: bool = True) -> Heard:
    """Treat text as a spoken command, with no microphone, model or sound. A question is answered by "yes" or "no".

    text: The words.
    execute: False only says what would be done.

    $ lattices voice simulate "put firefox on the left"
    """
    world = await planner.surroundings.world(planner.caller)
    return await (commands.obey if execute else commands.consider)(planner, [Reading(text)], world)


@verb("voice.reconnect", changes=True, listing="rare")
async def reconnect(call: Call, voice: Voice) -> ears.Readiness:
    """Check that listening would work: find the microphone, without opening it, and download and load the recogniser.

    $ lattices voice reconnect
    """
    return await voice.run_for(call, ears.prepare, True)
