"""Commands typed as a line of text, as on IRC and in the terminal."""

from collections.abc import Callable, Sequence
from difflib import get_close_matches

from adapters.contract import Person, Signature, Upload
from brain.message import MynahError


def usage(signature: Signature, prefix: str = "") -> str:
    """The command as its help shows it, such as `quiet DURATION` or `say [TOPIC]`."""
    words = [prefix + signature.name]
    for argument in signature.typed:
        shown = "|".join(argument.choices) or argument.name.upper()
        words.append(shown if argument.required else f"[{shown}]")
    return " ".join(words)


def parse(
    line: str, signatures: Sequence[Signature], prefix: str, find_person: Callable[[str], Person]
) -> tuple[str, dict[str, str | Person | Upload]]:
    """Split what followed `prefix` into a command's name and arguments, or raise MynahError with the right usage."""
    name, rest = _first_word(line)
    name = name.lower() or "help"
    by_name = {signature.name: signature for signature in signatures}
    if name not in by_name:
        otherwise = f"help, or {prefix}unsay to take back what you said"  # it may be a plea that was not understood
        likely = [*get_close_matches(name, by_name, n=1), otherwise][0]
        raise MynahError(f"There is no such command. Try {prefix}{likely}")
    signature = by_name[name]
    wrong = MynahError(f"Usage: {usage(signature, prefix)}")
    values: dict[str, str | Person | Upload] = {}
    for argument in signature.arguments:
        if argument.kind == "file":
            raise MynahError(
                f"{name} takes an attached file, so it works on Discord only. In a shell: mynah {name} FILE"
            )
        if argument.kind == "channels":
            raise MynahError(f"{name} shows a channel picker, so it works on Discord only.")
        value, rest = (rest, "") if argument.kind == "text" else _first_word(rest)
        if argument.choices:
            value = value.lower()
        if not value:
            if argument.required:
                raise wrong
        elif argument.choices and value not in argument.choices:
            raise wrong
        else:
            values[argument.name] = find_person(value) if argument.kind == "person" else value
    if rest:
        raise wrong
    return name, values


def _first_word(text: str) -> tuple[str, str]:
    first, rest, *_ = [*text.strip().split(maxsplit=1), "", ""]
    return first, rest
