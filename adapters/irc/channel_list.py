"""The channels to be in: the configured ones, as changed by admins and by kicks. It outlives connections."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from adapters.irc.casemapping import fold
from adapters.membership import Membership, Memberships


class Unsaved:
    """Memberships that last as long as the process."""

    def __init__(self, records: Mapping[str, Membership] | None = None) -> None:
        self._records = dict(records or {})

    def all(self) -> Mapping[str, Membership]:
        return self._records

    def put(self, channel: str, membership: Membership | None) -> None:
        self._records.pop(channel, None)
        if membership:
            self._records[channel] = membership

    async def save(self) -> None:
        pass


class ChannelList:
    """Combines `channels` with the stored memberships."""

    def __init__(self, configured: Iterable[str], store: Memberships) -> None:
        self.store = store
        self.unsaved = False
        self.configure(configured)

    def configure(self, configured: Iterable[str]) -> None:
        """A listed channel is the configuration's, so taking it off the list forgets all that happened to it."""
        self._configured = list(configured)
        for name, record in list(self.store.all().items()):
            if self._is_configured(name):
                self._put(name, replace(record, added=False))
            elif not record.added:
                self._put(name, Membership())

    @property
    def known(self) -> list[str]:
        return self._configured + [name for name, record in self.store.all().items() if record.added]

    @property
    def wanted(self) -> list[str]:
        absent = {fold(name) for name, record in self.store.all().items() if record.absence}
        return [name for name in self.known if fold(name) not in absent]

    @property
    def kicked(self) -> list[str]:
        return [name for name, record in self.store.all().items() if record.absence == "kicked"]

    def knows(self, name: str) -> bool:
        return fold(name) in map(fold, self.known)

    def join(self, name: str) -> None:
        self._put(name, Membership(added=not self._is_configured(name)))

    def part(self, name: str) -> None:
        self._put(name, Membership(absence="parted" if self._is_configured(name) else ""))

    def kick(self, name: str) -> None:
        self._put(name, Membership(added=not self._is_configured(name), absence="kicked"))

    def _is_configured(self, name: str) -> bool:
        return fold(name) in map(fold, self._configured)

    def _put(self, name: str, record: Membership) -> None:
        records = self.store.all()
        name = next((stored for stored in records if fold(stored) == fold(name)), name)
        if records.get(name, Membership()) != record:
            self.store.put(name, None if record == Membership() else record)
            self.unsaved = True
