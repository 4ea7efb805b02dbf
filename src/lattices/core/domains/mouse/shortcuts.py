"""Reading and editing the mouse's shortcuts."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from lattices.core.api import Call, Derived, LatticesError, Model, suggest, verb
from lattices.core.api.wording import complaint
from lattices.core.domains.bindings import signed
from lattices.core.domains.mouse.bindings import ENABLED, Bindings
from lattices.core.domains.mouse.rules import DEFAULTS, MouseConfig, MouseRule
from lattices.core.host import configs
from lattices.core.host.edits import END, with_value
from lattices.core.host.files import write_atomically
from lattices.core.host.settings import Settings
from lattices.core.link import home

_EARLIER_VERSIONS = 40


class RuleState(Model):
    id: str
    trigger: str
    action: str
    author: str | None
    state: str


class MouseShortcuts(Model):
    """`enabled` is the person's switch, and `active` says that the buttons are held. `config` is the file's content."""

    columns = "enabled active"

    enabled: bool
    active: bool
    path: str
    config: dict[str, Any]
    rules: list[RuleState]
    warning: str | None = None

    def parts(self) -> list[Model]:
        state = (
            "on" if self.active else "on, but not held" if self.enabled else "off: `lattices mouse shortcuts enable`"
        )
        return [_Overview(state, self.path, self.rules, self.warning)]


class _Overview(Model):
    shortcuts: str
    path: str
    rules: list[RuleState]
    warning: str | None = None


@dataclass
class Editor(Derived):
    call: Call
    bindings: Bindings
    settings: Settings

    @property
    def path(self) -> Path:
        return self.bindings.file.path

    def content(self) -> bytes:
        return configs.read_bytes(self.path) or configs.formatted(DEFAULTS)

    async def state(self) -> MouseShortcuts:
        bindings = self.bindings
        await bindings.apply(self.call)
        config = bindings.file.last_good()
        problem = bindings.file.problem
        written = msgspec.to_builtins(config) if problem else configs.parse(self.path, self.content(), dict[str, Any])
        rules = list(map(self._state_of, config.rules))
        warning = problem or (str(bindings.failure) if bindings.failure else None)
        return MouseShortcuts(self.settings.get(ENABLED), bindings.active, str(self.path), written, rules, warning)

    def signed(self, given: dict[str, Any], kept: list[MouseRule]) -> dict[str, Any]:
        """A rule as it is to be stored. Whatever an agent adds or alters becomes its own."""
        _read(given, MouseRule)
        # Compared as the file will be read, which is in any letter case.
        if self.call.agent and configs.parse(self.path, configs.formatted(given), MouseRule) not in kept:
            return signed(self.call, given)
        return given

    async def write(self, edit: Callable[[], bytes]) -> MouseShortcuts:
        async with self.bindings.file.writing:
            content = edit()
            ids = [each.id for each in self.bindings.file.check(content).rules]
            if twice := next((each for each in ids if ids.count(each) > 1), None):
                raise LatticesError("invalid_params", f"Two rules have the id {twice!r}.", "Rename one.")
            await asyncio.to_thread(_replace, self.path, content)
        return await self.state()

    async def replace(self, config: dict[str, Any]) -> MouseShortcuts:
        _read(config, MouseConfig)

        def edit() -> bytes:
            kept = self.bindings.file.last_good().rules if self.call.agent else []
            rules = [self.signed(each, kept) for each in config.get("rules", ())]
            return configs.formatted({"version": 1} | config | {"rules": rules})

        # The file is read in any letter case, so a second spelling would carry rules past the signing.
        if any(key != "rules" and key.casefold() == "rules" for key in config):
            raise LatticesError("invalid_params", "`rules` is misspelt.", "Write it in lower case.")
        return await self.write(edit)

    def _state_of(self, rule: MouseRule) -> RuleState:
        state = (self.bindings.obstacle(rule) or "ready") if rule.enabled else "disabled"
        if state == "ready" and rule.device != "any":
            state = "ready, for every mouse: they cannot be told apart"
        actions = ", ".join(each.type for each in rule.steps)
        return RuleState(rule.id, str(rule.trigger), actions, rule.author, state)


def _read(given: dict[str, Any], kind: Any) -> Any:
    try:
        return msgspec.convert(given, kind)
    except msgspec.ValidationError as error:
        hint = 'A rule is {id, trigger: {button, kind}, action: {type: "a.verb", params}}.'
        raise LatticesError("invalid_params", f"{complaint(error)}.", hint) from None


def _replace(path: Path, content: bytes) -> None:
    if path.is_file():
        folder = Path(home.folder("mouse-shortcuts.history"))
        write_atomically(folder / f"{time.time_ns()}.json", path.read_bytes(), durable=False)
        for old in sorted(folder.glob("[0-9]*.json"))[:-_EARLIER_VERSIONS]:
            old.unlink()
    write_atomically(path, content)


@verb("mouse.shortcuts.get", listing="rare")
async def get(editor: Editor) -> MouseShortcuts:
    """See the mouse's shortcuts, whether they are on, and why a rule cannot run.

    $ lattices mouse shortcuts get
    """
    return await editor.state()


@verb("mouse.status", listing="rare")
async def status(editor: Editor) -> MouseShortcuts:
    """See whether any mouse button is held for shortcuts. It is mouse.shortcuts.get.

    $ lattices mouse status
    """
    return await editor.state()


@verb("mouse.shortcuts.reload", changes=True, listing="rare")
async def reload(editor: Editor) -> MouseShortcuts:
    """Read mouse-shortcuts.json and take its buttons now, as at login. Fails if the file is broken.

    $ lattices mouse shortcuts reload
    """
    editor.bindings.file.read()
    return await editor.state()


@verb("mouse.shortcuts.enable", changes=True, who="person", listing="rare")
async def enable(editor: Editor) -> MouseShortcuts:
    """Turn the shortcuts on. Until then no button is taken from any app.

    $ lattices mouse shortcuts enable
    """
    await editor.settings.set(ENABLED, True)
    await editor.bindings.apply(editor.call)
    if failure := editor.bindings.failure:
        await editor.settings.set(ENABLED, None)
        raise failure
    return await editor.state()


@verb("mouse.shortcuts.disable", changes=True, who="person", listing="rare")
async def disable(editor: Editor) -> MouseShortcuts:
    """Turn the shortcuts off, and give every button back. The rules are kept.

    $ lattices mouse shortcuts disable
    """
    await editor.settings.set(ENABLED, None)
    return await editor.state()


@verb("mouse.shortcuts.set", changes=True, positional=("config",), listing="rare")
async def set_all(editor: Editor, config: dict[str, Any]) -> MouseShortcuts:
    """Replace all the shortcuts. The last 40 versions are kept in mouse-shortcuts.history.

    config: The content of mouse-shortcuts.json: {version, tuning, rules}.

    $ lattices mouse shortcuts set '{"rules": []}'
    """
    return await editor.replace(config)


@verb("mouse.shortcuts.restoreDefaults", changes=True, listing="rare")
async def restore_defaults(editor: Editor) -> MouseShortcuts:
    """Go back to the first shortcuts: a middle drag changes space, and a circle with back takes a screenshot.

    $ lattices mouse shortcuts restore-defaults
    """
    return await editor.replace(DEFAULTS)


@verb("mouse.shortcuts.upsert", changes=True, positional=("rule",), listing="rare")
async def upsert(editor: Editor, rule: dict[str, Any]) -> MouseShortcuts:
    """Bind a click, a drag or a shape to any verb, or change the rule with that id. It runs with your rights.

    rule: {id, trigger: {button, kind: click|drag|shape, direction, shape}, action: {type: a verb, params}}.

    $ lattices mouse shortcuts upsert '{"id": "solo", "trigger": {"button": "forward", "kind": "click"}, "action": {"type": "solo.toggle"}}'
    """  # noqa: E501

    def edit() -> bytes:
        kept, content = editor.bindings.file.read().rules, editor.content()
        stored = editor.signed(rule, kept)
        editor.bindings.binder.admit(read := _read(stored, MouseRule))
        index = next((str(at) for at, each in enumerate(kept) if each.id == read.id), END)
        return with_value(editor.path, content, ["rules", index], stored)

    return await editor.write(edit)


@verb("mouse.shortcuts.remove", changes=True, positional=("id",), listing="rare")
async def remove(editor: Editor, id: str) -> MouseShortcuts:
    """Remove one shortcut.

    id: The rule's.

    $ lattices mouse shortcuts remove screenshot
    """

    def edit() -> bytes:
        ids = [each.id for each in editor.bindings.file.read().rules]
        if id not in ids:
            hint = suggest(id, ids, "mouse.shortcuts.get shows them.")
            raise LatticesError("rule_not_found", f"There is no rule {id[:100]!r}.", hint)
        return with_value(editor.path, editor.content(), ["rules", str(ids.index(id))], None)

    return await editor.write(edit)
