"""What is neither remembered nor shown by a search, though it is on the screen."""

import re

from lattices.core.api.services import Services
from lattices.core.desktop.masks import Denial, Titled
from lattices.core.desktop.scene import Window
from lattices.core.domains.agents.guarding import GuardedTerminals
from lattices.core.domains.agents.hooks import Harnesses
from lattices.core.domains.agents.terminal import AgentTerminal

_MARKED_PRIVATE = Denial(
    ("tor browser*", "mullvad browser*"),
    ("*private browsing*", "*(incognito)", "*[[]inprivate]*", "*(private)", "*[[]private mode]*"),
)
_FIREFOX = re.compile(r"firefox|librewolf|waterfox|floorp|^zen\b|zen.browser", re.IGNORECASE)
#: A private window's title has words of the person's language beside the brand: after it, or in French before it.
_FIREFOX_IN_PUBLIC = re.compile(
    r"(^|\s[—–-]\s)((Mozilla )?Firefox( Developer Edition| Nightly| ESR)?|Nightly|LibreWolf|Waterfox|(Ablaze )?Floorp"
    r"|Zen Browser)$"
)
_CHROMIUM = re.compile(r"chrom(e|ium)|brave|microsoft.edge|^crx_", re.IGNORECASE)
_UNTELLING = re.compile(r"vivaldi|\bopera\b|epiphany|qutebrowser|falkon|midori|konqueror", re.IGNORECASE)

_ECHO = re.compile(r"\b(?:lattices|lats)[ .](?:call )?(?:do|place|search|scan search|ocr[ .](?:search|forget))\b.*")
_SECRET = re.compile(
    r"""(?ix) ( (?:authorization|cookie):\ * ) \S.*
    | ( (?:passw(?:or)?d|secret|token|api.?key|access.key)(?:["']:\ * | ["']? (?:=|:\ +|\ =\ )) | \#code= ) \S{6,}
    | ( ://[^\s:/@]{1,64}: ) [^\s@/]{1,200}(?=@)
    | \b(?-i: sk-[\w-]{20,} | gh[pousr]_\w{20,} | github_pat_\w{20,} | xox[abp]-[\w-]{20,} | AKIA[A-Z0-9]{16} )
    | -----BEGIN[A-Z\ ]*PRIVATE\ KEY----- (?:\s+[\w+/=]{16,})*"""
)
_HINTS = ("authorization", "cookie", "passw", "secret", "token", "key", "#code", "@", "sk-", "gh", "xox", "akia")
_KEY_BLOCK = "PRIVATE KEY-----"


def is_private_browsing(window: Titled) -> bool:
    """As far as its title tells."""
    return (_is_unusual_firefox(window) and bool(_FIREFOX.search(window.title))) or _MARKED_PRIVATE.covers(window)


def _is_unusual_firefox(window: Titled) -> bool:
    """A private window, or one with no brand in its title, such as a dialog, which may belong to a private one."""
    return bool(_FIREFOX.search(window.app)) and not _FIREFOX_IN_PUBLIC.search(window.title)


def may_be_private_browsing(window: Window, accessible_name: str | None) -> bool:
    """Chromium marks a private window only in its accessible name, by a word in brackets after the title."""
    if not _CHROMIUM.search(window.app):
        return bool(_UNTELLING.search(window.app)) or _is_unusual_firefox(window)
    return not accessible_name or accessible_name.endswith((")", "）"))


def without_echo(text: str) -> str:
    """The command that asks for a search holds the very words that it looks for."""
    return _ECHO.sub("", text) if "lat" in text else text


def discreet(text: str) -> str:
    """Without searches, and without what has the look of a credential."""
    text = without_echo(text)
    parts = [text] if _KEY_BLOCK in text else text.split("\n")
    lower, lowers = text.lower(), [each.lower() for each in parts]
    for at in {at for hint in _HINTS if hint in lower for at, each in enumerate(lowers) if hint in each}:
        parts[at] = _SECRET.sub(r"\1\2\3•••", parts[at])
    return "\n".join(parts)


def answering_terminals(services: Services) -> list[AgentTerminal]:
    """Those in which the person answers agents."""
    return services.get(GuardedTerminals).views


def guarded_ttys(services: Services) -> set[str]:
    """The terminals whose text is kept from agents: those of agents, and those in which they are answered."""
    of_agents = [terminal for terminal, _ in services.get(Harnesses).terminals()]
    return {each.tty for each in (*of_agents, *answering_terminals(services))}
