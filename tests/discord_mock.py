"""Discord's gateway and web API on loopback, for discord.py's real network code. simcord keeps the state."""

import asyncio
import json
import time
from contextlib import asynccontextmanager

from aiohttp import WSMsgType, web
from aiohttp.test_utils import TestServer
from simcord import Backend, BackendError
from simcord.backend import serializers
from simcord.http.router import dispatch
from simcord.interactions import base_payload

TOKEN = "a.test.token"
HEARTBEAT, IDENTIFY, RESUME, INVALID_SESSION, HELLO, HEARTBEAT_ACK = 1, 2, 6, 9, 10, 11
_MESSAGE_CONTENT_FLAG = 1 << 19

LAUNCHER = """
import sys, discord, yarl
address = sys.argv.pop(1)
discord.http.Route.BASE = f"http://{address}/api"
discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"ws://{address}/gateway")
from bot.cli import main
sys.exit(main())
"""
"""`python -c LAUNCHER HOST:PORT ARGUMENT...` is `mynah ARGUMENT...` pointed at the mock."""


class MockDiscord:
    def __init__(self):
        self.backend = Backend()
        self._keep_time()
        self.guild = self.backend.create_guild("Lab")
        self.general = self.backend.create_channel(self.guild.id, "general")
        self.ana = self.backend.make_user("ana")
        self.backend.add_member(self.guild.id, self.ana.id)
        self.me = self.backend.bot_user
        self.backend.subscribers.append(self._record)

        self.token = TOKEN
        self.application = {"flags": _MESSAGE_CONTENT_FLAG}
        self.limits = {"total": 1000, "remaining": 1000, "reset_after": 86_400_000, "max_concurrency": 1}
        self.failures = []
        """(method, end of the path, status), each used once."""
        self.resumable = True
        self.handshakes = []
        self.identified = []
        """(shard, time) of each new session."""
        self.registrations = 0
        self.socket = None
        self.repeats = 0
        """Messages that were not posted, because their nonce had been used."""
        self._nonces = {}
        self._sessions = []  # each one's shard, count of shards and events. A shard may have several.

    def add_server(self, name, shard, count):
        """Returns its one channel. Ana is a member."""
        guild = self.backend.create_guild(name, shard_id=shard, shard_count=count)
        self.backend.add_member(guild.id, self.ana.id)
        return self.backend.create_channel(guild.id, "general")

    def say(self, text, channel=None, who=None):
        self._keep_time()
        return self.backend.create_message((channel or self.general).id, (who or self.ana).id, text)

    def slash(self, name, channel=None, who=None, **arguments):
        """Someone, by default the server's owner, uses a command. Returns simcord's record of the interaction."""
        groups = self.backend.commands[None].values()
        group = next(each for each in groups if name in [option["name"] for option in each.get("options") or ()])
        given = [{"name": key, "type": 3, "value": value} for key, value in arguments.items()]
        options = [{"name": name, "type": 1, "options": given}]
        return self._interact(
            2, {"id": group["id"], "name": group["name"], "type": 1, "options": options}, channel, who
        )

    def agree(self, question, channel=None, who=None):
        """Press the first button of a message."""
        data = {"custom_id": question.components[0]["components"][0]["custom_id"], "component_type": 2}
        return self._interact(3, data, channel, who, question)

    def _interact(self, kind, data, channel, who, message=None):
        self._keep_time()
        channel = channel or self.general
        user = who.id if who else self.backend.guilds[channel.guild_id].owner_id
        record, payload = base_payload(
            self.backend, type=kind, channel_id=channel.id, guild_id=channel.guild_id, user_id=user, data=data
        )
        if message:
            record.source_message_id = message.id
            payload["message"] = serializers.message_payload(self.backend, message)
        self.backend.emit("INTERACTION_CREATE", payload)
        return record

    def replies(self, question):
        said = self.backend.messages[question.channel_id].values()
        return [each.content for each in said if each.reference and int(each.reference["message_id"]) == question.id]

    def drop(self):
        """Cut the connection with no goodbye."""
        self._transport.abort()

    def _keep_time(self):
        self.backend.advance_clock(max(0, time.time() - self.backend.clock.now().timestamp()))

    def _record(self, event, payload):
        server = int(payload.get("guild_id") or (payload.get("id", 0) if event.startswith("GUILD_") else 0))
        for shard, count, events in self._sessions:
            if (server >> 22) % count == shard:
                _append(events, event, payload)

    async def api(self, request):
        self._keep_time()
        path = "/" + request.match_info["path"]
        if (
            not path.startswith(("/interactions", "/webhooks"))
            and request.headers["Authorization"] != f"Bot {self.token}"
        ):
            return _json({"message": "401: Unauthorized", "code": 0}, 401)
        for failure in self.failures:
            if request.method == failure[0] and path.endswith(failure[1]):
                self.failures.remove(failure)
                return _json({"message": "Not now", "retry_after": 0.2, "global": False}, failure[2])
        if path == "/gateway/bot":
            return _json({"url": f"ws://{self.address}/gateway", "shards": 1, "session_start_limit": self.limits})
        self.registrations += request.method == "PUT" and path.endswith("/commands")
        body = await request.json() if request.can_read_body else None
        nonce = body["nonce"] if isinstance(body, dict) and body.get("enforce_nonce") else None
        if nonce in self._nonces:
            self.repeats += 1
            return _json(self._nonces[nonce])
        try:
            found = dispatch(self.backend, request.method, path, json=body, params=dict(request.query))
        except BackendError as error:
            return _json({"message": error.message, "code": error.code}, error.status)
        if nonce:
            self._nonces[nonce] = found
        if path == "/oauth2/applications/@me":
            found |= self.application
        return web.Response(status=204) if found is None else _json(found)

    async def gateway(self, request):
        socket = self.socket = web.WebSocketResponse()
        await socket.prepare(request)
        self._transport = transport = request.transport
        await socket.send_json({"op": HELLO, "d": {"heartbeat_interval": 40_000}})
        async with asyncio.TaskGroup() as tasks:
            async for frame in socket:
                if frame.type is WSMsgType.TEXT and (session := await self._answer(socket, frame.json())):
                    tasks.create_task(_forward(socket, transport, *session))
        return socket

    async def _answer(self, socket, frame):
        """Answer one frame. If it begins or resumes a session, return its events and how many the client has seen."""
        if frame["op"] == HEARTBEAT:
            await socket.send_json({"op": HEARTBEAT_ACK})
            return None
        self.handshakes.append(frame["op"])
        if frame["op"] == RESUME and self.resumable:
            events = self._sessions[int(frame["d"]["session_id"])][2]
            _append(events, "RESUMED", {})
            return events, frame["d"]["seq"]
        if frame["op"] == RESUME:
            await socket.send_json({"op": INVALID_SESSION, "d": False})
        elif not self.application["flags"]:
            await socket.close(code=4014)
        else:
            return self._begin_session(*frame["d"].get("shard", (0, 1))), 0
        return None

    def _begin_session(self, shard, count):
        self.identified.append((shard, time.monotonic()))
        self._sessions.append((shard, count, events := []))
        guilds = [guild for guild in self.backend.guilds.values() if (guild.id >> 22) % count == shard]
        ready = {
            "user": serializers.user_payload(self.me),
            "guilds": [{"id": str(guild.id), "unavailable": True} for guild in guilds],
            "session_id": str(len(self._sessions) - 1),
            "resume_gateway_url": f"ws://{self.address}/gateway",
            "shard": [shard, count],
        }
        _append(events, "READY", ready)
        for guild in guilds:
            _append(events, "GUILD_CREATE", serializers.guild_create_payload(self.backend, guild))
        return events


def _append(events, name, payload):
    events.append({"op": 0, "t": name, "d": payload, "s": len(events) + 1})


async def _forward(socket, transport, events, seen):
    while not (socket.closed or transport.is_closing()):
        if seen < len(events):
            await socket.send_json(events[seen])
            seen += 1
        else:
            await asyncio.sleep(0.01)


def _json(body, status=200):
    # discord.py wants exactly this content type, and takes a 429 with no Via header for a ban.
    headers = {"Content-Type": "application/json", "Via": "1.1 mock"}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


async def until(condition, seconds=60):
    async with asyncio.timeout(seconds):
        while not (found := condition()):
            await asyncio.sleep(0.01)
    return found


@asynccontextmanager
async def mock_discord():
    mock, app = MockDiscord(), web.Application()
    app.add_routes([web.get("/gateway", mock.gateway), web.route("*", "/api/{path:.*}", mock.api)])
    async with TestServer(app, host="127.0.0.1") as server:
        mock.address = f"127.0.0.1:{server.port}"
        yield mock
