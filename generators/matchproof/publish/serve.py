"""The preview server. It listens on loopback only."""

import contextlib
import errno
import functools
import os
import socketserver
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from matchproof.errors import InputError

HOST = "127.0.0.1"


class SiteHandler(SimpleHTTPRequestHandler):
    # Windows takes these from the registry, where they are often wrong or missing.
    extensions_map = {  # noqa: RUF012
        ".css": "text/css",
        ".html": "text/html; charset=utf-8",
        ".js": "text/javascript",
        ".mjs": "text/javascript",
        ".svg": "image/svg+xml",
        ".wasm": "application/wasm",
    }

    def end_headers(self) -> None:
        # A cached file from an earlier build would fail its hash check.
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def handle(self) -> None:
        # A browser drops its downloads when the reader leaves a page.
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Preview(ThreadingHTTPServer):
    """Takes its port at once, so that a clash shows before a long build does."""

    request_queue_size = 64
    # On Windows this would let two servers share a port, silently.
    allow_reuse_address = os.name != "nt"

    def __init__(self, port: int) -> None:
        if not 0 <= port <= 65535:
            raise InputError(f"There is no port {port}. Choose one from 1024 to 65535.")
        try:
            super().__init__((HOST, port), SiteHandler)
        except OSError as error:
            cause = (
                "is taken" if error.errno == errno.EADDRINUSE else f"is barred ({error.strerror})"
            )
            raise InputError(
                f"Port {port} {cause}. Stop whatever is using it, or choose another: "
                f"matchproof serve --port {port + 1 if 1024 <= port < 65535 else 8000}"
            ) from None

    def server_bind(self) -> None:
        # HTTPServer's own looks up the machine's name, which can stall for seconds.
        socketserver.TCPServer.server_bind(self)

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.server_address[1]}/"

    def show(self, site: Path) -> None:
        """Serves until it is interrupted or shut down."""
        self.RequestHandlerClass = functools.partial(SiteHandler, directory=str(site))
        self.serve_forever()
