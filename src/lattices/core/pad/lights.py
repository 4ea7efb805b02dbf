"""A view on one device: where its lights go, what its keys mean, and the bytes for what has changed."""

import re

from lattices.core.agents.frame import ACTION_KEYS, OFF, OVERFLOW_KEY
from lattices.core.pad.fingers import STATUS, Address
from lattices.core.pad.profiles import Profile, sysex
from lattices.core.pad.view import SELECT, SPARE_BOTTOM, SPARE_TOP, PadView, Press

#: A palette number, or red, green and blue.
Colour = int | tuple[int, ...]

_ADDRESS = re.compile(r"(note|cc)([1-9]?[0-9]|1[01][0-9]|12[0-7])(?:@([1-9]|1[0-5]))?")


def address_named(name: str) -> Address | None:
    """The reverse of `str(address)`."""
    found = _ADDRESS.fullmatch(name)
    return found and Address(STATUS["cc" if found[1] == "cc" else "note"] + int(found[3] or 0), int(found[2]))


class Layout:
    def __init__(self, profile: Profile) -> None:
        surface, left = profile.surface, profile.surface.state_region.x
        self.cells = profile.cells()
        self.top = list(map(profile.address, surface.showcase.top))
        self.right = list(map(profile.address, surface.showcase.right))
        self.glyph = [row[left : left + 7] for row in self.cells]
        self.selectors = list(map(profile.address, surface.agent_selectors))
        self.statuses = list(map(profile.address, surface.agent_statuses))
        self.actions = {name: profile.address(key) for name, key in profile.action_keys().items()}
        self.overflow = [profile.address(key) for key in (surface.indicators.overflow,) if key]
        self._controls = {*self.selectors, *self.statuses, *self.actions.values(), *self.overflow}
        self.everything = {*self._controls, *self.top, *self.right, *(each for row in self.cells for each in row)}

    def spare(self, key: str) -> Address | None:
        """Where a spare pad is. It has no place on a device that uses its key for something else."""
        if key in SPARE_BOTTOM:
            return self.glyph[-1][SPARE_BOTTOM[key]]
        if key in SPARE_TOP:
            return None if (address := self.top[SPARE_TOP[key]]) in self._controls else address
        # A Launchpad lights a key for its number alone, as a note or a control and on several channels.
        named = address_named(key)
        return named if named and all(each.number != named.number for each in self.everything) else None

    def tokens(self, view: PadView) -> dict[Address, str]:
        whole = view.playing and view.playing.kind != "demo"
        tokens = dict.fromkeys(self.everything, OFF)
        for row, lights in zip(self.cells if whole else self.glyph, view.grid, strict=True):
            tokens.update(zip(row, lights, strict=False))
        if whole:
            tokens.update(zip(self.top + self.right, view.top + view.right, strict=True))
            return tokens | {address: each.light for each in view.spare if (address := address_named(each.key))}
        tokens.update(zip(self.statuses, (row[-1] for row in view.grid), strict=False))
        tokens.update(zip(self.selectors, view.right, strict=False))
        tokens.update((self.actions[name], view.top[x]) for name, x in ACTION_KEYS.items() if name in self.actions)
        unseen = any(view.slots[len(self.selectors) :])
        tokens.update(dict.fromkeys(self.overflow, "system:overflow" if unseen else view.top[OVERFLOW_KEY]))
        return tokens | {address: each.light for each in view.spare if (address := self.spare(each.key))}

    def meaning(self, address: Address, view: PadView) -> Press | None:
        if address in self.selectors:
            return Press(SELECT, view.slots[self.selectors.index(address)])
        for action, key in self.actions.items():
            if key == address:
                return Press(action, view.agent, view.request)
        return next((Press(each.key) for each in view.spare if self.spare(each.key) == address), None)


class Lights:
    """What a device is showing, as far as it has been told."""

    def __init__(self, profile: Profile) -> None:
        self._colours = profile.colours()
        self._rgb = profile.capabilities.show_rgb or None
        self._shown: dict[Address, Colour] = {}

    def change_to(self, tokens: dict[Address, str]) -> list[bytes]:
        wanted: dict[Address, Colour] = dict.fromkeys(self._shown, self._colours[OFF])
        wanted.update((address, self._colour(token)) for address, token in tokens.items())
        changed = {address: colour for address, colour in wanted.items() if self._shown.get(address) != colour}
        self._shown = wanted
        messages = [bytes((*address, colour)) for address, colour in changed.items() if isinstance(colour, int)]
        groups = [(address.number, *colour) for address, colour in changed.items() if not isinstance(colour, int)]
        if rgb := self._rgb:
            batches = (groups[start : start + rgb.batch_size] for start in range(0, len(groups), rgb.batch_size))
            messages += [sysex(rgb.sysex_prefix + [byte for group in batch for byte in group]) for batch in batches]
        return messages

    def _colour(self, token: str) -> Colour:
        exact, _, nearest = token.rpartition(" ")
        if exact and self._rgb:
            return tuple(round(level * self._rgb.channel_max / 255) for level in bytes.fromhex(exact[1:]))
        return self._colours[nearest]
