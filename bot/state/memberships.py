"""One network's joins, parts and kicks, kept in the control data."""

from collections.abc import Mapping

from adapters.membership import Membership
from bot.state.shared import State


class StoredMemberships:
    """The Memberships that a running bot gives an adapter."""

    def __init__(self, state: State, network: str) -> None:
        self._state, self._table, self._network = state, state.control.memberships, network.lower()

    def all(self) -> Mapping[str, Membership]:
        return self._table.under(self._network)

    def put(self, channel: str, membership: Membership | None) -> None:
        if membership is None:
            self._table.drop(self._network, channel)
        else:
            self._table.put(self._network, channel, membership)

    async def save(self) -> None:
        await self._state.save_or_retry()
