"""Whatever stops a build as it moves the new site into place, the next build works."""

import itertools
from pathlib import Path

import pytest

from matchproof.publish import build
from matchproof.publish.outline import OUTLINE

OLD = dict.fromkeys(("index.html", OUTLINE, "studies/gone/index.html", ".nojekyll"), "old")
NEW = dict.fromkeys(("index.html", OUTLINE, "evidence/main/run.json", ".nojekyll"), "new")
GIT = {".git/HEAD": "main"}


def write(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def read(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != build._MOVING)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def publish(out):
    build._require_replaceable(out, out.with_name("project"))
    with build._aside(out) as draft:
        write(draft, NEW)


@pytest.mark.parametrize("stop", ["before", "after", "for good"])
@pytest.mark.parametrize("move", range(len(OLD) + len(NEW)))
def test_ctrl_c_leaves_the_old_site_whole_and_no_stop_blocks_the_next_build(tmp_path, move, stop):
    out, count, rename = tmp_path / "site", itertools.count(), Path.rename
    write(out, OLD | GIT)

    def interrupted(source, target):
        at = next(count)
        stopped = at == move or (at > move and stop == "for good")
        if not stopped or stop == "after":
            rename(source, target)
        if stopped:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", interrupted)
        publish(out)
    assert stop == "for good" or read(out) == OLD | GIT
    publish(out)
    assert read(out) == NEW | GIT
    assert not (out / build._MOVING).exists()
