import asyncio
from types import SimpleNamespace as Stub

from lattices.core.desktop.atspi import vocabulary as v
from lattices.core.domains.computer.text_entry import at_focus
from lattices.core.host.pulse import Pulse
from lattices.core.outline import Node


def test_a_focus_that_is_on_its_way_back_from_a_dialog_is_waited_for():
    """No real app can be held at this moment without a timer. Like Qt, this one sends no event."""

    async def found():
        async def look(trusting):
            text = Node("e2", "textbox", states=() if trusting else ("focused",))
            nodes = [Node("e1", "window"), text, Node("e3", "textbox", "Search")]
            behind = {each.ref: Stub(states=v.EDITABLE * (each.role == "textbox")) for each in nodes}
            return Stub(nodes=nodes, behind=behind, events=0)

        tree = Stub(mirror=Stub(pulse=Pulse()))
        return await at_focus(Stub(tree=tree, look=look, site=Stub(attention=False), window=Stub(pid=None)))

    assert str(asyncio.run(found())) == "[e2] textbox focused"
