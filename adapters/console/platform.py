"""What the terminal can do."""

from adapters.contract import Platform

CONSOLE = Platform("console", prefix="/", files=True, terminal=True)
