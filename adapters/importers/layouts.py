"""How each IRC client and bot lays out its log. A new one is a new row of `LAYOUTS`."""

from typing import NamedTuple

CLOCK = r"(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:\.\d+)?)?(?: ?(?P<half>[AaPp])[Mm])?"
ISO = r"(?P<iso>\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d)?)"
NICK = r"[~&@%+!]*(?P<nick>[\w\[\]\\`^{|}][^\s<>:]*)"
TEXT = r"(?:[ \t](?P<text>.*)|$)"
# Where something closes the name, it may hold spaces and colons, as those from bridges do.
SPEAKER = r"[~&@%+!]*(?P<nick>[\w\[\]\\`^{|}]\w{0,30}+[^\t<>]{0,80}?) *"
SPEECH = rf"< *{SPEAKER}(?::[#&][^\s>]+)?>{TEXT}"
ACTION = rf" ?\*[ \t]{NICK}{TEXT}"
NEVER = "(?!)"
NOTICE = r"-[^\s-]\S*- "
MASK = r"\([^\s@()]*@[^()]*\)"


class Layout(NamedTuple):
    """Regular expressions. All but `banner` match what follows the stamp."""

    name: str
    stamp: str
    event: str
    """Events as this writer marks them, which also tells it from writers with the same stamp."""
    banner: str = NEVER
    """A whole line without a stamp. It may hold the date."""
    speech: str = SPEECH
    action: str = ACTION
    continuation: str = NEVER
    shares_star: bool = False
    """Events look just like actions."""


# In order of preference, where two fit a log equally well.
LAYOUTS = (
    Layout("irssi", rf"{CLOCK}(?: |(?=<))", event=rf"-!- |{NOTICE}", banner=r"--- "),
    Layout(
        "weechat",
        rf"{ISO}\t",
        event=r"[^\w\t]*(?:\t|$)",
        speech=rf"<? ?{SPEAKER}>?(?:\t(?P<text>.*)|$)",
    ),
    Layout("znc", rf"\[(?=\d+:\d+:){CLOCK}\] ", event=rf"\*\*\* |{NOTICE}"),
    Layout("ubuntu", rf"\[(?!\d+:\d+:){CLOCK}\] ", event=NOTICE, banner=r"=== "),
    Layout(
        "hexchat",
        rf"(?P<month>[^\s\[]{{2,10}}) +(?P<day>[0-3]?\d) {CLOCK} ",
        event=r"[-<>*]\S*\t|\t",
        banner=r"\*{4} ",
        shares_star=True,
    ),
    Layout(
        "mirc",
        rf"\[{CLOCK}\] ",
        event=rf"\*\*\* |{NOTICE}|Session Ident|\* (?:\S+ {MASK}|(?:Joins|Parts|Quits): |Now talking |\S+ sets mode: "
        r"|\S+ is now known as |\S+ has (?:quit IRC|joined #|left #))",
        banner=r"Session (?:Start|Close|Ident|Time): |(?:Start|End) of \S+ buffer: |-$|\* ",
        shares_star=True,
    ),
    Layout(
        "eggdrop",
        rf"\[{CLOCK}\] ",
        event=rf"\S+ {MASK} (?:joined|left|got|returned)|Nick change: |\S+: mode change |Topic changed on "
        rf"|\S+ kicked from |Last message repeated |{NOTICE}",
        banner=r"\[[\d:]+\] --- ",
        action=rf"Action: {NICK}{TEXT}",
    ),
    Layout("limnoria", rf"{ISO}  ?", event=rf"\*\*\* |{NOTICE}"),
    Layout(
        "thelounge",
        rf"\[{ISO}\] ",
        event=rf"\*\*\* |{NOTICE}",
        continuation=r"\|(?: |$)",
    ),
    Layout(
        "thelounge-2",
        rf"\[{ISO}\] ",
        event=rf"\* \S+ (?:{MASK} )?(?:action|join|part|quit|nick|mode|kick|topic|notice|invite|ctcp|whois|motd|error"
        r"|topic_set_by|toggle|away|back|chghost|unhandled)(?: |$)",
        action=rf"\* {NICK} (?:{MASK} )?action{TEXT}",
    ),
    Layout("irc-untimed", "", event=rf"\*\*\* |-!- |=== |{NOTICE}|[-<]-[->] ", shares_star=True),
)

# What follows `* nick` in the events of HexChat, XChat and mIRC, in English.
STARRED_EVENT = (
    rf"{MASK}|is now known as \S+$|has (?:quit|left|joined)(?: IRC| [#&]\S*)?(?: \(.*)?$|Quit \(|has kicked \S+ from "
    r"|was kicked (?:by|from) |sets (?:modes?\b|(?:ban|quiet|exempt|invite) on |channel (?:limit|keyword) )"
    r"|(?:gives|removes) (?:channel (?:half-)?operator status|voice) (?:to|from) "
    r"|removes (?:(?:ban|quiet|exempt|invite) on |channel keyword|user limit)|(?:has changed the|changes) topic to"
    r"|(?:added to|deleted from|removed from) (?:notify|ignore) list|(?:is )?already in use|is (?:on|off)line \("
    r"|is away \(|invites you to join |has been idle |:"
)
# And the events that start with a plain word where an action has its nick.
STARRED_NOTICE = (
    r"(?:Now talking|Topic (?:for|is|set)|Set by|You(?:r|'re)? |Joins:|Parts:|Quits:|Disconnected|Connect(?:ed|ing|ion)"
    r"|Looking up|Attempting to|Rejoined|Retrieving|Loaded log|Channel [#&]|Received a|Cannot join|Users on|Notify:)"
)
