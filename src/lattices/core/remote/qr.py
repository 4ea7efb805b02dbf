"""A link as a QR code."""


def rows_of(link: str) -> list[str]:
    """Rows of 1 (dark) and 0, with their margin."""
    import segno

    return ["".join(map(str, row)) for row in segno.make_qr(link).matrix_iter()]


def drawn(rows: list[str]) -> str:
    """For a dark terminal, two rows to a line."""
    rows = [*rows, rows[-1]]
    return "\n".join(
        "".join("█▀▄ "[int(upper + lower, 2)] for upper, lower in zip(*pair, strict=True))
        for pair in zip(rows[::2], rows[1::2], strict=False)
    )
