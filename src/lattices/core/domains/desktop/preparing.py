"""Setting up what a desktop needs before Lattices can drive it."""

import os

from lattices.core.api import Call, Model, verb
from lattices.core.desktop import port
from lattices.core.domains.desktop.desks import Desks


class Prepared(Model):
    """`done` is empty when there was nothing to do."""

    done: str

    def __str__(self) -> str:
        return self.done or "Nothing to do."


@verb("desktop.prepare", changes=True, who="person", listing="rare")
async def prepare(call: Call, desks: Desks, remove: bool = False) -> Prepared:
    """Install what the person's desktop needs, such as GNOME's extension. `lattices doctor --fix` calls this.

    remove: Take away instead all that was installed for any desktop.

    $ lattices desktop prepare
    """
    if remove:
        return Prepared("\n".join(f"removed {path}" for path in await port.uninstall(os.environ)))
    return Prepared(await port.prepare(await desks.session(call)))
