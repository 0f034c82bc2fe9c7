"""What is never learned: whole messages that are commands or hold secrets, and spans that are not talk."""

import re
import unicodedata

from brain.text.tokens import HOLE

_COLOURS = re.compile(r"\x03(?:\d\d?(?:,\d\d?)?)?|\x04(?:[0-9a-fA-F]{6})?|\x1b\[[0-9;?]*[A-Za-z]|\x01ACTION ")
_BREAKS = re.compile(r"\r\n?|[\v\f\x85\u2028\u2029]")
_UNSEEN = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff]"
)
_COMMAND = re.compile(r"[!$%?;~&]{1,2}[^\W\d]|[./][^\W\d][\w-]*(?:\s|$)")
_MARKUP = re.compile(
    r"```.*?(?:```|\Z)|\|\|.+?\|\||^>>> .*|^> [^\n]*|^(?:\[[\d:]+\] )?<[ @+]?[\w\[\]|^`-]+> [^\n]*",
    re.DOTALL | re.MULTILINE,
)
_LINK = re.compile(
    r"\[[^\]\n]{0,200}\]\(<?https?://[^\s)]*\)"
    r"|<?\b(?:[a-z][a-z0-9+]{1,15}://|www\.|magnet:\?)[^\s\u3000-\u9fff\uff00-\uffef]+"
    r"|(?<![\w@./-])(?:[\w-]{1,63}\.){1,5}(?:(?:com|org|net|gov|edu)\b(?!\.\w)(?:/\S*)?|[a-z]{2,3}/\S+)",
    re.IGNORECASE,
)
_MAYBE_LINK = re.compile(r"://|:\?|\.(?i:com|org|net|gov|edu|[a-z]{2,3}/|(?<=www\.))")
_MAYBE_IP = re.compile(r"\.\d{1,3}\.\d|:[0-9a-fA-F]{0,4}:")
_IP = re.compile(
    r"(?<![\w.-])(?:\d{1,3}\.){3}\d{1,3}(?![\w-]|\.\d)(?:[:/]\d+)?"
    r"|(?<![\w:])(?=[0-9a-f:]{0,9}\d)(?:(?:[0-9a-f]{1,4}:){7}|(?:[0-9a-f]{1,4}:){1,6}:(?:[0-9a-f]{1,4}:){0,5})"
    r"[0-9a-f]{1,4}(?![\w:])",
    re.IGNORECASE,
)
_RAW_MENTION = re.compile(r"<(?:@[!&]?|#)\d+>")
_CUSTOM_EMOJI = re.compile(r"<a?:\w+:\d+>")
_EMAIL = re.compile(r"[\w+-]@[\w-]{1,63}(?:\.[\w-]{1,63})*\.[^\W\d]{2}")
_NOT_DIGITS = bytes(byte for byte in range(256) if byte not in b"0123456789")
_FEWEST_DIGITS = 7
_NUMERIC_SECRET = re.compile(
    r"""(?<![\w.,+-])(?:
        \+\d(?:[ ().-]{0,2}\d){7,14}                        # international phone numbers
      | (?:1[ .-])?\(?\d{3}\)?[ .-]?\d{3}[ .-]\d{4} | \d{3}-\d{4} | [2-9]\d{9} | 1[3-9]\d{9}
      | \(?0[1-9](?:[ )/.-]{0,2}\d){8,10}                   # national ones
      | \d{4}(?:[ -]\d{4}){3}                               # cards
    )(?![\w-]|[.,]\d)""",
    re.VERBOSE | re.ASCII,
)
_LONG_RUN = re.compile(r"[\w+=-]{20,}", re.ASCII)
_RUN_MARKS = bytes(
    bool(_LONG_RUN.match(chr(byte) * 20)) for byte in range(256)
)  # 1 for a byte that such a run may hold
_KEY = re.compile(r"[0-9a-fA-F]{32}|^(?:gh[pousr]_|github_pat_|glpat-|[sr]k[-_]|xox[a-z]-|AKIA|AIza|eyJ|hf_)")
_CLASS_CHANGE = re.compile(r"(?=[a-z][A-Z]|[A-Za-z]\d|\d[A-Za-z])")
# A piece of each word below. The search is quick because few letters can start one.
_MAYBE_PASSWORD = re.compile(r"p(?:ass|w|in\b)|k(?:en|ey|serv)|c(?:ret|ontras)|fy|пароль|密码")
_PASSWORD = re.compile(
    r"""(?:pass(?:word|wd|phrase|code|wort)|\bpwd?|mot\ de\ passe|contraseña|пароль|密码)
            \s*(?:[:=：是]|(?:is|was|ist|est|es)\b|\ to\ \S*\d|\ \S*\d\S*$|\ [^.?!]{0,40}\bis:?\ \S*\d)\s*\S?
      | (?:\bpass|\bpin|token|secret|api[ _-]?key|_key)\s*(?:[:=]\s*\S|is\s+\S*\d)
      | (?:nickserv\s+(?:identify|register|ghost)|^identify)\s+\S+(?:\s+\S+)?$
      | private\ key-----""",
    re.VERBOSE,
)


def tidy(text: str) -> str:
    """Text with no control or colour codes, in one Unicode form."""
    if not text.isprintable():
        text = _UNSEEN.sub("", _BREAKS.sub("\n", _COLOURS.sub("", text))).replace("\t", " ")
    return (text if text.isascii() else unicodedata.normalize("NFC", text)).strip()


def is_command(text: str) -> bool:
    """Meant for a bot, such as `!roll`, `.seen ana` or `/join`; a path is not."""
    return text[:1] in "!$%?;~&./" and bool(_COMMAND.match(text))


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


def holds_secret(text: str) -> bool:
    """Whether it seems to hold a token, a password, an e-mail address or a phone number."""
    lower = text.lower()
    if ("@" in text and _EMAIL.search(text)) or (_MAYBE_PASSWORD.search(lower) and _PASSWORD.search(lower)):
        return True
    if "<" in text:
        text = _CUSTOM_EMOJI.sub("", text)
    letters = text.encode("ascii", "replace")  # bytes are searched many times faster
    digits = len(letters.translate(None, _NOT_DIGITS))
    if digits >= _FEWEST_DIGITS and _NUMERIC_SECRET.search(text):
        return True
    return digits > 0 and b"\1" * 20 in letters.translate(_RUN_MARKS) and any(map(_is_key, _LONG_RUN.findall(text)))


def _is_key(run: str) -> bool:
    # Random text keeps changing between capitals, small letters and digits; package names and identifiers do not.
    return bool(_KEY.search(run)) or len(_CLASS_CHANGE.findall(run)) >= max(6, len(run) / 4)
