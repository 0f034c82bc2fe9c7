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
        self.socket = None
        self._events = []

    def say(self, text):
        self._keep_time()
        return self.backend.create_message(self.general.id, self.ana.id, text)

    def slash(self, name):
        """The server's owner uses a command. Returns simcord's record of the interaction."""
        self._keep_time()
        groups = self.backend.commands[None].values()
        group = next(each for each in groups if name in [option["name"] for option in each.get("options") or ()])
        options = [{"name": name, "type": 1, "options": []}]
        data = {"id": group["id"], "name": group["name"], "type": 1, "options": options}
        record, payload = base_payload(
            self.backend,
            type=2,
            channel_id=self.general.id,
            guild_id=self.guild.id,
            user_id=self.guild.owner_id,
            data=data,
        )
        self.backend.emit("INTERACTION_CREATE", payload)
        return record

    def replies(self, question):
        said = self.backend.messages[self.general.id].values()
        return [each.content for each in said if each.reference and int(each.reference["message_id"]) == question.id]

    def drop(self):
        """Cut the connection with no goodbye."""
        self._transport.abort()

    def _keep_time(self):
        self.backend.advance_clock(max(0, time.time() - self.backend.clock.now().timestamp()))

    def _record(self, event, payload):
        self._events.append({"op": 0, "t": event, "d": payload, "s": len(self._events) + 1})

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
        body = await request.json() if request.can_read_body else None
        try:
            found = dispatch(self.backend, request.method, path, json=body, params=dict(request.query))
        except BackendError as error:
            return _json({"message": error.message, "code": error.code}, error.status)
        if path == "/oauth2/applications/@me":
            found |= self.application
        return web.Response(status=204) if found is None else _json(found)

    async def gateway(self, request):
        socket = self.socket = web.WebSocketResponse()
        await socket.prepare(request)
        self._transport = request.transport
        await socket.send_json({"op": HELLO, "d": {"heartbeat_interval": 40_000}})
        async with asyncio.TaskGroup() as tasks:
            async for frame in socket:
                if frame.type is WSMsgType.TEXT and (seen := await self._answer(socket, frame.json())) is not None:
                    tasks.create_task(self._forward(socket, seen))
        return socket

    async def _answer(self, socket, frame):
        """Answer one frame. If it begins or resumes a session, return how many events the client has seen."""
        if frame["op"] == HEARTBEAT:
            await socket.send_json({"op": HEARTBEAT_ACK})
            return None
        self.handshakes.append(frame["op"])
        if frame["op"] == RESUME and self.resumable:
            self._record("RESUMED", {})
            return frame["d"]["seq"]
        if frame["op"] == RESUME:
            await socket.send_json({"op": INVALID_SESSION, "d": False})
        elif not self.application["flags"]:
            await socket.close(code=4014)
        else:
            self._begin_session()
            return 0
        return None

    def _begin_session(self):
        self._events = []
        ready = {
            "user": serializers.user_payload(self.me),
            "guilds": [{"id": str(guild), "unavailable": True} for guild in self.backend.guilds],
            "session_id": f"session{len(self.handshakes)}",
            "resume_gateway_url": f"ws://{self.address}/gateway",
            "shard": [0, 1],
        }
        self._record("READY", ready)
        for guild in self.backend.guilds.values():
            self._record("GUILD_CREATE", serializers.guild_create_payload(self.backend, guild))

    async def _forward(self, socket, seen):
        transport = self._transport
        while not (socket.closed or transport.is_closing()):
            if seen < len(self._events):
                await socket.send_json(self._events[seen])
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
