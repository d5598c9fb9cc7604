"""A chat completions service on loopback, whose replies a test or a benchmark scripts."""

import json
import re
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple


class Request(NamedTuple):
    number: int
    time: float
    path: str
    headers: dict[str, str]
    body: dict[str, Any]

    @property
    def message(self):
        return self.body["messages"][-1]["content"]

    @property
    def sentences(self):
        """Those of the document that it holds."""
        return re.findall(r"[A-Z][^.\n]{30,}\.", self.message.partition("\n</source-text")[0])


def completion(text, finish_reason="stop", usage=None, **fields):
    choice = {"message": {"role": "assistant", "content": text, **fields}, "finish_reason": finish_reason}
    return 200, {"choices": [choice], "usage": usage}, {}


def error(status, message, headers=None, **fields):
    return status, {"error": {"message": message, **fields}}, headers or {}


def first_sentence(request):
    return completion(request.sentences[0])


class MockService(ThreadingHTTPServer):
    """`reply` takes a Request, and returns a status, a body and headers. None hangs up."""

    request_queue_size = 128

    def __init__(self, reply=first_sentence, delay=0.0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply, self.delay, self.requests = reply, delay, []
        self.lock, self.active, self.most_active = threading.Lock(), 0, 0
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def server_close(self):
        self.shutdown()
        super().server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def handle(self):
        with suppress(ConnectionError):  # The client was killed, or gave up.
            super().handle()

    def do_POST(self):
        service, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        with service.lock:
            request = Request(len(service.requests), time.monotonic(), self.path, headers, body)
            service.requests.append(request)
            service.active += 1
            service.most_active = max(service.most_active, service.active)
        time.sleep(service.delay)
        reply = service.reply(request)
        with service.lock:
            service.active -= 1
        if reply is None:
            self.close_connection = True
            return
        status, content, headers = reply
        is_page = isinstance(content, str)
        data = (content if is_page else json.dumps(content)).encode()
        self.send_response(status)
        kind = "text/html" if is_page else "application/json"
        for name, value in ({"Content-Type": kind, "Content-Length": len(data)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
