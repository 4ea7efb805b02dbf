"""From plain words, typed or spoken, to intents. Pure: a phrase and a `World` go in, and steps or a question come out.

Every word must be accounted for, by the vocabulary or by a name that exists. That is what keeps it from guessing.
"""

from lattices.core.phrases.parser import parse
from lattices.core.phrases.world import Intent, Named, OpenWindow, UnsureError, World

__all__ = ["Intent", "Named", "OpenWindow", "UnsureError", "World", "parse"]
