"""The style and the character that the bot speaks in, room by room."""

from dataclasses import replace

from cachetools import TTLCache

from adapters.contract import Room
from bot.state.routing import Route
from bot.state.shared import State
from brain.request import Persona, Prompt

_CACHED_BRAINS = 1000
_CACHE_SECONDS = 60


class Voices:
    """Combines a room's settings with the operator's persona and, in the terminal, with the command line."""

    def __init__(self, state: State, defaults: Prompt) -> None:
        """`defaults` holds the operator's persona, and the style and voice that the terminal starts with."""
        self._state = state
        self._defaults = defaults
        # By brain. Listing the characters reads the whole of it.
        self._characters: TTLCache[str, list[str]] = TTLCache(_CACHED_BRAINS, _CACHE_SECONDS, state.clock)

    def use_persona(self, persona: Persona) -> None:
        self._defaults = replace(self._defaults, persona=persona)

    def chosen(self, route: Route) -> Prompt:
        """An empty prompt with the room's style, voice and persona."""
        base = self._defaults if route.room.platform.terminal else Prompt("", persona=self._defaults.persona)
        style = base.style if base.style != "auto" else route.settings.style or "auto"
        return replace(base, style=style, voice=base.voice or route.settings.character)

    def choose(self, room: Room, **changes: str | None) -> None:
        """Set a room's `style` or `character`, which in the terminal overrides the command line."""
        self._state.router.change(room, **changes)
        self.refresh()
        if room.platform.terminal:
            old = self._defaults
            self._defaults = replace(old, style="auto") if "style" in changes else replace(old, voice=None)

    async def cast(self, route: Route, chosen: str | None, brains: list[str]) -> tuple[str | None, list[str]]:
        """The voice, and which of these brains have it. None for a character that was erased or reset away."""
        if chosen is None or chosen != route.settings.character:
            return chosen, brains
        having = [name for name in brains if chosen in await self.characters(name)]
        return (chosen, having) if having else (None, brains)

    async def characters(self, name: str) -> list[str]:
        if (found := self._characters.get(name)) is None:
            async with self._state.pool.read(name) as brain:
                found = self._characters[name] = await brain.characters()
        return found

    def refresh(self) -> None:
        """Call when a brain's characters may have changed."""
        self._characters.clear()
