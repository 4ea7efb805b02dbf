"""The apps that the person keeps from agents."""

from lattices.core.host.settings import Setting

_PASSWORD_MANAGERS = [
    *("*keepass*", "*1password*", "*bitwarden*", "*enpass*", "*lastpass*", "*nordpass*", "*proton?pass*"),
    *("*keeper?password*", "*buttercup*", "*qtpass*", "*pwsafe*", "*passwordsafe*", "*seahorse*", "*kwallet*"),
    *("secrets", "org.gnome.world.secrets", "pinentry*", "gcr-prompter", "*askpass*", "*polkit*"),
]
DENIED_APPS = Setting[list[str]](
    "computer.deniedApps",
    list[str],
    _PASSWORD_MANAGERS,
    "Apps that agents may not see or operate, as names or patterns with *. By default, password managers and prompts.",
)
