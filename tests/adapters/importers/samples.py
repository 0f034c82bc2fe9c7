"""One invented conversation in every format, and helpers for reading files."""

import json
from datetime import UTC, datetime

from adapters.importers import find_sources
from brain.jsonl import load

TALK = [("ana", "is the café open?"), ("bo", "looks outside"), ("bo", "yes, <until> six")]

IRC = {
    "irssi": """--- Log opened Sat Mar 09 18:00:00 2024
18:00 -!- bo [~bo@example.org] has joined #lab
18:01 <@ana> is the café open?
18:02  * bo looks outside
18:02 -ChanServ(service@example.org)- welcome
18:03 < bo> yes, <until> six
--- Log closed Sat Mar 09 18:04:00 2024
""",
    "weechat": """2024-03-09 18:00:00\t-->\tbo (~bo@example.org) a rejoint #lab
2024-03-09 18:01:00\t@ana\tis the café open?
2024-03-09 18:02:00\t *\tbo looks outside
2024-03-09 18:02:30\t=!=\tirc: erreur
2024-03-09 18:03:00\tbo\tyes, <until> six
2024-03-09 18:04:00\t\t****  End of log  ****
""",
    "znc": """[18:00:00] *** Joins: bo (~bo@example.org)
[18:01:00] <ana> is the café open?
[18:02:00] * bo looks outside
[18:02:30] -feed- a new commit
[18:03:00] <bo> yes, <until> six
""",
    "ubuntu": """=== bo_ is now known as bo
[18:01] <ana> is the café open?
[18:02]  * bo looks outside
[18:03] <bo> yes, <until> six
""",
    "hexchat": """**** BEGIN LOGGING AT Sat Mar  9 18:00:00 2024

Mar 09 18:00:00 *\tNow talking on #lab
Mar 09 18:00:00 *\tTopic for #lab is: coffee
Mar 09 18:00:10 *\tbo (~bo@example.org) has joined
Mar 09 18:00:20 *\tChanServ gives channel operator status to ana
Mar 09 18:01:00 <ana>\tis the café open?
Mar 09 18:02:00 *\tbo looks outside
Mar 09 18:02:10 *\t[bo] idle 00:01:02
Mar 09 18:03:00 <bo>\tyes, <until> six
Mar 09 18:03:10 *\tana is now known as ana_
Mar 09 18:03:20 *\tbo has quit (Ping timeout)
""",
    "mirc": """Session Start: Sat Mar 09 18:00:00 2024
Session Ident: #lab
\x0303[18:00] * Now talking in #lab
\x0303[18:00] * Joins: bo (~bo@example.org)
\x0303[18:00] * ChanServ sets mode: +o ana
\x0301[18:01] <@ana> is the \x02café\x02 open?
\x0306[18:02] * bo looks outside
-
[18:02] bo is ~bo@example.org * Bo
-
[18:03] <+bo> yes, <until> six
\x0302[18:04] * bo (~bo@example.org) Quit (Leaving)
""",
    "eggdrop": """[18:00:00] bo (~bo@example.org) joined #lab.
[18:01:00] <ana> is the café open?
[18:02:00] Action: bo looks outside
[18:02:30] #lab: mode change '+o ana' by ChanServ!service@example.org
[18:03:00] <bo> yes, <until> six
""",
    "limnoria": """2024-03-09T18:00:00  *** bo <bo!~bo@example.org> has joined #lab
2024-03-09T18:01:00  <ana> is the café open?
2024-03-09T18:02:00  * bo looks outside
2024-03-09T18:03:00  <bo> yes, <until> six
""",
    "thelounge": """[2024-03-09T18:00:00.000Z] *** bo (~bo@example.org) joined
[2024-03-09T18:01:00.000Z] <@ana> is the café open?
[2024-03-09T18:02:00.000Z] * +bo looks outside
[2024-03-09T18:03:00.000Z] <+bo> yes, <until> six
""",
    "thelounge-2": """[2024-03-09 18:00:00] * bo (~bo@example.org) join
[2024-03-09 18:00:30] * ChanServ mode +o ana
[2024-03-09 18:01:00] <ana> is the café open?
[2024-03-09 18:02:00] * bo action looks outside
[2024-03-09 18:03:00] <bo> yes, <until> six
""",
    "irc-untimed": """*** bo has joined #lab
<ana> is the café open?
* bo looks outside
<bo> yes, <until> six
""",
}

RULE = "=" * 62
IDS = {"ana": "401", "bo": "502"}


def exported(id, name, content, **fields):
    author = {"id": IDS.get(name, "603"), "name": name, "nickname": name.title(), "isBot": name == "robot"}
    stamp = f"2024-03-09T19:{id:02}:00.000+01:00"
    return {"id": str(id), "type": "Default", "timestamp": stamp, "content": content, "author": author} | fields


def export(messages, **channel):
    channel = {"id": "22", "type": "GuildTextChat", "categoryId": "33"} | channel
    return json.dumps({"guild": {"id": "11"}, "channel": channel, "messages": messages}, indent=1, ensure_ascii=False)


def packaged(*texts):
    """A channel of a data package: newest first."""
    rows = [{"ID": n, "Timestamp": f"2024-03-09 18:{n:02}:00", "Contents": text} for n, text in enumerate(texts, 1)]
    return json.dumps(rows[::-1], ensure_ascii=False)


def posted(id, name, text, **fields):
    when = {"date": "2024-03-09T19:01:00", "date_unixtime": "1710007260"}
    return {"id": id, "type": "message", **when, "from": name, "from_id": f"user{IDS[name]}", "text": text} | fields


def telegram(messages, type="private_supergroup"):
    return json.dumps({"name": "Lab", "type": type, "id": 77, "messages": messages}, indent=1, ensure_ascii=False)


TEXTS = [text for _, text in TALK]
FILES = IRC | {
    "jsonl": "".join(json.dumps({"author": a, "text": text}, ensure_ascii=False) + "\n" for a, text in TALK),
    "lines": "\n".join(TEXTS),
    "named-lines": "".join(f"{author}: {text}\n" for author, text in TALK),
    "discord-paste": "".join(f"{author} — Today at 6:01 PM\n{text}\n" for author, text in TALK),
    "three-line-records": "".join(f"171000726{n}\n{author}\n{text}\n\n" for n, (author, text) in enumerate(TALK)),
    "whatsapp": '09/03/2024, 18:00 - ana created group "Lab"\n'
    + "".join(f"09/03/2024, 18:01 - {author}: {text}\n" for author, text in TALK),
    "telegram-json": telegram([posted(n, *said) for n, said in enumerate(TALK, 1)]),
    "chatterbot-yaml": "conversations:\n- - " + "\n  - ".join(TEXTS) + "\n",
    "markovify-json": json.dumps(
        {"state_size": 2, "chain": "[]", "parsed_sentences": [text.split() for text in TEXTS]}, ensure_ascii=False
    ),
    "script": "".join(f"{author.upper()}: {text}\n\n" for author, text in TALK),
    "megahal-trn": "#\n# Greetings\n#\n" + "\n".join(TEXTS),
    "markov-discord-json": json.dumps([{"message": text} for text in TEXTS], ensure_ascii=False),
    "dce-json": export([exported(n, *said) for n, said in enumerate(TALK, 1)]),
    "dce-csv": "AuthorID,Author,Date,Content,Attachments,Reactions\n"
    + "".join(f'"{IDS[a]}","{a}","2024-03-09T18:01:00.0000000+00:00","{text}","",""\n' for a, text in TALK),
    "dce-txt": f"{RULE}\nGuild: Lab\nChannel: Text / general\n{RULE}\n\n"
    + "".join(f"[3/9/2024 6:01 PM] {author}\n{text}\n\n\n" for author, text in TALK)
    + f"{RULE}\nExported 3 message(s)\n{RULE}\n",
    "discord-package-json": packaged(*TEXTS),
    "discord-package-csv": "ID,Timestamp,Contents,Attachments\n"
    + "".join(f'{n},2024-03-09 18:0{n}:00+00:00,"{TEXTS[n - 1]}",\n' for n in (3, 2, 1)),
}


def save(folder, content, name="log.txt"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def sources(*paths, **options):
    return list(find_sources([str(path) for path in paths], read_jsonl=load, **options))


def read(folder, content, name="log.txt", **options):
    (source,) = sources(save(folder, content, name), **options)
    return source, list(source.messages())


def texts(folder, content, name="log.txt", **options):
    return [message.text for message in read(folder, content, name, **options)[1]]


def when(message):
    return datetime.fromtimestamp(message.time, UTC).strftime("%Y-%m-%d %H:%M")
