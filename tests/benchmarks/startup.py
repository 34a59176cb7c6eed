"""How long small commands take, once compiled code is cached."""

from statistics import median

from tests.benchmarks.measuring import cost, row
from tests.support.projects import REPOSITORY

MODELS = [REPOSITORY / f"models/volleyball/{name}.onnx" for name in ("ppo-self-1", "genetic-1")]

if __name__ == "__main__":
    for work, arguments, most in (
        ("--help", ["--help"], 0.3),
        ("compare, 20 matches", ["compare", *MODELS, "--game", "volleyball"], 2),
    ):
        row(work, median(cost(*arguments).wall for _ in range(5)), "s", most=most)
