"""A lock for each of many things."""

import asyncio
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

K = TypeVar("K")


class Locks(Generic[K]):
    """`async with locks[key]`. A lock is forgotten once nobody holds it or waits for it."""

    def __init__(self) -> None:
        self._locks = WeakValueDictionary[K, asyncio.Lock]()

    def __getitem__(self, key: K) -> asyncio.Lock:
        return self._locks.setdefault(key, asyncio.Lock())
