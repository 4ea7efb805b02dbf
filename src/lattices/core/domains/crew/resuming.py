"""Bringing back the agents whose tmux server has gone, each in its own pane and folder."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from lattices.core.api import Call, Derived, LatticesError, Model, verb
from lattices.core.domains.crew.orders import Order, Orders
from lattices.core.domains.crew.posts import Post, Posts
from lattices.core.domains.desktop.desks import Desks
from lattices.core.domains.sessions.session import ProjectSession, SessionLog
from lattices.core.domains.terminals.tmux import Tmux, typing, unformatted
from lattices.core.domains.worktrees.workshop import Workshop


class ResumedAgent(Model):
    """`conversation` is null when it had none yet. `problem` says why it is not back."""

    columns = "label harness folder problem"

    label: str
    harness: str
    folder: str
    session: str
    conversation: str | None
    problem: str | None = None


class Resumed(Model):
    when_none = "No agent is left to resume."

    agents: list[ResumedAgent]

    def fell_short(self) -> bool:
        return any(each.problem for each in self.agents)


@dataclass
class Homecoming(Derived):
    call: Call
    posts: Posts
    orders: Orders
    workshop: Workshop
    log: SessionLog

    async def lost(self, tmux: Tmux) -> list[Post]:
        """Those whose folder has been removed have nowhere to come back to."""
        posts = [] if tmux.desktop else await self.posts.all()
        return [
            each for each in posts if each.is_lost and each.id not in self.orders.open and os.path.isdir(each.folder)
        ]

    async def to_project(self, session: ProjectSession, newcomer: Order | None = None) -> bool:
        """Create a session, with its lost agents, or a new one, in place of their panes' commands. False if it ran.

        The caller has the session's turn.
        """
        orders = [newcomer] if newcomer else await self._orders_for(session.name, session.tmux)
        project = session.project
        declared = {each.post.key: each for each in reversed(orders) if each.post.key in project.panes}
        panes = {key: msgspec.structs.replace(project.panes[key], cmd=each.command) for key, each in declared.items()}
        session.project = replace(project, panes=project.panes | panes)
        try:
            created = await session.create()
            for order in orders:
                if created and declared.get(order.post.key) is order:
                    order.pane = next((each.id for each in session.panes if each.key == order.post.key), "")
                else:
                    order.post.key = ""
                    await order.in_new_window(session.tmux, select=not session.panes[0].clients)
        except BaseException:
            for order in orders:
                self.orders.withdraw(order)
            raise
        finally:
            session.project = project
        return created

    async def to_session(self, name: str, folder: Path, tmux: Tmux) -> None:
        """Create a session that is no project's, with its first agent in its one pane."""
        async with self.log.turn(name):
            creating = ("new-session", "-d", "-s", unformatted(name), "-c", unformatted(str(folder)))
            done = await tmux.attempt((*creating, "-P", "-F", "#{pane_id}"), start=True)
            for index, order in enumerate(await self._orders_for(name, tmux)):
                if not index and done.output.startswith("%"):
                    await tmux.run(*typing(done.output.strip(), order.command))
                else:
                    await order.in_new_window(tmux, select=False)

    async def bring(self, posts: list[Post], tmux: Tmux) -> list[ResumedAgent]:
        """Bring agents back with their sessions, and open no terminal. One that fails does not stop the others."""
        problems: dict[str, str] = {}
        for name, post in {each.session: each for each in posts}.items():
            try:
                if post.project:
                    session = await ProjectSession.provide(self.call, self.workshop, self.log, post.project, tmux)
                    async with self.log.turn(session.name):
                        await self.to_project(session)
                    self.log.announce(tmux, session.inventory)
                else:
                    await self.to_session(name, Path(post.folder), tmux)
            except LatticesError as error:
                problems[name] = str(error)
        return [_reported(each, problems.get(each.session)) for each in posts]

    async def _orders_for(self, session: str, tmux: Tmux) -> list[Order]:
        return [self.orders.place_again(each) for each in await self.lost(tmux) if each.session == session]


def _reported(post: Post, problem: str | None) -> ResumedAgent:
    label = post.label or Path(post.folder).name
    return ResumedAgent(label, post.harness, post.folder, post.session, post.conversation, problem)


@verb("agents.resume", changes=True, who="person")
async def resume(call: Call, desks: Desks, homecoming: Homecoming) -> Resumed:
    """After a reboot, bring back every agent that was running in tmux, each with its own conversation.

    No terminal is opened. Activating a layer does the same for the agents of its projects and their worktrees.

    $ lattices agents resume
    """
    tmux = Tmux(await desks.shell_environment(call, None), None)
    return Resumed(await homecoming.bring(await homecoming.lost(tmux), tmux))
