"""Listening in the tray's menu."""

from lattices.core.api.services import Services
from lattices.core.domains.ui.menu import MenuEntry, tray_entries
from lattices.core.domains.voice.helper import Voice
from lattices.core.domains.voice.listening.listener import Listener
from lattices.core.domains.voice.listening.turns import VoiceListening


@tray_entries("voice", VoiceListening.event)
async def entries(services: Services) -> list[MenuEntry]:
    if not Voice.installed():
        return []
    if services.get(Listener).state != "idle":
        return [MenuEntry("Stop listening", "voice.stopListening", quiet=True)]
    return [
        MenuEntry("Speak a command", "voice.listen", quiet=True),
        MenuEntry("Dictate", "voice.listen", {"mode": "dictate"}, quiet=True),
    ]
