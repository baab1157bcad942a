"""The stand-in model: an HTTP server that answers from scripts, and keeps every request in a file."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.real_hosts.refusals import Refusal
from tests.real_hosts.wires import generate_content

SUMMARY = "A summary of the work so far."


class Model(ThreadingHTTPServer):
    def __init__(self, listener, log):
        super().__init__(listener.getsockname(), Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.url = "http://{}:{}".format(*listener.getsockname())
        self.driver = None
        self.scripts = []
        # The script for a turn that has no prompt of ours, as after a wake.
        self.unprompted = None
        self.side_requests = 0
        # The status, or the `Refusal`, with which every request fails, if it is to.
        self.failing_with = None
        self.log = log
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()

    def answer(self, path, body):
        """The type and the whole text of the response, or None if the request is not for a reply."""
        with self.log.open("a", encoding="utf-8") as log:
            log.write(json.dumps({"path": path, "body": body}) + "\n")
        endpoint = path.partition("?")[0]
        if endpoint.endswith(generate_content.UNSTREAMED_PATH):
            self.side_requests += 1
            return "application/json", generate_content.say_unstreamed(SUMMARY)
        if endpoint.endswith(self.driver.wire.PATH):
            return "text/event-stream", self._stream(self.driver.wire, body)
        return None

    def _stream(self, wire, body):
        request = wire.read(body)
        if self.driver.is_side_request(request):
            self.side_requests += 1
            return wire.say("side", SUMMARY)
        return self._script_for(request).answer(request)

    def _script_for(self, request):
        """The one whose prompt comes last, because a request also holds the prompts of earlier turns."""
        if self.unprompted and not self.unprompted.finished.is_set():
            return self.unprompted
        prompts = "\n".join(request.prompts)
        named = [script for script in _with_subscripts(self.scripts) if script.prompt in prompts]
        # Compaction may have dropped every prompt.
        return max(named, key=lambda script: prompts.rfind(script.prompt), default=self.scripts[-1])


def _with_subscripts(scripts):
    for script in scripts:
        yield script
        yield from _with_subscripts(script.subscripts)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if failure := self.server.failing_with:
            self._fail(failure if isinstance(failure, Refusal) else Refusal(failure))
            return
        response = self.server.answer(self.path, body)
        if response is None:
            self.send_error(404)
            return
        content_type, text = response
        if isinstance(text, Refusal):
            self._fail(text)
            return
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def _fail(self, refusal):
        body, headers = refusal.response(self.server.driver.wire)
        text = json.dumps(body)
        self.send_response(refusal.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(text), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass
