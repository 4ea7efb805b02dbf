"""Giving freed memory back to the system."""


def give_back() -> None:
    """glibc keeps what is freed until it is asked."""
    import ctypes

    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
