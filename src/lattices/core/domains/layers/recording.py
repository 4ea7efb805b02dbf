"""The entry that would bring an open window back."""

import functools
import itertools
import os
import shlex
from dataclasses import dataclass
from pathlib import Path

import msgspec

from lattices.core.desktop.scene import Window
from lattices.core.domains.layers.files import Entry
from lattices.core.domains.layers.plans import app_word
from lattices.core.domains.layers.shells import shown_in_terminals
from lattices.core.domains.layers.starting import Starter
from lattices.core.domains.search.discretion import is_private_browsing
from lattices.core.domains.terminals.process_table import Process
from lattices.core.domains.terminals.survey import Survey

#: The options that tell an emulator's windows apart or style them. Each takes a value, and none runs anything.
_LOOKS = {"-T", "-title", "--title", "-class", "--class", "-name", "--name", "-fa", "-fs", "-fn", "-bg", "-fg"}


@dataclass
class Recorder:
    survey: Survey
    starter: Starter

    def __post_init__(self) -> None:
        self._sessions, self._folders = shown_in_terminals(self.survey)
        self._app = functools.cache(self.starter.app)

    def entry(self, window: Window) -> Entry:
        display = self.survey.scene.displays[window.display]
        return msgspec.structs.replace(
            self._content(window),
            display=window.display,
            monitor=display.name,
            frame=window.outline,
            area=display.visible_frame,
            state=window.state if window.state in ("maximized", "fullscreen", "tiled") else None,
        )

    def can_open(self, entry: Entry) -> bool:
        return bool(entry.path or entry.session or entry.launch or self._app(entry.app))

    def _content(self, window: Window) -> Entry:
        folder, app = self._folders.get(window.wid), self._app(window.app)
        if session := self._sessions.get(window.wid):
            project = self.survey.inventory.sessions[session][0].project
            return Entry(path=_portable(project)) if project else Entry(session=session, folder=_portable(folder))
        if is_private_browsing(window):
            return Entry(app=window.app)
        entry = Entry(app=window.app, content_hint=window.title)
        process = self.survey.processes.by_pid.get(window.pid or 0)
        if not process:
            return entry
        # An app with a terminal inside it, such as an editor, is not opened by way of that terminal's folder.
        if folder and (not app or "TerminalEmulator" in app.categories):
            entry.folder = _portable(folder)
            looks = [
                word for pair in itertools.pairwise(_before_command(process)) if pair[0] in _LOOKS for word in pair
            ]
            entry.launch = shlex.join([process.argv[0], *looks]) if looks or not app else None
        elif app and self._is_alone(window):
            files = _files_of(process) if any(word in ("%f", "%F", "%u", "%U") for word in app.words) else []
            entry.files = files if {"%F", "%U"} & set(app.words) else files[:1]
        elif not app and self._is_alone(window) and app_word(process.command) == app_word(window.app):
            # Only a program that is its window's namesake: a script that happens to draw one must not run again.
            entry.launch = shlex.join(process.argv)
            entry.folder = _portable(process.cwd)
        if self.starter.call.outsider:  # the person would later run a command line that they had never seen
            entry.launch = None
        return entry

    def _is_alone(self, window: Window) -> bool:
        """Whether its process has no other window, so that the process's arguments are about this one."""
        return sum(each.pid == window.pid for each in self.survey.scene.windows) == 1


def _before_command(process: Process) -> list[str]:
    return list(itertools.takewhile(lambda word: word not in ("-e", "-x", "--", "--command"), process.argv))


def _files_of(process: Process) -> list[str]:
    """Its arguments that are files, folders or web addresses."""
    files = []
    for word in process.argv[1:]:
        path = os.path.normpath(os.path.join(process.cwd or "/", word))
        if word.startswith(("http://", "https://")):
            files.append(word)
        elif word and not word.startswith("-") and os.path.exists(path) and not path.startswith(("/usr/", "/opt/")):
            files.append(_portable(path) or path)
    return files


def _portable(path: str | None) -> str | None:
    """With `~` for the home folder, so that the file can be shared between machines."""
    return str("~" / Path(path).relative_to(Path.home())) if path and Path(path).is_relative_to(Path.home()) else path
