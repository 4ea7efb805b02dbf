"""How a verb is declared and routed. A domain imports what it needs from here."""

from lattices.core.api.calls import Call, Peer, tie
from lattices.core.api.events import Event, Events
from lattices.core.api.jobs import Job, job
from lattices.core.api.models import Count, FrozenModel, Model, PathText, Picture, Text
from lattices.core.api.services import Derived, Service
from lattices.core.api.spelling import nearest, suggest
from lattices.core.api.verbs import verb
from lattices.core.link.errors import LatticesError

__all__ = [
    "Call",
    "Count",
    "Derived",
    "Event",
    "Events",
    "FrozenModel",
    "Job",
    "LatticesError",
    "Model",
    "PathText",
    "Peer",
    "Picture",
    "Service",
    "Text",
    "job",
    "nearest",
    "suggest",
    "tie",
    "verb",
]
