"""What is never learned: whole messages that are commands, and spans that are not talk."""

import re
import unicodedata

from brain.text.lazy import lazily
from brain.text.tokens import HOLE

_COLOURS = lazily(re.compile, r"\x03(?:\d\d?(?:,\d\d?)?)?|\x04(?:[0-9a-fA-F]{6})?|\x1b\[[0-9;?]*[A-Za-z]|\x01ACTION ")
_BREAKS = re.compile(r"\r\n?|[\v\f\x85\u2028\u2029]")
_UNSEEN = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff]"
)
_COMMAND = re.compile(
    r"""(?=[A-Za-z]{0,5}+[!$%?;~&./+=>,-])(?:    # a quick look, at which most lines fail
        [!$%?;~&]{1,2}[^\W\d] | !\d+[a-z] | [./][^\W\d][\w-]*(?:\s|$)
      | (?!(?i:hi|yo|no|oh|ah|ha|ok|so|hm|eh|ja|si|ty|go|me|ya)!)[A-Za-z]{1,2}![a-z]{2,}(?:\s|$)    # t!daily
      | [a-z][?$][a-z]{3,}(?:\s|$)
      # These prefixes also start lists, options and quotations, so they count only before a well-known command.
      | (?:[-+=>,]|>>|\+\+|[a-z]{1,2}[.>]|[a-z]{3,5}!)
        (?:play|skip|queue|np|nowplaying|lyrics|shuffle|daily|weekly|rank|leaderboard|lb|bal|balance|profile|inv
          |beg|hunt|slots|coinflip|8ball|roll|meme|avatar|userinfo|serverinfo|purge|mute|unmute|ban)(?:\ |$)
      | (?:[-+=>,]|>>|[a-z]{1,2}\.)
        (?:help|stop|pause|resume|join|leave|loop|ping|work|level|stats|info|clear|volume\ \d+)$
      | -p\ https?:)""",
    re.VERBOSE,
)
_MARKUP = lazily(
    re.compile,
    r"```.*?(?:```|\Z)|\|\|.+?\|\||^>>> .*|^> [^\n]*|^(?:\[[\d:]+\] )?<[ @+]?[\w\[\]|^`-]+> [^\n]*",
    re.DOTALL | re.MULTILINE,
)
_LONG_DOMAINS = (
    "gifts?|link|info|chat|site|online|shop|store|club|live|page|social|games?|click|invite|media|space|cloud|tech|wiki"
    "|news|blog|zone|world|group|team|party|promo|money|cash|free|codes|download|stream|video|website|community|network"
)
_LINK = lazily(
    re.compile,
    r"\[[^\]\n]{0,200}\]\(<?https?://[^\s)]*\)"
    r"|<?\b(?:[a-z][a-z0-9+]{1,15}://|www\.|magnet:\?)[^\s\u3000-\u9fff\uff00-\uffef]+"
    r"|(?<![\w@./-])(?:[\w-]{1,63}\.){1,5}(?:(?:com|org|net|gov|edu)\b(?!\.\w)(?:/\S*)?"
    rf"|(?:[a-z]{{2,3}}|{_LONG_DOMAINS})/\S+)",
    re.IGNORECASE,
)
_MAYBE_LINK = re.compile(r"://|:\?|\.(?i:com|org|net|gov|edu|[a-z]{2,9}/|(?<=www\.))")
_MAYBE_IP = re.compile(r"\.\d{1,3}\.\d|:[0-9a-fA-F]{0,4}:")
_IP = lazily(
    re.compile,
    r"(?<![\w.-])(?:\d{1,3}\.){3}\d{1,3}(?![\w-]|\.\d)(?:[:/]\d+)?"
    r"|(?<![\w:])(?=[0-9a-f:]{0,9}\d)(?:(?:[0-9a-f]{1,4}:){7}|(?:[0-9a-f]{1,4}:){1,6}:(?:[0-9a-f]{1,4}:){0,5})"
    r"[0-9a-f]{1,4}(?![\w:])",
    re.IGNORECASE,
)
_RAW_MENTION = re.compile(r"<(?:@[!&]?|#)\d+>")

SPAN_CUES = (*">/0123456789", "```", "||", ":?", ".com", ".org", ".net", ".gov", ".edu", "www.")
"""`cut_spans` changes no ASCII text without one. An import asks it of no other, so keep it so."""


def tidy(text: str) -> str:
    """Text with no control or colour codes, in one Unicode form."""
    if not text.isprintable():
        text = _UNSEEN.sub("", _BREAKS.sub("\n", _COLOURS.sub("", text))).replace("\t", " ")
    return (text if text.isascii() else unicodedata.normalize("NFC", text)).strip()


def is_command(text: str) -> bool:
    """Meant for a bot, such as `!roll`, `.seen ana`, `t!daily` or `-skip`; a path or an option is not."""
    return _COMMAND.match(text) is not None


def cut_spans(text: str) -> str:
    """Put a hole where there was a link, an IP address, a code block, a spoiler or a quotation."""
    # Most lines hold none of these, so each pattern stands behind a quick look.
    if ">" in text or "```" in text or "||" in text:
        text = _RAW_MENTION.sub("@someone", _MARKUP.sub(HOLE, text))
    if "." in text or ":" in text:
        if _MAYBE_LINK.search(text):
            text = _LINK.sub(HOLE, text)
        if (text.count(".") > 2 or text.count(":") > 1) and _MAYBE_IP.search(text):
            text = _IP.sub(HOLE, text)
    return text
