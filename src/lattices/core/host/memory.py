"""Giving freed memory back to the system."""

import gc


def give_back() -> None:
    """Python seldom looks for old garbage, such as a closed tab, and glibc keeps what is freed until it is asked."""
    import ctypes

    if gc.get_count()[2]:  # some objects have grown old since it last did
        gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
