"""The tmux commands that bring a session in line with its project. Pure."""

from lattices.core.domains.projects.project import PaneSpec, Project
from lattices.core.domains.terminals.tmux import Command, Pane, pressing, typing, unformatted

_LAYOUT = "main-vertical"
#: A session's hook hides the user's global one, which is therefore run by hand.
_ON_FIRST_ATTACH = f"select-layout {_LAYOUT} ; set-hook -u client-attached ; set-hook -R client-attached"


def creating(project: Project, variables: dict[str, str]) -> list[Command]:
    """Fails at its first command, and so does nothing, when the session exists."""
    here, folder = f"={project.session}:", str(project.folder)
    size = ("-x", "200", "-y", str(max(50, 3 * len(project.panes))))
    names = ("-s", project.session, "-n", unformatted(project.folder.name or "/"))
    environment = [word for name, value in variables.items() for word in ("-e", f"{name}={value}")]
    commands: list[Command] = [
        ("new-session", "-d", *names, *environment, "-c", unformatted(folder), *size),
        ("set-option", "-t", here, "@lattices_path", folder),
        ("set-option", "-t", here, "set-titles", "on"),
        ("set-option", "-t", here, "set-titles-string", f"[lattices:{project.session}] #{{pane_title}}"),
        # A session starts detached, so either option would end it at once. The second is the whole server's.
        ("set-option", "-t", here, "destroy-unattached", "off"),
        ("if-shell", "-F", "#{S:#{?session_attached,1,}}", "", "set-option -s exit-unattached off"),
        *_sizing(project, here),
        # tmux does not keep proportions when the first terminal gives the window its real size.
        ("set-hook", "-t", here, "client-attached[73]", _ON_FIRST_ATTACH),
    ]
    for index, (key, pane) in enumerate(project.panes.items()):
        commands += _splitting(project, here, here) if index else []
        commands += _starting(here, key, pane)
    return [*commands, ("select-pane", "-t", f"{here}.{{top-left}}")]


def completing(project: Project, live: list[Pane], wanted: set[str]) -> list[Command]:
    """Add those of the wanted panes that are missing or dead, and restore the layout and titles."""
    by_key = {each.key: each for each in live if each.key in project.panes}
    window = next(iter(by_key.values()), live[0]).window
    inside = [each for each in live if each.window == window]
    commands = _sizing(project, window)
    neighbour = None
    for key, pane in project.panes.items():
        if found := by_key.get(key):
            if found.dead and key in wanted:
                commands += [("respawn-pane", "-t", found.id), *_starting(found.id, key, pane)]
            else:
                commands += _naming(found.id, key, pane)
            neighbour = found.id if found.window == window else neighbour
        elif key in wanted:
            commands += _splitting(project, neighbour or inside[0].id, window, before=not neighbour)
            commands += _starting(window, key, pane)
            neighbour = window  # as a target, a window means its active pane: the new one
    active = next(each for each in inside if each.active)
    return [*commands, ("select-layout", "-t", window, _LAYOUT), ("select-pane", "-t", active.id)]


def retyping(pane: str, command: str, *, enter: bool = True) -> list[Command]:
    """Type at an idle prompt. Whatever was half typed there is cut first, or it would run as part of the command."""
    return pressing(pane, ("C-e", "C-u")) + typing(pane, command, enter=enter)


def _sizing(project: Project, window: str) -> list[Command]:
    """tmux ignores the first pane's width while the others have one."""
    widths = {"main-pane-width": f"{project.first_pane_width}%", "other-pane-width": "0"}
    return [("set-option", "-w", "-t", window, *each) for each in widths.items()]


def _splitting(project: Project, pane: str, window: str, *, before: bool = False) -> list[Command]:
    split = ("split-window", *["-b"] * before, "-t", pane, "-c", unformatted(str(project.folder)))
    return [split, ("select-layout", "-t", window, _LAYOUT)]


def _starting(target: str, key: str, pane: PaneSpec) -> list[Command]:
    return _naming(target, key, pane) + (typing(target, pane.cmd) if pane.cmd else [])


def _naming(target: str, key: str, pane: PaneSpec) -> list[Command]:
    commands: list[Command] = [("set-option", "-p", "-t", target, "@lattices_pane", key)]
    if not pane.name:
        return commands
    return [
        *commands,
        ("set-option", "-p", "-t", target, "@lattices_name", " ".join(pane.name.split())),
        ("select-pane", "-t", target, "-T", "#{@lattices_name}"),
        # Many prompts set the title, and only tmux 3.5 can forbid that.
        ("set-hook", "-p", "-t", target, "pane-title-changed", 'select-pane -T "#{@lattices_name}"'),
    ]
