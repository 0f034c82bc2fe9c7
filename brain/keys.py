"""How a message is known again, in any brain and from any file."""

from hashlib import blake2b

from brain.message import Message

# A key starts with 15 bits that follow the calendar. Messages arrive in order of time, so their keys land side by
# side in SQLite's index, and a large brain learns as quickly as a small one.
_HASH_BITS = 48
_DAYS = 1 << 15
_TELLING_WORDS, _TELLING_BYTES = 4, 24
_BLANK = blake2b(digest_size=8)


def digest(text: str) -> int:
    """A stable 63-bit hash."""
    hashed = _BLANK.copy()  # quicker than making a new one
    hashed.update(text.encode("utf-8", "surrogatepass"))
    return int.from_bytes(hashed.digest()) >> 1


def discord_key(snowflake: str) -> int:
    hashed = digest(f"discord\0{snowflake}")
    return _dated(hashed, int(snowflake) >> _HASH_BITS) if snowflake.isdecimal() and len(snowflake) < 21 else hashed


def message_key(message: Message, repeat: int = 0) -> int:
    """`repeat` counts the messages before it in its file that are the same in every respect."""
    if message.key is not None:
        return message.key
    if message.discord and message.id:
        return discord_key(message.id)
    time = message.time
    moment = "" if time is None else round(time * 1000)
    hashed = digest(f"{message.channel}\0{message.id}\0{message.author}\0{moment}\0{repeat}\0{message.text}")
    return hashed if time is None else _dated(hashed, int(time // 86400))


def liked_key(reply: int) -> int:
    """The key of the copy that is kept of a liked reply."""
    return digest(f"liked\0{reply}")


def fingerprint(message: Message) -> int | None:
    """What is left of a learned log line's identity without its channel and date, which its file's path may give.

    It is tombstoned with the key, so that an erased line stays out when its log is piped in or has moved.
    """
    if not message.author or (message.id and message.id != key_id(message.key or 0)):
        return None
    clock = "" if message.time is None else int(message.time % 86400)
    return digest(f"line\0{message.author}\0{clock}\0{message.text}")


def wording(text: str) -> int | None:
    """All that a log has in common with a line that was heard live, whose id, author and time it may not give.

    None for a few words, which anyone may have said too.
    """
    return (
        digest(f"words\0{text}")
        if text.count(" ") >= _TELLING_WORDS - 1 or len(text.encode()) >= _TELLING_BYTES
        else None
    )


def key_id(key: int) -> str:
    """The id that an export gives to a message with none of its own."""
    return key.to_bytes(8).hex()


def _dated(hashed: int, day: int) -> int:
    return (day % _DAYS) << _HASH_BITS | hashed >> (63 - _HASH_BITS)
