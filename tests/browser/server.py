"""A plain static host on loopback, whose answers a test can change."""

import gzip
import mimetypes
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

PREFIX = "/a/b/"


@dataclass
class Site:
    """Serves `folder` under a sub-path. Paths below start from the site's root."""

    folder: Path
    overrides: dict[str, bytes | Callable[[], bytes] | None] = field(default_factory=dict)
    """What to send in place of a file; None for a missing one. A function may take its time."""
    careless: bool = False
    """Sends unknown endings as application/octet-stream, and a page for any missing file."""
    cached: bool = False
    """Lets browsers keep what it sends for an hour."""
    offline: bool = False
    """Hangs up on every request."""
    requests: list[str] = field(default_factory=list)
    bodies: list[bytes] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)
    """Requests outside the sub-path, and any that were not a GET."""

    def __post_init__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site, self._holds = self, []
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}{PREFIX}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        for released in self._holds:
            released.set()
        self._server.shutdown()
        self._server.server_close()

    def compressed_bytes(self):
        """What everything sent so far would weigh with gzip."""
        return sum(len(gzip.compress(body)) for body in self.bodies)

    def hold(self, path):
        """Leaves requests for a file unanswered until the returned event is set."""
        self._holds.append(released := threading.Event())
        self.overrides[path] = lambda: released.wait() and (self.folder / path).read_bytes()
        return released

    def answer(self, path):
        file = self.folder / path
        found = self.overrides.get(path, file.read_bytes if file.is_file() else None)
        return found() if callable(found) else found


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, whole = self.server.site, unquote(urlsplit(self.path).path)
        if site.offline:
            return None
        if not whole.startswith(PREFIX) or ".." in whole.split("/"):
            site.strays += [whole] * (whole != "/favicon.ico")
            return self._send(404, "text/plain", b"")
        path = whole.removeprefix(PREFIX) + "index.html" * whole.endswith("/")
        site.requests.append(path)
        body = site.answer(path)
        if body is None:
            return self._send(200 if site.careless else 404, "text/html", b"<!DOCTYPE html>Lost")
        site.bodies.append(body)
        known = not site.careless or path.endswith((".html", ".js", ".css"))
        kind = mimetypes.guess_type(path)[0] if known else None
        return self._send(200, kind or "application/octet-stream", body)

    def do_POST(self):
        self.server.site.strays.append(f"{self.command} {self.path}")
        self._send(405, "text/plain", b"")

    def _send(self, status, kind, body):
        # A page that is left, or a Worker that is ended, hangs up.
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.send_header(
                "Cache-Control", "max-age=3600" if self.server.site.cached else "no-store"
            )
            self.send_header("Access-Control-Allow-Origin", "*")
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_arguments):
        pass
