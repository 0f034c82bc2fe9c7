"""Lines around a request for secrecy that was stored like any other line.

Live chat is marked as it is heard. An import has no time to read every line for a request, and 0.1.0 did not.
"""

import numpy as np

from brain.index.arrays import Array, among, distinct
from brain.index.encoder import name_hash
from brain.index.index import Index
from brain.message import Kind, Mark
from brain.text.requests import confides

_NEAR = 10  # lines of anyone's
_OWN_LINES = 3  # each way


def beside_requests(index: Index, numbers: Array) -> Array:
    """Whether each of these sorted lines is such a request, or is near one of its author's in its channel."""
    spread = numbers[:, None] + np.arange(-_NEAR, _NEAR + 1)
    around = spread.clip(0, index.size + len(index.hidden_rows) - 1)
    nearby = distinct(around.ravel())
    places = nearby.searchsorted(around)
    is_unread = index.of_kind(nearby, Kind.MEMBER) & (index.about(nearby, "to") != name_hash(Mark.PERSONAL))
    own = (around == spread) & (is_unread & ~among(index.hidden_rows, index.about(nearby, "row")))[places]
    for field in ("author", "channel"):
        values = index.about(nearby, field)[places]
        own &= values == values[:, _NEAR, None]
    steps = own.cumsum(axis=1)
    own &= abs(steps - steps[:, _NEAR, None]) <= _OWN_LINES
    lines = index.lines(chosen := distinct(around[own]))
    requests = chosen[[at for at in range(len(lines)) if confides(lines.text(at))]]
    found: Array = (own & among(requests, around)).any(axis=1)
    return found
