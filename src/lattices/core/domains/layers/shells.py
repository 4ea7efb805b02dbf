"""What terminal windows show."""

from lattices.core.domains.terminals.survey import Survey


def shown_in_terminals(survey: Survey) -> tuple[dict[int, str], dict[int, str]]:
    """By wid: the tmux session that a window is attached to, and the folder of the shell or session in it."""
    sessions, folders = {}, {}
    for process in survey.processes.by_pid.values():
        parent = survey.processes.by_pid.get(process.ppid)
        opened_a_terminal = parent and process.tty and process.tty != parent.tty and not survey.pane_of(process.pid)
        if opened_a_terminal and (window := survey.window_of(process.pid)) and (cwd := process.cwd):
            folders[window.wid] = cwd
    for name, panes in survey.inventory.sessions.items():
        if window := survey.window_of_session(name):
            sessions[window.wid], folders[window.wid] = name, panes[0].project or panes[0].cwd
    return sessions, folders
