"""The command tree, built from the generated list of verbs."""

import json
import re
import shlex
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import click

from lattices.core.api.spelling import kebab, suggest
from lattices.surfaces.cli import LOCAL
from lattices.surfaces.cli.shortcuts import Shortcut, shortcuts
from lattices.surfaces.cli.values import Value

_HELP = ["-h", "--help"]
_MOST_WORDS = 10_000
#: Hides a leading dash from click. No argument can hold it.
_SHIELD = "\0"
_SETTINGS = {"help_option_names": _HELP, "token_normalize_func": kebab, "max_content_width": 110}


class Group(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        first, *more = args[0].split(".")
        if kebab(first) not in self.commands and not ctx.resilient_parsing:
            verbs = [
                f"{name} {first}" for name, each in self.commands.items() if first in getattr(each, "commands", ())
            ]
            otherwise = f"Did you mean {' or '.join(verbs[:3])}?" if verbs else ""
            known = [*self.commands, *(() if ctx.parent else (each[0] for each in LOCAL))]
            ctx.fail(f"No such command {first[:100]!r}. {otherwise if verbs else suggest(first, known, '')}".strip())
        return super().resolve_command(ctx, [first, *more, *args[1:]])


class VerbCommand(click.Command):
    """One verb. Every parameter is a flag, and the declared ones may also be given by position."""

    def __init__(self, name: str, method: dict[str, Any]) -> None:
        self.method = method
        properties = method["params"].get("properties", {})
        self._required = method["params"].get("required", [])
        self._values = {wire: Value(schema) for wire, schema in properties.items()}
        self._slots = [slot.split("|") for slot in method["positional"]]
        about = "\n\n".join([method["useWhen"], *method["details"]])
        super().__init__(name, help=about, short_help=re.split(r"[.:;] |\.$", method["useWhen"])[0] + ".")

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        self.params = self.params or list(self._declared())  # made here, since most commands are never run
        return super().get_params(ctx)

    def _declared(self) -> Iterator[click.Parameter]:
        for wire, schema in self.method["params"].get("properties", {}).items():
            yield self._option(wire, schema)
        yield click.Option(["--json", "as_json"], is_flag=True, help="Print the result as JSON.")
        if self._slots:
            labels = [
                ("{}" if slot[0] in self._required else "[{}]").format("|".join(map(kebab, slot)))
                for slot in self._slots
            ]
            yield click.Argument(["words"], nargs=-1, metavar=" ".join(labels).upper(), shell_complete=self._complete)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Also take `--flag false` and `--flag=false`, which is how a flag reads when copied from JSON."""
        switches = {f"--{kebab(wire)}" for wire, value in self._values.items() if value.is_switch}
        valued = {kebab(wire) for wire, value in self._values.items() if not value.is_switch}
        words: list[str] = []
        for word in args:
            flag, _, setting = word.partition("=")
            flag = kebab(flag)
            if words and kebab(words[-1]) in switches and word in ("true", "false"):
                flag, setting = kebab(words.pop()), word
            if flag in switches and setting in ("true", "false"):
                word = flag if setting == "true" else f"--no-{flag[2:]}"
            is_value = words and words[-1].startswith("--") and kebab(words[-1][2:]) in valued
            # An item of a Markdown list is text, not a flag.
            words.append(_SHIELD + word if re.match(r"-+\s", word) and not is_value else word)
        return super().parse_args(ctx, words)

    def params_of(self, ctx: click.Context, width: int = 0) -> dict[str, Any]:
        """The parameters of the call, by their names on the wire."""
        params = {}
        for wire, value in self._values.items():
            if (given := ctx.params[_key(wire)]) not in (None, ()):
                params[wire] = value.joined(given)
        words = [each.removeprefix(_SHIELD) for each in ctx.params.get("words", ())]
        words = [" ".join(words)] if words and self.method.get("sentence") else words
        slots = [slot for slot in self._slots if params.keys().isdisjoint(slot)]
        # With too few words, the required slots get them: `place left` names a placement, not an app.
        while len(slots) > len(words) and (spare := [slot for slot in slots if slot[0] not in self._required]):
            unnamed = [slot for slot in spare if not self._values[slot[0]].suggests(words[-1:])]
            slots.remove((unnamed or spare)[-1])
        for slot in slots[: len(words)]:
            wire = next((each for each in slot[:-1] if self._values[each].fits(words[0])), slot[-1])
            value = self._values[wire]
            words = [" ".join(words)] if value.is_words else words
            taken, words = (words, []) if value.is_list else (words[:1], words[1:])
            parts = [value.convert(word, None, ctx) for word in taken]
            params[wire] = value.joined(parts) if value.is_list else parts[0]
        if words:
            ctx.fail(f"Unexpected argument {shlex.quote(words[0][:100])}.")
        for wire in self._required:
            if wire not in params:
                ctx.fail(f"Missing --{kebab(wire)}.")
        widths = {wire: width for wire, value in self._values.items() if value.is_columns and width}
        return {**self.method.get("defaults", {}), **widths, **params}

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if self.method["examples"]:
            with formatter.section("Examples"):
                formatter.write("".join(f"  {example}\n" for example in self.method["examples"]))

    def _option(self, wire: str, schema: dict[str, Any]) -> click.Option:
        flag, value = kebab(wire), self._values[wire]
        about = schema.get("description", "")
        if schema.get("default") not in (None, False):
            about += f"  [default: {schema['default']}]"
        if value.is_switch:
            return click.Option([f"--{flag}/--no-{flag}", _key(wire)], default=None, help=about)
        return click.Option([f"--{flag}", _key(wire)], type=value, multiple=value.is_list, default=None, help=about)

    def _complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[Any]:
        values = [self._values[wire] for slot in self._slots for wire in slot]
        return [each for value in values for each in value.shell_complete(ctx, param, incomplete)]


def _key(wire: str) -> str:
    return f"wire_{wire.lower()}"


@cache
def _methods() -> dict[str, dict[str, Any]]:
    return {each["method"]: each for each in json.loads(Path(__file__).with_name("verbs.json").read_bytes())}


@cache
def _short_command(name: str, *, alone: bool) -> VerbCommand:
    shortcut = shortcuts()[name]
    shortcut = Shortcut(**shortcut.alone) if alone and shortcut.alone else shortcut
    return VerbCommand(name, shortcut.of(_methods()[shortcut.to]))


def _shortcut(words: list[str]) -> click.Context | None:
    """The context of the shortcut that the words begin with, if they do."""
    name = next((each for each in (" ".join(words[:2]), *words[:1]) if each in shortcuts()), None)
    if not name:
        return None
    rest = words[name.count(" ") + 1 :]
    command, domain = _short_command(name, alone=set(rest) <= {"--json"}), tree().commands.get(name)
    if isinstance(domain, Group) and rest:
        of_domain = kebab(rest[0].split(".")[0]) in domain.commands or rest[0] in _HELP
        if of_domain or not (command.method["positional"] or rest[0].startswith("-")):
            return None
    return command.make_context(name, rest, _root_context())


def _root_context() -> click.Context:
    return click.Context(tree(), info_name="lattices", **_SETTINGS)  # type: ignore[arg-type]


@cache
def tree() -> Group:
    root = Group("lattices", context_settings=_SETTINGS, invoke_without_command=True)
    root.help = "One API for a desktop that you and your coding agents share.\n\nAlone, it prints what is open."
    root.params.append(click.Option(["--json", "as_json"], is_flag=True, help="Print the result as JSON."))
    root.params.append(click.Option(["--host"], metavar="NAME", help="Run on this machine, or on A,B,C at once."))
    for method in _methods().values():
        *nouns, name = map(kebab, method["method"].split("."))
        group: click.Group = root
        for noun in nouns:
            inner = group.commands.setdefault(noun, Group(noun))
            assert isinstance(inner, Group)
            group = inner
        group.add_command(VerbCommand(name, method))
        group.short_help = ", ".join(group.commands)
    for index, (name, shortcut) in enumerate(shortcuts().items()):
        if " " not in name and name not in root.commands:
            root.add_command(command := _short_command(name, alone=False))
            command.hidden = shortcut in list(shortcuts().values())[:index]
    call: list[click.Parameter] = [
        click.Argument(["name"]),
        click.Argument(["params"], required=False, default="{}", type=Value({"type": "object"})),
    ]
    call.append(click.Option(["--json", "as_json"], is_flag=True, hidden=True))
    root.add_command(click.Command("call", params=call, help="Call any verb or old name with JSON, and print JSON."))
    computer = root.commands["computer"]
    assert isinstance(computer, Group)
    of_action = [root.commands["call"], computer.commands["status"], computer.commands["capabilities"]]
    root.add_command(Group("action", of_action, short_help="call, status, capabilities"))
    return root


def parse(words: list[str]) -> click.Context:
    """The context of the command that the words name, without running it."""
    if len(words) > _MOST_WORDS:
        raise click.UsageError(f"A command may have {_MOST_WORDS:,} words. Put a long text in quotes.")
    command: click.Command = tree()
    words = [word for word in words[:1] if word != "--json"] + words[1:]
    if ctx := _shortcut(words):
        return ctx
    ctx = _root_context()
    while isinstance(command, Group) and words:
        name, found, words = command.resolve_command(ctx, words)
        assert found
        command = found
        ctx = click.Context(found, ctx, name) if isinstance(found, Group) else found.make_context(name, words, ctx)
    return ctx
