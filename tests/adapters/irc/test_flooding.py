"""Long answers against servers that keep their usual flood limits."""

import asyncio
import random
from collections import deque

import pytest

from tests.adapters.irc.doubles import LAB, Script
from tests.irc_servers import DEBIAN_LIMITS, Inspircd, Ircu

PAGE = [f"{number:02} {'x' * 320}" for number in range(20)]


async def test_long_answers_get_the_bot_thrown_off_no_real_server(tmp_path_factory, lab):
    async def flood(server, notices, **settings):
        ana, bot = await lab(server, **settings)
        ana.say("!mynah mydata")
        responder = (await bot.called()).responder
        for _ in range(2):
            await responder.whisper("\n".join(PAGE))
        assert [await ana.notice() for _ in range(notices)] == PAGE[:notices]
        assert await bot.adapter.send(LAB, "still here")
        assert await ana.reply() == "still here"
        health = bot.adapter.health()
        assert (health.connected, health.last_error) == (True, "")
        assert health.queued

    def inspircd():
        return Inspircd(tmp_path_factory.mktemp("inspircd"), services=False, limits=DEBIAN_LIMITS)

    # Side by side, since the time goes in waiting. At a rate that is far too high, only the window protects the bot.
    with Ircu(tmp_path_factory.mktemp("ircu")) as ircu, inspircd() as usual, inspircd() as hurried:
        await asyncio.gather(flood(ircu, 2, lines_per_second=1), flood(usual, 8, lines_per_second=1), flood(hurried, 8))


class Throttle:
    """ircu's receive queue, on the Script's clock: it reads a line only while the client is under 10 seconds ahead."""

    def __init__(self, irc):
        self.irc, self.queue, self.read, self.clock, self.longest_queue = irc, deque(), [], 0, 0

    def run(self, seconds):
        irc = self.irc
        for _ in range(seconds * 4):
            self.queue.extend(irc.play(":ana!a@h PRIVMSG #lab :talk", wait=0.25))
            self.longest_queue = max(self.longest_queue, sum(len(line) + 2 for line in self.queue))
            while self.queue and self.clock - irc.now < 10:
                line = self.queue.popleft()
                self.clock = max(self.clock, irc.now) + 2 + len(line) // 120
                self.read.append(line)
                if line.startswith("PING"):
                    irc.hear(f"PONG irc.test {line[5:]}")
                elif line == "WHO cy":
                    irc.hear("352 mynah * c home irc.test cy H :0 Cy")
                    irc.hear("315 mynah cy :end")

    def notices(self, nick):
        return [line.partition(" :")[2] for line in self.read if line.startswith(f"NOTICE {nick} ")]


@pytest.mark.parametrize("version", ["u2.10.12.10", "unknown-1.0"])
@pytest.mark.parametrize("seed", range(5))
def test_every_line_arrives_and_the_servers_queue_stays_short(version, seed):
    rng = random.Random(seed)
    irc = Script(lines_per_second=rng.choice([1, 1, 5, 1000])).enter("ana bo di")
    irc.hear(f"004 mynah irc.test {version} i o")
    server, pages = Throttle(irc), {}
    for nick in ("ana", "bo", "di"):
        pages[nick] = ["x" * rng.randrange(1, 330) for _ in range(20)]
        irc.session.outbox.tell(irc.roster.find(nick), pages[nick], irc.now)
    for _ in range(30):
        irc.session.outbox.say("#lab", "y" * rng.randrange(1, 380), irc.now, bool)
        server.run(20)
    assert {nick: server.notices(nick) for nick in pages} == pages
    assert server.longest_queue <= 1024


def test_on_ircu_a_reply_waits_behind_no_notice_and_an_outsider_gets_every_line():
    irc = Script().enter()
    irc.hear("004 mynah irc.test u2.10.12.10 i o")
    server = Throttle(irc)
    irc.session.outbox.tell(irc.roster.find("ana"), PAGE, irc.now)
    for number in range(8):
        server.run(13)
        irc.session.outbox.say("#lab", str(number), irc.now, bool)
        server.run(1)
        assert f"PRIVMSG #lab :{number}" in server.read
    irc.session.outbox.tell(irc.hear(":cy!c@home PRIVMSG mynah :mydata"), PAGE, irc.now)
    server.run(300)
    assert server.notices("cy") == server.notices("ana") == PAGE


def test_a_lost_or_unread_pong_does_not_silence_the_bot():
    irc = Script().enter()
    outbox = irc.session.outbox
    outbox.tell(irc.roster.find("ana"), PAGE, irc.now)
    assert [line.split()[0] for line in irc.play()] == ["NOTICE", "NOTICE", "PING"]
    outbox.say("#lab", "hello", irc.now, bool)
    assert irc.play(wait=5) == []
    assert outbox.due(irc.now, caught_up=False) == ["PRIVMSG #lab :hello"]
    [ping] = irc.play(wait=30)
    assert irc.play(f"PONG irc.test {ping[5:]}")[0] == f"NOTICE ana :{PAGE[2]}"
