"""Wording that the shell and the chat commands share."""


def counted(number: int, noun: str = "message") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
