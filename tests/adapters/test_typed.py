import pytest

from adapters.contract import Person
from adapters.typed import parse
from bot.commands import COMMANDS
from brain.message import MynahError


def typed(line):
    return parse(line, [each.signature for each in COMMANDS.values()], "!mynah ", lambda name: Person("id", name))


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("", ("help", {})),
        ("  LEARN   Off ", ("learn", {"state": "off"})),
        ("imitate Ana the  weather", ("imitate", {"who": Person("id", "Ana"), "topic": "the  weather"})),
        ("say", ("say", {})),
    ],
)
def test_commands_are_read_in_any_case_and_spacing(line, call):
    assert typed(line) == call


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ("forgtme", "Try !mynah forgetme"),
        ("learn", "Usage: !mynah learn on|off"),
        ("learn maybe", "Usage: !mynah learn on|off"),
        ("reset everything", "Usage: !mynah reset"),
        ("import log.txt", "In a shell: mynah import FILE"),
    ],
)
def test_a_mistake_is_answered_with_the_remedy(line, remedy):
    with pytest.raises(MynahError) as error:
        typed(line)
    assert str(error.value).endswith(remedy)
