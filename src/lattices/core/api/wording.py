"""Small parts of messages."""


def clipped(text: str, longest: int) -> str:
    """So many characters, and an ellipsis if there were more."""
    return text if len(text) <= longest else text[:longest] + "…"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def complaint(error: Exception) -> str:
    """What msgspec says of a value, with `a.b` for its `$.a.b`."""
    return str(error).replace("`$.", "`")[:300]


def printable(text: str) -> str:
    """Without its control characters and line ends."""
    return "".join(filter(str.isprintable, text))
