"""Qt and asyncio in one thread: whenever asyncio would wait, Qt waits in its place, for both.

So slots may touch asyncio and jobs may touch widgets. A nested loop, such as `QMenu.exec`, would halt every job.
"""

import asyncio
import logging
import math
import selectors
import sys
from collections.abc import Coroutine
from typing import Any

from PySide6.QtCore import QEvent, QEventLoop, QSocketNotifier, Qt, QTimer
from PySide6.QtWidgets import QApplication

from lattices.core.api import LatticesError
from lattices.core.desktop.scene import BLINK
from lattices.core.host.background import Background

log = logging.getLogger(__name__)

_tasks = Background()


def spawn(work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
    """Run a coroutine from a slot. A LatticesError that it lets out is logged."""
    task = _tasks.start(work)
    task.add_done_callback(_log_failure)
    return task


def _log_failure(task: asyncio.Task[Any]) -> None:
    error = None if task.cancelled() else task.exception()
    if isinstance(error, LatticesError):
        log.info("%s failed: %s", getattr(task.get_coro(), "__qualname__", "A task"), error.code)
    elif error:
        log.error("A task failed", exc_info=error)


class _Selector(selectors.EpollSelector):
    def __init__(self, app: QApplication) -> None:
        super().__init__()
        self._app = app
        self._readable = QSocketNotifier(self.fileno(), QSocketNotifier.Type.Read)
        self._due = QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._waiting = False

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if timeout:
            self._due.start(math.ceil(timeout * 1000))
        self._waiting = timeout != 0
        flags = QEventLoop.ProcessEventsFlag
        self._app.processEvents(flags.WaitForMoreEvents if self._waiting else flags.AllEvents)
        self._waiting = False
        self._due.stop()
        self._app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return super().select(0)

    def wake(self) -> None:
        if self._waiting:
            self._waiting = False
            self._app.eventDispatcher().wakeUp()


class QtLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        # A Wayland window can neither place itself nor stay on top, so there Blink is a client of XWayland.
        app = QApplication([sys.argv[0], "-platform", "xcb", "-name", BLINK])
        app.setApplicationName(BLINK)
        app.setQuitOnLastWindowClosed(False)
        app.setStyle("Fusion")
        self._qt = _Selector(app)
        super().__init__(self._qt)

    def call_soon(self, *args: Any, **options: Any) -> asyncio.Handle:  # type: ignore[override]
        self._qt.wake()
        return super().call_soon(*args, **options)

    def call_at(self, *args: Any, **options: Any) -> asyncio.TimerHandle:  # type: ignore[override]
        self._qt.wake()
        return super().call_at(*args, **options)
