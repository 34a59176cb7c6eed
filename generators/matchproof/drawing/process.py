"""The program that draws. It loads one game in one way, and then answers requests until it ends."""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

from matchproof.browser import stub_modules
from matchproof.drawing.cache import world_file
from matchproof.drawing.replaying import pace, render_modes, render_while_playing, require_recorded
from matchproof.drawing.requests import Done, Draw, Film, Loaded, Style, Way
from matchproof.engine.play import Engine
from matchproof.engine.referee import Referee, ReplayError
from matchproof.engine.trace import Tracer
from matchproof.engine.workers.serving import Line
from matchproof.engine.workers.spec import WorkerSpec
from matchproof.store.formats import Drawing, Video
from matchproof.store.parsing import dump_json
from matchproof.store.records import slot_of
from matchproof.store.sums import sha256

_MOST_FRAMES_A_SECOND = 60
_VIDEO_PACKAGES = {"av": "PyAV", "PIL": "Pillow", "matplotlib": "matplotlib"}
_RECORDED_KINDS = {"path", "sprite", "lettering"}


def load(spec: WorkerSpec, way: Way) -> Loaded:
    for name in ("SDL_VIDEODRIVER", "SDL_AUDIODRIVER"):
        os.environ[name] = "dummy"
    if way.graphics:
        os.environ["MUJOCO_GL"] = way.graphics
    if way.style == "browser":
        stub_modules.install()
    try:
        modes, trouble = render_modes(spec.engine.game), None
        if way.style == "poses" and not getattr(spec.engine.game, "has_bodies", False):
            trouble = "it has no rigid bodies to draw"
    except (Exception, SystemExit) as error:
        modes, trouble = [], in_words(error)
    uses_mujoco = any(name.partition(".")[0] == "mujoco" for name in sys.modules)
    loaded = Loaded("rgb_array" in modes, "ansi" in modes, uses_mujoco, trouble)
    if loaded.has_pixels and way.style == "pixels":
        render_while_playing(spec.engine.game)
    elif loaded.has_pixels and way.style == "text":
        modes.remove("rgb_array")
    return loaded


def draw(engine: Engine, request: Draw, style: Style | None, began: float) -> None:
    """Without a `style`, the game renders no pictures, and is drawn by its scenes."""
    (record, logs), tracer = request.match, Tracer(request.match.record["steps"], style != "pixels")
    walk = tracer.walk(engine, slot_of(record), logs)
    referee, video = next(walk), None
    if style == "pixels":
        video = _write_frames(engine, referee, walk, request)
    elif style == "browser":
        _require_recorded_shapes(referee)
    for _ in walk:
        pass
    require_recorded(engine.game.entry, referee, record)
    seconds = round(time.process_time() - began, 3)
    drawing = cast(
        Drawing, {**tracer.positions(), "actions": record["actions"], "seconds": seconds}
    )
    if video:
        drawing["video"] = video
    elif robot := tracer.robot():
        world = dump_json(robot["world"])
        drawing["motion"], drawing["world"] = robot["motion"], sha256(world)
        # Several artists may write the same world at once.
        (aside := request.file.with_suffix(".part")).write_bytes(world)
        aside.replace(request.file.with_name(world_file(drawing["world"])))
    request.file.write_bytes(dump_json(drawing))


def _write_frames(engine: Engine, referee: Referee, walk: Iterator[Referee], to: Draw) -> Video:
    from matchproof.drawing.encoding import Pixels, as_rgb, write_video

    stride, rate = pace(engine.game.entry, _MOST_FRAMES_A_SECOND)

    def frames() -> Iterator[Pixels]:
        yield as_rgb(cast(Any, referee.board).frame())
        for _ in walk:
            if referee.steps % stride == 0 or referee.steps == to.match.record["steps"]:
                yield as_rgb(cast(Any, referee.board).frame())

    write_video(file := to.file.with_suffix(".mp4"), frames(), rate)
    return {"file": file.name, "sha256": sha256(file.read_bytes()), "stride": stride, "rate": rate}


def _require_recorded_shapes(referee: Referee) -> None:
    if _RECORDED_KINDS.isdisjoint(shape["kind"] for shape in referee.board.scene()["shapes"]):
        raise ValueError("its pictures are not made of shapes")


def answer(engine: Engine, request: Draw | Film, style: Style | None) -> Done:
    began = time.process_time()
    try:
        if isinstance(request, Draw):
            draw(engine, request, style, began)
        else:
            from matchproof.drawing.film import write_film

            write_film(engine, request, style == "pixels")
    except ReplayError as error:
        return Done(time.process_time() - began, str(error), strayed=True)
    except (Exception, SystemExit) as error:
        return Done(time.process_time() - began, in_words(error))
    return Done(time.process_time() - began)


def in_words(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name in _VIDEO_PACKAGES:
        return f"video needs {_VIDEO_PACKAGES[error.name]}: pip install 'matchproof[video]'"
    return f"{type(error).__name__}: {error}".splitlines()[0][:300].rstrip(".")


if __name__ == "__main__":
    line = Line()
    # Graphics libraries say much while they fail. What matters goes back in the answer.
    with Path(os.devnull).open("wb") as nowhere:
        for descriptor in (1, 2):
            os.dup2(nowhere.fileno(), descriptor)
    given_spec, given_way = line.receive()
    line.send(found := load(given_spec, given_way))
    while True:
        asked = line.receive()
        line.send(answer(given_spec.engine, asked, given_way.style if found.has_pixels else None))
