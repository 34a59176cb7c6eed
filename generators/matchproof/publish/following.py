"""Serves one study while it grows. Its pages load again when a newer build is there.

A page checks every file that it reads against the hashes of its own build. So its scripts come
from that build's own address, and read the files there, for as long as the page is open.
"""

import functools
import json
import logging
import math
import re
import shutil
import tempfile
import threading
import time
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from matchproof.drawing.gallery import DrawingBudget
from matchproof.errors import InputError
from matchproof.publish.build import build
from matchproof.publish.bundle.start import SiteHandler
from matchproof.publish.serve import Preview
from matchproof.store.workspace import Workspace
from matchproof.studies.stored import StoredStudy

_log = logging.getLogger(__name__)
_STATE, _SCRIPT = "/following.txt", "/following.js"
# A page on which a reader is doing something only offers to load again.
_BUSY = ("/watch/", "/experiment/", "/verify/", "/matches/")
_PINNED = re.compile(r"/builds/([0-9a-f]{64})(/.*)")
_APP = re.compile(rb'src="[./]*matchproof/app\.js"')
_REST_PER_BUILD = 3
# An open page asks every two seconds, or once a minute from a tab in the background.
_KEPT_SECONDS = 150
_FOLLOW = f"""const shown = new URL(import.meta.url).search.slice(1);
const offer = Object.assign(document.createElement("p"), {{ className: "notice newer" }});
offer.role = "status";
offer.innerHTML = 'A newer checkpoint has arrived. <a href="">Reload</a>';
offer.querySelector("a").onclick = (event) => (event.preventDefault(), location.reload());
setInterval(async () => {{
  const answer = await fetch(`{_STATE}?${{shown}}`).catch(() => null);
  if (!answer?.ok || (await answer.text()) === shown) return;
  const isBusy = {json.dumps(_BUSY)}.some((end) => location.pathname.endsWith(end));
  if (!isBusy && !document.querySelector("matchproof-match[playing]")) location.reload();
  else if (!offer.isConnected) document.querySelector("main").prepend(offer);
}}, 2000);
"""
_WAITING = (
    '<!doctype html><html lang="en"><head><meta charset="utf-8"><title>A league</title></head>'
    "<body><main><h1>Waiting for the first checkpoint</h1></main></body></html>"
)


@dataclass
class _Build:
    folder: Path
    last_asked: float = -math.inf
    """When an open page of it last asked for anything."""


class FollowedSite:
    def __init__(self, study: Path, port: int) -> None:
        self._study, self._server = study, Preview(port)
        self._spare = tempfile.TemporaryDirectory()
        self.builds: dict[str, _Build] = {}
        """The one that is shown and those with pages open, by the hash of the protocol."""
        self.state = ""
        """The hash of the protocol that is shown."""
        self._tried, self._rest_until = "", 0.0

    def __enter__(self) -> Self:
        self._server.RequestHandlerClass = functools.partial(_FollowingHandler, self)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        _log.info("Serving the league at %s", self._server.url)
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()
        self._spare.cleanup()

    @property
    def shown_folder(self) -> Path:
        return Path(self._spare.name, self.state[:16])

    def refresh(self, study: StoredStudy | None) -> None:
        """Building takes a quarter of the time at most, so a large league's page lags."""
        if study is None or study.digest == self._tried or time.monotonic() < self._rest_until:
            return
        started, self._tried = time.monotonic(), study.digest
        for digest, old in list(self.builds.items()):
            if digest != self.state and started > old.last_asked + _KEPT_SECONDS:
                shutil.rmtree(self.builds.pop(digest).folder, ignore_errors=True)
        out = Path(self._spare.name, study.digest[:16])
        try:
            with Workspace(self._study).locked(wait=True):
                built = build(study.root, out, False, [self._study.name], DrawingBudget())
            if built.findings:
                raise InputError(built.findings[0].message)
        except InputError as error:
            _log.warning("The league's page was not brought up to date. %s", error)
        else:
            self.builds[study.digest] = _Build(out)
            self.state = study.digest
        self._rest_until = started + (1 + _REST_PER_BUILD) * (time.monotonic() - started)


class _FollowingHandler(SiteHandler):
    def __init__(self, site: FollowedSite, *arguments: Any) -> None:
        self._site = site
        super().__init__(*arguments, directory=str(site.shown_folder))

    def do_GET(self) -> None:  # noqa: N802
        address, self._state = urlsplit(self.path), self._site.state
        path, pinned = address.path, _PINNED.fullmatch(address.path)
        wanted = pinned[1] if pinned else address.query if path == _STATE else self._state
        if build := self._site.builds.get(wanted):
            build.last_asked, self.directory = time.monotonic(), str(build.folder)
        if path == _STATE:
            self._send(self._state.encode(), "text/plain")
        elif path == _SCRIPT:
            self._send(_FOLLOW.encode(), "text/javascript")
        elif not build and pinned:
            self.send_error(HTTPStatus.CONFLICT, "This build has been replaced")
        elif not build:
            self._send_page(_WAITING.encode())
        elif pinned:
            self.path = pinned[2]
            super().do_GET()
        elif (
            path.endswith("/") and (page := Path(self.translate_path(path), "index.html")).is_file()
        ):
            self._send_page(page.read_bytes())
        else:
            super().do_GET()

    def _send_page(self, page: bytes) -> None:
        page = _APP.sub(f'src="/builds/{self._state}/matchproof/app.js"'.encode(), page)
        script = f'<script type="module" src="{_SCRIPT}?{self._state}"></script></head>'
        self._send(page.replace(b"</head>", script.encode(), 1), "text/html; charset=utf-8")

    def _send(self, body: bytes, kind: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
