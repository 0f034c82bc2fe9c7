"""Who may run a command, where, and when."""

from adapters.contract import Adapter, Called, Role
from bot.chat.replying import is_direct
from bot.commands.call import Call, Command, Services

_WHO = {
    "discord": {Role.MODERATOR: "moderators (Manage Messages)", Role.ADMIN: "admins (Manage Server)"},
    "irc": {Role.MODERATOR: "channel operators", Role.ADMIN: "the admins named in my configuration"},
}


async def dispatch(bot: Services, adapter: Adapter, event: Called) -> None:
    parts, room = bot.parts, event.room
    call, command = Call(bot, adapter, event, event.responder), bot.commands[event.name]
    if _is_flooding(call):
        if parts.limiter.hints.take(event.person.author):
            await event.responder.whisper("That is too many commands at once. Wait a few seconds.")
        return
    async with parts.order.turn(room.server, room.channel):
        await bot.audiences.settle(room)
    # The turn has ended, so a long job or a slow platform holds up nobody. Yet the next event runs only when this
    # task first waits, so a setting that a handler changes before then is in force for it.
    if refusal := _refusal(call, command):
        await event.responder.whisper(refusal)
    else:
        await call.run(command.handler)


def _is_flooding(call: Call) -> bool:
    if call.person.role >= Role.MODERATOR or call.parts.limiter.commands.take(call.person.author):
        return False
    return call.event.name != "optout" or bool(call.parts.control.opted_out.get(call.person.author))


def _refusal(call: Call, command: Command) -> str | None:
    signature, person = command.signature, call.person
    if command.personal:
        return None
    if is_direct(call.room):
        return f"Use {call.prefix}{signature.name} in the channel that it is meant for."
    if person.role < signature.role:
        return f"Only {_WHO.get(call.room.platform, _WHO['irc'])[signature.role]} may use {signature.name}."
    if person.role < Role.MODERATOR and call.parts.control.is_ignored(call.as_message(person), call.seat.realm):
        return "A moderator told me to ignore you here. Your privacy commands still work."
    return None
