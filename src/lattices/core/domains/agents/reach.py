"""What a paired client may not do to the queue, whatever its grant."""

from lattices.core.agents.models import Identity
from lattices.core.api import Call
from lattices.core.domains.agents.own_requests import OWN_BACKEND
from lattices.core.domains.agents.switchboard import Switchboard
from lattices.core.domains.approvals import PAIRING


def admit_to_agent(call: Call, board: Switchboard, identity: Identity) -> None:
    if identity in board.relays:
        call.refuse_guest("reach the agents of a third machine", "Pair with that machine.")


def admit_to_request(call: Call, board: Switchboard, request: str | None) -> None:
    if (waiting := board.plane.waiting.get(request or "")) and waiting.request:
        admit_to_agent(call, board, waiting.identity)
        if waiting.identity.backend == OWN_BACKEND and waiting.request.tool == PAIRING:
            call.refuse_guest("answer a request to pair")
