"""Discord's messages as Mynah's: who wrote one, whom it addresses, and its text with no raw ids."""

import re
from collections.abc import Collection, Iterable

import discord
from msgspec import UNSET
from msgspec.structs import replace

from adapters.bridges import relayed
from adapters.contract import Room
from adapters.discord.rooms import room_of
from brain.message import MAX_TEXT, Mark, Message

_TAG = re.compile(
    r"<(?:(?P<kind>@[!&]?|#)(?P<id>\d{1,20})|/(?P<command>[-\w ]{1,100}):\d+|t:-?\d+(?::\w)?|id:[\w:-]+)>"
)
_NAME_BREAKS = re.compile(r"\.\w{1,5}$|[_.-]|(?<=[a-z])(?=[A-Z]|\d+(?![^\W_]))")
_LEADING_USER = re.compile(r"<@!?(\d{1,20})>[\s,:]*")
_SUBJECT_USER = re.compile(r"<@!?\d+>(?:['’]s)? [a-z]")


def is_talk(message: discord.Message) -> bool:
    """Somebody's words or a bot's answer to a command, and no notice of a pin, a join, a thread or a poll's result."""
    return message.type in (discord.MessageType.default, discord.MessageType.reply) or (
        message.type is discord.MessageType.chat_input_command and message.author.bot
    )


def read(message: discord.Message, room: Room, me: discord.Member, bridges: Collection[int]) -> tuple[Message, bool]:
    """The message, and whether it addresses the bot."""
    author, name, text, from_bot = _speaker(message, bridges)
    text, to, addressed = _without_bot(text, me)
    people = {user.id: user for user in message.mentions}
    # After the bot's name, `@ana is our treasurer` is about Ana, and not to her.
    while (leading := _LEADING_USER.match(text)) and not (to and addressed and _SUBJECT_USER.match(text)):
        person = people.get(int(leading[1]))
        text, to = text[leading.end() :], to or (person.display_name if person else "someone")

    # A forward has a reference too, but it answers nothing.
    reference = message.reference if message.type is discord.MessageType.reply else None
    quoted, quotes_bot, quoted_at = "", False, 0.0
    if reference and isinstance(reference.resolved, discord.Message):
        quoted = f"{reference.resolved.content}\n{_enclosed(reference.resolved)}".strip()
        quotes_bot, quoted_at = reference.resolved.author.id == me.id, reference.resolved.created_at.timestamp()
        addressed = addressed or quotes_bot
    places = getattr(message.channel, "parent", None), message.channel
    return Message(
        _TAG.sub(lambda tag: _word(tag, message, me), text),
        id=str(message.id),
        channel=room.channel,
        author=author,
        time=message.created_at.timestamp(),
        answers=str(reference.message_id) if reference and reference.message_id else UNSET,
        name=name,
        to=to,
        server=room.server,
        parent=room.parent,
        discord=True,
        from_bot=from_bot,
        told=Mark.TOLD if addressed else None,
        title=", ".join(getattr(each, "name", "") for each in places if each),
        quoted=quoted,
        quotes_bot=quotes_bot,
        quoted_at=quoted_at,
        enclosed=_enclosed(message),
        edited=message.edited_at.timestamp() if message.edited_at else 0,
    ), addressed


def read_page(
    found: Iterable[discord.Message], room: Room, me: discord.Member, bridges: Collection[int], answered: set[str]
) -> list[Message]:
    """A page of history, given newest first and returned oldest first, with what was said to the bot marked so.

    `answered` carries to the next page the ids that the bot replied to. One that does not name it was a follow-up.
    """
    page = []
    for each in filter(is_talk, found):
        message = read(each, room, me, bridges)[0]
        if each.author.id == me.id and message.answers:
            answered.add(message.answers)
        told = message.told or (Mark.PERSONAL if message.id in answered else None)
        answered.discard(message.id)
        page.append(replace(message, told=told))
    return page[::-1]


def read_reaction(event: discord.RawReactionActionEvent, member: discord.Member, room: Room) -> Message:
    """A reaction as a message of one emoji, which answers the message that it is on."""
    return Message(
        str(event.emoji),
        id=reaction_id(event),
        channel=room.channel,
        author=str(member.id),
        time=discord.utils.utcnow().timestamp(),
        answers=str(event.message_id),
        name=member.display_name,
        to=Mark.REACTION,
        server=room.server,
        parent=room.parent,
        discord=True,
    )


def reaction_id(event: discord.RawReactionActionEvent) -> str:
    """Discord gives a reaction none."""
    return f"{event.message_id}/{event.user_id}/{event.emoji.id or event.emoji.name.encode().hex()}"


def _enclosed(message: discord.Message) -> str:
    """The words of its files, stickers, embeds and poll, and of what it forwards."""
    forwards = message.message_snapshots
    parts: list[str | None] = [each.content for each in forwards]
    if forwards and message.reference:
        parts.append(message.reference.jump_url)  # for a request for secrecy that is about it
    carriers: list[discord.Message | discord.MessageSnapshot] = [message, *forwards]
    for each in carriers:
        for file in each.attachments:
            parts += [_NAME_BREAKS.sub(" ", file.filename), file.title, file.description]
        parts += [_NAME_BREAKS.sub(" ", sticker.name) for sticker in each.stickers]
        # Beside a member's own words, an embed is a link's preview, which often says "Log in".
        for embed in () if each is message and message.content and not message.author.bot else each.embeds:
            parts += [embed.author.name, embed.title, embed.description, embed.footer.text]
            parts += [part for field in embed.fields for part in (field.name, field.value)]
    if message.poll:
        parts += [message.poll.question, *(answer.text for answer in message.poll.answers)]
    return " | ".join(part.strip() for part in parts if part)[:MAX_TEXT]


def _speaker(message: discord.Message, bridges: Collection[int]) -> tuple[str, str, str, bool]:
    """Its author, name, text and whether a bot said it. What a bridge relays belongs to the person relayed."""
    sender, text = message.author, message.content.strip()
    bridge = next((found for found in (message.application_id, sender.id, message.webhook_id) if found in bridges), 0)
    if not bridge:
        return str(sender.id), sender.display_name, text, sender.bot or message.webhook_id is not None
    if found := relayed(text):
        name, text = found
    elif message.webhook_id:
        name = sender.name
    else:
        return str(sender.id), sender.display_name, text, True
    return f"{bridge}/{name.casefold()}", name, text, False


def _without_bot(text: str, me: discord.Member) -> tuple[str, str, bool]:
    """The text without a mention or name of the bot at either end, the name if it stood first, and if there was any."""
    # Discord offers the bot's own role beside the bot itself, under the same name, and people pick either.
    mentions = "|".join([f"<@!?{me.id}>", *(f"<@&{role.id}>" for role in me.roles if role.managed)])
    names = "|".join(map(re.escape, sorted({me.display_name, me.name}, key=len, reverse=True)))
    # `mynah.py`, `/mynah help` and `mynah-bot` speak of something else.
    bot = rf"(?i:{mentions}|(?<![\w@#/.:!-])@?(?:{names})(?![\w/@-]|[.:]\w))"
    if not re.search(bot, text):
        return text, "", False
    opening = re.match(rf"(?:{bot}(?!['’])[,:;!?.]*\s*)+", text)
    text = text[opening.end() :] if opening else text
    # What is left keeps its closing mark: "how are you, mynah?" is still a question.
    text = re.sub(rf",? ?{bot} ?([.!?]*)$", r"\1", text)
    return text.strip(), me.display_name if opening else "", True


def _word(tag: re.Match[str], message: discord.Message, me: discord.Member) -> str:
    """One word for a tag. The brain repeats no word that starts with @, so all that is not public gets one."""
    if tag["command"]:
        return f"/{tag['command']}"
    sign, name = "@", "time" if tag[0].startswith("<t") else "channel"
    if tag["kind"] == "#":
        channel = me.guild.get_channel(int(tag["id"]))
        if channel and (room := room_of(channel)) and not room.audience:
            sign, name = "#", channel.name
    elif tag["kind"] == "@&":
        role = me.guild.get_role(int(tag["id"]))
        name = role.name if role else "role"
    elif tag["kind"]:
        # The user name, because history comes without nicknames and must read as the live message did.
        user = discord.utils.get(message.mentions, id=int(tag["id"]))
        name = user.name if user else "someone"
    if sign == "@":
        name = "_".join(re.findall(r"\w+", name)) or "someone"
    before, after = tag.string[tag.start() - 1 : tag.start()], tag.string[tag.end() : tag.end() + 1]
    return f"{' ' * (before.isalnum() or before == '>')}{sign}{name}{' ' * after.isalnum()}"
