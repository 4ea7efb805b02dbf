"""Alias, validate, authorise, dispatch: the one way into a verb, whatever the surface."""

import errno
import logging
from collections.abc import Mapping
from typing import Any

import msgspec

from lattices.core.api.aliases import aliases
from lattices.core.api.calls import Call
from lattices.core.api.catalogue import catalogue
from lattices.core.api.registries import blame_upgrade
from lattices.core.api.services import Service, Services
from lattices.core.api.spelling import did_you_mean, nearest
from lattices.core.api.verbs import VERBS, Verb
from lattices.core.link.errors import RETIRING, LatticesError

log = logging.getLogger(__name__)

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Router(Service):
    def __init__(self, services: Services) -> None:
        self.services = services
        self.verbs: Mapping[str, Verb] = VERBS

    def resolve(self, name: str, params: dict[str, Any]) -> tuple[Verb, dict[str, Any]]:
        if alias := aliases().get(name):
            meant, translated = alias.resolve(params)
            if meant in self.verbs:
                return self.verbs[meant], translated
        if found := self.verbs.get(name):
            return found, params
        matches = nearest(name, [each.method for each in catalogue().methods if each.method in self.verbs])
        hint = did_you_mean(matches, "api.schema lists every verb.")
        raise LatticesError("unknown_method", f"There is no verb {name[:100]!r}.", hint, matches)

    def check_grant(self, found: Verb, caller: Call) -> None:
        if guest := caller.peer.guest:
            guest.require(found.name, by_name_only=found.by_name_only)

    def admit(self, name: str, params: dict[str, Any], caller: Call) -> tuple[Verb, msgspec.Struct]:
        """Check a call without running it."""
        found, params = self.resolve(name, params)
        self.check_grant(found, caller)
        valid = found.validate(params)
        if found.who == "person":
            caller.require_person(f"call {found.name}")
        return found, valid

    def _route(self, name: str, params: dict[str, Any], caller: Call) -> tuple[Verb, msgspec.Struct]:
        """What runs here for a call: its own verb, or the one that carries it to the caller's host."""
        found, valid = self.admit(name, params, caller)
        if not (caller.peer.host and found.travels):
            return found, valid
        carrier = self.verbs["hosts.forward"]
        return carrier, carrier.params(method=name, params=params)

    async def run(self, name: str, params: dict[str, Any], caller: Call) -> Any:
        """Run a verb with the caller's rights. Whatever goes wrong is raised as a LatticesError."""
        found, valid = self._route(name, params, caller)
        call = Call(caller.peer, caller.progress, found.name)
        if guest := call.peer.guest:
            guest.audit(found.name, True, found.changes)
        try:
            result = await found.run(valid, call, self.services)
        except LatticesError as error:
            # Only the code is logged: parameters and messages can hold what the user typed.
            log.info("%s failed for %s: %s", found.name, call.agent or "the person", error.code)
            if error.code == RETIRING and call.partly_done:  # on that code, every client sends the whole call again
                raise LatticesError(
                    "interrupted", error.message, "Its earlier steps stand. Go on from there."
                ) from None
            raise
        except OSError as error:
            raise _refused_by_system(found.name, error) from error
        except Exception as error:
            blame_upgrade(error)
            log.exception("%s failed", found.name)
            message = f"{found.name} failed with {type(error).__name__}, which is a bug in Lattices."
            raise LatticesError("internal_error", message, "`lattices diagnostics list` has the trace.") from error
        caller.partly_done |= found.changes or call.partly_done
        return result


def _refused_by_system(name: str, error: OSError) -> LatticesError:
    where = f": {error.filename}" if error.filename else ""
    message = f"{name} failed: {error.strerror or type(error).__name__}{where}."
    # A full disk or a file that cannot be had is no bug, and the message says all that a trace would.
    log.warning("%s", message, exc_info=not (error.filename or error.errno in _NO_ROOM))
    if error.errno in _NO_ROOM:
        return LatticesError("storage_failed", message, "Free some disk space, and call again.")
    return LatticesError("system_error", message, "Mend that and call again.")
