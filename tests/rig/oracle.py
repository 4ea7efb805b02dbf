"""How far snapshots agree with Chrome's own accessibility tree."""

import asyncio
import itertools
import os
from dataclasses import dataclass, field

from lattices.core.browser import elements, finding, loading
from lattices.core.browser.chrome import Chrome, Launch
from lattices.core.browser.context import Context
from lattices.core.browser.tab import Family
from lattices.core.host.refs import Refs

#: Chrome's words for the roles that ARIA has no name for.
_OWN_WORDS = {"DisclosureTriangle": "button", "Iframe": "iframe", "MenuListOption": "option", "Canvas": "canvas"}
_MUST_LIST = {"button", "checkbox", "combobox", "heading", "link", "radio", "searchbox", "tab", "textbox"}


@dataclass
class Agreement:
    """Of the elements that we list with a role, and of the controls and headings that Chrome lists."""

    listed: int = 0
    wrong_roles: list = field(default_factory=list)
    named: int = 0
    wrong_names: list = field(default_factory=list)
    expected: int = 0
    missing: list = field(default_factory=list)

    @property
    def shares(self):
        """For roles, names and presence."""
        pairs = (self.wrong_roles, self.listed), (self.wrong_names, self.named), (self.missing, self.expected)
        return [1 - len(wrong) / total for wrong, total in pairs]

    def add(self, ours, chromes):
        for node_id, node in ours.items():
            role, name = chromes.get(node_id, ("absent", ""))
            self.listed += 1
            if role != node.role:
                self.wrong_roles.append((node, role))
            # A container with no name of its own carries its text there, and a cell's links follow it as lines.
            elif (name or role in _MUST_LIST) and role not in ("cell", "row", "columnheader", "rowheader"):
                self.named += 1
                self.wrong_names += [(node, name)] * (name != node.name)
        wanted = {node_id: each for node_id, each in chromes.items() if each[0] in _MUST_LIST}
        self.expected += len(wanted)
        self.missing += [each for node_id, each in wanted.items() if node_id not in ours]


def agreement(*urls):
    return asyncio.run(_compare(urls))


async def _compare(urls):
    found = Agreement()
    chrome = Chrome(Launch(finding.executable("", os.environ, headed=False), (), 0), dict(os.environ))
    try:
        await chrome.connect()
        tab = await (await Context.open(chrome, Family(False, Refs("oracle"), itertools.count(1)), ())).new_tab()
        for url in urls:
            await loading.go(tab, url)
            await tab.wire.send("Runtime.evaluate", expression="globalThis.ready", awaitPromise=True)
            found.add(await _ours(tab), await _chromes(tab))
    finally:
        await chrome.close()
    return found


async def _ours(tab):
    top = await tab.top()
    nodes = [
        each for each in (await elements.walk(tab, top, {"cells": True})).nodes if each.role not in ("text", "generic")
    ]
    return dict(
        zip(await asyncio.gather(*(top.backend_node(top.numbers[each.ref]) for each in nodes)), nodes, strict=True)
    )


async def _chromes(tab):
    nodes = (await tab.wire.send("Accessibility.getFullAXTree"))["nodes"]
    return {
        each["backendDOMNodeId"]: (
            _OWN_WORDS.get(role := each["role"]["value"], role),
            " ".join(each.get("name", {}).get("value", "").split()),
        )
        for each in nodes
        if not each["ignored"] and "backendDOMNodeId" in each
    }
