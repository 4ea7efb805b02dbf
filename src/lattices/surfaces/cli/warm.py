"""The CLI's half inside the daemon: parse the words, run the verb, and say what to print."""

import click
import msgspec

from lattices import __version__
from lattices.core.api import Call, LatticesError, Model, verb
from lattices.core.api.router import Router
from lattices.core.link.inert import inert_json
from lattices.surfaces.cli import complaint, wants_json
from lattices.surfaces.cli.tables import Page
from lattices.surfaces.cli.tree import Group, VerbCommand, parse

_FAILED, _BAD_USAGE = 1, 2


class Printed(Model):
    """The exit status, and the text for standard output or, when the status is not 0, standard error."""

    status: int
    text: str


@verb("cli.run", listing="internal")
async def run(call: Call, router: Router, words: list[str], width: int = 0, colour: bool = False) -> Printed:
    """Run a command line."""
    as_json = wants_json(words)
    page = Page(width, colour)
    try:
        ctx = parse(words)
        if isinstance(ctx.command, VerbCommand):
            result = await router.run(ctx.command.method["method"], ctx.command.params_of(ctx, width), call)
        elif not isinstance(ctx.command, Group):
            result = await router.run(ctx.params["name"], ctx.params["params"], call)
        elif ctx.parent:
            ctx.fail(f"Name a verb: {', '.join(ctx.command.commands)}.")
        elif as_json:
            result = await router.run("daemon.status", {}, call)
        else:
            return Printed(0, await _overview(router, call, page))
    except click.UsageError as error:
        hint = f"See `{error.ctx.command_path if error.ctx else 'lattices'} --help`."
        if isinstance(error, click.NoSuchOption) and error.option_name == "--host":
            hint = "`--host NAME` goes before the command."
        return Printed(_BAD_USAGE, complaint(LatticesError("bad_usage", error.format_message(), hint), as_json=as_json))
    except LatticesError as error:
        error.candidates = msgspec.to_builtins(error.candidates)
        return Printed(_FAILED, complaint(error, as_json=as_json))
    if as_json:
        encoded = msgspec.json.format(msgspec.json.encode(result), indent=2 if width else -1).decode()
        return Printed(0, (inert_json(encoded) if width else encoded) + "\n")
    text = page.render(result)
    return Printed(_FAILED if result.fell_short() else 0, text and text.removesuffix("\n") + "\n")


async def _overview(router: Router, call: Call, page: Page) -> str:
    blocks = [f"Lattices {__version__}"]
    for method in ("windows.list", "sessions.list"):
        try:
            blocks.append(page.render(await router.run(method, {}, call)))
        except LatticesError as error:
            blocks.append(str(error))
    return "\n\n".join([*blocks, "`lattices --help` lists the commands.\n"])
