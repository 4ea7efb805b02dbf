import select
import time


def eventually(look, timeout=20):
    """What `look` returns once that is true. For the few things that announce no event."""
    deadline = time.monotonic() + timeout
    while not (seen := look()):
        assert time.monotonic() < deadline, (
            f"never became true: {look.__code__.co_filename}:{look.__code__.co_firstlineno}"
        )
        select.select([], [], [], 0.005)
    return seen
