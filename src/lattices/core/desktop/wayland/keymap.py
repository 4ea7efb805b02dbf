"""A keymap made for the text at hand, so that any character can be typed whatever the person's layout.

It is a US keyboard, whose printing keys carry other characters on their third and fourth levels. Keys keep their
usual codes, since Chromium and games go by those: to them, a letter on Escape's code is Escape.
"""

from collections.abc import Iterable

from lattices.core.desktop.keys import MODIFIERS, NAMED, RETURN, SHIFT, TAB

LEVEL_THREE = 0xFE03
#: The bit that each modifier sets.
MASKS = {SHIFT: 1, MODIFIERS["ctrl"]: 4, MODIFIERS["alt"]: 8, MODIFIERS["super"]: 64, LEVEL_THREE: 128}

# Codes are Linux's. Each row has its first code, then its characters without Shift and with.
_ROWS = (
    (2, "1234567890-=", "!@#$%^&*()_+"),
    (16, "qwertyuiop[]", "QWERTYUIOP{}"),
    (30, "asdfghjkl;'`", 'ASDFGHJKL:"~'),
    (43, "\\zxcvbnm,./", "|ZXCVBNM<>?"),
)
_PRINTING = {
    code: (ord(plain), ord(shifted))
    for first, *levels in _ROWS
    for code, (plain, shifted) in enumerate(zip(*levels, strict=True), first)
}
_FUNCTION_CODES = (*range(59, 69), 87, 88, *range(183, 195))
_NAVIGATION = ("home", "up", "pageup", "left", "right", "end", "down", "pagedown", "insert", "delete")
_OTHERS = {
    42: SHIFT,
    29: MODIFIERS["ctrl"],
    56: MODIFIERS["alt"],
    125: MODIFIERS["super"],
    84: LEVEL_THREE,
    1: NAMED["escape"],
    14: NAMED["backspace"],
    15: TAB,
    28: RETURN,
    57: ord(" "),
    58: NAMED["capslock"],
    99: NAMED["print"],
    119: NAMED["pause"],
    127: NAMED["menu"],
    **{code: NAMED[name] for code, name in enumerate(_NAVIGATION, 102)},
    **{code: NAMED[f"f{number}"] for number, code in enumerate(_FUNCTION_CODES, 1)},
}
_LEFT_TAB = 0xFE20
_FROM_LINUX = 8
_MODIFIER_KEYS = {"Shift": 42, "Control": 29, "Mod1": 56, "Mod4": 125, "Mod5": 84}
# XWayland ignores a keymap that has no virtual modifier or lacks one of the first four types, and its Qt clients one
# whose levels have no names.
_TYPES = """
virtual_modifiers LevelThree = Mod5;
type "ONE_LEVEL" { modifiers = none; level_name[1] = "1"; };
type "TWO_LEVEL" { modifiers = Shift; map[Shift] = Level2; level_name[1] = "1"; level_name[2] = "2"; };
type "ALPHABETIC" { modifiers = Shift; map[Shift] = Level2; level_name[1] = "1"; level_name[2] = "2"; };
type "KEYPAD" { modifiers = Shift; map[Shift] = Level2; level_name[1] = "1"; level_name[2] = "2"; };
type "FOUR_LEVEL" {
    modifiers = Shift+Mod5; map[Shift] = Level2; map[Mod5] = Level3; map[Shift+Mod5] = Level4;
    level_name[1] = "1"; level_name[2] = "2"; level_name[3] = "3"; level_name[4] = "4";
};
"""
_LEVELS = ((), (SHIFT,), (LEVEL_THREE,), (SHIFT, LEVEL_THREE))

#: How many characters one keymap can add.
ROOM = 2 * len(_PRINTING)


class Keymap:
    def __init__(self, foreign: Iterable[int] = ()) -> None:
        self._rows = {code: [keysym] for code, keysym in _OTHERS.items()}
        self._rows[15].append(_LEFT_TAB)
        extra = iter(foreign)
        self._rows |= {code: [*own, next(extra, 0), next(extra, 0)] for code, own in _PRINTING.items()}
        #: For each keysym, its code and the modifiers that select it.
        self.keys = {
            keysym: (code, _LEVELS[level])
            for code, row in self._rows.items()
            for level, keysym in enumerate(row)
            if keysym
        }

    def __bytes__(self) -> bytes:
        """In XKB's text format."""
        kinds = {1: "ONE_LEVEL", 2: "TWO_LEVEL", 4: "FOUR_LEVEL"}
        codes = "".join(f"<K{code}> = {code + _FROM_LINUX};\n" for code in self._rows)
        symbols = "".join(
            f'key <K{code}> {{ type = "{kinds[len(row)]}", [{", ".join(map(_name, row))}] }};\n'
            for code, row in self._rows.items()
        )
        symbols += "".join(f"modifier_map {name} {{ <K{code}> }};\n" for name, code in _MODIFIER_KEYS.items())
        sections = {
            "keycodes": f'minimum = 8; maximum = 255; indicator 1 = "Caps Lock";\n{codes}',
            "types": _TYPES,
            "compatibility": "interpret Any + AnyOf(all) { action = SetMods(modifiers = modMapMods); };",
            "symbols": symbols,
        }
        body = "".join(f'xkb_{name} "lattices" {{\n{text}}};\n' for name, text in sections.items())
        return f"xkb_keymap {{\n{body}}};\n\0".encode()


def _name(keysym: int) -> str:
    return hex(keysym) if keysym else "NoSymbol"
