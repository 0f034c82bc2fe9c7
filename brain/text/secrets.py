"""Recognising what plainly is a secret: passwords and codes by their labels, numbers and keys by their form."""

import re
from itertools import pairwise

from brain.text.labels import ADDRESSES, CREDENTIAL_PAIRS, CREDENTIALS, DELICATE, LOCKS
from brain.text.lazy import lazily
from brain.text.numerals import with_codes_as
from brain.text.tokens import HOLE, fold, plain_words, tokenize

_EMAIL = re.compile(r"[\w+-]@[\w-]{1,63}(?:\.[\w-]{1,63})*\.[^\W\d]{2}")
_MAYBE_SPELLED = re.compile(r"t(?:[\]) ](?<=dot.)|[\])](?<=[\[(]at.))")
_SPELLED_EMAIL = lazily(  # its domain may have been cut out as a link
    re.compile,
    rf"""\w\ ?[\[(]at[\])]\ ?(?:{HOLE}|[\w-]{{2,63}}(?:\.|\ ?[\[( ]dot[\]) ]\ ?)[a-z]{{2}})
      | \w(?:\ at\ |@)[\w-]{{2,63}}\ ?[\[( ]dot[\]) ]\ ?(?:com?|org|net|edu|io|de|fr|nl|ru|uk)\b""",
    re.VERBOSE,
)

# After a word's first letter. An alternative that begins with a letter is passed over far sooner than with a test.
_FIRST = r"(?<![^\W_].)"
# Words that only ever mean a password. Each holds a piece that is in one of the quick looks.
_PASSWORD = rf"""(?:
    pass[ ]?(?:word|phrase|code|wort|ord)|passwd(?<!/passwd)|pas+w(?:or|ro|r)d|p[a4@*][s5$]{{2}}w[o0]rd
  | p{_FIRST}(?:(?<!\$p)wd?|/w|sw)|m{_FIRST}dp|s{_FIRST}enha|h{_FIRST}(?:as[lł]|esl)o|[sş]{_FIRST}ifre(?:m|si)?
  | kennwort|mot\ de\ passe|contrase[nñ]a|wachtwoord|l[oö]senord|salasana|adgangskode|jelsz[oó]|kata\ sandi|mật\ khẩu
  | парол[ья]|κωδικός|密[码碼]|口令|パスワード|暗証番号|비밀번호|비번|كلمة\ (?:المرور|السر)|סיסמה|पासवर्ड|รหัสผ่าน
)(?![a-zа-я])"""
_MAYBE_LABEL = re.compile(  # each piece starts at a rare letter, which makes the search quick
    r"p(?:as(?:w|s(?:[^a-z ]|[wpco]| (?:[^a-z]|wor|phr|code|ord)|e(?<=de passe)))|[s/]?w|(?<=mdp)|hrase"
    r"|[a4@*][s5$]{2}w)"
    r"|wo(?:r(?:t(?!h)|ds(?<=[dy] words))|ord)|k(?:e[yn][\"' ]?[-:=]|ey is|ode|ata s)"
    r"|f(?:re(?<=sifre)|y (?<=identify )|i(?<=wifi)|i(?<=wi-fi))"
    r"|v (?<=serv )|z(?<=jelsz)|c(?:re(?:t|ds|dent)|ontras)"
)
_MAYBE_S = re.compile(r"s(?:en(?:ha|ord)|lo\b|ana\b| (?<=\bns ))")
_MAYBE_OTHER = lazily(re.compile, r"sło|şifre|lösen|khẩu|парол|κωδ|密|口令|パスワ|暗証|비밀|비번|كلمة|סיסמ|पासव|รหัส")
_IS = r"(?:\b(?:is|was|ist|lautet|est|es|era|é|è|je|är|er|adalah|là|это)\b|'s\b|[是为為は는은])"
_SIGN = r"(?:=>|[:=](?![()]|[pd](?:\s|$))|->|→)"  # but no emoticon
_WRAP = r"""(?:[\s*_`"~\])]|'(?!s\b)){0,6}+"""  # Markdown and quotation marks
# Letters with digits, or four digits; but no version, unit or well-known name of a standard.
_CODE = r"""(?<![a-z0-9./-])
    (?!(?:sha|md|rsa|aes|wpa|x86|amd|arm|utf|win|ext|fat|base|i[36]|0x)[\d_-]+\b|\d+(?:bit|[kmg]b?)\b)
    (?:(?=[a-z!@\#$%&*_-]{0,30}\d)[a-z0-9!@\#$%&*_-]{6,64}+|\d{4,5})(?![a-z0-9/]|[.:]\w)"""
_ORDINARY = r"""(?:
    not?|the|an?|my|your|it|that|this|what|in|on|for|to|too|so|still|also|just|only|always|never|now|wrong|right|ok|fine
  | (?:in)?correct|(?:in)?valid|blank|empty|same|set|being|there|bad|good|weak|strong|\w+(?:ed|ly)|falsch|nicht|pas
)\b"""
_LABELLED_PASSWORD = lazily(
    re.compile,
    rf"""{_PASSWORD}(?:
            {_WRAP}{_SIGN}\s*\S                                       # password: swordfish
          | {_WRAP}{_IS}\s*+(?!{_ORDINARY})[^\s?,.]                   # password is swordfish
          | \ [^.?!,\n]{{0,40}}?(?:{_SIGN}|{_IS})\s*+(?!{_ORDINARY})[^\s?]{{4,64}}$   # password for the wifi: swordfish
          | (?:\ to|\ -)?\ ["'`“][^\s"'`”]{{4,64}}["'`”]              # password "swordfish"
          | [^?\n]{{0,40}}?{_CODE}                                    # password, if you need it, otter42
        )
      | pass(?<![a-z]pass){_WRAP}(?!->){_SIGN}\s*\S""",
    re.VERBOSE,
)
# A word with no digit is a value only where a statement puts one, and only if it is none that talk of passwords uses.
_EVERYDAY = rf"""(?:{_ORDINARY}|(?:
    \w+(?:ing|[ai]ble|tions?|ment|less|ful|ous|ive)|\w+'\w+|(?:some|any|every|no)\w+|th(?:e[nmy]|ere|ese|ose|ough|anks)
  | here|again|back|first|once|twice|yet|else|either|instead|anyway|before|after|please|itself|works?|fails?|which|when
  | where|with|from|then|change|reset|prompt|manager|field|file|box|dialog|screen|page|policy|hash|login|access|recovery
  | length|entry|auth|stuff|issue|problem|error|option|root|sudo|user|admin|account|username|password|default|long|short
  | simple|secure|safe|different|unknown|gone|lost|broken|down|slow|easy|hard|better|mine|yours|none|done|okay|internet
  | command|store|input|hashes|fields|wireless|ethernet|excellent|perfect|awesome|horrendous|rubbish|garbage
  | offline|online|inconsistent|free
)\b)"""
_VALUE = rf"(?<![^\s:/*_`\"'])(?!{_EVERYDAY})[^\W\d_][^\s?,]{{3,63}}+(?<![:)])"
_END = r"[ \t]*(?:$|\n|[,;(]|[:;]-?[)dp])"
_LINK = rf"(?:{_SIGN}|{_IS}|\b(?:be|to)\b)(?:\ (?:just|now|still|simply|actually|literally|always))?"
_OWNER = r"(?:\ (?:for|to|of|on|at)(?:\ [\w'.-]+){1,3}?)?"
_LABELLED_WORD = lazily(
    re.compile,
    rf"""{_PASSWORD}(?:{_OWNER}(?:\ (?:should|will|would|must))?{_WRAP}{_LINK})?{_WRAP}{_VALUE}{_END}   # pw otter
      | (?:^|[\n.,!]\ ?){_VALUE}\ (?:is|was)\ (?:the|my|our|your|his|her|their)\ (?:\w+\ ){{0,2}}{_PASSWORD}
      | \b(?:
        (?:login|creds|credentials){_OWNER}{_WRAP}(?:{_SIGN}|{_IS}|are\b)?{_WRAP}
            [\w.-]{{2,32}}+(?:\ /\ |:|(?<=admin)/){_VALUE}{_END}                                    # login ana / otter
      | (?:login|creds|credentials){_OWNER}(?:
            {_WRAP}{_SIGN}{_WRAP}(?=[^\s/]{{8}}){_VALUE}                                             # login: otterden
          | {_WRAP}(?:{_SIGN}|{_IS}|are\b)?{_WRAP}(?!{_EVERYDAY})[\w.-]{{2,32}}+\ /\ (?!{_ORDINARY})[^\s?,]{{8,64}}+
        ){_END}
      | (?:wi-?fi(?:\ key)?|(?:network|wlan|wpa2?)\ key){_WRAP}(?:{_SIGN}|{_IS}){_WRAP}(?=\S{{8}}){_VALUE}{_END}
      | (?:recovery|seed|wallet|backup|secret|mnemonic)\ (?:phrase|words){_OWNER}{_WRAP}(?:{_SIGN}|{_IS}|are\b)?
            (?:[\s\d.,)"`]{{1,8}}+(?!(?:the|and|that|you|for|with)\b)[a-z]{{3,8}}\b){{6}}
      )""",
    re.VERBOSE,
)
_PASSWORD_AFTER = lazily(
    re.compile, rf"{_CODE}{_WRAP}(?:{_IS}|as\b|for\b|<-+|\()[^.?!\n]{{0,25}}?{_PASSWORD}", re.VERBOSE
)
_SET_TO = rf"""["']?\s?(?!=>){_SIGN}\s?[^\s=]"""
_SERVICE, _ARGUMENTS = "(?:id|identify|login|auth|register|ghost|recover|regain|release)", r"\s+\S+(?:\s+\S+)?$"
_SETTING = lazily(
    re.compile,
    rf"""_(?:key|token){_SET_TO} | api[ -]?key{_SET_TO} | secret{_SET_TO} | token=\w | token:\ [\w.-]{{10}}
      | serv\ {_SERVICE}{_ARGUMENTS} | ns(?<!\wns)\ {_SERVICE}{_ARGUMENTS} | identify(?<![\s\S]identify){_ARGUMENTS}
      | private\ key-----""",
    re.VERBOSE,
)
# These two are searched for with the text's own capitals.
_ACCOUNT = lazily(
    re.compile,
    r"""\b(?:mysql|mariadb)[\w-]*\ (?:[^\n]{0,80}\ )?-p(?!ort\b)[^\s.,?)-]\S{2} | \bsshpass\ -p\ ?\S
      | \bcurl\ (?:[^\n]{0,80}\ )?(?:-u|--user)\ ?["']?[\w.-]+:[^\s$]{4}
      | \b(?i:use|try|(?:log|sign)\ ?in\ (?:with|as))\ ["'`]?(?:admin|root):(?!root\b|users\b)\w\S{4}""",
    re.VERBOSE,
)
_CODE_KINDS = "[Gg]uard 2[Ff][Aa] [Vv]erification [Ll]ogin [Bb]ackup [Rr]ecovery [Ss]ecurity [Aa]ccess [Dd]oor [Gg]ate"
_OF_A_KIND = "|".join(rf"(?<=\b{kind} code)" for kind in _CODE_KINDS.split())
_LETTER_CODE = lazily(re.compile, rf'code(?:{_OF_A_KIND})(?: is|:)? [*`"]{{0,2}}[A-Z][A-Z0-9]{{4,9}}\b(?! [A-Z]{{2}})')

# Words that have other meanings too, and so count only before something that looks like a code.
_MAYBE_CODE = re.compile(
    r"p(?:in(?!g)|ass|uk|arola|(?<=otp))|c(?:[oó]d[ei]|v[vc]|omb|lave|re[dt])|k(?:ey(?!b)|en|od)|2fa|login|wi-?fi|ssn"
    r"|lock|pens? (?:with|using|the|my|our|it)|fe(?<=safe)"
)
_DIALLED = r"\#?\d(?:[lr]?[ ,:./-]{0,2}\d){2,11}+[lr]?(?!\w)"  # even if it looks like a year, a time or a date
_CLAUSE_END = r"(?!\ (?!(?:and|but|or|so|if|now|then|btw|i|by|from|on|at|in|until)\b)[a-z])"  # `with 300 guests`
_LABELLED_CODE = lazily(
    re.compile,
    rf"""(?<![a-z])(?:
        (?:pass|pin|puk|otp|2fa|token|secret|key|login|creds|credentials|clave|parola|wi-?fi|combination|combo|ssn)
            (?:\ (?:code|number|for(?:\ \w+){{1,3}}))?{_WRAP}(?:{_SIGN}|{_IS}){_WRAP}(?:\S{{1,32}}\ ?[/:]\ ?)?{_CODE}
      | (?:pass(?!\ \d+\b)|pin|puk|otp|2fa|clave|login)\ (?:to\ )?(?:{_CODE}|\d{{3}}\ \d{{3}}\b)
      | cv[vc]2?{_WRAP}(?:{_SIGN}|{_IS})?\s*\d{{3,4}}\b
    )
    | (?=[ck][oó]d)
        (?<!error\ )(?<!exit\ )(?<!status\ )(?<!return\ )(?<!key\ )(?<!fehler)(?<!error)(?<!op)(?<!uni)(?<!key)
        (?:[ck]ode?|c[oó]digo|codice)(?:\ (?:for|to|de|da|du|für)(?:\ \w+){{1,3}})?
        {_WRAP}(?:{_SIGN}|{_IS}){_WRAP}\#?(?:\d{{4,8}}|\d{{3}}[ -]\d{{3}})(?![\w-]|[.,]\d)
    | (?:door|gate|alarm|safe|lock|garage|entry|access|security|verification|login|backup|recovery|pin|2fa|sms)
        [ -]?code\ (?:{_CODE}|{_DIALLED})
    | \b(?:(?:pad|bike\ |door\ )lock|(?:the|my|our)\ (?:lock|safe)|locker|keypad|(?:lock|safe|door|gate)\ ?code)
        (?:\ comb(?:o|ination))?{_OWNER}{_WRAP}
        (?:{_SIGN}|{_IS}|takes\b|(?<=combo\ )|(?<=combination\ )){_WRAP}{_DIALLED}
    | \b(?:open|unlock)s?\ (?:(?:it|the\ \w+)\ )?(?:with|using)\ {_DIALLED}{_CLAUSE_END}
    | (?<![\w.:-]){_DIALLED}\ (?:open|unlock)s\ (?:the|my|our|it)\b""",
    re.VERBOSE,
)
_OTHER_CODE = lazily(
    re.compile,
    r"(?:(?<!\w)(?:пин|код(?! ошибки))(?: \w+){0,3}|[验驗][证證][码碼]|認証コード|인증번호)"
    r"\W{0,3}[是は는]?\s*\d{4,8}(?!\d)",
)

_LOCK = r"(?:(?:pad)?lock(?:er|box)?|safe|keysafe|keypad|vault|alarm|door|gate|garage|shed|buzzer|entry|access|unlock)"
_MAYBE_NAMED = re.compile(r"p(?:in|ass|hrase)|c(?:v[vc]|ode|omb)|komb|geheim|word|number")
_NAMED_CODE = lazily(
    re.compile,
    rf"""\b(?: (?-i:PINs?) | pin\ ?(?:code|number)s? | cv[vc] | geheimzahl | (?:tür|tor|zahlen)-?(?:code|kombination)
      | (?:the|my|our|your|\w+'s)\ (?:\w+\ ){{0,2}}pin(?='s|\ (?:is|was|for)\b|\W*$)
      | (?:what(?:'?s|\ is)|knows?|forgot)\ (?:the|your|our)\ (?:code|combo|combination|pass)
        (?=\W*$|\?|\ (?:to|again)\b)
      | (?:has|needs)\ a\ (?:new\ )?(?:code|combination|pin)(?=[.!,]|$) | magic\ word | pass-word
      | (?<!\bi\ )(?<!\bto\ )pass(?=\ (?:is|was)\ \w+\W*$|\ ?[:=]\ ?\w)
      | {_LOCK}(?:'s)?[ -]?(?:code|combo|combination|pin)s?
      | (?:code|combo|combination|pin|number)s?\ (?:for|to|of|on)\ (?:\w+\ ){{0,3}}{_LOCK}
      | (?:recovery|seed|wallet)\ (?:words|phrase)
    )\b""",
    re.VERBOSE | re.IGNORECASE,
)

_PAIRS = frozenset(tuple(tokenize(pair)) for pair in CREDENTIAL_PAIRS)
_OTHER_LABELS = LOCKS | ADDRESSES | DELICATE
_LABEL_STARTS = frozenset(
    word for label in (*CREDENTIALS, *CREDENTIAL_PAIRS, *_OTHER_LABELS) for word in plain_words(label)[:1]
)

_CUSTOM_EMOJI = re.compile(r"<a?:\w+:\d+>")
_FEWEST_DIGITS = 7
_MANY_DIGITS = re.compile(r"\d(?:[ ()/.-]{0,2}\d){6}")
_PHONE = lazily(
    re.compile,
    r"""(?<![\w.,+-])(?:
        \+\d(?:[ ().-]{0,2}\d){7,14}                        # international
      | (?:1[ .-])?\(?\d{3}\)?[ .-]?\d{3}[ .-]\d{4} | \d{3}-\d{4} | [2-9]\d{9}      # North America, India
      | 1[3-9]\d(?:[ -]?\d{4}){2}                           # China
      | \(?0{1,2}[1-9](?:[ )/.-]{0,2}\d){8,11}              # wherever a number starts with 0
      | \(?\d\d\)?\ ?9\d{4}-\d{4}                           # Brazil
      | [78][ -]?\(?9\d\d\)?[ -]?\d{3}[ -]?\d\d[ -]?\d\d    # Russia
      | [6-9]\d{4}[ -]\d{5} | [67]\d\d\ \d\d\ \d\d\ \d\d    # India, Spain
      | \d{3}-\d\d-\d{4} | \d{3}\.\d{3}\.\d{3}-\d\d         # the identity numbers of the US and Brazil
      | [1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx]       # and of China
      | \d{4}(?:[ -]\d{4}){3}                               # a card, even if mistyped
    )(?![\w-]|[.,]\d)""",
    re.VERBOSE | re.ASCII,
)
_CALL_ME = lazily(
    re.compile,
    r"(?:\b(?:phone|tel|telefon[eo]?|tel[eé]fono|mobile|handy|whatsapp|(?:call|text) me|my number)\b"
    r"|电话|手机|電話|телефон)"
    r"\D{0,16}\d(?:[ ().-]{0,2}\d){7,14}(?!\d)",
)
_CARD = lazily(
    re.compile, r"(?<![\w.])(?:[2-6]\d{3}(?:[ .-]{0,2}\d{4}){3}|3[47]\d\d[ -]?\d{6}[ -]?\d{5}|62\d{17})(?!\w)", re.ASCII
)
_IBAN = lazily(re.compile, r"\b[a-z]{2}\d\d(?: ?[a-z0-9]{4}){2,7}(?: ?[a-z0-9]{1,3})?\b", re.ASCII)
_SHORTEST_IBAN = 15

# A code is private until a second person uses it, so a list of guesses would free them wholesale.
_ANY_CODE = re.compile(r"\d{4,}|(?<![^\W_])(?=[a-z]*+\d)(?=\d*+[a-z])[a-z\d]{4,}", re.ASCII)
_MOST_CODES = 4

_LONG_RUN = re.compile(r"[\w+=-]{20,}", re.ASCII)
_KEY = lazily(
    re.compile,
    r"[0-9a-fA-F]{32}|^(?:gh[pousr]_|github_pat_|glpat-|[sr]k[-_]|xox[a-z]-|AKIA|AIza|eyJ|hf_|npm_)"
    r"|^[A-Z0-9]{5}(?:-[A-Z0-9]{5}){3,}$",  # a product key
)
_CLASS_CHANGE = re.compile(r"(?=[a-z][A-Z]|[A-Za-z]\d|\d[A-Za-z])")

# Bytes are searched many times faster than text. Each becomes a digit, another character of a key, or a space.
_DIGIT, _KEY_MARKS = b"0", b"a" * 20
_MARKS = re.sub(rb"[^0a]", b" ", re.sub(rb"[A-Za-z_+=-]", b"a", re.sub(rb"\d", _DIGIT, bytes(range(256)))))
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {0xA0: " ", 0x202F: " ", 0x2013: "-", 0x2019: "'"}
_WIDE = re.compile("[\uff10-\uff5e\xa0\u202f\u2013\u2019]")

SECRET_CUES = (
    *("pass", "pasw", "psw", "pw", "p/w", "mdp", "phrase", "wort", "words", "woord", "key", "ken", "kode", "kata s"),
    *("sifre", "identify ", "wifi", "wi-fi", "serv ", "jelsz", "cret", "cred", "contras", "senha", "senord", "slo"),
    *("sana", "ns ", "login", " -p", "curl ", "admin:", "root:", "code", "pin ", "comb", "dot", "(at", "[at"),
    *("$w", "$sw", "*ssw"),
    *"@0123456789",
)
"""No ASCII text gets past a quick look in `holds_secret` without one. An import asks it of no other, so keep it so."""


def holds_secret(text: str) -> bool:
    """Whether it seems to hold a password, a code, a key, an e-mail address, or a phone, card or account number.

    A list of many long numbers or codes counts too.
    """
    plain = text.isascii()
    if not plain and _WIDE.search(text):
        text = text.translate(_NARROW)
    lower = text.lower()
    labelled = _MAYBE_LABEL.search(lower) or _MAYBE_S.search(lower) or (not plain and _MAYBE_OTHER.search(lower))
    if labelled and (_LABELLED_PASSWORD.search(lower) or _SETTING.search(lower)):
        return True
    if (labelled or "login" in lower) and _LABELLED_WORD.search(lower):
        return True
    if (" -p" in text or "curl " in text or "admin:" in text or "root:" in text) and _ACCOUNT.search(text):
        return True
    if "code" in lower and _LETTER_CODE.search(text):
        return True
    if ("code" in lower or "pin " in lower or "comb" in lower) and _has_spelled_code(lower):
        return True
    if "@" in text and _EMAIL.search(text):
        return True
    if _MAYBE_SPELLED.search(lower) and _SPELLED_EMAIL.search(lower):
        return True
    if "<" in text:
        text = _CUSTOM_EMOJI.sub("", text)
    marks = text.encode("ascii", "replace").translate(_MARKS)
    if not (digits := marks.count(_DIGIT)):
        return False
    if labelled and _PASSWORD_AFTER.search(lower):
        return True
    if (_MAYBE_CODE.search(lower) and _LABELLED_CODE.search(lower)) or (not plain and _OTHER_CODE.search(lower)):
        return True
    if digits >= _FEWEST_DIGITS and _has_number(text.lower()):
        return True
    if digits > _MOST_CODES and len(set(_ANY_CODE.findall(text.lower()))) > _MOST_CODES:
        return True
    return _KEY_MARKS in marks.replace(_DIGIT, b"a") and any(map(_is_key, _LONG_RUN.findall(text)))


def names_secret(text: str) -> bool:
    """Whether it speaks of a password, a PIN or a lock's code, with its value or without."""
    return _names_secret(text, _words(text))


def has_label(text: str) -> bool:
    """Whether it `names_secret`, or speaks of a lock, an address or a delicate matter."""
    words = _words(text)
    return not _OTHER_LABELS.isdisjoint(words) or _names_secret(text, words)


def _names_secret(text: str, words: list[str]) -> bool:
    if words and not (CREDENTIALS.isdisjoint(words) and _PAIRS.isdisjoint(pairwise(words))):
        return True
    return bool((not text.isascii() or _MAYBE_NAMED.search(text.lower())) and _NAMED_CODE.search(text))


def _words(text: str) -> list[str]:
    """None if it plainly has no label, as a link is slow to split."""
    if text.isascii() and _LABEL_STARTS.isdisjoint(plain_words(text)):
        return []
    return [fold(token).removesuffix("'s") for token in tokenize(text)]


def _has_spelled_code(lower: str) -> bool:
    in_figures = with_codes_as(lower)
    return in_figures != lower and _LABELLED_CODE.search(in_figures) is not None


def _has_number(lower: str) -> bool:
    if not _MANY_DIGITS.search(lower):
        return False
    if _PHONE.search(lower) or _CALL_ME.search(lower):
        return True
    return any(map(_passes_luhn, _CARD.findall(lower))) or any(map(_starts_with_iban, _IBAN.findall(lower)))


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _starts_with_iban(found: str) -> bool:
    """By ISO 7064's remainder. Short words that follow an IBAN look like more of its groups."""
    groups = found.split()
    numbers = ("".join(groups[:end]) for end in range(1, len(groups) + 1))
    return any(
        len(number) >= _SHORTEST_IBAN and int("".join(str(int(sign, 36)) for sign in number[4:] + number[:4])) % 97 == 1
        for number in numbers
    )


def _is_key(run: str) -> bool:
    # Random text keeps changing between capitals, small letters and digits; package names and identifiers do not.
    return bool(_KEY.search(run)) or len(_CLASS_CHANGE.findall(run)) >= max(6, len(run) / 4)
