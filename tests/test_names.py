"""One name means one thing in the whole package."""

import ast
from collections import defaultdict

from tests.support.projects import REPOSITORY

PACKAGE = REPOSITORY / "generators" / "matchproof"


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(path.relative_to(PACKAGE).as_posix())
    assert homes["Referee"] == ["engine/referee.py"]
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
