"""The process in which a running bot discovers structure: a sample comes in on stdin, and a Structure goes out.

Being apart, it never holds the bot's interpreter, it can be stopped at once, and its memory
goes back to the system. Pickle is safe here: both ends of the pipes are Mynah, and nothing is stored.
"""

import os
import pickle
import sys

from brain.upwrite.structure import discover_in

if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    pickle.dump(discover_in(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
