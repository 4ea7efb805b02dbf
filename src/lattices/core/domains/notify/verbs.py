"""Trying the notifiers, and seeing how they fare."""

import asyncio

from lattices.core.api import LatticesError, Model, verb
from lattices.core.domains.notify.awake import Awake
from lattices.core.domains.notify.callbacks import Callbacks
from lattices.core.domains.notify.notifiers import NTFY, Notification, Notifiers

_HOW = f"Run `lattices settings set {NTFY.name} https://SERVER/TOPIC`, or set notify.command."


class NotifyStatus(Model):
    """`held` notifications wait for the person to look away, and `undelivered` ones for a notifier to work.

    `awake` is true while suspend is held off.
    """

    notifiers: list[str]
    sent: int
    held: int
    undelivered: int
    awake: bool
    problems: list[str]

    def __str__(self) -> str:
        counts = f"{self.sent} sent, {self.held} held, {self.undelivered} undelivered"
        through = f"Notifying through {' and '.join(self.notifiers)}: {counts}."
        awake = ["Suspend is held off while agents work."] * self.awake
        return "\n".join([through if self.notifiers else f"Notifications are off. {_HOW}", *awake, *self.problems])


@verb("notify.status", who="person", listing="rare")
async def status(notifiers: Notifiers, callbacks: Callbacks, awake: Awake) -> NotifyStatus:
    """See whether notifications reach you, and whether the machine is being kept awake.

    $ lattices notify status
    """
    names, counts = list(notifiers.configured()), callbacks.counts
    problems = filter(None, [*map(callbacks.problems.get, names), awake.problem])
    return NotifyStatus(names, counts["sent"], counts["held"], counts["undelivered"], awake.held, list(problems))


@verb("notify.test", changes=True, who="person", listing="rare")
async def send_test(notifiers: Notifiers, callbacks: Callbacks, awake: Awake) -> NotifyStatus:
    """Send yourself a notification now, through ntfy and your own command, whichever are set.

    $ lattices notify test
    """
    if not (names := notifiers.configured()):
        raise LatticesError("notifier_not_configured", "No notifier is set.", _HOW)
    told = Notification("finished", "Lattices can reach you", "Your agents will call here.", url=callbacks.link())
    for outcome in await asyncio.gather(*(callbacks.send(each, told) for each in names), return_exceptions=True):
        if outcome:
            raise outcome
    callbacks.try_again()
    return await status(notifiers, callbacks, awake)
