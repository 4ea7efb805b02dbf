"""Where each launched agent sits and which conversation it holds, kept for as long as it has not been quit."""

import asyncio
import time
from functools import cache
from pathlib import Path

import msgspec

from lattices.core.agents.commands import lasting
from lattices.core.agents.harnesses import Harness
from lattices.core.agents.models import AgentInfo, Identity
from lattices.core.api import Model
from lattices.core.api.services import Resident
from lattices.core.domains.agents.hooks import Harnesses, Launcher
from lattices.core.domains.agents.switchboard import AgentsChanged, Switchboard
from lattices.core.domains.terminals.process_table import Process
from lattices.core.host.database import Database

#: An agent whose tmux server outlives it by this many seconds was quit. In a shutdown, both go.
GRACE = 2
_KEPT_SECONDS = 30 * 24 * 3600


class Post(Model, kw_only=True):
    #: Also its launcher's lease.
    id: str
    harness: Harness
    label: str | None
    folder: str
    session: str
    #: The folder of the project whose session that is, if it is one's, and the key of its pane there.
    project: str = ""
    key: str = ""
    #: Its tmux server, as `server_of` names it.
    server: str = ""
    words: list[str] = []
    variables: dict[str, str] = {}
    #: Its metadata, if it was started by `agents.start`.
    about: dict[str, str] = {}
    conversation: str | None = None
    transcript: str | None = None
    message: str | None = None

    @property
    def is_lost(self) -> bool:
        boot, _, pid = self.server.partition(" ")
        server = Process.read(int(pid)) if boot == _boot() and pid.isdigit() else None
        return not (server and server.name.startswith("tmux"))


def server_of(tmux_variable: str) -> str:
    return " ".join([_boot(), *tmux_variable.rsplit(",", 2)[1:2]])


@cache
def _boot() -> str:
    return Path("/proc/sys/kernel/random/boot_id").read_text().strip()


class Posts(Database):
    file = "posts.db"
    migrations = ("CREATE TABLE posts (id TEXT PRIMARY KEY, post BLOB NOT NULL, at REAL NOT NULL)",)

    async def all(self) -> list[Post]:
        if not self.exists:
            return []
        await self.query("DELETE FROM posts WHERE at < ?", time.time() - _KEPT_SECONDS)
        rows = await self.query("SELECT post FROM posts ORDER BY rowid")
        return [msgspec.json.decode(each, type=Post) for (each,) in rows]

    async def keep(self, post: Post) -> None:
        renewing = "INSERT INTO posts VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET post = ?2, at = ?3"
        await self.query(renewing, post.id, msgspec.json.encode(post), time.time())

    async def forget(self, id: str) -> None:
        await self.query("DELETE FROM posts WHERE id = ?", id)


class Roster(Resident):
    """Keeps the posts in step with the agents."""

    woken_by = (Switchboard,)

    def __init__(self, posts: Posts, board: Switchboard, harnesses: Harnesses) -> None:
        self._posts = posts
        self._board = board
        self._harnesses = harnesses
        self.live: dict[str, Post] = {}
        #: The posts whose agent was given a first prompt, and has not yet taken it.
        self.due: set[str] = set()
        self._turn = asyncio.Lock()
        board.watchers.append(self._follow)
        harnesses.on_release.append(self._released)

    async def seat(self, post: Post) -> None:
        self.live[post.id] = post
        await self._posts.keep(post)

    def _follow(self, change: AgentsChanged) -> None:
        for info in change.changed:
            agent = self._harnesses.sessions.get(Identity(info.backend, info.session_id))
            launcher = self._harnesses.launcher(agent.lease) if agent else None
            if launcher and info.state != "waiting_for_reply":
                self.due.discard(launcher.lease.id)
            if agent and launcher and info.leased and info.pane:
                known = self.live.get(launcher.lease.id)
                news = info.session_id, agent.transcript, info.message
                if not known or news != (known.conversation, known.transcript, known.message):
                    self._board.chore(self._note(launcher, info, agent.transcript))

    async def _note(self, launcher: Launcher, info: AgentInfo, transcript: str | None) -> None:
        async with self._turn:
            if post := self.live.get(launcher.lease.id) or await self._post_of(launcher):
                if post.id not in self.live and post.conversation == info.session_id:
                    self._recall(post, Identity(info.backend, info.session_id))
                post.conversation, post.transcript, post.message = info.session_id, transcript, info.message
                await self.seat(post)

    def _recall(self, post: Post, identity: Identity) -> None:
        """An agent that has outlived a daemon gets back its last message."""
        agent = self._harnesses.sessions.get(identity)
        if agent and agent.state in ("waiting_for_reply", "success", "error"):
            with self._board.changing() as now:
                session = self._board.plane.join(identity, now)
                session.message = session.message or post.message

    async def _post_of(self, launcher: Launcher) -> Post | None:
        earlier, terminal, launch = await self._posts.all(), launcher.terminal, launcher.launch
        if known := next((each for each in earlier if each.id == launcher.lease.id), None):
            return known
        # What an agent launched, with flags of its choosing, is not to be run later in the person's name.
        if not (terminal and launch and launcher.peer.cwd) or launcher.peer.agent:
            return None
        tmux = await terminal.tmux()
        pane = next((each for each in (await tmux.inventory()).panes if each.id == terminal.pane), None)
        if not pane or tmux.desktop:
            return None
        for each in earlier:
            if pane.key and (each.session, each.key) == (pane.session, pane.key) and each.is_lost:
                await self._posts.forget(each.id)
        harness: Harness = "claude" if launcher.backend == "claude" else "codex"
        return Post(
            id=launcher.lease.id,
            harness=harness,
            label=launcher.lease.metadata.get("label"),
            folder=launcher.peer.cwd,
            session=pane.session,
            project=pane.project,
            key=pane.key,
            server=server_of(terminal.server),
            words=lasting(harness, launch.words),
            variables=launch.variables,
        )

    def _released(self, launcher: Launcher) -> None:
        def judge(post: Post) -> None:
            if launcher.dismissed or not (post.is_lost or self._harnesses.launcher(post.id)):
                self._board.chore(self._posts.forget(post.id))

        self.due.discard(launcher.lease.id)
        if post := self.live.pop(launcher.lease.id, None):
            asyncio.get_running_loop().call_later(0 if launcher.dismissed else GRACE, judge, post)
