"""How quickly each over-limit file is refused, with the address space capped at 2 GB."""

import resource
import shutil
import tempfile
from pathlib import Path

from tests.benchmarks.measuring import finish, row, start
from tests.support.projects import Project
from tests.verify.forger import Forger, honest_study
from tests.verify.test_strangers import OVER_LIMITS


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))


def main(root):
    honest = honest_study("volleyball", root / "honest")
    for name, (alter, code) in OVER_LIMITS.items():
        forger = Forger(Project(shutil.copytree(honest.root, root / name)))
        alter(forger)
        forger.write(careful=True)
        with (root / "said").open("w+") as said:
            started = start("verify", forger.project.study, preexec_fn=cap_memory, stdout=said)
            spent = finish(started, expect=1)
            said.seek(0)
            assert code in said.read()
        row(f"Refusing {name}", spent.wall, "s", most=5, detail=code)
        shutil.rmtree(root / name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder).resolve())
