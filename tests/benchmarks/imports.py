"""Importing, then verifying, a million rows among 100 players."""

import os
import random
import tempfile
from pathlib import Path

from tests.benchmarks.measuring import cost, first_release, row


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
        released = first_release(Path(folder, "release"))
        for words in ("import rows.csv --name {}", "verify evidence/{}"):
            now = cost(*words.format("now").split())
            before = cost(*words.format("before").split(), env=released)
            detail = " and ".join(f"{x.cpu:.0f} s, {x.megabytes:.0f} MB" for x in (now, before))
            work = f"`{words.split()[0]}`, beside 0.1.0"
            row(work, now.cpu / before.cpu, "×", most=0.35, detail=detail)
