"""Who really said a line: the people behind a bridge, and the bots that no log marks."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from fnmatch import translate
from operator import attrgetter

from msgspec.structs import replace

from adapters.bridges import relayed
from brain.message import Kind, Mark, Message

RELAY_NICK = re.compile(r"relay|bridge|discord|gitter|slack|matrix|telegram|bot[\W_\d]*$", re.IGNORECASE)
BOT_NICK = re.compile(
    r"(?:bot(?:tu|u)?|(?:chan|nick)serv)[\W_\d]*$|^(?:bot\b|github|gitlab|travis-?ci|jenkins)", re.IGNORECASE
)
# How a bot opens its lines, and people seldom do: with a bracket, a mark or a link, or a label such as `Title:`.
FORMULA = re.compile(r"[\[(^↳→]|https?:|(?:Title|New|Build|Commit|PR|Issue)\b")

OWN, EXCLUDED, NOTICE = "the bot's own line", "excluded", "notice of a bridge"

_JOINED = 100  # texts that are searched at once. Long ones take megabytes
_author, _name, _text = attrgetter("author"), attrgetter("name"), attrgetter("text")


class Authors:
    """The state of one import. A bridge that one day's log gives away is known in the next."""

    def __init__(self, bridges: Iterable[str] = (), own: Collection[str] = (), excluded: Iterable[str] = ()) -> None:
        """A bridge is a nick, a mask or a Discord id. `own` are this bot's nicks, and `excluded` names or ids."""
        self.relays: set[str] = set()
        """The names of those whose lines were credited to others."""
        # A log has only the nick of a mask, and that of `*!*@host` would fit everyone.
        names = [name for bridge in bridges if (name := bridge.partition("!")[0].casefold()).strip("*?")]
        self._is_bridge = re.compile("|".join(translate(name.replace("[", "[[]")) for name in names) or "(?!)").match
        # A bot whose nick is taken goes by the same with an underscore.
        nicks = (f"{nick}{tail}".casefold() for nick in own or ["mynah"] for tail in ("", "_", "__"))
        self._unwanted = dict.fromkeys(nicks, OWN)
        self._own = [nick.lower() for nick in own or ["mynah"]]
        named = rf"(?<![\w@#/.:!-])@?(?:{'|'.join(map(re.escape, self._own))})_{{0,2}}(?![\w/@'’-]|[.:]\w)"
        self._names_bot = re.compile(named, re.IGNORECASE).search
        self._unwanted |= dict.fromkeys(map(str.casefold, excluded), EXCLUDED)
        self._lines: Counter[str] = Counter()
        self._relayed: Counter[str] = Counter()
        self._strangers: Counter[str] = Counter()  # relayed lines of people who do not speak here themselves
        self._declared: set[str] = set()  # marked as a bot, or named like a bridge
        self._moments: defaultdict[str, set[float]] = defaultdict(set)
        self._names: defaultdict[str, set[str]] = defaultdict(set)

    def credit(self, messages: list[Message]) -> list[Message]:
        """The same messages, each under its real author, or with the reason to skip it."""
        if messages[0].key is not None:  # Mynah's own export, in which this has been done
            return [self._wanted(each, excluded_only=True) for each in messages]
        speakers = Counter(map(_author, messages))
        self._lines.update(speakers)
        self._observe(messages, set(map(str.casefold, speakers)))
        if relays := {author for author in speakers if author and self._is_relay(author)}:
            messages = [self._unwrapped(each) if each.author in relays else each for each in messages]
        parts = (_rough(" ".join(map(_text, messages[at : at + _JOINED]))) for at in range(0, len(messages), _JOINED))
        if any(_rough(nick) in part for part in parts for nick in self._own):
            messages = list(map(self._told, messages))
        names = map(str.casefold, {*map(_author, messages), *map(_name, messages)})
        return messages if self._unwanted.keys().isdisjoint(names) else [self._wanted(each) for each in messages]

    def _observe(self, messages: list[Message], present: set[str]) -> None:
        for place, message in enumerate(messages):
            if message.text[:1] in "<[*`" and (found := relayed(message.text)):
                author = message.author
                self._relayed[author] += 1
                if message.skip or RELAY_NICK.search(message.speaker):
                    self._declared.add(author)
                if found[0].casefold() not in present:
                    self._strangers[author] += 1
                    if len(self._moments[author]) < 10:
                        self._moments[author].add(place if message.time is None else message.time // 60)
                    if len(self._names[author]) < 10:
                        self._names[author].add(found[0])

    def _is_relay(self, author: str) -> bool:
        """People write `<ana> hello` too, but of someone who is there, or all at once, or among words of their own."""
        if self._is_bridge(author.casefold()):
            return True
        if self._relayed[author] <= 0.6 * self._lines[author]:
            return False
        if author in self._declared:
            return True
        varied = len(self._moments[author]) > 2 and len(self._names[author]) > 1
        return varied and 2 * self._strangers[author] > self._relayed[author]

    def _unwrapped(self, message: Message) -> Message:
        logged = message.as_logged or message
        if found := relayed(message.text):
            self.relays.add(message.speaker)
            name, text = found
        elif message.discord and self._is_bridge(message.author) and self._is_webhook(message):
            name, text = message.name, message.text
        else:
            return replace(message, skip=message.skip or NOTICE, as_logged=logged)
        # As live on Discord, where the bridge's id is known. An IRC log knows only nicks.
        author = f"{message.author}/{name.casefold()}" if message.author.isdecimal() else name
        skip = "" if message.skip == "bot" else message.skip
        return replace(
            message, text=text, author=author, name=name if author != name else "", skip=skip, as_logged=logged
        )

    def _told(self, message: Message) -> Message:
        """A line that names the bot was said to it. The name stays in the text, of which the key is made."""
        found = self._names_bot(message.text) if message.kind is Kind.MEMBER else None
        if not found:
            return message
        # Only `mynah: ` is sure to come off later, and a fact that still has the name in it is no answer for others.
        plainly = not found.start() and message.text.startswith(": ", found.end()) and "@" not in found[0]
        return replace(message, told=Mark.TOLD if plainly else Mark.PERSONAL)

    def _is_webhook(self, message: Message) -> bool:
        """A webhook posts under the name of the person relayed, so it has no need of `<name>`."""
        return self._relayed[message.author] < 0.5 * self._lines[message.author]

    def _wanted(self, message: Message, *, excluded_only: bool = False) -> Message:
        reason = self._unwanted.get(message.author.casefold()) or self._unwanted.get(message.name.casefold())
        if not reason or (reason != EXCLUDED and (excluded_only or message.kind is not Kind.MEMBER)):
            return message
        return replace(message, skip=reason, as_logged=message.as_logged or message)


def _rough(text: str) -> bytes:
    """For a quick look. One emoji makes a whole string slow to lower."""
    return text.encode("ascii", "replace").lower()


class Suspects:
    """Finds the authors who look like bots: by their nick, or by opening most of their lines in the same way."""

    def __init__(self) -> None:
        self._openings: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def see(self, message: Message) -> None:
        if message.kind is Kind.MEMBER and message.author:
            openings = self._openings[message.speaker]
            found = FORMULA.match(message.text)
            opening = found[0] if found else ""
            openings[opening if opening in openings or len(openings) < 50 else ""] += 1

    def names(self) -> Collection[str]:
        def is_bot(name: str, openings: Counter[str]) -> bool:
            most = max((count for opening, count in openings.items() if opening), default=0)
            return bool(BOT_NICK.search(name)) or most >= max(20, 0.7 * openings.total())

        found = [name for name, openings in self._openings.items() if is_bot(name, openings)]
        return sorted(found, key=lambda name: -self._openings[name].total())
