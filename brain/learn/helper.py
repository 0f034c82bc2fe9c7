"""The other end of a Helper: calls come in on stdin, and results go out, until stdin closes.

Pickle is safe here: both ends of the pipes are Mynah, and nothing is stored.
"""

import gc
import pickle
import signal
import sys
from typing import Any


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a terminal sends it to both, and the parent decides
    gc.set_threshold(50_000)
    from brain.learn.admission import warm_up

    warm_up()  # while the parent is still starting

    function: Any = None
    while True:
        new, argument = pickle.load(sys.stdin.buffer)
        function = new or function
        try:
            result = function(argument)
        except Exception as error:
            result = error
        sys.stdout.buffer.write(pickle.dumps(result))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
