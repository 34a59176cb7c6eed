"""Importing, then verifying, a million rows among 100 players."""

import os
import random
import tempfile
from pathlib import Path

from tests.benchmarks.measuring import cost, row


def write_rows(file, count):
    chance = random.Random(1)
    with file.open("w") as rows:
        rows.write("player_a,player_b,result\n")
        for _ in range(count):
            a, b = chance.sample(range(100), 2)
            rows.write(f"p{a},p{b},{int(chance.random() < 1 / (1 + 10 ** ((b - a) / 100)))}\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_rows(Path("rows.csv"), 1_000_000)
        for words in (("import", "rows.csv", "--name", "rows"), ("verify", "evidence/rows")):
            spent = cost(*words)
            row(f"`{words[0]}`", spent.cpu, " s", most=20, detail=f"{spent.megabytes:.0f} MB")
