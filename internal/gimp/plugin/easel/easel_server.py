"""Connections and transactions.

A message is its length in four bytes, big-endian, a JSON object, and the binary blobs whose sizes that object lists.
Each client has threads of its own that read and write, so one that stalls holds up nobody. All else happens on the
main thread, as libgimp requires.
"""

import contextlib
import io
import json
import os
import queue
import secrets
import socket
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gi.repository import Gimp, GLib  # type: ignore[import-not-found]

from easel_steps import Call, Steps

Message = dict[str, Any]

PROTOCOL = 1
GREETING_BYTES = 1024
MESSAGE_BYTES = 1 << 30
GREETING_SECONDS = 10
SILENCE_SECONDS = 10
UNCLAIMED_SECONDS = 120


def read_exactly(stream: io.BufferedReader, size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:
        raise EOFError
    return data


def read_message(stream: io.BufferedReader, limit: int) -> Message:
    size = int.from_bytes(read_exactly(stream, 4), "big")
    if size > limit:
        raise EOFError
    return dict(json.loads(read_exactly(stream, size)))


class Client:
    """One connection."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.outbox: queue.SimpleQueue[list[bytes] | None] = queue.SimpleQueue()
        self.heard = time.monotonic()
        self.cancelled = 0
        self.gone = False
        # The deferred calls of each open transaction.
        self.transactions: dict[int, list[Call]] = {}

    def reply(self, request: Message, answer: Message, blobs: tuple[list[bytes], ...] = ()) -> None:
        sizes = [sum(map(len, parts)) for parts in blobs]
        text = json.dumps({"id": request["id"], "blobs": sizes, **answer}).encode()
        self.outbox.put([len(text).to_bytes(4, "big") + text, *(part for parts in blobs for part in parts)])

    def write(self) -> None:
        with contextlib.suppress(OSError):
            while parts := self.outbox.get():
                while parts:
                    self.connection.sendall(parts.pop(0))

    def hang_up(self) -> None:
        self.gone = True
        self.outbox.put(None)
        with contextlib.suppress(OSError):
            self.connection.shutdown(socket.SHUT_RDWR)


class Server:
    """Serves any number of clients, of which one at a time has transactions."""

    def __init__(self, steps: Steps, describe: Callable[[], Message]) -> None:
        self.steps = steps
        self.describe = describe
        # A client shows the token, and the server the proof: a stranger on a stale port has neither.
        self.token = secrets.token_hex(16)
        self.proof = secrets.token_hex(16)
        self.holder: Client | None = None
        self.waiting: list[tuple[Client, Message]] = []
        self.owner: Client | None = None

    def listen(self, folder: Path, run: str, owner: str | None) -> None:
        """Open a socket and say where it is, in a file that only this user can read."""
        folder.mkdir(mode=0o700, exist_ok=True)
        try:
            address = str(folder / f"{run}.sock")
            listener, network = socket.create_server(address, family=socket.AF_UNIX), "unix"
        except (AttributeError, OSError):
            # Python on Windows has no AF_UNIX, and elsewhere a socket's path must be short.
            listener, network = socket.create_server(("127.0.0.1", 0)), "tcp"
            address = f"127.0.0.1:{listener.getsockname()[1]}"
        endpoint = {"protocol": PROTOCOL, "network": network, "address": address, "owner": owner}
        staged = folder / f"{run}.part"
        with open(os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="utf-8") as file:
            json.dump({**endpoint, "token": self.token, "proof": self.proof}, file)
        staged.replace(folder / f"{run}.json")
        threading.Thread(target=self.accept, args=(listener,), daemon=True).start()
        if owner:
            GLib.timeout_add_seconds(UNCLAIMED_SECONDS, self.quit_unless_owned)

    def accept(self, listener: socket.socket) -> None:
        while True:
            try:
                connection, _ = listener.accept()
            except OSError:
                time.sleep(1)
                continue
            threading.Thread(target=self.read, args=(Client(connection),), daemon=True).start()

    def read(self, client: Client) -> None:
        with client.connection as connection, connection.makefile("rb") as stream:
            with contextlib.suppress(EOFError, LookupError, OSError, TypeError, ValueError):
                connection.settimeout(GREETING_SECONDS)
                greeting = read_message(stream, GREETING_BYTES)
                if secrets.compare_digest(str(greeting.get("token")).encode(), self.token.encode()):
                    connection.settimeout(None)
                    if connection.family == socket.AF_INET:
                        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=client.write, daemon=True).start()
                    GLib.idle_add(self.greet, client, greeting)
                    self.relay(client, stream)
            client.hang_up()
        GLib.idle_add(self.drop, client)

    def relay(self, client: Client, stream: io.BufferedReader) -> None:
        while True:
            request = read_message(stream, MESSAGE_BYTES)
            request["blobs"] = [read_exactly(stream, size) for size in request.get("blobs", [])]
            client.heard = time.monotonic()
            if request["verb"] == "cancel":
                # The main thread may be in the middle of the batch, and looks here between steps.
                client.cancelled = request["id"]
            if request["verb"] != "beat":
                GLib.idle_add(self.handle, client, request)

    def greet(self, client: Client, greeting: Message) -> None:
        if greeting["verb"] == "own":
            self.owner = client
        client.reply(greeting, {"proof": self.proof, "info": self.describe()})

    def handle(self, client: Client, request: Message) -> None:
        try:
            if not client.gone:
                verbs = {"begin": self.begin, "cancel": self.cancel, "run": self.run, "end": self.end}
                verbs[request["verb"]](client, request)
        except Exception:
            # A client must never be left waiting for a reply.
            client.hang_up()
            raise

    def begin(self, client: Client, request: Message) -> None:
        if self.holder not in (None, client):
            self.waiting.append((client, request))
            GLib.timeout_add_seconds(1, self.evict_silent_holder)
            return
        # This waits while GIMP is busy, so that the client can give up before it has sent any edit.
        Gimp.version()
        self.holder = client
        client.transactions[request["transaction"]] = []
        client.reply(request, {"granted": True})

    def cancel(self, client: Client, _request: Message) -> None:
        for waiter in [waiter for waiter in self.waiting if waiter[0] is client]:
            self.waiting.remove(waiter)
            client.reply(waiter[1], {"granted": False})

    def run(self, client: Client, request: Message) -> None:
        outcomes, blobs = self.steps.run(
            request["steps"],
            request["blobs"],
            client.transactions.get(request["transaction"], []),
            lambda: client.gone or client.cancelled == request["id"],
        )
        client.reply(request, {"outcomes": outcomes}, tuple(blobs))

    def end(self, client: Client, request: Message) -> None:
        client.transactions.pop(request["transaction"], None)
        self.pass_on()

    def drop(self, client: Client) -> None:
        self.cancel(client, {})
        while client.transactions:
            self.steps.abandon(client.transactions.popitem()[1])
        self.pass_on()
        if client is self.owner:
            self.quit_unless_owned()

    def pass_on(self) -> None:
        if self.holder is not None and not self.holder.transactions:
            self.holder = None
            if self.waiting:
                self.begin(*self.waiting.pop(0))

    def evict_silent_holder(self) -> bool:
        if self.waiting and self.holder and time.monotonic() - self.holder.heard > SILENCE_SECONDS:
            self.holder.hang_up()
        return bool(self.waiting)

    def quit_unless_owned(self) -> None:
        """End a headless GIMP with the Easel that started it. macOS and Flatpak have no other way."""
        if self.owner is None or self.owner.gone:
            self.steps.abandon([("gimp-quit", [True])])
