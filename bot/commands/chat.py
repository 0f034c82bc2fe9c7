"""Commands that make the bot talk, and that tell it how it did."""

import dataclasses

from msgspec.structs import replace

from adapters.contract import Argument, Role
from bot.commands.call import SWITCH, Call, command
from brain.message import MynahError
from brain.request import Association, Prompt, Selection
from brain.text.requests import confides

_TOPIC = Argument("topic", "What to talk about", required=False, kind="text")
_ASSOCIATIONS = 10


@command("say the weather", "Say something, on a topic if you give one.", Role.ANYONE, _TOPIC, public=True)
async def say(call: Call) -> None:
    await _speak(call, None)


@command(
    "imitate ana",
    "Talk like you, or like a member who has agreed to it.",
    Role.ANYONE,
    Argument("who", "The member to imitate", kind="person"),
    _TOPIC,
    public=True,
)
async def imitate(call: Call) -> None:
    author = call.who().author
    if author != call.person.author and not call.state.control.imitable.get(author):
        raise MynahError(f"I imitate only you, and people who have said: {call.prefix}imitable on")
    for name in call.bot.replier.brains(call.route):
        async with call.state.pool.read(name) as brain:
            if await brain.count(Selection(author=author)):
                break
    else:
        raise MynahError(f"I have learned nothing from {'you' if author == call.person.author else 'them'} here yet.")
    await _speak(call, author)


@command("imitable on", "Allow or forbid others to make me talk like you.", Role.ANYONE, SWITCH, personal=True)
async def imitable(call: Call) -> None:
    control, author = call.state.control, call.person.author
    if call.text("state") == "off":
        control.imitable.drop(author)
        await call.done("Nobody else can make me imitate you.")
    elif control.opted_out.get(author):
        raise MynahError(f"You have opted out. First say: {call.prefix}optin")
    else:
        control.imitable.put(author, "", True)
        await call.done(f"Anyone can now make me imitate you, until you say: {call.prefix}imitable off")


@command("good", "Tell me that my last reply here was good.", Role.ANYONE)
async def good(call: Call) -> None:
    await _rate(call, True, "Thanks. I will aim for more like that.")


@command("bad", "Tell me that my last reply here was bad.", Role.ANYONE)
async def bad(call: Call) -> None:
    await _rate(call, False, "Noted. I will aim for fewer like that.")


@command(
    "assoc why",
    "List the words that people answer a word with.",
    Role.ANYONE,
    Argument("word", "A word of a question"),
)
async def assoc(call: Call) -> None:
    route = call.route
    if call.bot.audiences.leaks(route.brain) or not (route.speaks or route.learns):
        raise MynahError(f"Not now, because {call.bot.replier.silence(route)}.")
    blocked, found = await call.state.router.blocked(route), list[Association]()
    for name in call.bot.replier.brains(route):
        async with call.state.pool.read(name) as brain:
            found = found or await brain.associations(call.text("word"), _ASSOCIATIONS, blocked=blocked)
    listed = ", ".join(f"{each.word} ({each.bits:.1f} bits)" for each in found)
    await call.responder.answer(f"Answered with: {listed}" if found else "I have seen too few answers to that word.")


async def _speak(call: Call, voice: str | None) -> None:
    replier, route, room = call.bot.replier, call.route, call.room
    asked, secrecy = call.as_message(call.person, call.text("topic")), call.bot.learner.secrecy
    if is_request := confides(asked.text):  # some take `say` for the way to speak to the bot
        secrecy.note(room, replace(asked, time=call.state.clock()), addressed=True)
        await secrecy.honour(room.server)
    if reason := replier.silence(route):
        raise MynahError(f"I am silent because {reason}.")
    channel, limiter = (room.server, room.channel), call.state.limiter
    if not room.platform.terminal and not limiter.admit(channel, call.person.author):
        raise MynahError(f"I am silent because {limiter.refusal(channel, call.person.author)}.")
    prompt = Prompt(call.text("topic"), voice=voice, present=call.event.present)
    if is_request:  # so that it says what is covered
        prompt = dataclasses.replace(prompt, teller=call.person.author, kept=route.learns)
    reply = await replier.reply(route, prompt)
    if reply is None:
        raise MynahError("I have nothing to say to that yet.")
    await replier.said(route, reply, await call.responder.answer(reply.text), asked)


async def _rate(call: Call, liked: bool, thanks: str) -> None:
    if not call.route.learns:
        raise MynahError("Learning is off here, and that includes feedback.")
    if not call.bot.learner.may_learn(call.route, call.as_message(call.person)):
        raise MynahError("I learn nothing from you, and that includes feedback.")
    if not await call.bot.feedback.rate(call.route, call.person.author, liked, call.event.target_id or None):
        raise MynahError("I have said nothing here lately.")
    await call.responder.answer(thanks)
