"""A scripted HTTP server on 127.0.0.1, and lanes that ask it."""

import contextlib
import json
import socket
import struct
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from sealane.deciders.base import Questions
from sealane.engine.context import LaneContext
from sealane.engine.run import evaluate
from sealane.model.lane import load_lane
from sealane.model.runs import RunOptions
from sealane.model.workspace import Workspace

STALL, RESET, DRIP = object(), object(), object()


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    body: bytes
    time: float
    tries: int  # how often this same request has come, this time included

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    status: int = 200
    body: bytes = b""
    headers: dict = field(default_factory=dict)


def completion(content, finish="stop", **more):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content, **more},
        "finish_reason": finish,
    }
    return {
        "id": str(time.time()),
        "choices": [choice],
        "usage": {"prompt_tokens": 7, "completion_tokens": 2},
    }


def doubler(request):
    """Serves both kinds of remote decider."""
    if request.path.startswith("/v1/"):
        return completion(str(2 * int(request.json["messages"][-1]["content"])))
    return {"answer": 2 * request.json["input"]}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        with server.lock:
            tries = 1 + sum((seen.path, seen.body) == (self.path, body) for seen in server.requests)
            request = Request(self.command, self.path, headers, body, time.monotonic(), tries)
            server.requests.append(request)
        with contextlib.suppress(OSError):
            self._send(server.reply(request))

    do_GET = do_PUT = do_POST

    def _send(self, reply):
        if reply is STALL:
            self.server.ended.wait()
        elif reply is DRIP:
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 999999\r\n\r\n")
            while not self.server.ended.wait(0.02):
                self.wfile.write(b" ")
        elif reply is RESET:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.close_connection = True
            self.connection.close()
        else:
            reply = reply if isinstance(reply, Response) else Response(200, json.dumps(reply).encode())
            self.send_response(reply.status)
            own = {"Content-Type": "application/json", "Content-Length": len(reply.body)}
            for name, value in (own | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body)

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    """`reply` takes a Request and gives a JSON value, a Response, STALL, RESET or DRIP."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reply, self.requests = doubler, []
        self.lock, self.ended = threading.Lock(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""

    def __exit__(self, *exception):
        self.stop()

    def stop(self):
        self.ended.set()
        self.shutdown()
        self.server_close()

    def table(self, kind, keys="", more=""):
        """The body of `[decider]`."""
        own = f'url = "{self.url}/ask"' if kind == "http" else f'base_url = "{self.url}/v1", model = "small"'
        return f"{kind} = {{ {own}{', ' * bool(keys)}{keys} }}\n{more}"


def lane_of(project, table, cases=None, contract='compare = "number"', more=""):
    project.lane(oracle=None, cases=cases, decider_table=table, contract=contract, more=more)
    return load_lane(Workspace(project.root), "demo")


def evaluated(lane, secret=False, **options):
    return evaluate(LaneContext(lane, RunOptions(**options), sealed=secret))


def run(lane, **options):
    return evaluated(lane, **options).run


def results(lane, inputs, ids=None, secret=False, **options):
    found = {}
    with LaneContext(lane, RunOptions(**options), sealed=secret) as context:
        for start, some in context.decider.stream(Questions(inputs, lane.spec.decider.config, ids)):
            found.update(enumerate(some, start))
    return [found[at] for at in range(len(inputs))]


def all_files(project):
    return b"".join(path.read_bytes() for path in project.root.rglob("*") if path.is_file())
