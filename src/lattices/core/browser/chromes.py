"""The running browsers. Each closes when its last user has gone."""

import asyncio

from lattices.core.browser.chrome import Chrome, Launch, sweep_scratch


class Chromes:
    def __init__(self) -> None:
        self._users: dict[Chrome, int] = {}
        self._turn = asyncio.Lock()
        sweep_scratch()

    def __len__(self) -> int:
        return len(self._users)

    async def take(self, launch: Launch, env: dict[str, str]) -> Chrome:
        async with self._turn:
            chrome = next((each for each in self._users if each.launch == launch and each.alive), None)
            if not chrome:
                chrome = Chrome(launch, env)
                try:
                    await chrome.connect()
                except BaseException:
                    await chrome.close()
                    raise
            self._users[chrome] = self._users.get(chrome, 0) + 1
            return chrome

    async def give_back(self, chrome: Chrome) -> None:
        async with self._turn:
            self._users[chrome] -= 1
            if not self._users[chrome]:
                del self._users[chrome]
                await chrome.close()
