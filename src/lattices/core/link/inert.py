"""Outside text, made safe to print."""

#: What a terminal obeys instead of showing, and what reorders the text around it.
_OBEYED = (*range(9), *range(0x0B, 0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A))


def inert(text: str) -> str:
    """With every control character but tabs and line ends spelt out, as in `⟨U+001B⟩`."""
    if text.replace("\n", "").isprintable():
        return text
    return text.replace("\r\n", "\n").translate({each: f"⟨U+{each:04X}⟩" for each in _OBEYED})


def inert_json(text: str) -> str:
    """The same value. JSON itself escapes only the controls below a space."""
    if text.replace("\n", "").isprintable():
        return text
    return text.translate({each: f"\\u{each:04x}" for each in _OBEYED})
