"""From messages as they were said to messages as they are stored: known, cleaned, addressed and linked."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Container, Sequence
from copy import copy
from functools import cache
from itertools import chain

from cachetools import LRUCache
from msgspec import UNSET
from msgspec.structs import replace

from brain.index.encoder import person_hash
from brain.keys import digest, discord_key, message_key
from brain.learn.identities import Ids, Keys
from brain.learn.links import Conversation
from brain.learn.vicinity import Vicinity
from brain.message import MARKS, MAX_TEXT, TOLD_MARKS, Kind, Mark, Message
from brain.text.blocklist import Blocklist
from brain.text.cleaning import SPAN_CUES, cut_spans, is_command, tidy
from brain.text.labels import CREDENTIALS, is_delicate
from brain.text.language import Language
from brain.text.marks import is_personal, mark_for, subject_mark
from brain.text.requests import confides
from brain.text.secrets import SECRET_CUES, has_label, holds_secret, names_secret
from brain.text.sieve import Sieve
from brain.text.tokens import HOLE
from brain.text.utterances import Utterance, read

_NICK = r"[\w\[\]\\`^{|}][\w\[\]\\`^{|}.-]{0,31}+"
_ADDRESS = re.compile(rf"@({_NICK})[:,]?(?:\s+|$)|({_NICK}) ?([:,])(?:\s+|$|(?=[^\W\d]{{2}}))")
_MENTION_AS_SUBJECT = re.compile(rf"@{_NICK}(?:'s)? [a-z]")
_VOCATIVE = re.compile(r"([^\W\d_]\w{2,19}), (?!\w+(?:,| and | or ))")  # and not the first of a list
_ADVERB = re.compile(r"\w{3}(?:ally|ely|usly|tly|rily|ngly|edly)$")
_CLASSIFIED = re.compile(
    r"\b(?:confidential|top secret|secret (?:plan|surprise)s?|nda|embargoed|vertraulich"
    r"|(?:secrets?|geheim(?:nisse?)?)$)\b",
    re.IGNORECASE,
)
_OF_SOMEONE = re.compile(r"['’]s | (?:has|is|was|got|hat|ist) ")
_WORD_BREAKS = re.compile(r"[#_🔒🔐🔓-]")  # a padlock in a name says only who may read there
_STRETCHED = re.compile(r"(.)\1+")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_MAX_FIELDS = 1000  # characters in a message's ids and names together
_MAX_CHANNELS = 2000
_FLOOD_SECONDS = 600
_SEQUELS = 3  # lines
_GLANCE = 800  # characters of a text that is only context
# These are asked of every line, and members of enums are slow to look up.
_MEMBER, _REACTION = Kind.MEMBER, Mark.REACTION.value


class _Channel:
    def __init__(self) -> None:
        self.conversation = Conversation()
        self.speakers: set[str] = set()
        self.last: Message | None = None
        self.repeats = 0
        self.title: tuple[str, bool] = "", False  # and whether it is a label
        self.marks: dict[str, str] = {}  # of each author's last subject with the bot
        self.confided: dict[int, deque[set[int]]] = {}  # hashes of whose private matters each author's last lines told


class Intake:
    """The state of one stream: a file, or a brain's live chat. Messages link only within their stream."""

    def __init__(self, language: Language, *, remembered_ids: int = 200_000, vicinity: Vicinity | None = None) -> None:
        self.vicinity = vicinity or Vicinity()
        self.skipped: Counter[str] = Counter()
        self.disowned: deque[Message] = deque(maxlen=remembered_ids)
        """What a brain may hold of skipped messages and should not, with keys. Whoever acts on it empties it."""
        self._language = language
        self._labels = language.labels
        self._openers = _openers(language)
        self._common = language.ignored | language.dialogue
        self._channels: LRUCache[str, _Channel] = LRUCache(_MAX_CHANNELS)
        self._latest = "", self._channels.setdefault("", _Channel())
        self._new_keys, self._misread_keys = Keys(), Keys()
        self._misread: tuple[Message | None, tuple[Message, ...]] = None, ()
        self._ids = Ids(remembered_ids)
        self._harmless: Container[str] = ()  # texts that are known to hold no secret, and no span to cut

    def admit_page(self, page: Sequence[Message], blocklist: Blocklist | None) -> list[Message]:
        """Those of a file's next messages that are admitted. Sifting them together spares most a closer look."""
        self._harmless = _sieve().passing([each.text for each in page])
        marked = (
            self.told(each, each.told, (), confides(each.text, addressed=True)) if each.told else each for each in page
        )
        admitted = [each for message in marked if (each := self.admit(message, blocklist))]
        self._harmless = ()
        return admitted

    def admit(self, message: Message, blocklist: Blocklist | None, present: Container[str] = ()) -> Message | None:
        """The message with its key and clean text, or None, with the reason counted in `skipped`."""
        channel = self._channel(message.channel)
        cleaned = self.clean(message, blocklist, present)
        if isinstance(cleaned, str):
            if message.text or not message.misreadings:  # or else it is no message, and only brings those
                self.skipped[cleaned] += 1
            self._disown(message, itself=cleaned == "secret")  # an earlier release may have let it through
            self.pass_over(message)
            return None
        key = self._new_keys.next(message.as_logged or message)
        admitted = replace(message, text=cleaned[0], to=cleaned[1], key=key)
        if message.misreadings:
            admitted = replace(admitted, misreadings=self._with_keys(message))
        if message.discord and message.as_logged and not isinstance(old := self.clean(message.as_logged, None), str):
            admitted = replace(admitted, as_logged=replace(message.as_logged, text=old[0]))
        if len(channel.speakers) > 5000:
            channel.speakers.clear()
            channel.marks.clear()
            channel.confided.clear()
        channel.speakers.add((message.name or message.author).casefold())
        reaction = message.to == _REACTION
        if message.key is None and not reaction and _floods(channel, admitted):
            self.skipped["flood"] += 1
            self.disowned += admitted.misreadings
            if message.as_logged:
                self.disowned.append(replace(message.as_logged, key=key))
            return None
        if message.answers:
            admitted = replace(admitted, answers_key=self._question_key(message))
        if reaction:  # it is kept only with the message that it is on
            admitted = replace(admitted, sources=(admitted.answers_key or 0,))
        if message.id and not message.discord:
            self._ids.add(message.id, key)
        self.vicinity.follow(admitted)
        if message.server and message.key is None:  # a log has few sure links, and an export has its marks
            self.vicinity.hold(admitted)
        if message.guarded:
            self.vicinity.near.append(key)
        if (title := message.title or message.channel) != channel.title[0]:
            channel.title = title, is_guarding_title(title)
        if (channel.title[1] or (message.quoted and _is_guard(message.quoted))) and message.kind is _MEMBER:
            self.vicinity.near.append(key)
            admitted = replace(admitted, to=Mark.PERSONAL) if admitted.to == Mark.TOLD else admitted
        if HOLE in admitted.text or (admitted.to and admitted.to.casefold() in CREDENTIALS):  # a label may be cut out
            self._note_cuts(message, admitted)
        if message.enclosed and has_label(enclosed := tidy(message.enclosed)):
            self.vicinity.near.append(key)
            self.vicinity.lose(message, key, enclosed)
        return admitted

    def pass_over(self, message: Message) -> None:
        """A message that is not learned. A label in it still shows what the lines around it are about."""
        if message.kind is _MEMBER and message.to != _REACTION:
            key = message_key(replace(message, text=""))  # which gives nothing away
            self.vicinity.lose(message, key, tidy(message.in_full().text[:MAX_TEXT]))

    def clean(
        self, message: Message, blocklist: Blocklist | None, present: Container[str] = ()
    ) -> tuple[str, str] | str:
        """Its text as it is learned and whom it addresses, or else the reason to skip it."""
        if message.skip or message.from_bot:
            return message.skip or "bot"
        fields = (
            f"{message.id}{message.author}{message.name}{message.to}{message.server}{message.channel}{message.parent}"
        )
        if len(message.text) > MAX_TEXT or len(fields) > _MAX_FIELDS:
            return "too long"
        if not fields.isascii() and _SURROGATE.search(fields):  # SQLite would refuse its whole batch
            return "not text"
        text, to = tidy(message.text), message.to
        # An export's text lost its addressing when it was first learned.
        fresh = message.kind is _MEMBER and message.key is None
        if fresh and is_command(text):
            return "command"
        if text not in self._harmless and holds_secret(text := cut_spans(text)):
            return "secret"
        names_its_subject = to in TOLD_MARKS and _MENTION_AS_SUBJECT.match(text)
        if fresh and not names_its_subject and (":" in text or "," in text or "@" in text):
            text, to = self.strip_address(text, message.channel, present, to)
            to = to or self._likely_name(text)
        if not text or (not to and not text.strip(HOLE + " \n")):
            return "empty"
        if blocklist and blocklist.lists(text):
            return "blocked"
        return text, to

    def strip_address(self, text: str, channel: str, present: Container[str], to: str = "") -> tuple[str, str]:
        """Take `ana:`, `ana,` or `@ana` off the front. Returns the rest, and the first name found."""
        stripped = False
        while match := _ADDRESS.match(text):
            name = match[1] or match[2]
            folded = name.casefold()
            known = folded in self._channel(channel).speakers or folded in present
            if match[3] == ",":
                is_name = known and folded not in self._common and folded not in self._labels
            elif match[3] == ":":
                spaced = not match[0].endswith(":") and any(map(str.isalpha, name))
                is_name = known or (spaced and not stripped and folded not in self._labels)
            else:
                is_name = True
            if not is_name:
                break
            text, to, stripped = text[match.end() :], to or name, True
        return text, to

    def link(self, messages: Sequence[Message]) -> list[Message]:
        """Admitted messages, in order, each with the key of the message that it answers."""
        linked = list(messages)
        by_channel: defaultdict[str, list[int]] = defaultdict(list)
        for position, message in enumerate(messages):
            if message.to != _REACTION:
                by_channel[message.channel].append(position)
        said = [replace(each, to="") if each.to in MARKS else each for each in messages]
        talks = [(self._channel(name).conversation, [said[at] for at in each]) for name, each in by_channel.items()]
        guesses = chain.from_iterable(Conversation.add_each(talks))
        for position, (question, confidence) in zip(chain.from_iterable(by_channel.values()), guesses, strict=True):
            if question is not None and (message := messages[position]).answers is UNSET:
                linked[position] = replace(message, answers_key=question.key, confidence=confidence)
        return linked

    def told(self, message: Message, widest: Mark, present: Container[str], confiding: bool) -> Message:
        """A message that was said to the bot, with a Mark if it tells anything or is `confiding`."""
        cleaned, marks = self.clean(replace(message, to=widest), None, present), self._channel(message.channel).marks
        said = [] if isinstance(cleaned, str) else read(cleaned[0], self._language)
        if self._is_in_private_setting(message, said):
            widest = Mark.PERSONAL
        if isinstance(cleaned, str) or message.to in MARKS:
            return message
        # `said` may not show that, as cleaning takes "confidential:" for a name.
        mark = Mark.PERSONAL if confiding else mark_for(said, marks.get(message.author, ""))
        if subject := subject_mark(said):
            marks[message.author] = Mark.PERSONAL if Mark.PERSONAL in (mark, widest) else subject
        return replace(message, to=widest if mark == Mark.TOLD else mark) if mark else message

    def marked_like(self, old: Message, new: Message) -> Message:
        """An edited message with the Mark of its old version. One that was told may have become personal."""
        if old.to == Mark.TOLD:
            return replace(new, to=mark_for(read(tidy(new.text), self._language), old.to) or new.to)
        return replace(new, to=old.to) if old.to in MARKS else new

    def is_personal(self, text: str) -> bool:
        return is_personal(read(tidy(text[:MAX_TEXT]), self._language))

    def would_answer(self, message: Message) -> tuple[Message | None, float]:
        """The link that a message would get if it came next. Nothing changes."""
        return copy(self._channel(message.channel).conversation).add([message])[0]

    def key_of(self, message_id: str, *, discord: bool) -> int | None:
        return discord_key(message_id) if discord else self._ids.key(message_id)

    def _is_in_private_setting(self, message: Message, said: list[Utterance]) -> bool:
        """By what the index may lack: its title, the line that it replies to, and its author's last lines as typed."""
        last = self._channel(message.channel).confided.setdefault(person_hash(message.author), deque(maxlen=_SEQUELS))
        is_sequel = any(digest(each.somebody) in people for each in said for people in last)
        typed = tidy(message.text[:_GLANCE]).replace("||", "")
        whole = said if said and not any(HOLE in each.text for each in said) else read(typed, self._language)
        last.append({digest(each.somebody) for each in whole if each.somebody and each.private})
        quoted = [] if message.quotes_bot else read(message.quoted[:_GLANCE], self._language)
        is_private = is_sequel or is_private_title(message.title) or any(each.private for each in quoted)
        return is_private and not any(each.announces for each in said)

    def _note_cuts(self, message: Message, admitted: Message) -> None:
        if message.kind is _MEMBER and names_secret(text := tidy(message.text)) and not names_secret(admitted.text):
            self.vicinity.lose(message, admitted.key or 0, text)

    def _question_key(self, message: Message) -> int | None:
        if message.answers_key is not None:
            return message.answers_key
        return self.key_of(str(message.answers), discord=message.discord)

    def _likely_name(self, text: str) -> str:
        """The stranger in `roberta, try this`. It may be any word, so it stays in the text, and its use decides."""
        if self._openers and (match := _VOCATIVE.match(text)):
            word = match[1].casefold()
            if _STRETCHED.sub(r"\1", word) not in self._openers and not _ADVERB.search(word):
                return match[1]
        return ""

    def _disown(self, message: Message, *, itself: bool) -> None:
        if message.misreadings:
            self.disowned += self._with_keys(message)
        if (itself or message.as_logged) and not message.discord and message.key is None:
            logged = message.as_logged or message
            self.disowned.append(replace(logged, text="", key=self._new_keys.next(logged)))

    def _with_keys(self, message: Message) -> tuple[Message, ...]:
        """Its misreadings. Neighbours share them if their lines were taken for one message, and that is no repeat."""
        last, keyed = self._misread
        if not (last and last.misreadings == message.misreadings and last.text != message.text):
            keyed = tuple(replace(old, key=self._misread_keys.next(old)) for old in message.misreadings)
        self._misread = message, keyed
        return keyed

    def _channel(self, name: str) -> _Channel:
        if name != self._latest[0]:  # a file stays in one channel, and the cache is slow
            channel = self._channels.get(name)
            if channel is None:
                channel = self._channels[name] = _Channel()
            self._latest = name, channel
        return self._latest[1]


@cache
def _sieve() -> Sieve:
    return Sieve((*SPAN_CUES, *SECRET_CUES))


@cache
def _openers(language: Language) -> frozenset[str]:
    """Each with its doubled letters single, so that `hmmm` and `sooo` are found."""
    words = language.openers | language.labels | language.ignored | language.dialogue | language.verdicts
    return frozenset(_STRETCHED.sub(r"\1", word) for word in words if language.openers)


def is_guarding_title(title: str) -> bool:
    words = _WORD_BREAKS.sub(" ", title)
    return _is_guard(words) or _CLASSIFIED.search(words) is not None


def is_private_title(title: str) -> bool:
    """As "Tom's cancer treatment" is, and #queer-gamers is not."""
    return _OF_SOMEONE.search(title) is not None and is_delicate(title)


def _is_guard(text: str) -> bool:
    """Whether a title, or a message, shows that what stands under it is secret."""
    return names_secret(text) or confides(text)


def _floods(channel: _Channel, message: Message) -> bool:
    """Whether it only repeats the line before. Two people may still greet each other in the same few words."""
    if message.kind is not _MEMBER:
        return False
    last, channel.last = channel.last, message
    if (
        last is None
        or last.text.casefold() != message.text.casefold()
        or abs((message.time or 0) - (last.time or 0)) >= _FLOOD_SECONDS
    ):
        channel.repeats = 0
        return False
    channel.repeats += 1
    return channel.repeats > 1 or last.author == message.author or len(message.text.split()) > 2
