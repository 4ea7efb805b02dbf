"""What is remembered about layers."""

from typing import ClassVar

from lattices.core.api import Event, Model
from lattices.core.domains.history.facts import Topic


class ActiveLayer(Model):
    """The layer last activated. `index` is its place in layers.list at that time, and null for a session layer."""

    id: str
    label: str
    index: int | None


class LayerSwitched(Event):
    """Another layer became the active one, also by an undo. With none left active, the fields are null."""

    event: ClassVar[str] = "layer.switched"

    index: int | None
    id: str | None
    label: str | None
    desktop: str | None = None


def _switched(layer: ActiveLayer | None, desktop: str | None) -> LayerSwitched:
    return (
        LayerSwitched(layer.index, layer.id, layer.label, desktop)
        if layer
        else LayerSwitched(None, None, None, desktop)
    )


ACTIVE = Topic("active layer", ActiveLayer, _switched)
#: By a window's key, the id of the layer that it was assigned to.
TAGS = Topic("layer tag", str)
#: By arrangement and item, the key of the window that it had last time. Titles change, and windows look alike.
BINDINGS = Topic("layer bindings", dict[str, str])
