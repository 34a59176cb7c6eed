"""`matchproof serve`."""

import contextlib
import logging
import webbrowser
from collections.abc import Sequence
from pathlib import Path

from matchproof.api.build import build_site
from matchproof.api.result import Result
from matchproof.drawing.gallery import MINUTES
from matchproof.publish.serve import Preview

log = logging.getLogger(__name__)


def serve_site(
    project: str | Path = ".",
    *,
    port: int = 8000,
    partial: bool = False,
    studies: Sequence[str | Path] = (),
    open_browser: bool = False,
    draw_minutes: float = MINUTES,
) -> Result:
    """Build a project's site, and serve it to this machine until interrupted.

    Args:
        project: The folder that holds evidence/.
        port: The port to listen on. 0 takes any free one.
        partial: Admit studies that have failed or unrun matches, under a banner.
        studies: Show only these studies, and those that they rest on.
        open_browser: Also open the site in a browser.
        draw_minutes: The processor time that drawing matches may take.

    Returns:
        The result of the build. If the evidence does not verify, it is returned at once.

    Raises:
        InputError: The port cannot be used, or the site cannot be built, as for `build_site`.

    Example:
        ```py
        matchproof.serve_site(port=8080, open_browser=True)
        ```
    """
    with Preview(port) as server:
        built = build_site(project, partial=partial, studies=studies, draw_minutes=draw_minutes)
        if built.ok:
            with contextlib.suppress(KeyboardInterrupt):
                log.info("%s\n", built)
                log.info("Serving %s at %s (Ctrl-C stops it)", built["out"], server.url)
                if open_browser:
                    webbrowser.open(server.url)
                server.show(Path(built["out"]))
    return built
