"""Small projects on disk, and the command line run inside the test's own process."""

import contextlib
import io
import json
import os
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import filelock
import tomli_w

import matchproof
from matchproof.cli import main
from matchproof.engine.play import complete
from matchproof.engine.workers.pool import Pool
from matchproof.kinds import find_kind
from matchproof.verify.check import check_study
from matchproof.verify.native import NativeHost
from matchproof.verify.verification import Scope
from tests.support.networks import random_model

REPOSITORY = Path(__file__).parents[2]


@dataclass
class Exit:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def command(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as ended:
            return Exit(ended.code or 0, out.getvalue(), err.getvalue())
    raise AssertionError("the command line always exits")


@dataclass
class Project:
    root: Path
    name: str = "main"

    @property
    def study(self):
        return self.root / "evidence" / self.name

    def add(self, path, data):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(data.encode() if isinstance(data, str) else data)
        return self

    def configure(self, **settings):
        """Three random networks at short volleyball, but for what is given. None drops a key."""
        for seed, name in enumerate("abc"):
            if not (self.root / f"models/{name}.onnx").exists():
                self.add(f"models/{name}.onnx", random_model(seed))
        usual = {"game": "volleyball", "cap": 200, "seeds": 3, "players": ["models/*.onnx"]}
        kept = {key: value for key, value in (usual | settings).items() if value is not None}
        return self.add(f"evidence/{self.name}/study.toml", tomli_w.dumps(kept))

    def run(self, **options):
        matchproof.run_study(self.study, **{"workers": 1, **options})
        return self

    def check(self, **request):
        """Verification's report, without the cost of a process of its own."""
        return complete(
            check_study(
                NativeHost(find_kind, self.root, Pool(1)), f"evidence/{self.name}", Scope(**request)
            )
        )

    def records(self):
        return [
            json.loads(line) for line in (self.study / "matches.jsonl").read_bytes().splitlines()
        ]

    def json(self, name):
        return json.loads((self.study / name).read_bytes())

    def evidence(self):
        """Every file but run.json."""
        files = (
            path for path in self.study.rglob("*") if path.is_file() and path.name != "run.json"
        )
        return {path.relative_to(self.study).as_posix(): path.read_bytes() for path in files}


@contextmanager
def shared_by_workers(session_folder, name):
    """A path that all of a session's workers know, and that only this one is using."""
    folder = (
        session_folder.parent if "PYTEST_XDIST_WORKER" in os.environ else session_folder
    ) / name
    with filelock.FileLock(f"{folder}.lock"):
        yield folder
